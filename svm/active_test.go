package svm

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/sparse"
)

func TestSmallPairsOfManyClassesCloseTheirGapsInOneRound(t *testing.T) {
	x, y := blobs(1, 150, 6, 5)
	for _, o := range []Options{{C: 1}, {C: 0.01}, {C: 100, NoIntercept: true}} {
		for _, m := range mustTrain(t, x, y, &o).Machines {
			if m.RelativeGap > 1e-9 || m.Iterations != 1 && m.RelativeGap > 1e-13 {
				t.Errorf("C = %g: a gap of %g after %d rounds", o.C, m.RelativeGap, m.Iterations)
			}
		}
	}
}

// Whole numbers give ties and equal rows, and the units of the columns differ.
func TestAPairAmongManyClassesHasTheOptimumThatItHasAlone(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		n, d, orders := 3*(1+random.IntN(30)), 1+random.IntN(12), float64(random.IntN(4))
		x, y := mat.NewDense(n, d, nil), make([]float64, n)
		for j := range d {
			unit := math.Pow(10, orders*(2*random.Float64()-1))
			for i := range y {
				y[i] = float64(3 * i / n)
				entry := random.NormFloat64() + y[i]/2
				if seed%2 == 0 {
					entry = math.Round(entry)
				}
				x.Set(i, j, unit*entry)
			}
		}
		o := &Options{C: math.Pow(10, float64(random.IntN(8)-3)), NoIntercept: seed%3 == 0, Categorical: true}
		alone := mustTrain(t, x.Slice(0, 2*n/3, 0, d), y[:2*n/3], o)
		if among := mustTrain(t, sparse.From(x), y, o).Machines[0]; !near(among.Primal, alone.Primal, 2e-6) {
			t.Errorf("seed %d: the primal is %g, and alone %g", seed, among.Primal, alone.Primal)
		}
	}
}
