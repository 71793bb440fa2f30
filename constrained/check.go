package constrained

import (
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/judge"
)

// CheckKKT judges whether x, with one multiplier in lambda for each constraint,
// satisfies the KKT conditions of p. If lambda is nil, the multipliers that fit
// best are used, and those of the bounds always are.
//
// The error is nil if the conditions hold to the tolerance, 1e-6 by default,
// even at a maximum: see [Solution.Kind]. Otherwise it is
// [optmath.ErrNotSatisfied], and names the condition and the constraint.
func CheckKKT(ctx context.Context, p Problem, x, lambda []float64, settings *optmath.Settings) (*Solution, error) {
	j, err := newJob(ctx, p, x, settings)
	if err != nil {
		return nil, err
	}
	if lambda != nil {
		if err := check.Vector("lambda", lambda, p.count()); err != nil {
			return nil, err
		}
	}
	examine := j.examineDensely
	if j.isLarge() {
		examine = j.examineSparsely
	}
	solution, verdict, names, err := examine(x, lambda)
	if err != nil {
		return nil, err
	}
	switch solution.FirstOrderOnly = j.Canceled(); {
	case solution.FirstOrderOnly:
		solution.Outcome, err = j.GiveUp("the check is incomplete")
	case verdict.Stationary:
		solution.Outcome, err = j.Finish(optmath.Converged, "%s", judge.Describe(verdict.KKT, j.Tolerance, names))
	case !verdict.KKT.Holds(j.Tolerance) && verdict.Status != optmath.Stalled:
		solution.Outcome, err = j.Finish(optmath.NotSatisfied, "%s", judge.Describe(verdict.KKT, j.Tolerance, names))
	default:
		solution.Outcome, err = j.Finish(optmath.NotSatisfied, "%s", verdict.Message)
	}
	return solution, err
}

func (j job) examineDensely(x, lambda []float64) (*Solution, judge.Verdict, judge.Names, error) {
	verdict := unjudged()
	j, err := j.split()
	if err != nil {
		return nil, verdict, nil, err
	}
	at, finite := j.PointAt(x)
	if finite {
		examiner := j.NewExaminer(at)
		examiner.Given, examiner.Length = lambda != nil, typedLengths(x, j.Tolerance)
		verdict = examiner.Assess(at, lambda)
	} else if !j.Canceled() {
		return nil, verdict, nil, j.notFinite(at)
	}
	return newSolution(at, at.Values, verdict), verdict, j.Model, nil
}

// typedLengths makes the tolerance relative to each coordinate, up to 1. One that was
// typed with a few decimals, such as 33.33333, may also be off by its last rounding.
func typedLengths(x []float64, tolerance float64) func([]float64, int) float64 {
	lengths := make([]float64, len(x))
	for j, entry := range x {
		lengths[j] = judge.Length(entry)
		if _, decimals, found := strings.Cut(strconv.FormatFloat(entry, 'f', -1, 64), "."); found {
			lengths[j] = max(lengths[j], min(math.Abs(entry), math.Pow10(-len(decimals))/tolerance))
		}
	}
	return func(_ []float64, j int) float64 { return lengths[j] }
}
