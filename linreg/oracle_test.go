package linreg

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// exactFit solves a problem in rational arithmetic, with no rounding at all.
// It returns the intercept, then the coefficients of least norm, and the rank.
func exactFit(x mat.Matrix, y []float64, o Options) (coefficients []float64, rank int) {
	n, features := x.Dims()
	var columns [][]*big.Rat // the terms, and then y
	for j := range features {
		column := rationals(mat.Col(nil, j, x))
		columns = append(columns, column)
		for power := 2; power <= o.Degree && (o.Indicators == nil || !o.Indicators[j]); power++ {
			columns = append(columns, timesEach(columns[len(columns)-1], column))
		}
	}
	p := len(columns)
	columns = append(columns, rationals(y))
	ones := rationals(filled(n, func(int) float64 { return 1 }))
	weights := ones
	if o.Weights != nil {
		weights = rationals(o.Weights)
	}

	total, means := exactDot(weights, ones), rationals(make([]float64, p+1))
	for j := 0; j <= p && !o.NoIntercept; j++ {
		means[j].Quo(exactDot(weights, columns[j]), total)
	}
	gram := make([][]*big.Rat, p) // centred, with Xᵀy as its last column
	for i := range gram {
		weighted := timesEach(weights, columns[i])
		for j := range columns {
			gram[i] = append(gram[i], minus(exactDot(weighted, columns[j]), times(total, times(means[i], means[j]))))
		}
		gram[i][i].Add(gram[i][i], new(big.Rat).SetFloat64(o.Ridge))
	}
	beta, rank := exactLeastNorm(gram)
	for _, c := range append([]*big.Rat{minus(means[p], exactDot(beta, means))}, beta...) {
		rounded, _ := c.Float64()
		coefficients = append(coefficients, rounded)
	}
	if !o.NoIntercept {
		rank++
	}
	return coefficients, rank
}

// exactLeastNorm solves Gβ = b, given [G b]. If G is singular, β = Gz for any z with G²z = b.
func exactLeastNorm(system [][]*big.Rat) (beta []*big.Rat, rank int) {
	p := len(system)
	if beta, rank = exactSolve(system); rank == p {
		return beta, rank
	}
	squared := make([][]*big.Rat, p)
	for i, row := range system {
		for _, other := range system {
			squared[i] = append(squared[i], exactDot(row[:p], other))
		}
		squared[i] = append(squared[i], row[p])
	}
	z, _ := exactSolve(squared)
	for i, row := range system {
		beta[i] = exactDot(z, row)
	}
	return beta, rank
}

// exactSolve is Gauss–Jordan elimination for a positive semidefinite system.
func exactSolve(system [][]*big.Rat) (x []*big.Rat, rank int) {
	p := len(system)
	a := make([][]*big.Rat, p)
	for i := range a {
		a[i] = append(a[i], system[i]...)
	}
	for k := range p {
		for i := 0; i < p && a[k][k].Sign() != 0; i++ {
			factor := new(big.Rat).Quo(a[i][k], a[k][k])
			for j := k; j <= p && i != k; j++ {
				a[i][j] = minus(a[i][j], times(factor, a[k][j]))
			}
		}
	}
	x = rationals(make([]float64, p))
	for k := range p {
		if a[k][k].Sign() != 0 {
			x[k].Quo(a[k][p], a[k][k])
			rank++
		}
	}
	return x, rank
}

func rationals(v []float64) (exact []*big.Rat) {
	for _, x := range v {
		exact = append(exact, new(big.Rat).SetFloat64(x))
	}
	return exact
}

func times(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
func minus(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }

func timesEach(a, b []*big.Rat) (products []*big.Rat) {
	for i := range a {
		products = append(products, times(a[i], b[i]))
	}
	return products
}

func exactDot(a, b []*big.Rat) *big.Rat {
	sum := new(big.Rat)
	for _, product := range timesEach(a, b) {
		sum.Add(sum, product)
	}
	return sum
}

func filled(n int, entry func(i int) float64) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = entry(i)
	}
	return v
}

func matrixOf(n, p int, entry func(i, j int) float64) *mat.Dense {
	return mat.NewDense(n, p, filled(n*p, func(k int) float64 { return entry(k/p, k%p) }))
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

// noisy returns normal features and y = 3 + Σ (j+1)·xⱼ + noise.
func noisy(n, p int) (*mat.Dense, []float64) {
	random := seeded(uint64(n * p))
	x := matrixOf(n, p, func(_, _ int) float64 { return random.NormFloat64() })
	return x, filled(n, func(i int) float64 {
		y := 3 + random.NormFloat64()
		for j, v := range x.RawRowView(i) {
			y += float64(j+1) * v
		}
		return y
	})
}

// tester is what *testing.T and *rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

func mustFit(t *testing.T, x mat.Matrix, y []float64, o Options) *Model {
	t.Helper()
	m, err := Fit(t.Context(), x, y, &o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func withIntercept(m *Model) []float64 { return append([]float64{m.Intercept}, m.Coef...) }

// wantClose compares entry by entry. An entry that should be 0 is measured against the largest.
func wantClose(t tester, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	largest := 1.0
	for _, w := range want {
		largest = max(largest, math.Abs(w))
	}
	for j, w := range want {
		size := math.Abs(w)
		if w == 0 {
			size = largest
		}
		if !(math.Abs(got[j]-w) <= tolerance*size) {
			t.Fatalf("entry %d is %.17g, want %.17g within %g", j, got[j], w, tolerance)
		}
	}
}

// wantExact fits, and compares with the rational solution to 14 digits.
func wantExact(t *testing.T, x mat.Matrix, y []float64, o Options) *Model {
	t.Helper()
	m := mustFit(t, x, y, o)
	want, rank := exactFit(x, y, o)
	wantClose(t, withIntercept(m), want, 1e-14)
	if o.Ridge == 0 && m.Rank != rank {
		t.Fatalf("the rank is %d, want %d", m.Rank, rank)
	}
	return m
}
