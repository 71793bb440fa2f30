package eigen

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// The matrix min(i, j) has the eigenvalues 1/(4 sin²((2k − 1)π/(4n + 2))).
func TestValuesMatchAClosedFormAtAnyScale(t *testing.T) {
	for _, n := range []int{1, 2, 3, 8, 17, 100} {
		for _, scale := range []float64{1, 1e-300, 1e304} {
			a := mat.NewSymDense(n, nil)
			for i := range n {
				for j := i; j < n; j++ {
					a.SetSym(i, j, scale*float64(i+1))
				}
			}
			values := Values(t.Context(), a)
			for k := range n {
				sine := math.Sin(float64(2*(n-k)-1) * math.Pi / float64(4*n+2))
				if got, want := values[k]/scale, 1/(4*sine*sine); !(math.Abs(got-want) <= 1e-15*float64(n*n)) {
					t.Fatalf("n = %d, scale %g: value %d is %v, want %v", n, scale, k, got, want)
				}
			}
		}
	}
}

func TestVectorsAreOrthonormalAndBelongToTheirValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for kind, entry := range map[string]func(i, j float64) float64{
		"random":   func(_, _ float64) float64 { return random.NormFloat64() },
		"zero":     func(_, _ float64) float64 { return 0 },
		"rank one": func(i, j float64) float64 { return (i + 1) * (j + 1) },
		"falling":  func(i, j float64) float64 { return random.NormFloat64() * math.Pow(1e-3, i+j) },
		"rising":   func(i, j float64) float64 { return random.NormFloat64() * math.Pow(1e2, i+j-140) },
		"sparse":   func(_, _ float64) float64 { return float64(random.IntN(20) / 19) },
		"band":     func(i, j float64) float64 { return max(0, 1-math.Abs(j-i-1)) },
	} {
		for n := 1; n <= 70; n++ {
			a, identity := mat.NewSymDense(n, nil), mat.NewDiagDense(n, slices.Repeat([]float64{1}, n))
			for i := range n {
				for j := i; j < n; j++ {
					a.SetSym(i, j, entry(float64(i), float64(j)))
				}
			}
			values, vectors := Decompose(t.Context(), a)
			if len(values) != n || !slices.IsSorted(values) {
				t.Fatalf("%s, n = %d: values %v", kind, n, values)
			}
			var gram, residual mat.Dense
			gram.Mul(vectors, vectors.T())
			residual.Product(vectors.T(), mat.NewDiagDense(n, values), vectors)
			residual.Sub(&residual, a)
			if tolerance := 1e-15 * float64(n+1); !mat.EqualApprox(&gram, identity, tolerance) || !(mat.Norm(&residual, 1) <= tolerance*mat.Norm(a, 1)) {
				t.Errorf("%s, n = %d: the residual is %g of %g", kind, n, mat.Norm(&residual, 1), mat.Norm(a, 1))
			}
		}
	}
}

func TestThereAreNoValuesOfAnInfiniteMatrixOrAfterCanceling(t *testing.T) {
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	for ctx, entry := range map[context.Context]float64{t.Context(): math.Inf(1), context.Background(): math.NaN(), canceled: 1} {
		if values := Values(ctx, mat.NewSymDense(2, []float64{1, entry, entry, 1})); values != nil {
			t.Errorf("with an entry of %v: %v", entry, values)
		}
	}
}
