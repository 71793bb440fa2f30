package feature

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/sparse"
)

// samples returns a synthetic matrix whose columns run from full to nearly empty.
func samples(t *testing.T, n, d int) (*mat.Dense, []*rows.Matrix) {
	random, x := rand.New(rand.NewPCG(1, 2)), mat.NewDense(n, d, nil)
	x.Apply(func(_, j int, _ float64) float64 {
		if random.IntN(1+j) > 0 {
			return 0
		}
		return random.NormFloat64()
	}, x)
	var forms []*rows.Matrix
	for _, form := range []mat.Matrix{x, sparse.From(x)} {
		m, err := rows.Of(form, 0)
		if err != nil {
			t.Fatal(err)
		}
		forms = append(forms, m)
	}
	return x, forms
}

func every(step, n int) (list []int) {
	for i := 0; i < n; i += step {
		list = append(list, i)
	}
	return list
}

func TestCachedRowsMatchTheKernelThroughEvictionAndShrinking(t *testing.T) {
	const n = 2500
	x, forms := samples(t, n, 40)
	formulas := map[Function]func(x, z []float64) float64{
		{Gamma: 0.3}:                      func(x, z []float64) float64 { return math.Exp(-0.3 * math.Pow(floats.Distance(x, z, 2), 2)) },
		{Gamma: 1e3}:                      func(x, z []float64) float64 { return math.Exp(-1e3 * math.Pow(floats.Distance(x, z, 2), 2)) },
		{Gamma: 0.3, Coef0: 1, Degree: 3}: func(x, z []float64) float64 { return math.Pow(0.3*floats.Dot(x, z)+1, 3) },
	}
	for function, formula := range formulas {
		for _, form := range forms {
			cache := NewKernel(function, form, true, 0).NewCache(3 * 8 * n)
			for _, step := range []int{1, 2, 6, 5} {
				cache.Activate(every(step, n))
				for _, i := range []int{0, 30, 0, 60, 90, 120, 30, 0} {
					want := make([]float64, len(cache.Active))
					for k, j := range cache.Active {
						want[k] = formula(x.RawRowView(i), x.RawRowView(j))
					}
					if !floats.EqualApprox(cache.Row(i/step), want, 1e-12) || math.Abs(cache.Diagonal[i/step]/want[i/step]-1) > 1e-12 {
						t.Fatalf("%+v: row %d is wrong among every %d samples", function, i, step)
					}
				}
			}
		}
	}
}

func TestFetchedRowsMatchTheKernelWhateverTheyEvict(t *testing.T) {
	const n, slots = 200, 6
	x, forms := samples(t, n, 20)
	cache := NewKernel(Function{Gamma: 0.3}, forms[0], true, 0).NewCache(slots * 8 * n)
	cache.Activate(every(1, n))
	for first := 0; first < 40; first += 5 {
		places := []int{first, first + 1, first + 2, first + 3, first + 4}
		cache.Fetch(places)
		for _, i := range places {
			for j, got := range cache.Row(i) {
				if want := math.Exp(-0.3 * math.Pow(floats.Distance(x.RawRowView(i), x.RawRowView(j), 2), 2)); math.Abs(got-want) > 1e-12 {
					t.Fatalf("K(%d, %d) = %g, want %g", i, j, got, want)
				}
			}
		}
	}
}

func TestEveryRouteSolvesTheNewtonEquations(t *testing.T) {
	const n, sigma, gb = 150, 2.0, 0.7
	routes := map[string]struct{ features, maxOrder int }{
		"features": {20, 1000}, "samples": {900, 1000}, "conjugate gradients": {900, 1},
	}
	for name, route := range routes {
		x, forms := samples(t, n, route.features)
		g := x.RawRowView(1)
		for _, form := range forms {
			space := NewLinear(form, true, route.maxOrder)
			for _, free := range [][]int{every(2, n), every(2, n-20)[5:], every(3, n)} {
				dw := make([]float64, route.features)
				db := space.Direction(dw, free, sigma, g, gb)
				// The error's energy, relative to the direction's, is found from H·d + g.
				residual, energy := slices.Concat(floats.AddTo(make([]float64, len(g)), g, dw), []float64{gb}), floats.Dot(dw, dw)
				for _, i := range free {
					change := floats.Dot(x.RawRowView(i), dw) + db
					floats.AddScaled(residual, sigma*change, append(slices.Clone(x.RawRowView(i)), 1))
					energy += sigma * change * change
				}
				tolerance := map[bool]float64{true: 0.1, false: 1e-3}[route.maxOrder == 1]
				if slope := floats.Dot(residual, append(dw, db)); math.Abs(slope) > tolerance*energy || !(energy > 0) {
					t.Errorf("%s: the model's slope at the step is %g, of %g", name, slope, energy)
				}
			}
		}
	}
}
