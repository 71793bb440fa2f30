package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestRowKernelsMatchTheirFormulas(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		got, x := draw(), draw()
		want := make([]float64, len(x))
		for i, v := range got {
			want[i] = math.Exp(min(v, 0))
		}
		Decay(got)
		requireClose(t, "Decay", got, want)

		for degree := 1; degree <= 3; degree++ {
			for i, v := range x {
				got[i], want[i] = v, math.Pow(v, float64(degree))
			}
			Raise(got, degree)
			requireClose(t, "Raise", got, want)
		}

		for i, v := range x {
			want[i] = 2*v - 3
		}
		Affine(got, 2, x, -3)
		requireClose(t, "Affine", got, want)

		weights, terms := []float64{1, -2, 3, 0.5, -1}, [][]float64{x, draw(), draw(), draw(), draw()}
		for k, term := range terms {
			for i, v := range term {
				want[i] += weights[k] * v
			}
		}
		AddCombination(got, weights, terms)
		requireClose(t, "AddCombination", got, want)
	})
}

func TestDecayKeepsEveryDigitDownToUnderflow(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		for x := -1e-20; x > -1e20; x *= 1.003 {
			got, want := []float64{x}, math.Exp(x)
			if Decay(got); math.Abs(got[0]-want) > 5e-16*want+1e-307 {
				t.Fatalf("exp(%g) = %g, want %g", x, got[0], want)
			}
		}
	})
}

// firstLargest returns the place of the largest value above floor, or −1.
func firstLargest(n int, floor float64, value func(k int) float64) int {
	place := -1
	for k := range n {
		if v := value(k); v > floor {
			place, floor = k, v
		}
	}
	return place
}

func TestSearchesFindTheFirstLargestAndSkipNaN(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		// Repeats make ties, within a lane and among the lanes.
		x, penalty, row := slices.Repeat(draw(), 9), slices.Repeat(draw(), 9), slices.Repeat(draw(), 9)
		want := firstLargest(len(x), math.Inf(-1), func(k int) float64 { return -x[k] - penalty[k] })
		if got, _ := ArgMaxLess(-1, x, penalty); got != want {
			t.Fatalf("ArgMaxLess of %d entries = %d, want %d", len(x), got, want)
		}
		diagonal := slices.Repeat([]float64{1}, len(x))
		want = firstLargest(len(x), 0, func(k int) float64 {
			d := max(0, 0.5-x[k]-penalty[k])
			return d * d / max(0.25, 2-2*row[k])
		})
		if got := ArgMaxGain(0.5, x, penalty, 1, diagonal, row, 0.25); got != want {
			t.Fatalf("ArgMaxGain of %d entries = %d, want %d", len(x), got, want)
		}
	})
}
