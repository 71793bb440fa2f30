package nls

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
)

// isRoot puts each equation to the judge's rule. Its residual may be as large as its
// rounding, and what a change of x within the tolerance would do.
func (q *system) isRoot() bool {
	x := q.at.x
	clear(q.sizes)
	reach := make([]float64, q.Rows)
	q.eachRow(x, func(i int, r float64) { q.r[i] = r / q.factors[i] }, func(i, j int, slope float64) {
		if x[j] != 0 { // where the slope may be infinite
			q.sizes[i] += math.Abs(slope*x[j]) / q.factors[i]
			reach[i] += math.Abs(slope) * judge.Length(x[j]) / q.factors[i]
		}
	})
	q.measureRounding(x)
	var worst optmath.Residual
	for i, r := range q.r {
		rounding := 2*q.rounding[i] + 2*epsilon*q.sizes[i]
		if !(rounding <= math.MaxFloat64) {
			rounding = 0
		}
		judge.Record(&worst, i, r, rounding, reach[i])
	}
	q.worst = worst.Relative
	return q.worst <= q.tolerance
}

// measureRounding asks the function for the error of each output, or else takes third
// differences over the shortest steps that change it (Moré and Wild, SIAM J. Sci. Comput. 33, 2011).
func (q *system) measureRounding(x []float64) {
	if q.f.Rounding != nil {
		entries := q.Rows * q.Parameters
		if q.f.JacobianPattern != nil {
			entries = len(q.f.JacobianPattern.Index)
		}
		q.f.Rounding(q.rounding, make([]float64, entries), x)
		return
	}
	const samples = 6
	clear(q.rounding)
	moved := slices.Clone(x)
	for i := range q.frozen {
		q.frozen[i] = true
	}
	values := kernel.NewMatrix(samples, q.Rows)
	for _, share := range []float64{0x1p-44, 0x1p-30, 0x1p-18} {
		for k := range samples {
			for j, v := range x {
				step := share * v * (0.5 + math.Mod(float64(j+1)*math.Phi, 1))
				if lower, upper := q.Bounds.At(j); lower <= v+samples*step && v+samples*step <= upper {
					moved[j] = v + float64(k)*step
				}
			}
			q.counts.Func++
			q.f.Func(values.Row(k), moved)
		}
		for i := range q.Rows {
			for k := 3; k < samples && q.frozen[i]; k++ {
				third := values.At(k, i) - 3*(values.At(k-1, i)-values.At(k-2, i)) - values.At(k-3, i)
				q.rounding[i] = max(q.rounding[i], math.Abs(third))
			}
			q.frozen[i] = q.frozen[i] && values.At(0, i) == values.At(samples-1, i)
		}
		if !slices.Contains(q.frozen, true) {
			return
		}
	}
}
