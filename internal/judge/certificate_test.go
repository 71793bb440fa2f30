package judge_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/sparse"
)

// rowsAbove is Ax ≥ b in two free variables.
func rowsAbove(b []float64, entries ...float64) judge.ConicSet {
	inf := math.Inf(1)
	return judge.ConicSet{
		A: sparse.From(mat.NewDense(len(b), 2, entries)), Lower: append(b, -inf, -inf), Upper: slices.Repeat([]float64{inf}, len(b)+2),
	}
}

func TestFarkasProvesOnlyWhatHoldsExactly(t *testing.T) {
	for name, c := range map[string]struct {
		set   judge.ConicSet
		rough []float64
		want  judge.Proof
	}{
		"opposite rows":       {rowsAbove([]float64{1, 0}, 1, -1, -3, 3), []float64{-3, -1 - 1e-8}, judge.Proved},
		"decimals as written": {rowsAbove([]float64{1, 0}, 0.1, 0.7, -0.3, -2.1), []float64{-3, -1}, judge.Proved},
		"thirds as written":   {rowsAbove([]float64{1, 0}, 1.0/3, 1, -1, -3), []float64{-3, -1}, judge.Proved},
		"timestamps":          {rowsAbove([]float64{1, -1, 2}, 1.7e9, 1, -1.7e9-1, -1, 1.7e9+3, 1), []float64{-2, -3 - 1e-7, -1}, judge.Proved},
		"nearly parallel":     {rowsAbove([]float64{1, 0}, 1, -1, -1, 1+0x1p-42), []float64{-1, -1}, judge.NoProof},
		"apart by one digit":  {rowsAbove([]float64{1, 0}, 1, -1, -1, 1+0x1p-52), []float64{-1, -1}, judge.ButForRounding},
		"sides that round":    {rowsAbove([]float64{0.1, 0.2, -0.3}, 1, 0, 0, 1, -1, -1), []float64{-1, -1, -1}, judge.NoProof},
		"the wrong signs":     {rowsAbove([]float64{-1, 0}, 1, -1, -1, 1), []float64{1, 1}, judge.NoProof},
		"not a number":        {rowsAbove([]float64{1, 0}, 1, -1, -1, 1), []float64{math.NaN(), -1}, judge.NoProof},
	} {
		if weights, proof := judge.Farkas(t.Context(), c.set, c.rough); proof != c.want {
			t.Errorf("%s: proof %d with %v, want %d", name, proof, weights, c.want)
		}
	}
}

func TestARayMustBeExactlyFlat(t *testing.T) {
	set, q := rowsAbove([]float64{0}, 1, 0), []float64{1e9 - 0.01, 3e9}
	for corner, want := range map[float64]judge.Proof{9: judge.Proved, 9 + 0x1p-36: judge.NoProof} {
		ray, proof := judge.Ray(t.Context(), set, sparse.From(mat.NewDense(2, 2, []float64{1, 3, 3, corner})), q, []float64{3, -1})
		if proof != want || proof == judge.Proved && !floats.EqualApprox(ray, []float64{1, -1.0 / 3}, 1e-15) {
			t.Errorf("corner %g: proof %d with %v", corner, proof, ray)
		}
	}
}
