package lsq

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/internal/run"
)

// solve refines α until β stops changing.
func (d *dual) solve(monitor *run.Monitor) *Solution {
	alpha, beta := dd.NewVector(d.roots.Len()), dd.NewVector(d.Terms.Count)
	residual, intercept := d.residuals(beta)
	s := &Solution{
		Rows: d.samples.Counted(), Rank: d.plain.Rank, TotalNorm: kernel.Norm(residual.Hi), Passes: 2,
		Error: math.Inf(1), Condition: math.Sqrt(d.plain.inflation), Rescaled: d.columns.Weights != nil,
	}
	s.ResidualNorm = s.TotalNorm
	d.observe(monitor, intercept, beta, s.ResidualNorm)
	for improving := true; improving && !monitor.Exhausted(); {
		residual.AddScaled(d.ridge.Neg(), alpha)
		d.null.Shorten(residual)
		step := d.penalized.solve(residual)
		d.null.Shorten(step)
		alpha.AddScaled(dd.Of(1), step)

		change := beta
		beta = d.coefficients(alpha)
		change.AddScaled(dd.Of(-1), beta)
		residual, intercept = d.residuals(beta)

		moved := kernel.MaxAbs(change.Hi) / max(kernel.MaxAbs(beta.Hi), math.SmallestNonzeroFloat64)
		improving = moved > goal && moved < s.Error/2
		s.Error, s.ResidualNorm, s.Passes = moved, kernel.Norm(residual.Hi), s.Passes+2
		monitor.Iterations++
		d.observe(monitor, intercept, beta, s.ResidualNorm)
	}
	s.Intercept, s.Coef, s.Error = intercept.Round(), beta.Hi, max(goal, s.Error)
	if d.Ridge == 0 {
		s.Sensitivity = slices.Repeat([]float64{math.NaN()}, 1+d.Terms.Count)
	}
	return s
}

func (d *dual) observe(monitor *run.Monitor, intercept dd.Float, beta dd.Vector, residualNorm float64) {
	if !monitor.Watched() {
		return
	}
	x := beta.Hi
	if d.Intercept {
		x = slices.Concat([]float64{intercept.Hi}, x)
	}
	monitor.Observe(optmath.Iteration{X: x, F: residualNorm*residualNorm + d.Ridge*kernel.Dot(beta.Hi, beta.Hi)})
}

// residuals returns √w·(y − b − Xβ) for the best intercept b.
func (d *dual) residuals(beta dd.Vector) (r dd.Vector, intercept dd.Float) {
	r = d.samples.times(beta)
	for i := range r.Len() {
		r.Set(i, dd.Of(d.samples.Y[i]).Sub(r.At(i)))
	}
	intercept = r.Dot(d.shares)
	for i := range r.Len() {
		r.Set(i, r.At(i).Sub(intercept).Mul(d.roots.At(i)))
	}
	return r, intercept
}

// coefficients returns Aᵀα.
func (d *dual) coefficients(alpha dd.Vector) dd.Vector {
	u := dd.NewVector(alpha.Len())
	for i := range u.Len() {
		u.Set(i, alpha.At(i).Mul(d.roots.At(i)).Ldexp(d.exponent))
	}
	u.AddScaled(alpha.Dot(d.roots).Ldexp(d.exponent).Neg(), d.shares)
	beta := d.columns.times(u)
	for j := range beta.Len() {
		beta.Set(j, beta.At(j).Mul(dd.Of(d.columns.Weight(j))).Ldexp(d.exponent).Add(dd.Float{}))
	}
	return beta
}

// times returns Xv.
func (b *Block) times(v dd.Vector) dd.Vector {
	n, _ := b.Dims()
	product, noLo, pieces := dd.NewVector(n), make([]float64, b.X.Cols), kernel.Workers()
	kernel.Parallel(pieces, func(piece int) {
		from, to := kernel.Span(piece, pieces, n)
		for j := 0; j < v.Len() && b.Transposed; j++ {
			product.Slice(from, to).AddScaled(v.At(j), dd.Vector{Hi: b.X.Dense.Row(j), Lo: noLo}.Slice(from, to))
		}
		for i := from; i < to && !b.Transposed; i++ {
			product.Set(i, rowTimes(b.X, i, v, noLo))
		}
	})
	return product
}

func rowTimes(x *rows.Matrix, i int, v dd.Vector, noLo []float64) (sum dd.Float) {
	index, value := x.Row(i)
	if x.Sparse == nil {
		return v.Dot(dd.Vector{Hi: value, Lo: noLo})
	}
	for k, j := range index {
		sum = sum.Add(v.At(int(j)).Mul(dd.Of(value[k])))
	}
	return sum
}
