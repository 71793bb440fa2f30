package inspect

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// PointKind is what the second-derivative test proves about a point.
type PointKind = optmath.PointKind

// A point that is not stationary is Inconclusive.
const (
	Minimum      = optmath.Minimum
	Maximum      = optmath.Maximum
	Saddle       = optmath.Saddle
	Inconclusive = optmath.Inconclusive
)

const (
	stationaryStep = 1e-6  // the longest Newton step from a stationary point, relative to x
	margin         = 1e-12 // the least curvature that counts, relative to the Hessian's diagonal
	// rootBlur is how far rounding can move a double root of the gradient: 2√ε.
	rootBlur = 0x1p-25
	// Kind leaves larger problems undecided, in order to stay quick.
	mostForCholesky, mostForEigenvalues = 2500, 500
)

// Kind classifies x. It is stationary if a Newton step changes it by at most a
// relative 1e-6. Its curvature counts only if it stays within a factor of 2 over
// three such steps, so x³ and x⁴ near 0 are Inconclusive.
//
// If x came from a run, x0 is its start, which tells how small a variable must be
// to count as 0. Otherwise x0 is nil. Beyond 2,500 variables, or 500 for a point
// that is no minimum, the answer is Inconclusive.
func Kind(ctx context.Context, f optmath.Function, x, x0 []float64) (PointKind, error) {
	c, err := newClassifier(f, x, x0)
	if err != nil || len(x) > mostForCholesky {
		return Inconclusive, err
	}
	kind, _ := c.classify(ctx)
	return kind, canceled(ctx)
}

func canceled(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("%w (%w)", optmath.ErrCanceled, err)
	}
	return nil
}

type classifier struct {
	objective *run.Objective
	point     run.Point
	hessian   run.Hessian
	step      []float64
}

func newClassifier(f optmath.Function, x, x0 []float64) (*classifier, error) {
	objective, point, err := run.NewObjective(f, x)
	if err != nil {
		return nil, err
	}
	if x0 == nil {
		x0 = slices.Repeat([]float64{min(1, kernel.MaxAbs(x))}, len(x))
	}
	if err := check.Vector("x0", x0, len(x)); err != nil {
		return nil, err
	}
	objective.MeasureAgainst(x0)
	return &classifier{objective: objective, point: point, step: make([]float64, len(x))}, nil
}

func (c *classifier) classify(ctx context.Context) (kind PointKind, stationary bool) {
	h := &c.hessian
	h.Update(c.objective, &c.point)
	h.Weigh(c.point.Grad, 1/run.Epsilon)
	if ctx.Err() == nil && h.Factorize(-margin) && h.Factorize(0) {
		h.Solve(c.step, -1, c.point.Grad)
		if stationary = c.stationary(); stationary && c.staysDefinite() {
			return Minimum, true
		}
		return Inconclusive, stationary
	}
	if ctx.Err() != nil || len(c.step) > mostForEigenvalues {
		return Inconclusive, kernel.MaxAbs(c.point.Grad) == 0
	}
	spectrum := h.Spectrum(ctx)
	spectrum.NewtonStep(c.step, c.point.Grad)
	if spectrum.Values == nil || !c.stationary() {
		return Inconclusive, false
	}
	return c.kindBySigns(spectrum), true
}

func (c *classifier) stationary() bool {
	return c.objective.RelativeSize(c.step, c.point.X) <= stationaryStep
}

// hessianNearby returns the Hessian beyond where the stationary point may lie.
func (c *classifier) hessianNearby() *run.Hessian {
	const beyond = 3
	nearby := run.NewPoint(len(c.step))
	for i, x := range c.point.X {
		nearby.X[i] = x + beyond*c.step[i] + math.Copysign(rootBlur*c.objective.Scale(c.point.X, i), c.step[i])
	}
	c.objective.Evaluate(&nearby)
	var hessian run.Hessian
	hessian.Update(c.objective, &nearby)
	return &hessian
}

// staysDefinite reports whether the Hessian nearby lies between H/2 and 2H.
func (c *classifier) staysDefinite() bool {
	nearby := c.hessianNearby()
	return nearby.Exceeds(0.5, &c.hessian) && c.hessian.Exceeds(0.5, nearby)
}

func (c *classifier) kindBySigns(spectrum run.Spectrum) PointKind {
	nearby := c.hessianNearby()
	positive, negative := 0, 0
	for k, value := range spectrum.Values {
		v := spectrum.Vectors.RowView(k)
		switch ratio := mat.Inner(v, nearby.SymDense, v) / value; {
		case math.Abs(value) < margin || !(ratio > 0.5 && ratio < 2):
		case value > 0:
			positive++
		default:
			negative++
		}
	}
	switch {
	case negative == len(c.step):
		return Maximum
	case negative > 0 && positive > 0:
		return Saddle
	}
	return Inconclusive
}
