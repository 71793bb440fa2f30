package lsq

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/internal/run"
)

// dual is a problem with more terms than rows. Let A be its design, centred if
// there is an intercept, with row i multiplied by √wᵢ. The solution of least
// norm is β = Aᵀα, where (AAᵀ + ridge·I)α = y: a system with a row for each
// sample. A is never formed, so a sparse X stays sparse.
type dual struct {
	Problem
	samples Block
	columns Block // its weights, if any, multiply the squared columns in AAᵀ
	roots   dd.Vector
	shares  dd.Vector // wᵢ/Σw with an intercept, else 0

	exponent         int // the Gram matrix is that of A·2^exponent
	ridge            dd.Float
	plain, penalized *factor
	null             *dd.Projector
}

// SolveWide is Solve for rows in memory that are fewer than the terms. The
// Normal route is not for it, and powers are rounded to float64.
func (p Problem) SolveWide(ctx context.Context, monitor *run.Monitor, b Block) (*Solution, error) {
	if err := p.Terms.CheckFinite(b); err != nil {
		return nil, err
	}
	if p.Terms.hasPowers() {
		b = Block{X: p.Terms.Expand(b.ByRows()), Y: b.Y, Weights: b.Weights}
	}
	d, err := p.newDual(b)
	if err == nil {
		err = d.factorize(ctx)
	}
	if err == nil && d.plain.Rank < b.Counted() {
		d, err = d.inOneSizeIfRankGrows(ctx)
	}
	if err != nil {
		return nil, err
	}
	solution := d.solve(monitor)
	solution.Dependent, err = d.dependentTerms(ctx)
	return solution, err
}

func (p Problem) newDual(b Block) (*dual, error) {
	n, _ := b.Dims()
	d := &dual{Problem: p, samples: b, columns: b.columns(), roots: dd.NewVector(n), shares: dd.NewVector(n)}
	var total dd.Float
	for i := range n {
		d.roots.Set(i, b.root(i))
		total = total.Add(dd.Of(b.Weight(i)))
	}
	for i := 0; i < n && p.Intercept; i++ {
		d.shares.Set(i, dd.Of(b.Weight(i)).Div(total))
	}
	return d, checkTotalWeight(b.Counted(), total.Hi)
}

// inOneSizeIfRankGrows guards against a rank that is low only because some
// columns are too small to be seen beside others.
func (d *dual) inOneSizeIfRankGrows(ctx context.Context) (*dual, error) {
	const mild, least, most = 1e3, 1e-100, 1e100
	rescaled := *d
	rescaled.columns.Weights = make([]float64, d.Terms.Count)
	smallest, largest, column := most, least, kernel.NewMatrix(1, d.roots.Len())
	for j := range d.Terms.Count {
		d.columns.copyRows(column, j)
		if size := kernel.MaxAbs(column.Data); size > 0 {
			size = min(max(size, least), most)
			rescaled.columns.Weights[j] = 1 / (size * size)
			smallest, largest = min(smallest, size), max(largest, size)
		}
	}
	if largest < mild*smallest {
		return d, nil
	}
	if err := rescaled.factorize(ctx); err != nil || rescaled.plain.Rank <= d.plain.Rank {
		return d, err
	}
	if d.Ridge > 0 { // the penalty is in the user's units, so only the rank carries over
		d.plain = rescaled.plain
		return d, nil
	}
	return &rescaled, nil
}

func (d *dual) factorize(ctx context.Context) error {
	a := d.firstArithmetic(d.roots.Len(), false)
	err := d.factorizeIn(ctx, a)
	if a == rounded && (errors.Is(err, ErrSingular) || err == nil && d.plain.slow()) {
		err = d.factorizeIn(ctx, extended)
	}
	if err == nil && d.Route == SVD {
		_, err = d.penalized.useSVD()
	}
	if err == nil {
		d.null, err = dd.NewProjector(ctx, d.penalized.NullSpace(), 0)
	}
	return err
}

func (d *dual) factorizeIn(ctx context.Context, a arithmetic) error {
	n := d.roots.Len()
	samples := NewTerms(n, 1, nil)
	m, err := sum(ctx, d.columns.Scan, samples, a, samples.width())
	if err != nil {
		return err
	}
	d.exponent = math.MaxInt
	for i := 1; i <= n; i++ {
		if m.gram.At(i, i).Hi > 0 {
			d.exponent = min(d.exponent, m.frame.exponent[i])
		}
	}
	if d.exponent == math.MaxInt {
		d.exponent = 0
	}
	for i := 1; i <= n; i++ {
		m.move(i, 0, d.exponent)
	}
	gram := m.gram.Slice(1, n+1, 1, n+1)
	sizes, noise := d.centreAndWeight(&gram), make([]float64, n)
	kernel.Scale(noise, max(dependence, a.resolution()), sizes)
	if d.plain, err = factorize(ctx, gram, a, sizes, noise); err != nil || d.Ridge == 0 {
		d.penalized = d.plain
		return err
	}
	d.ridge = dd.Of(d.Ridge).Ldexp(2 * d.exponent)
	for i := range n {
		gram.Row(i).AddAt(i, d.ridge)
	}
	d.penalized, err = factorize(ctx, gram, a, sizes, noise)
	return err
}

// centreAndWeight turns XXᵀ into AAᵀ, and returns the sizes that its errors are
// relative to. Centring makes AAᵀ singular along √w, where y has nothing; a
// constant column of a typical size fills that direction, and counts in the
// rank as the intercept does.
func (d *dual) centreAndWeight(gram *dd.Matrix) (sizes []float64) {
	n := gram.Size()
	means, typical := dd.NewVector(n), 0.0 // each row's product with the mean row
	for i := range n {
		row := gram.Row(i).Slice(i, n)
		means.Slice(i+1, n).AddScaled(d.shares.At(i), row.Slice(1, n-i))
		means.AddAt(i, row.Dot(d.shares.Slice(i, n)))
		typical += d.shares.Hi[i] * row.Hi[0]
	}
	if d.Intercept && typical == 0 {
		typical = 1
	}
	constant := means.Dot(d.shares).Add(dd.Of(typical / float64(n)))
	for i := range n {
		sizes = append(sizes, d.roots.Hi[i]*math.Sqrt(max(gram.At(i, i).Hi, typical)))
		offset := constant.Sub(means.At(i))
		for j := i; j < n; j++ {
			gram.Set(i, j, gram.At(i, j).Add(offset).Sub(means.At(j)).Mul(d.roots.At(i)).Mul(d.roots.At(j)))
		}
	}
	return sizes
}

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
func (b Block) times(v dd.Vector) dd.Vector {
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
