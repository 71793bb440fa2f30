package linreg

import (
	"testing"

	"gonum.org/v1/gonum/mat"
)

// withTotal returns small whole numbers times a unit, the last column being the
// sum of the first two, and a target.
func withTotal(unit float64) (*mat.Dense, []float64) {
	const n = 30
	random := seeded(1)
	x := matrixOf(n, 4, func(_, j int) float64 { return float64((random.IntN(100) - 30) << (5 * j)) })
	x.SetCol(3, filled(n, func(i int) float64 { return x.At(i, 0) + x.At(i, 1) }))
	x.Scale(unit, x)
	return x, filled(n, func(int) float64 { return random.NormFloat64() })
}

func TestATinyRidgeOnDependentColumnsKeepsEveryDigit(t *testing.T) {
	x, y := withTotal(1)
	for _, ridge := range []float64{1, 1e-6, 1e-9, 1e-12, 1e-15, 1e-18, 1e-30} {
		wantExact(t, x, y, Options{Ridge: ridge})
		wantExact(t, x, y, Options{Ridge: ridge, Method: QR})
	}
}

func TestANegligibleRidgeDoesNotFitTheRoundingOfDependentColumns(t *testing.T) {
	x, y := withTotal(0.1)
	want := withIntercept(mustFit(t, x, y, Options{}))
	wantClose(t, withIntercept(mustFit(t, x, y, Options{Ridge: 1e-14})), want, 1e-13)
}

func TestNoRidgeFitsTheRoundingOfATotalOfDecimals(t *testing.T) {
	cents, y := withTotal(1)
	cents.Apply(func(_, j int, v float64) float64 { return v + []float64{1e6, 0, 0, 1e6}[j] }, cents)
	var euros mat.Dense
	euros.Apply(func(_, _ int, v float64) float64 { return v / 100 }, cents)
	for ridge := 1e4; ridge > 1e-24; ridge /= 100 {
		want, _ := exactFit(cents, y, Options{Ridge: 1e4 * ridge})
		for _, method := range refined {
			m := mustFit(t, &euros, y, Options{Ridge: ridge, Method: method})
			wantClose(t, m.Coef, filled(4, func(j int) float64 { return 100 * want[1+j] }), 1e-9)
		}
	}
}

func TestARidgeKeepsEveryDigitOfPowersThatFadeIntoDependence(t *testing.T) {
	x := matrixOf(32, 1, func(i, _ int) float64 { return 1 + float64(i)/32 })
	y := filled(32, func(i int) float64 { return float64(i * i % 7) })
	if m := wantExact(t, x, y, Options{Degree: 16, Ridge: 0x1p-10}); len(m.Dependent) == 0 {
		t.Errorf("no power is dependent at the rank %d", m.Rank)
	}
}
