package interior

import (
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/qp"
	"github.com/optmath/optmath/sparse"
)

// refuteFromIterate looks for a conflict among the rows whose multipliers have grown.
func (s *search) refuteFromIterate(a *attempt) qp.Result {
	a.Iterate(s.current.X, s.current.Y, s.current.Z)
	return s.shortestConflict(s.current.X, s.current.Y, a.units(s.problem))
}

// refute turns rough weights of the rows into a certificate, with few rows if it can.
// The units may be nil if the weights have no noise.
func (s *search) refute(x, y, units []float64) (r qp.Result) {
	const short = 256 // up to here, purify is the quicker way
	p := s.problem
	if units == nil {
		r = p.Refute(s.ctx, x, y)
	} else {
		r = withoutNoise(y, func(i int) float64 { return units[i] }, func(y []float64) qp.Result { return p.Refute(s.ctx, x, y) })
	}
	if r.Proof != judge.Proved || nonzeros(r.Y) <= short {
		return r
	}
	if units == nil {
		units = make([]float64, p.M)
		for i, weight := range r.Y {
			units[i] = 1 / math.Abs(weight)
		}
	}
	if shorter := s.shortestConflict(x, r.Y, units); shorter.Proof == judge.Proved && nonzeros(shorter.Multipliers) < nonzeros(r.Multipliers) {
		return shorter
	}
	return r
}

func nonzeros(v []float64) (count int) {
	for _, entry := range v {
		if entry != 0 {
			count++
		}
	}
	return count
}

// shortestConflict minimizes the largest violation of the sides that have a weight
// in y. With the rows in units that leave no ties, its multipliers are a vertex
// of the set of certificates, from which no row can be left out (Gleeson and
// Ryan, ORSA J. Comput. 2, 1990).
func (s *search) shortestConflict(x, y, units []float64) (r qp.Result) {
	const noise = 1e-9
	p := s.problem
	if len(p.Cones) > 0 {
		return r
	}
	largest := 0.0
	for i, weight := range y {
		if weight != 0 {
			largest = max(largest, math.Abs(weight)*units[i])
		}
	}
	a, place := qp.Compressed(&p.A), make([]int32, p.N) // place is 1 + each variable's column
	var kept []int
	for i, weight := range y {
		if weight != 0 && math.Abs(weight)*units[i] > noise*largest && !math.IsInf(p.Side(i, weight), 0) {
			kept = append(kept, i)
			index, _ := a.Row(i)
			for _, j := range index {
				place[j] = 1
			}
		}
	}
	var rows, vars optmath.Bounds
	for j, used := range place {
		if used != 0 {
			vars.Lower, vars.Upper = append(vars.Lower, p.Lower[p.M+j]), append(vars.Upper, p.Upper[p.M+j])
			place[j] = int32(len(vars.Lower))
		}
	}
	n := len(vars.Lower)
	sub := &sparse.CSR{Rows: len(kept), Cols: n + 1, Start: make([]int, 1, len(kept)+1)}
	for _, i := range kept {
		index, value := a.Row(i)
		sign := math.Copysign(1, y[i])
		for k, j := range index {
			sub.Index, sub.Value = append(sub.Index, place[j]-1), append(sub.Value, sign*value[k])
		}
		_, tieBreak := math.Modf(float64(i) * math.Phi)
		sub.Index, sub.Value = append(sub.Index, int32(n)), append(sub.Value, -(1+tieBreak)*units[i])
		sub.Start, rows.Upper = append(sub.Start, len(sub.Index)), append(rows.Upper, sign*p.Side(i, sign))
	}
	vars.Lower, vars.Upper = append(vars.Lower, 0), append(vars.Upper, math.Inf(1))
	vertex, _ := s.solveAuxiliary(qp.New(s.memory, nil, append(make([]float64, n), 1), sub, rows, vars, nil))
	if vertex == nil {
		return r
	}
	weights := make([]float64, p.M)
	for k, i := range kept {
		weights[i] = math.Copysign(vertex.Y[k], y[i])
	}
	return withoutNoise(weights, func(i int) float64 { return units[i] }, func(y []float64) qp.Result { return p.Refute(s.ctx, x, y) })
}
