package constrained_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	_ "github.com/optmath/optmath/internal/seeded"
	"github.com/optmath/optmath/sparse"
)

// plantedQP is a problem built around a KKT point. Its last row is left free.
type plantedQP struct {
	constrained.QP
	p, a      *mat.Dense
	x         []float64
	objective float64
	random    *rand.Rand
}

// plant chooses x and multipliers, then the bounds and q that make them a KKT
// point. Constraints may be redundant, empty, or active with no multiplier.
func plant(t *rapid.T, definite bool) plantedQP {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	n, m := rapid.IntRange(1, 24).Draw(t, "n"), rapid.IntRange(1, 40).Draw(t, "m")
	density := rapid.SampledFrom([]float64{0.15, 1}).Draw(t, "density")
	fill := func(rows int) *mat.Dense {
		m := mat.NewDense(rows, n, nil)
		m.Apply(func(int, int, float64) float64 {
			if random.Float64() < density {
				return random.NormFloat64()
			}
			return 0
		}, m)
		return m
	}
	c := plantedQP{p: mat.NewDense(n, n, nil), a: fill(m + 1), x: make([]float64, n), random: random}
	if rank := rapid.IntRange(0, n).Draw(t, "rank"); rank > 0 {
		root := fill(rank)
		c.p.Mul(root.T(), root)
	}
	for j := range n {
		if c.x[j] = random.NormFloat64(); definite {
			c.p.Set(j, j, c.p.At(j, j)+0.1)
		}
	}
	c.Q = make([]float64, n)
	for i := range m {
		floats.AddScaled(c.Q, -plantBounds(random, &c.Rows, floats.Dot(c.a.RawRowView(i), c.x)), c.a.RawRowView(i))
	}
	c.Rows.Lower, c.Rows.Upper = append(c.Rows.Lower, math.Inf(-1)), append(c.Rows.Upper, math.Inf(1))
	for j := range n {
		curved := floats.Dot(c.p.RawRowView(j), c.x)
		c.Q[j] -= curved + plantBounds(random, &c.Vars, c.x[j])
		c.objective += (curved/2 + c.Q[j]) * c.x[j]
	}
	c.P, c.A = c.p, c.a
	return c
}

// plantBounds adds a constraint that a value satisfies, and returns its multiplier.
func plantBounds(random *rand.Rand, b *optmath.Bounds, value float64) (multiplier float64) {
	lower, upper := math.Inf(-1), math.Inf(1)
	if random.IntN(2) == 0 {
		lower = value - 0.1 - random.Float64()
	}
	if random.IntN(2) == 0 {
		upper = value + 0.1 + random.Float64()
	}
	switch random.IntN(10) {
	case 0:
		lower, upper, multiplier = value, value, random.NormFloat64()
	case 1:
		lower, multiplier = value, -0.1-random.Float64()
	case 2:
		upper, multiplier = value, 0.1+random.Float64()
	case 3:
		upper = value
	}
	b.Lower, b.Upper = append(b.Lower, lower), append(b.Upper, upper)
	return multiplier
}

// changeUnits scales each row, and the objective, by up to 1e±8.
func (c *plantedQP) changeUnits() (cost float64) {
	unit := func() float64 { return math.Pow(10, 16*c.random.Float64()-8) }
	for i := range c.Rows.Lower {
		u := unit()
		floats.Scale(u, c.a.RawRowView(i))
		c.Rows.Lower[i], c.Rows.Upper[i] = u*c.Rows.Lower[i], u*c.Rows.Upper[i]
	}
	cost = unit()
	c.p.Scale(cost, c.p)
	floats.Scale(cost, c.Q)
	return cost
}

func TestBothQPMethodsRecoverAChosenKKTPoint(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		c := plant(r, true)
		c.changeUnits()
		for _, method := range []constrained.QPMethod{constrained.ActiveSet, constrained.InteriorPoint} {
			s, err := constrained.SolveQP(t.Context(), c.QP, &constrained.QPOptions{Method: method})
			if err != nil || s.Method != method || floats.Distance(s.X, c.x, math.Inf(1)) > 1e-6 {
				r.Fatalf("%s: %v, %s, x = %v, want %v", method, err, s.Message, s.X, c.x)
			}
		}
	})
}

func TestSingularQPsAndLPsReachTheChosenValue(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		c := plant(r, false)
		cost := c.changeUnits()
		if rapid.Bool().Draw(r, "sparse") {
			c.P, c.A = sparse.From(c.p), sparse.From(c.a)
		}
		s, err := constrained.SolveQP(t.Context(), c.QP, nil)
		if err != nil || math.Abs(s.F/cost-c.objective) > 1e-6*(1+math.Abs(c.objective)) {
			r.Fatalf("%v, objective %g, want %g", err, s.F/cost, c.objective)
		}
	})
}

// unproved reports whether a solution says that only rounding stands in the way of a proof.
func unproved(s *constrained.QPSolution) bool {
	return s.Status == optmath.Stalled && !s.Proved && strings.Contains(s.Message, "last digits")
}

// The sum of the rows is rounded here, so with free variables there may be no proof.
func TestInfeasibleQPComesWithFarkasWeights(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		c := plant(r, rapid.Bool().Draw(r, "definite"))
		// The last row asks for more than a sum of the others allows.
		last := len(c.Rows.Lower) - 1
		sum := c.a.RawRowView(last)
		clear(sum)
		c.Rows.Lower[last] = 0.01
		for i, upper := range c.Rows.Upper[:min(last, 4)] {
			if !math.IsInf(upper, 1) {
				floats.Add(sum, c.a.RawRowView(i))
				c.Rows.Lower[last] += upper
			}
		}
		c.changeUnits()
		s, err := constrained.SolveQP(t.Context(), c.QP, nil)
		if !errors.Is(err, optmath.ErrInfeasible) && !unproved(s) || len(s.Conflict) == 0 {
			r.Fatalf("%v: %s", err, s.Message)
		}
		combination, size := append([]float64{}, s.Z...), 0.0
		for i, y := range s.Y {
			floats.AddScaled(combination, y, c.a.RawRowView(i))
			size += math.Abs(y) * floats.Norm(c.a.RawRowView(i), 1)
		}
		if total := weightedSides(c.Rows, s.Y) + weightedSides(c.Vars, s.Z); floats.Norm(combination, 1) > 1e-9*size || !(total < 0) {
			r.Fatalf("Aᵀy + z = %v, and the sides add up to %g", combination, total)
		}
	})
}

func weightedSides(b optmath.Bounds, multipliers []float64) (total float64) {
	for i, multiplier := range multipliers {
		if multiplier > 0 {
			total += multiplier * b.Upper[i]
		} else if multiplier < 0 {
			total += multiplier * b.Lower[i]
		}
	}
	return total
}

func plantRay(r *rapid.T) plantedQP {
	c := plant(r, rapid.Bool().Draw(r, "definite"))
	// A new variable copies the first at a higher cost, and both are free.
	_, n := c.a.Dims()
	c.a, c.p = c.a.Grow(0, 1).(*mat.Dense), c.p.Grow(1, 1).(*mat.Dense)
	c.a.SetCol(n, mat.Col(nil, 0, c.a))
	c.p.SetCol(n, mat.Col(nil, 0, c.p))
	c.p.SetRow(n, c.p.RawRowView(0))
	c.P, c.A, c.Q = c.p, c.a, append(c.Q, c.Q[0]+0.01)
	c.Vars.Lower[0], c.Vars.Upper[0] = math.Inf(-1), math.Inf(1)
	c.Vars.Lower, c.Vars.Upper = append(c.Vars.Lower, math.Inf(-1)), append(c.Vars.Upper, math.Inf(1))
	c.changeUnits()
	return c
}

// In this example, the first search for a feasible point follows the ray to 1e15.
func TestADiagnosisThatRunsOffIsTriedAgain(t *testing.T) {
	if s, err := constrained.SolveQP(t.Context(), rapid.Custom(plantRay).Example(1991011).QP, nil); !errors.Is(err, optmath.ErrUnbounded) {
		t.Error(s.Message)
	}
}

func TestUnboundedQPComesWithARay(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		c := plantRay(r)
		m, _ := c.a.Dims()
		s, err := constrained.SolveQP(t.Context(), c.QP, nil)
		if !errors.Is(err, optmath.ErrUnbounded) && !unproved(s) || floats.Dot(c.Q, s.Ray) >= 0 {
			r.Fatalf("%v: %s", err, s.Message)
		}
		for i := range m {
			row := c.a.RawRowView(i)
			rate, rounding := floats.Dot(row, s.Ray), 1e-9*floats.Norm(row, 1)
			if rate > rounding && !math.IsInf(c.Rows.Upper[i], 1) || rate < -rounding && !math.IsInf(c.Rows.Lower[i], -1) {
				r.Fatalf("the ray leaves row %d at the rate %g", i, rate)
			}
		}
	})
}

// general writes the problem as functions, which the judge of nonlinear problems takes.
func (c *plantedQP) general() constrained.Problem {
	gradient := func(grad, x []float64) {
		for j := range grad {
			grad[j] = floats.Dot(c.p.RawRowView(j), x) + c.Q[j]
		}
	}
	p := constrained.Problem{Bounds: c.Vars, Objective: optmath.Function{
		Func: func(x []float64) float64 {
			v := mat.NewVecDense(len(x), x)
			return mat.Inner(v, c.p, v)/2 + floats.Dot(c.Q, x)
		},
		Grad: gradient,
	}}
	for i := range c.Rows.Lower {
		for k, bound := range []float64{c.Rows.Lower[i], c.Rows.Upper[i]} {
			if sign, row := float64(2*k-1), c.a.RawRowView(i); !math.IsInf(bound, 0) {
				p.Constraints = append(p.Constraints, constrained.Constraint{Linear: true, Function: optmath.Function{
					Func: func(x []float64) float64 { return sign * (floats.Dot(row, x) - bound) },
					Grad: func(grad, _ []float64) { floats.ScaleTo(grad, sign, row) },
				}})
			}
		}
	}
	return p
}

func TestTheAnswerOfAQPPassesTheGeneralKKTCheck(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		definite := rapid.Bool().Draw(r, "definite")
		c := plant(r, definite)
		for _, method := range []constrained.QPMethod{"", constrained.InteriorPoint} {
			s, err := constrained.SolveQP(t.Context(), c.QP, &constrained.QPOptions{Method: method})
			if err != nil {
				r.Fatal(err)
			}
			// Functions do not show that they are quadratic, so a flat direction may leave a doubt.
			checked, err := constrained.CheckKKT(t.Context(), c.general(), s.X, nil, nil)
			if definite && err != nil || checked.KKT.Stationarity.Absolute > 1e-6 || !checked.KKT.PrimalFeasibility.Within(1e-6) {
				r.Fatalf("%s: %v, %+v", s.Method, err, checked.KKT)
			}
		}
	})
}
