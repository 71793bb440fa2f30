package linreg

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
)

// wantLeastNormOrStalled compares with the rational solution, and reports whether the fit converged.
func wantLeastNormOrStalled(t *testing.T, x mat.Matrix, y []float64, o Options) bool {
	t.Helper()
	m, err := Fit(t.Context(), x, y, &o)
	if errors.Is(err, optmath.ErrStalled) || errors.Is(err, optmath.ErrIterationLimit) {
		return false
	} else if err != nil {
		t.Fatal(err)
	}
	want, rank := exactFit(x, y, o)
	if m.Rank == rank && floats.Distance(m.Coef, want[1:], 2) > 1e-12*floats.Norm(want[1:], 2) {
		t.Fatalf("%+v: got %v, want %v", o, m.Coef, want[1:])
	}
	return m.Rank == rank
}

func TestTooFewRowsGiveTheLeastNormBesideLargeOffsets(t *testing.T) {
	const trials = 300
	converged := 0
	for seed := range uint64(trials) {
		random := seeded(seed)
		n := 2 + random.IntN(4)
		offsets := filled(n+random.IntN(3), func(int) float64 { return 1e12 * float64(random.IntN(2)) })
		x := matrixOf(n, len(offsets), func(_, j int) float64 { return offsets[j] + math.Round(400*random.NormFloat64())/100 })
		o := Options{Method: refined[seed%3], NoIntercept: seed%2 == 0}
		if seed%5 == 0 { // repeated rows leave the rank below their count
			var twice mat.Dense
			twice.Stack(x, x)
			x, n = &twice, 2*n
		}
		if random.IntN(2) == 0 {
			o.Weights = filled(n, func(int) float64 { return math.Pow10(random.IntN(10) - 4) })
		}
		if wantLeastNormOrStalled(t, x, filled(n, func(int) float64 { return random.NormFloat64() }), o) {
			converged++
		}
	}
	if converged < trials*2/3 {
		t.Errorf("only %d of %d converged", converged, trials)
	}
}

func TestALeastNormInWildlyDifferentUnitsIsRightOrStalls(t *testing.T) {
	for seed := range uint64(40) {
		random := seeded(seed)
		units := filled(7, func(int) float64 { return math.Ldexp(1, random.IntN(900)-450) })
		x := matrixOf(3, len(units), func(_, j int) float64 { return units[j] * float64(1+random.IntN(99)) })
		wantLeastNormOrStalled(t, x, []float64{1, -2, 4}, Options{Method: refined[seed%3], NoIntercept: true})
	}
}

// The second column is about 1e-13 of its norm from the first, which reflections alone cannot tell.
func TestQRFindsTheSameRankAsTheDefault(t *testing.T) {
	x, y := noisy(30, 2)
	x.Apply(func(i, j int, v float64) float64 { return x.At(i, 0) + float64(j)*1e-13*v }, x)
	for _, method := range refined {
		if m, _ := Fit(t.Context(), x, y, &Options{Method: method}); m.Rank != 3 {
			t.Errorf("%q: rank %d", method, m.Rank)
		}
	}
}
