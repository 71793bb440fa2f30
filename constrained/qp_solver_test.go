package constrained_test

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/allocs"
)

// replant chooses another KKT point for the same matrices, and the q and bounds that make it one.
func (c *plantedQP) replant() constrained.QPUpdate {
	m, n := c.a.Dims()
	u := constrained.QPUpdate{Q: make([]float64, n)}
	for j := range n {
		c.x[j] += 0.3 * c.random.NormFloat64()
	}
	for i := range m {
		floats.AddScaled(u.Q, -plantBounds(c.random, &u.Rows, floats.Dot(c.a.RawRowView(i), c.x)), c.a.RawRowView(i))
	}
	c.objective = 0
	for j := range n {
		curved := floats.Dot(c.p.RawRowView(j), c.x)
		u.Q[j] -= curved + plantBounds(c.random, &u.Vars, c.x[j])
		c.objective += (curved/2 + u.Q[j]) * c.x[j]
	}
	return u
}

func TestAQPSolverFollowsNewCostsAndBoundsForAnyConvexP(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		c := plant(r, rapid.Bool().Draw(r, "definite"))
		method := rapid.SampledFrom([]constrained.QPMethod{"", "", constrained.InteriorPoint}).Draw(r, "method")
		solver, err := constrained.NewQPSolver(c.QP, &constrained.QPOptions{Method: method})
		if err != nil {
			r.Fatal(err)
		}
		for step := range 4 {
			s, err := solver.Solve(t.Context(), c.replant())
			if err != nil || math.Abs(s.F-c.objective) > 1e-6*(1+math.Abs(c.objective)) {
				r.Fatalf("step %d: %v, objective %g, want %g", step, err, s.F, c.objective)
			}
		}
	})
}

// softLimit keeps x + y under a limit, at a linear cost for the excess e, so P is singular.
func softLimit(curvatureOfExcess float64) constrained.QP {
	return constrained.QP{
		P: mat.NewDiagDense(3, []float64{1, 1, curvatureOfExcess}), Q: []float64{-2, -2, 1},
		A: byRows(3, 1, 1, -1), Rows: optmath.Bounds{Upper: []float64{1}}, Vars: lowerBounds(-9, -9, 0),
	}
}

func TestAQPSolverAllocatesNothing(t *testing.T) {
	for _, curvature := range []float64{1, 0} {
		solver, _ := constrained.NewQPSolver(softLimit(curvature), nil)
		update, random, ctx := constrained.QPUpdate{Q: []float64{0, 0, 1}, Rows: optmath.Bounds{Upper: []float64{1}}}, rand.New(rand.NewPCG(1, 2)), t.Context()
		if allocations := allocs.Fewest(func() {
			for range 50 {
				update.Q[0], update.Q[1], update.Rows.Upper[0] = -3*random.Float64(), -3*random.Float64(), random.Float64()
				if _, err := solver.Solve(ctx, update); err != nil {
					t.Fatal(err)
				}
			}
		}); allocations > 0 {
			t.Errorf("curvature %g: %g allocations", curvature, allocations)
		}
	}
}

func TestAQPSolverAllocatesNothingAfterAConflict(t *testing.T) {
	// Its first solve has no equalities, and so no need of room for them.
	loose := constrained.QPUpdate{Rows: optmath.Bounds{Upper: []float64{1}}}
	conflict := constrained.QPUpdate{Vars: optmath.Bounds{Lower: []float64{1, 1, 0}, Upper: []float64{9, 9, 0.5}}}
	pinned := constrained.QPUpdate{Vars: optmath.Bounds{Lower: []float64{0, 0, 0}, Upper: []float64{0, 0, 0}}}
	var solvers []*constrained.QPSolver
	for range 200 { // Fewest calls twice in each of its 100 rounds
		solver, _ := constrained.NewQPSolver(softLimit(1), nil)
		_, _ = solver.Solve(t.Context(), loose)
		if s, _ := solver.Solve(t.Context(), conflict); s.Status != optmath.Infeasible {
			t.Fatal(s.Message)
		}
		solvers = append(solvers, solver)
	}
	if allocations := allocs.Fewest(func() {
		if _, err := solvers[0].Solve(t.Context(), pinned); err != nil {
			t.Fatal(err)
		}
		solvers = solvers[1:]
	}); allocations > 0 {
		t.Errorf("%g allocations", allocations)
	}
}

func TestAQPSolverGoesOnAfterBadInputAndAfterAConflict(t *testing.T) {
	problem := softLimit(0)
	solver, _ := constrained.NewQPSolver(problem, nil)
	if _, err := solver.Solve(t.Context(), constrained.QPUpdate{Q: []float64{5, 5, 5}, Vars: lowerBounds(1)}); !errors.Is(err, optmath.ErrBadInput) {
		t.Error(err)
	}
	inf := math.Inf(1)
	tight := optmath.Bounds{Lower: []float64{1, 1, 0}, Upper: []float64{inf, inf, 0.5}}
	if s, _ := solver.Solve(t.Context(), constrained.QPUpdate{Vars: tight}); s.Status != optmath.Infeasible || !s.Proved {
		t.Error(s.Message)
	}
	// The excess costs 1, so x and y each give up 1.
	s, err := solver.Solve(t.Context(), constrained.QPUpdate{Vars: optmath.Bounds{Lower: []float64{0, 0, 0}, Upper: []float64{inf, inf, inf}}})
	if err != nil || !floats.EqualApprox(s.X, []float64{1, 1, 1}, 1e-9) || !slices.Equal(problem.Vars.Lower, []float64{-9, -9, 0}) {
		t.Errorf("%v, x = %v", err, s.X)
	}
}

func TestAWarmStartIsUsedOrSaidToBeInVain(t *testing.T) {
	problem := softLimit(0)
	first, _ := constrained.SolveQP(t.Context(), problem, nil)
	for _, method := range []constrained.QPMethod{"", constrained.InteriorPoint} {
		problem.Q = []float64{-2.5, -2, 1}
		s, err := constrained.SolveQP(t.Context(), problem, &constrained.QPOptions{Method: method, WarmStart: first})
		if err != nil || s.Iterations != 0 || !floats.EqualApprox(s.X, []float64{1.5, 1, 1.5}, 1e-9) {
			t.Errorf("%q: %v after %d iterations, x = %v", method, err, s.Iterations, s.X)
		}
	}
	round := constrained.QP{Q: []float64{3, 4}, Cones: disc(0, 0, 5)}
	first, _ = constrained.SolveQP(t.Context(), round, nil)
	if s, _ := constrained.SolveQP(t.Context(), round, &constrained.QPOptions{WarmStart: first}); !strings.Contains(s.Message, "warm start") {
		t.Error(s.Message)
	}
}

func TestAnUnboundedQPSolutionMarshals(t *testing.T) {
	s, _ := constrained.SolveQP(t.Context(), constrained.QP{P: byRows(2, 1, 0, 0, 0), Q: []float64{0, 1}}, nil)
	text, err := json.Marshal(s)
	for _, want := range []string{`"status":"unbounded"`, `"proved":true`, `"Dual":"-inf"`, `"Ray":[0,-1]`, `"Stationarity":{"Absolute":1`} {
		if !strings.Contains(string(text), want) {
			t.Errorf("%v: no %s in %s", err, want, text)
		}
	}
}
