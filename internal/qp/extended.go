package qp

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/rows"
)

func dotExtended(m *rows.Matrix, i int, x []float64) (sum dd.Float) {
	index, value := m.Row(i)
	for k, a := range value {
		sum = sum.Add(dd.Of(a).Mul(dd.Of(x[rows.Column(index, k)])))
	}
	return sum
}

// sumExtended computes F, Ax, the gradient and Px + q + Aᵀy again, in double-double arithmetic.
func (p *Problem) sumExtended(point *Point) {
	f, low := dd.Of(p.Constant), p.residualLow
	for j, x := range point.X {
		curved := dotExtended(&p.P, j, point.X)
		gradient := curved.Add(dd.Of(p.Q[j]))
		f = f.Add(gradient.Add(dd.Of(p.Q[j])).Mul(dd.Of(x / 2)))
		p.gradient[j], p.residual[j], low[j] = gradient.Hi, gradient.Hi, gradient.Lo
	}
	for i, y := range point.Y {
		value := dotExtended(&p.A, i, point.X)
		point.Values[i], p.lost[i] = value.Hi, value.Lo
		if y == 0 {
			continue
		}
		index, coefficients := p.A.Row(i)
		for k, a := range coefficients {
			j := rows.Column(index, k)
			sum := dd.Float{Hi: p.residual[j], Lo: low[j]}.Add(dd.Of(a).Mul(dd.Of(y)))
			p.residual[j], low[j] = sum.Hi, sum.Lo
		}
	}
	point.F = f.Hi
}

// Centred returns the problem in the step from x, with the rows that have a
// weight in y added to the objective. If they are equalities, that changes
// only their multipliers, by y. The new data are the residuals at x and y, so
// what was far below the old data's size is now in plain sight. With forgiving,
// a bound that x misses only by rounding is moved to it.
func (p *Problem) Centred(x, y []float64, forgiving bool) *Problem {
	at := p.NewPoint()
	copy(at.X, x)
	copy(at.Y, y)
	p.sumExtended(&at)
	lower, upper := make([]float64, p.M+p.N), make([]float64, p.M+p.N)
	constant := at.F
	for k := range lower {
		lower[k], upper[k] = -p.above(&at, k, p.Lower[k]), -p.above(&at, k, p.Upper[k])
		if k < p.M && at.Y[k] != 0 {
			constant -= at.Y[k] * lower[k]
		}
		if forgiving && k < p.M {
			rounding := judge.Roundoff * termSize(&p.A, k, x)
			for _, bound := range [...]*float64{&lower[k], &upper[k]} {
				if math.Abs(*bound) <= rounding {
					*bound = 0
				}
			}
		}
	}
	centred := &Problem{
		P: p.P, A: p.A, Q: slices.Clone(p.residual), Constant: constant, Cones: p.Cones,
		Rows: optmath.Bounds{Lower: lower[:p.M], Upper: upper[:p.M]}, Vars: optmath.Bounds{Lower: lower[p.M:], Upper: upper[p.M:]},
	}
	centred.Prepare()
	centred.smallest, centred.units, centred.inherited = *p.smallestNumbers(), p.units, true
	return centred
}

// Variation returns how much the objective changes near x, wherever the origin is.
func (p *Problem) Variation(x []float64) (change float64) {
	for j, v := range x {
		length := judge.Length(v)
		change += (math.Abs(p.Q[j]+p.P.Dot(j, x)) + p.Curvature[j]*length) * length
	}
	return change
}
