package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// onEveryPath runs a test on each instruction set that this processor has.
func onEveryPath(t *testing.T, test func(t *testing.T)) {
	best := active
	defer func() { active = best }()
	for active = portable; active <= best; active++ {
		t.Run(Path(), test)
	}
}

// atEveryLength runs a test on every path, at each length around the vector
// widths, with ordinary entries and then with NaN or an infinity at each place.
// Every vector from draw has unrelated entries right after it, which must stay.
func atEveryLength(t *testing.T, test func(t *testing.T, draw func() []float64)) {
	onEveryPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for n := range 75 {
			for place := -1; place < n; place++ {
				var drawn [][]float64
				test(t, func() []float64 {
					v := randomVector(rng, n+8)
					if place >= 0 && rng.IntN(2) == 0 {
						v[place] = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[rng.IntN(3)]
					}
					for i := n; i < len(v); i++ {
						v[i] = 1e300
					}
					drawn = append(drawn, v)
					return v[:n:n]
				})
				for _, v := range drawn {
					for _, guard := range v[n:] {
						if guard != 1e300 {
							t.Fatalf("length %d: wrote past the end", n)
						}
					}
				}
			}
		}
	})
}

func randomVector(rng *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = rng.NormFloat64()
	}
	return v
}

// requireClose allows for rounding in sums of terms near 1, and wants NaN and infinities to match.
func requireClose(t *testing.T, what string, got, want []float64) {
	t.Helper()
	for i := range want {
		same := got[i] == want[i] || math.IsNaN(got[i]) && math.IsNaN(want[i])
		near := !math.IsInf(want[i], 0) && math.Abs(got[i]-want[i]) <= 1e-12*max(1, math.Abs(want[i]))
		if !same && !near {
			t.Fatalf("%s: entry %d of %d is %g, want %g", what, i, len(want), got[i], want[i])
		}
	}
}
