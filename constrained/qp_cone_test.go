package constrained_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/sparse"
)

// disc is ‖(x, y) − centre‖ ≤ radius.
func disc(x, y, radius float64) constrained.Cones {
	return constrained.Cones{A: byRows(2, 0, 0, 1, 0, 0, 1), B: []float64{radius, -x, -y}, Sizes: []int{3}}
}

func TestConesWithKnownSolutions(t *testing.T) {
	// The variables are x, y and t, with ‖(x − 1, y − 2)‖ ≤ t.
	distance := constrained.Cones{A: byRows(3, 0, 0, 1, 1, 0, 0, 0, 1, 0), B: []float64{0, -1, -2}, Sizes: []int{3}}
	for name, c := range map[string]struct {
		constrained.QP
		x []float64
	}{
		"on a circle":     {constrained.QP{Q: []float64{3, 4}, Cones: disc(0, 0, 5)}, []float64{-3, -4}},
		"far out":         {constrained.QP{Q: []float64{3, 4}, Cones: disc(1e6, 7, 5)}, []float64{1e6 - 3, 3}},
		"inside":          {constrained.QP{P: byRows(2, 1, 0, 0, 1), Q: []float64{-1, 0}, Cones: disc(0, 0, 2)}, []float64{1, 0}},
		"at a corner":     {constrained.QP{Q: []float64{1, 1}, Vars: lowerBounds(-3, -9), Cones: disc(0, 0, 5)}, []float64{-3, -4}},
		"at the tip":      {constrained.QP{Q: []float64{0.3, 0.4, 1}, Cones: distance}, []float64{1, 2, 0}},
		"to a line":       {constrained.QP{Q: []float64{0, 0, 1}, A: byRows(3, 3, 4, 0), Rows: fixedAt(36), Cones: distance}, []float64{4, 6, 5}},
		"a cone of one":   {constrained.QP{Q: []float64{1}, Cones: constrained.Cones{A: byRows(1, 2), B: []float64{-6}, Sizes: []int{1}}}, []float64{3}},
		"a fixed operand": {constrained.QP{Q: []float64{1, 1}, Vars: optmath.Bounds{Lower: []float64{3, -9}, Upper: []float64{3, 9}}, Cones: disc(0, 0, 5)}, []float64{3, -4}},
	} {
		s, err := constrained.SolveQP(t.Context(), c.QP, nil)
		if err != nil || floats.Distance(s.X, c.x, math.Inf(1)) > 1e-7 || math.Abs(s.F-s.Dual) > 1e-7*(1+math.Abs(s.F)) {
			t.Errorf("%s: %v, x = %v, objective %g, dual %g", name, err, s.X, s.F, s.Dual)
		}
	}
}

func TestConesWithoutASolutionComeWithAProof(t *testing.T) {
	apart := constrained.Cones{A: byRows(2, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1), B: []float64{1, 0, 0, 1, -3, -1}, Sizes: []int{3, 3}}
	for name, c := range map[string]struct {
		constrained.QP
		status   optmath.Status
		conflict []int
	}{
		"two discs":         {constrained.QP{Q: []float64{1, 2}, Cones: apart}, optmath.Infeasible, []int{2, 3}},
		"a disc and a line": {constrained.QP{A: byRows(2, 1, 1), Rows: lowerBounds(7.1), Cones: disc(0, 0, 5)}, optmath.Infeasible, []int{0, 3}},
		"a steep slope":     {constrained.QP{Q: []float64{1, 0.8, 0.8}, Cones: constrained.Cones{A: byRows(3, 1, 0, 0, 0, 1, 0, 0, 0, 1), Sizes: []int{3}}}, optmath.Unbounded, nil},
	} {
		if s, _ := constrained.SolveQP(t.Context(), c.QP, nil); s.Status != c.status || !s.Proved || !slices.Equal(s.Conflict, c.conflict) {
			t.Errorf("%s: %s: %s", name, s.Status, s.Message)
		}
	}
}

// plantCones adds cones that hold the planted point inside, on their surface or at their tip.
func plantCones(c *plantedQP) {
	random, n := c.random, len(c.x)
	var entries []float64
	for range 1 + random.IntN(6) {
		size := 2 + random.IntN([]int{3, 30}[random.IntN(2)])
		slack, z := make([]float64, size), make([]float64, size)
		for i := range slack[1:] {
			slack[i+1] = random.NormFloat64()
			z[i+1] = -slack[i+1]
		}
		slack[0], z[0] = floats.Norm(slack, 2), floats.Norm(z, 2)
		switch random.IntN(3) {
		case 0:
			slack[0]++
			clear(z)
		case 1:
			z[0]++
			clear(slack)
		}
		for i := range size {
			row := sparseNormals(random, n)
			entries, c.Cones.B = append(entries, row...), append(c.Cones.B, slack[i]-floats.Dot(row, c.x))
			floats.AddScaled(c.Q, z[i], row)
			c.objective += z[i] * floats.Dot(row, c.x)
		}
		c.Cones.Sizes = append(c.Cones.Sizes, size)
	}
	c.Cones.A = byRows(n, entries...)
}

func sparseNormals(random *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for range 1 + random.IntN(n) {
		v[random.IntN(n)] = random.NormFloat64()
	}
	return v
}

func TestConeProgramsReachTheChosenKKTPoint(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		definite := rapid.Bool().Draw(r, "definite")
		c := plant(r, definite)
		plantCones(&c)
		cost := c.changeUnits()
		s, err := constrained.SolveQP(t.Context(), c.QP, nil)
		if err != nil || math.Abs(s.F/cost-c.objective) > 1e-6*(1+math.Abs(c.objective)) || definite && floats.Distance(s.X, c.x, math.Inf(1)) > 1e-4 {
			r.Fatalf("%v, objective %g, want %g; x is off by %g", err, s.F/cost, c.objective, floats.Distance(s.X, c.x, math.Inf(1)))
		}
	})
}

func TestBadConesNameTheirCause(t *testing.T) {
	for want, cones := range map[string]constrained.Cones{
		"add up to 2":           {A: byRows(1, 1, 1, 1), Sizes: []int{2}},
		"Cones.Sizes[1] is 0":   {A: byRows(1, 1, 1), Sizes: []int{2, 0}},
		"Cones.A has 2 columns": {A: byRows(2, 1, 1), Sizes: []int{1}},
		"Cones.B":               {A: byRows(1, 1, 1), B: []float64{1}, Sizes: []int{2}},
	} {
		if _, err := constrained.SolveQP(t.Context(), constrained.QP{Q: []float64{1}, Cones: cones}, nil); !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// A fit by the sum of the residuals' norms, singly or in pairs, passes through the data in spite of a few outliers.
func TestDenseFitsWithAVariableForEachResidualIgnoreOutliers(t *testing.T) {
	const m, n = 240, 8
	for group := 1; group <= 2; group++ {
		random := rand.New(rand.NewPCG(5, 6))
		want := floats.Span(make([]float64, n), -3, 4)
		problem := constrained.QP{Q: slices.Concat(make([]float64, n), slices.Repeat([]float64{1}, m/group))}
		var a sparse.Builder
		for i := range m {
			if i%group == 0 {
				a.Add(len(problem.Cones.B), n+i/group, 1)
				problem.Cones.B, problem.Cones.Sizes = append(problem.Cones.B, 0), append(problem.Cones.Sizes, group+1)
			}
			y := float64(50 * max(0, i%20-18))
			for j, coefficient := range want {
				v := random.NormFloat64()
				a.Add(len(problem.Cones.B), j, v)
				y += v * coefficient
			}
			problem.Cones.B = append(problem.Cones.B, -y)
		}
		problem.Cones.A = a.Build(len(problem.Cones.B), len(problem.Q))
		if s, err := constrained.SolveQP(t.Context(), problem, nil); err != nil || !floats.EqualApprox(s.X[:n], want, 1e-8) {
			t.Errorf("groups of %d: %v, %v", group, err, s.X[:n])
		}
	}
}
