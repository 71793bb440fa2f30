package constrained_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
)

// wildlyScaledLP plants a degenerate KKT point in a sparse LP of small integers,
// and then scales its rows and columns by up to 2^±20.
func wildlyScaledLP(seed uint64) (problem constrained.QP, optimum float64) {
	const m, n = 190, 460
	random := rand.New(rand.NewPCG(seed, 1))
	whole := func(size int) float64 { return float64(random.IntN(2*size+1) - size) }
	plant := func(b *optmath.Bounds, value, unit float64) (multiplier float64) {
		lower, upper := math.Inf(-1), math.Inf(1)
		switch random.IntN(6) {
		case 0:
			lower, upper, multiplier = value, value, whole(3)
		case 1, 2:
			lower, multiplier = value, float64(random.IntN(3))
		case 3:
			upper, multiplier = value, -float64(random.IntN(3))
		case 4:
			lower = value - 2
		}
		b.Lower, b.Upper = append(b.Lower, lower*unit), append(b.Upper, upper*unit)
		return multiplier
	}
	a, x, cost, units := mat.NewDense(m, n, nil), make([]float64, n), make([]float64, n), make([]float64, n)
	for j := range x {
		x[j], units[j] = whole(5), math.Exp2(whole(20))
		cost[j] = plant(&problem.Vars, x[j], 1/units[j])
	}
	for i := range m {
		row, unit := a.RawRowView(i), math.Exp2(whole(20))
		for range 5 {
			row[random.IntN(n)] = whole(5)
		}
		y := plant(&problem.Rows, mat.Dot(a.RowView(i), mat.NewVecDense(n, x)), unit)
		for j := range row {
			cost[j] += y * row[j]
			row[j] *= unit * units[j]
		}
	}
	for j := range cost {
		optimum += cost[j] * x[j]
		cost[j] *= units[j]
	}
	problem.A, problem.Q = a, cost
	return problem, optimum
}

func TestAPresolvedAnswerIsJudgedInTheProblemsOwnUnits(t *testing.T) {
	for seed := uint64(330); seed < 350; seed++ { // without units, 343 stalls
		problem, optimum := wildlyScaledLP(seed)
		s, err := constrained.SolveQP(t.Context(), problem, &constrained.QPOptions{Method: constrained.InteriorPoint})
		if err != nil || math.Abs(s.F-optimum) > 1e-6*(1+math.Abs(optimum)) {
			t.Errorf("seed %d: got %g, want %g: %v", seed, s.F, optimum, err)
		}
	}
}
