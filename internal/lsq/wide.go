package lsq

import (
	"context"
	"errors"
	"math"

	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/kernel"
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
	if a == rounded && d.columns.mostlyZeros() { // whose sums are double-double anyway
		a = extended
	}
	err := d.factorizeIn(ctx, a)
	if a == rounded && (errors.Is(err, ErrSingular) || err == nil && d.plain.slow()) {
		err = d.factorizeIn(ctx, extended)
	}
	if err == nil && d.Route == SVD {
		_, err = d.penalized.useSVD(ctx)
	}
	if err == nil {
		d.null, err = dd.NewProjector(ctx, d.penalized.NullSpace(ctx), 0)
	}
	return err
}

func (d *dual) factorizeIn(ctx context.Context, a arithmetic) error {
	n := d.roots.Len()
	samples := NewTerms(n, 1, nil)
	m, err := sum(ctx, nil, d.columns.Scan, samples, a, samples.width())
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
	if d.plain, err = d.cheapestFactor(ctx, gram, a, sizes, noise); err != nil || d.Ridge == 0 {
		d.penalized = d.plain
		return err
	}
	d.ridge = dd.Of(d.Ridge).Ldexp(2 * d.exponent)
	for i := range n {
		gram.AddAt(i, i, d.ridge)
	}
	d.penalized, err = d.cheapestFactor(ctx, gram, a, sizes, noise)
	return err
}

// cheapestFactor factorizes a large matrix in float64 if that is enough, even
// where its sums are double-double.
func (d *dual) cheapestFactor(ctx context.Context, gram dd.Matrix, a arithmetic, sizes, noise []float64) (*factor, error) {
	if a == extended && d.firstArithmetic(gram.Size(), false) == rounded {
		if f, err := factorize(ctx, nil, gram, rounded, sizes, noise); err == nil && !f.slow() {
			return f, nil
		}
	}
	return factorize(ctx, nil, gram, a, sizes, noise)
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
