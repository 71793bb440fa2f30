package logreg_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/logreg"
	"github.com/optmath/optmath/sparse"
)

func TestSeparationIsNamed(t *testing.T) {
	wide, wideLabels := sample(1, 20, 1300, 2, 1)
	counts, countLabels := sample(2, 400, 250, 3, 0.02)
	counts.Apply(func(_, _ int, v float64) float64 { return math.Abs(v) }, counts)
	for _, c := range []struct {
		x    mat.Matrix
		y    []float64
		want string
	}{
		{column(1, 2, 3, 4), []float64{0, 0, 1, 1}, `completely separated, by "x1"`},
		{column(1e9, 1e9+1, 1e9+1, 1e9+2), []float64{0, 0, 1, 1}, "a group of 2 rows is separated"},
		{mat.NewDense(6, 2, []float64{1, 0, 2, 0, 3, 0, 4, 0, 2, 1, 3, 1}), []float64{0, 1, 0, 1, 1, 1}, `none of them is in, by "x2";`},
		{column(0, 1, 5, 6, 7, 8), []float64{3, 3, 4, 5, 4, 5}, `the class "3" is separated from the others`},
		{wide, wideLabels, "completely separated"},
		{sparse.From(counts), countLabels, "separated"},
	} {
		for _, method := range []logreg.Method{logreg.Newton, logreg.LBFGS} {
			m, err := logreg.Fit(t.Context(), c.x, c.y, &logreg.Options{Method: method})
			if !errors.Is(err, optmath.ErrDiverged) || !strings.Contains(err.Error(), c.want) || m.StandardErrors != nil {
				t.Errorf("got %v, want %q", err, c.want)
			}
		}
		fit(t, c.x, c.y, &logreg.Options{Ridge: 0.1})
	}
}

// On one feature, two classes overlap exactly if each has a row beyond one of the other's.
func TestOnALineTheVerdictIsThatOfTheOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		unit, origin := math.Ldexp(1, rng.IntN(200)-100), float64(rng.IntN(2)<<rng.IntN(35))
		var sides [2][]float64
		var x, y []float64
		for i := range 3 + rng.IntN(6) {
			v := (origin + float64(rng.IntN(4)+2*(i%2))) * unit
			sides[i%2], x, y = append(sides[i%2], v), append(x, v), append(y, float64(i%2))
		}
		overlap := slices.Max(sides[0]) > slices.Min(sides[1]) && slices.Max(sides[1]) > slices.Min(sides[0]) || slices.Min(x) == slices.Max(x)
		m, err := logreg.Fit(t.Context(), column(x...), y, nil)
		if (err == nil) != overlap || (m.Separation == nil) != overlap {
			t.Fatalf("%v: got %v", sides, m.Outcome)
		}
	}
}

func TestTheSlightestOverlapHasAFit(t *testing.T) {
	const overlap = 0x1p-30
	m := fit(t, column(0, 1, 1+overlap, 2), []float64{0, 1, 0, 1}, nil)
	requireNear(t, "slope", m.Coef[0], []float64{math.Log(4 / overlap)}, 1e-6)
}
