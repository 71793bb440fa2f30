package cd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/optmath/optmath/internal/kernel"
)

// leastSquares is ½‖Ax − b‖², of which A is held by columns.
type leastSquares struct {
	columns kernel.Matrix
	b       []float64
}

func randomProblem(rng *rand.Rand, n, d int) leastSquares {
	p := leastSquares{kernel.NewMatrix(d, n), make([]float64, n)}
	for i := range n {
		shared := rng.NormFloat64()
		for j := range d {
			p.columns.Row(j)[i] = shared + 0.3*rng.NormFloat64()
		}
		p.b[i] = rng.NormFloat64()
	}
	copy(p.columns.Row(d-1), p.columns.Row(0))
	return p
}

func (p leastSquares) gradient(x []float64) []float64 {
	residual, grad := make([]float64, len(p.b)), make([]float64, len(x))
	kernel.MulTransVec(residual, p.columns, x)
	kernel.Sub(residual, residual, p.b)
	kernel.MulVec(grad, p.columns, residual)
	return grad
}

func (p leastSquares) requireOptimal(t *testing.T, x []float64, lasso, ridge, tolerance float64) {
	t.Helper()
	for j, g := range p.gradient(x) {
		miss := math.Abs(g) - lasso
		if x[j] != 0 {
			miss = math.Abs(g + math.Copysign(lasso, x[j]) + 2*ridge*x[j])
		}
		if !(miss <= tolerance) {
			t.Fatalf("lasso %g: coordinate %d, at %g, misses its condition by %g", lasso, j, x[j], miss)
		}
	}
}

func uniform(d int, lasso, ridge float64) Penalty {
	return Penalty{slices.Repeat([]float64{lasso}, d), slices.Repeat([]float64{ridge}, d)}
}

func always() bool { return true }

func TestGramFollowsAPathDownAndUpExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 20 {
		n, d, ridge := 5+rng.IntN(60), 2+rng.IntN(90), float64(trial%2)/10
		p, h, x := randomProblem(rng, n, d), kernel.NewMatrix(d, d), make([]float64, d)
		for j := range d {
			kernel.MulVec(h.Row(j), p.columns, p.columns.Row(j))
		}
		var g Gram
		g.Reset(h)
		slopes := p.gradient(x)
		for step := range 60 {
			lasso := 1e-3 * math.Pow(1.4, math.Abs(float64(step-30)))
			g.Minimize(x, slopes, uniform(d, lasso, ridge), always)
			p.requireOptimal(t, x, lasso, ridge, 1e-9)
		}
	}
}

func TestColumnsReachTheMinimumInAFewCalls(t *testing.T) {
	const n, d, lasso = 40, 60, 0.1
	p, x := randomProblem(rand.New(rand.NewPCG(3, 4)), n, d), make([]float64, d)
	c := Columns{Diagonal: kernel.Matrix{Rows: 1, Cols: n, Stride: n, Data: slices.Repeat([]float64{1}, n)}}
	for j := range d {
		c.Columns = append(c.Columns, Column{Value: p.columns.Row(j)})
	}
	for range 15 {
		c.Minimize(x, p.gradient(x), uniform(d, lasso, 0), always)
	}
	p.requireOptimal(t, x, lasso, 0, 1e-8)
}
