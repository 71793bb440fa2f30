package nls

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// objective shows the cost as an ordinary function, for the judge and for constraints. What
// the descent knows of its own point costs nothing, and any other point leaves it undisturbed.
type objective struct {
	home, away *solver
}

func (s *solver) function() optmath.Function {
	o := &objective{home: s}
	f := optmath.Function{Func: o.value, FuncGrad: o.valueAndGradient, Rounding: o.rounding}
	f.Grad = func(grad, x []float64) { o.valueAndGradient(grad, x) }
	if s.passes != nil {
		f.Hess = func(hess *mat.SymDense, x []float64) { o.hessian(ldl.Symmetric(hess.RawSymmetric()), x) }
	}
	return f
}

// at returns a solver whose point is x, or nil if the cost is not finite there.
func (o *objective) at(x []float64) *solver {
	s := o.home
	if !slices.Equal(x, s.at.x) {
		if o.away == nil {
			var err error
			if o.away, err = newSolver(s.ctx, s.Problem, s.Monitor, s.counts, nil); err != nil {
				o.away = nil
				return nil
			}
			o.away.at.x[0] = math.NaN()
		}
		if s = o.away; !slices.Equal(x, s.at.x) {
			copy(s.typical, o.home.typical)
			s.moveTo(x)
		}
	}
	if math.IsInf(s.at.cost, 1) {
		return nil
	}
	return s
}

func (o *objective) value(x []float64) float64 {
	if ps := o.home.passes; ps != nil && !slices.Equal(x, o.home.at.x) {
		return ps.cost(x)
	}
	if s := o.at(x); s != nil {
		return s.at.cost
	}
	return math.Inf(1)
}

func (o *objective) valueAndGradient(grad, x []float64) float64 {
	at := o.home.at
	switch {
	case slices.Equal(x, at.x):
	case !o.home.NoJacobian: // differences would need steps of their own
		at = o.home.trial
		copy(at.x, x)
		at.linearize(at)
	case o.at(x) != nil:
		at = o.away.at
	default:
		return math.Inf(1)
	}
	kernel.Scale(grad, 2, at.slope)
	return at.cost
}

// hessian stores the upper triangle of 2(JᵀJ + S).
func (o *objective) hessian(hess kernel.Matrix, x []float64) {
	s := o.at(x)
	if s == nil {
		hess.Data[0] = math.NaN()
		return
	}
	if !s.curvatureIsFresh() {
		s.measureCurvature(nil)
	}
	r := s.at.jacobian.(*triangle).r
	for i := range x {
		for j := i; j < len(x); j++ {
			sum := s.second.matrix.At(i, j)
			for k := range i + 1 {
				sum += r.At(k, i) * r.At(k, j)
			}
			hess.Row(i)[j] = 2 * sum
		}
	}
}

func (o *objective) rounding(grad, x []float64) float64 {
	s := o.at(x)
	if s == nil {
		return math.Inf(1)
	}
	kernel.Scale(grad, 2*(s.residualRounding()+s.slopeRounding()*math.Sqrt(s.at.cost)), s.at.norms)
	if s.NoJacobian && s.passes != nil { // a difference of values has their rounding, however small it is itself
		for j, step := range s.passes.steps {
			grad[j] += 2 * math.Sqrt(s.at.cost) * s.residualRounding() / step
		}
	}
	return s.costRounding()
}

// slopeRounding is the relative error of a column of the Jacobian.
func (p *Problem) slopeRounding() float64 {
	if p.NoJacobian {
		return 1e-10
	}
	return 4 * epsilon
}
