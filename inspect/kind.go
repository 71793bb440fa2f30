package inspect

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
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
	stationaryStep = 1e-6 // the longest Newton step from a stationary point, relative to x
	// Kind leaves larger problems undecided, in order to stay quick.
	mostForCholesky, mostForEigenvalues = 2500, 500
)

// Kind classifies x. It is stationary if a Newton step changes it by at most a
// relative 1e-6. Its curvature counts only if the gradient follows it over a step far
// longer than that, so x³ and x⁴ near 0 are Inconclusive.
//
// If x came from a run, x0 is its start, which tells how small a variable must be
// to count as 0. Otherwise x0 is nil. Beyond 2,500 variables, or 500 for a point
// that is no minimum, the answer is Inconclusive.
func Kind(ctx context.Context, f optmath.Function, x, x0 []float64) (PointKind, error) {
	c, err := newClassifier(f, x, x0)
	if err != nil || len(x) > mostForCholesky {
		return Inconclusive, err
	}
	verdict := c.classify(ctx)
	return verdict.Kind, canceled(ctx)
}

func canceled(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("%w (%w)", optmath.ErrCanceled, err)
	}
	return nil
}

type classifier struct {
	objective *deriv.Objective
	point     deriv.Point
	judge     judge.Judge
}

func newClassifier(f optmath.Function, x, x0 []float64) (*classifier, error) {
	objective, point, err := deriv.NewObjective(f, x)
	if err != nil {
		return nil, err
	}
	c := &classifier{objective, point, judge.ForObjective(objective, stationaryStep, point.F, 0)}
	if c.judge.Product = nil; x0 == nil {
		x0 = ownSizes(x)
		c.judge.Length = func(x []float64, j int) float64 { return math.Abs(x[j]) }
	}
	if err := check.Vector("x0", x0, len(x)); err != nil {
		return nil, err
	}
	objective.MeasureAgainst(x0)
	objective.Sharpen(&c.point)
	return c, nil
}

// ownSizes lets differences measure each variable against itself. One that may be only
// the error of the others tells nothing of its scale, and counts as 0.
func ownSizes(x []float64) []float64 {
	sizes, speck := slices.Clone(x), math.Sqrt(deriv.Epsilon)*kernel.MaxAbs(x)
	for j, entry := range x {
		if math.Abs(entry) < speck {
			sizes[j] = 0
		}
	}
	return sizes
}

func (c *classifier) classify(ctx context.Context) judge.Verdict {
	return c.judge.Classify(ctx, &judge.Point{Point: c.point}, len(c.point.X) <= mostForEigenvalues)
}
