package nlp

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
)

// differenceProduct returns a function that stores ∇²L·v, from the gradients at the two
// ends of a short step along v. The step slides to stay within the bounds.
func (s *Sparse) differenceProduct() func(dst, x, lambda, v []float64) {
	end := s.NewPoint()
	return func(dst, x, lambda, v []float64) {
		size := 0.0
		for j, entry := range v {
			size = max(size, math.Abs(entry)/s.single.Unit(x, j))
		}
		clear(dst)
		h := math.Cbrt(deriv.Epsilon) / size
		if s.differenced() {
			h *= 100 // the gradients have fewer digits
		}
		for side := -1.0; side <= 1 && size > 0; side += 2 {
			for j, entry := range v {
				reach := h * math.Abs(entry)
				end.X[j] = min(max(x[j], s.Lower[j]+reach), s.Upper[j]-reach) + side*h*entry
			}
			s.Project(end.X)
			s.Evaluate(end)
			end.Jacobian.MulTransVec(s.row, lambda)
			kernel.Add(s.row, s.row, end.Grad)
			kernel.AddScaled(dst, side/(2*h), s.row)
		}
	}
}

// differenced reports whether some first derivative comes from differences.
func (s *Sparse) differenced() bool {
	return s.differences != nil || !s.singlesHaveGradients()
}

func (s *Sparse) singlesHaveGradients() bool {
	return hasGradient(&s.single.Objective) &&
		!slices.ContainsFunc(s.single.Constraints, func(c Constraint) bool { return !hasGradient(&c.Function) })
}

// Sharpen prepares a point for a verdict, as [Examiner.Assess] does.
func (s *Sparse) Sharpen(at *judge.Point) *judge.Point {
	if s.single.sharp || !s.differenced() {
		return at
	}
	if s.single.sharp = true; s.differences != nil {
		s.differences.Extrapolate = true
	}
	sharper := s.NewPoint()
	if copy(sharper.X, at.X); !s.Evaluate(sharper) {
		return at
	}
	return sharper
}

// NewJudge returns a judge of a run that began at start, with the lengths of [Job.NewExaminer].
func (s *Sparse) NewJudge(x0 []float64, startF float64, settings *optmath.Settings) *judge.Judge {
	j := &judge.Judge{
		Constraints: s.Rows, Bounds: s.Bounds, Convex: s.single.Convex, Differenced: s.differenced(), Names: s,
		Tolerance: settings.Tolerance, Length: lengthsFrom(x0), Start: x0, StartF: startF, MaxMemory: settings.MaxMemory,
		Sparse: &judge.Sparse{Pattern: s.Hessian},
	}
	if s.Hessian == nil {
		j.Sparse.Product = s.differenceProduct()
	} else {
		j.Sparse.Fill = func(entries, x, lambda []float64) { s.LagrangianHessian(entries, x, 1, lambda) }
	}
	j.Functions = sparseFunctions{s, j.Sparse}
	s.single.Origin.share(j)
	return j
}

// sparseFunctions implements [judge.Functions].
type sparseFunctions struct {
	*Sparse
	second *judge.Sparse
}

func (f sparseFunctions) Hessian(dst kernel.Matrix, p *judge.Point, lambda []float64) {
	if f.second.Pattern == nil {
		unit := make([]float64, f.N)
		for j := range unit {
			unit[j] = 1
			f.second.Product(dst.Row(j), p.X, lambda, unit)
			unit[j] = 0
		}
		return
	}
	upper := *f.second.Pattern
	upper.Value = make([]float64, len(upper.Index))
	f.second.Fill(upper.Value, p.X, lambda)
	upper.DoNonZero(func(i, j int, v float64) { dst.Row(i)[j] = v })
}

func (f sparseFunctions) Rounding(dst *judge.Errors, p *judge.Point, lambda []float64) {
	dst.F = f.single.errorsOf(&f.single.Objective, dst.Grad, &p.Point)
	values, entries := make([]float64, f.vector.Outputs), make([]float64, f.all.Start[f.vector.Outputs])
	if f.vector.Rounding != nil && f.vector.curved() && f.Proceed() {
		f.vector.Rounding(values, entries, p.X)
	}
	if f.differences != nil {
		f.differences.Truncation(entries, p.X, f.Proceed)
	}
	gradient, errors := make([]float64, f.N), make([]float64, f.N)
	for k, i := range f.general {
		columns, slopes := p.Jacobian.Row(k)
		dst.Values[k] = 0
		switch c := f.singleAt(i); {
		case f.exactlyLinear(i): // its terms all show
		case c != nil:
			clear(gradient)
			kernel.SparseAddScaled(gradient, 1, columns, slopes)
			dst.Values[k] = f.single.errorsOf(&c.Function, errors, &deriv.Point{X: p.X, F: p.Values[k], Grad: gradient})
			kernel.AddScaled(dst.Grad, math.Abs(lambda[k]), errors)
		default:
			own := entries[f.all.Start[i]:f.all.Start[i+1]]
			if f.differences != nil {
				f.addRoundingOfDifferences(own, p, k, values[i])
			}
			if check.Finite(values[i]) && kernel.AllFinite(own) {
				dst.Values[k] = values[i]
				kernel.SparseAddScaled(dst.Grad, math.Abs(lambda[k]), columns, own)
			}
		}
	}
}

// addRoundingOfDifferences adds to the errors of the differenced slopes of row k.
func (s *Sparse) addRoundingOfDifferences(dst []float64, p *judge.Point, k int, valueError float64) {
	columns, slopes := p.Jacobian.Row(k)
	terms := math.Abs(p.Values[k])
	for e, j := range columns {
		terms += math.Abs(slopes[e] * p.X[j])
	}
	for e, j := range columns {
		dst[e] += s.differences.Rounding(p.X, j, valueError+deriv.Epsilon*terms)
	}
}
