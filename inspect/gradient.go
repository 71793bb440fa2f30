package inspect

import (
	"fmt"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
)

// GradientCheck compares a function's own gradient with central differences.
type GradientCheck struct {
	Given, Differences []float64
	// Worst is the component that disagrees most, for what the differences can
	// resolve, and Error its disagreement relative to its size.
	Worst int
	Error float64
	// OK reports whether every component agrees to a relative 1e-6, or to within
	// the error of the differences.
	OK bool
}

// CheckGradient checks the gradient of f at x. Check at a point with no zeros or
// symmetry, where a mistake cannot hide.
func CheckGradient(f optmath.Function, x []float64) (*GradientCheck, error) {
	const agreement, uncertaintyMargin = 1e-6, 10
	objective, point, err := deriv.NewObjective(f, x)
	if err != nil {
		return nil, err
	}
	if !objective.HasGradient() {
		return nil, check.BadInput("the function has no Grad or FuncGrad to check")
	}
	check := &GradientCheck{Given: point.Grad, Differences: make([]float64, len(x))}
	uncertainty := make([]float64, len(x))
	objective.DifferenceGradient(check.Differences, uncertainty, x, point.F)
	worst := 0.0
	for i, given := range check.Given {
		gap, size := math.Abs(given-check.Differences[i]), max(math.Abs(given), math.Abs(check.Differences[i]))
		if excess := gap / (agreement*size + uncertaintyMargin*uncertainty[i]); gap != 0 && !(excess <= worst) && !math.IsNaN(worst) {
			worst, check.Worst, check.Error = excess, i, gap/size
		}
	}
	check.OK = worst <= 1
	return check, nil
}

// String gives the verdict, and names the wrong component.
func (c *GradientCheck) String() string {
	if c.OK {
		return "the gradient agrees with finite differences"
	}
	return fmt.Sprintf("grad[%d] is %.8g, but finite differences give %.8g", c.Worst, c.Given[c.Worst], c.Differences[c.Worst])
}
