package deriv

import (
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// CheckPattern refuses a JacobianPattern that lacks an entry, since a solver would then answer
// another problem. It sets the change along one scattered step beside the Jacobian's prediction.
// A kink or a wrong slope can upset that too, so an output is blamed only once it has been
// seen to follow a variable that its row does not list. The name is that of the pattern.
func CheckPattern(name string, f optmath.VectorFunction, bounds optmath.Bounds, x0 []float64, proceed func() bool) error {
	// The test is made beside the start, where slopes are often 0.
	const beside, stride, slight = 1e-3, 1e-5, 1e-3
	n, pattern := len(x0), f.JacobianPattern
	x, step := make([]float64, n), make([]float64, n)
	for j, v := range x0 {
		lower, upper := bounds.At(j)
		if check.Crossed(lower, upper) {
			return nil
		}
		v = min(max(v, lower), upper)
		unit := math.Abs(v)
		if unit == 0 {
			unit = 1
		}
		if unit = min(unit, upper-lower); upper-v < v-lower {
			unit = -unit
		}
		x[j], step[j] = v+beside*unit*(1+math.Abs(Scatter(j))), stride*unit*Scatter(n+j)
	}
	slopes := *pattern
	slopes.Value = make([]float64, len(pattern.Index))
	if f.Jacobian == nil {
		NewJacobian(f.Func, pattern, bounds, x0).Evaluate(slopes.Value, x, proceed)
	} else if proceed() {
		f.Jacobian(slopes.Value, x)
	}
	moved, ahead, behind := make([]float64, n), make([]float64, f.Outputs), make([]float64, f.Outputs)
	call := func(dst []float64, factor float64, step []float64) {
		if kernel.AddScaledTo(moved, x, factor, step); proceed() {
			f.Func(dst, moved)
		}
	}
	call(ahead, 1, step)
	call(behind, -1, step)

	row, worst, least := -1, 1.0, 0.0
	for i := range f.Outputs {
		predicted, doubt := 0.0, 1e3*Epsilon*math.Abs(ahead[i])
		columns, entries := slopes.Row(i)
		for k, j := range columns {
			predicted += entries[k] * step[j]
			doubt += slight * math.Abs(entries[k]*step[j])
		}
		if miss := math.Abs((ahead[i]-behind[i])/2-predicted) / doubt; miss > worst {
			row, worst, least = i, miss, doubt
		}
	}
	if row < 0 {
		return nil
	}

	listed, _ := slopes.Row(row)
	for _, j := range listed {
		step[j] = 0
	}
	// follows reports a change that is clear, and doubles with the step as noise would not.
	follows := func(from, to int) bool {
		const agreement = 0.1
		part := make([]float64, n)
		copy(part[from:to], step[from:to])
		var changes [2]float64
		for k := range changes {
			call(ahead, float64(k+1), part)
			call(behind, -float64(k+1), part)
			changes[k] = (ahead[row] - behind[row]) / float64(2*k+2)
		}
		return math.Abs(changes[0]) > least && math.Abs(changes[1]-changes[0]) < agreement*math.Abs(changes[0])
	}
	for from, to := 0, n; proceed(); {
		switch middle := (from + to + 1) / 2; {
		case follows(from, middle):
			to = middle
		case middle < to && follows(middle, to):
			from = middle
		default:
			return nil
		}
		if to == from+1 && proceed() {
			return check.BadInput("%s lacks an entry: output %d depends on x[%d]", name, row, from)
		}
	}
	return nil
}
