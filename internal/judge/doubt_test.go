package judge_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/newton/quasi"
)

// Three squares in four variables are least along a line, of which the box holds a part.
func TestAFlatValleyThatEndsAtABoundHoldsMinima(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 100 {
		rows := make([]float64, 3*4)
		for k := range rows {
			rows[k] = random.NormFloat64()
		}
		both := func(grad, x []float64) float64 {
			clear(grad)
			sum := -1.0
			for row := range slices.Chunk(rows, 4) {
				residual := floats.Dot(row, x)
				sum += residual * residual
				floats.AddScaled(grad, 2*residual, row)
			}
			return sum
		}
		p := constrained.Problem{
			Objective: optmath.Function{Func: func(x []float64) float64 { return both(make([]float64, 4), x) }, FuncGrad: both},
			Bounds:    optmath.Bounds{Lower: []float64{math.Inf(-1), math.Inf(-1), math.Inf(-1), -random.Float64()}},
		}
		if s, err := constrained.Solve(t.Context(), p, []float64{1, 1, 1, 1}, nil); err != nil || s.F > -1+1e-12 {
			t.Errorf("for the rows %v: f = %g, %v", rows, s.F, err)
		}
	}
}

func TestAHyperbolaFromValuesAloneHasNoLowestPoint(t *testing.T) {
	exact, single := func(v float64) float64 { return v }, func(v float64) float64 { return float64(float32(v)) }
	for unit, round := range map[float64]func(float64) float64{1e-9: exact, 1: single} {
		p := constrained.Problem{
			Objective: optmath.Function{Func: func(x []float64) float64 { return x[1] / unit }},
			Constraints: []constrained.Constraint{{Function: optmath.Function{
				Func: func(x []float64) float64 { return round(1 - (x[0]/unit)*(x[1]/unit)) },
			}}},
			Bounds: optmath.Bounds{Lower: []float64{0, 0}},
		}
		if s, err := constrained.Solve(t.Context(), p, []float64{unit, 2 * unit}, nil); err == nil {
			t.Errorf("in units of %g: at %v, where the constraint is %v: %s", unit, s.X, s.Values, s.Message)
		}
	}
}

func TestAHyperbolaInSmallUnitsHasNoLowestPoint(t *testing.T) {
	p := constrained.Problem{
		Objective: optmath.Function{Func: func(x []float64) float64 { return x[1] / 1e-9 }, Grad: func(grad, _ []float64) { grad[0], grad[1] = 0, 1/1e-9 }},
		Constraints: []constrained.Constraint{{Function: optmath.Function{
			Func: func(x []float64) float64 { return 1 - (x[0]/1e-9)*(x[1]/1e-9) },
			Grad: func(grad, x []float64) { grad[0], grad[1] = -(x[1]/1e-9)/1e-9, -(x[0]/1e-9)/1e-9 },
		}}},
		Bounds: optmath.Bounds{Lower: []float64{0, 0}},
	}
	if s, err := constrained.Solve(t.Context(), p, []float64{1e-9, 2e-9}, nil); err == nil {
		t.Errorf("at %v: %s", s.X, s.Message)
	}
}

func TestNoiseHoldsNoVariableAtABound(t *testing.T) {
	for seed := range uint64(20) {
		dome := optmath.Function{Func: func(x []float64) float64 {
			noise := rand.New(rand.NewPCG(math.Float64bits(x[0])+seed, math.Float64bits(x[1]))).Float64()
			return 1e-8*noise - x[0]*x[0] - x[1]*x[1]
		}}
		box := optmath.Bounds{Lower: []float64{0, 0}, Upper: []float64{1, 1}}
		if r, err := (quasi.LBFGS{Bounds: box}).Minimize(t.Context(), dome, []float64{0, 0}, nil); err == nil && r.F > -1.99 {
			t.Errorf("seed %d: a %s at %v: %s", seed, r.Kind, r.X, r.Message)
		}
	}
}

func TestASlopingValleyInSinglePrecisionHasNoMinimum(t *testing.T) {
	f := optmath.Function{Func: func(x []float64) float64 { return float64(float32((x[0]-x[1])*(x[0]-x[1]) + x[0])) }}
	if r, err := (quasi.LBFGS{}).Minimize(t.Context(), f, []float64{1, 1}, nil); err == nil {
		t.Errorf("at %v: %s", r.X, r.Message)
	}
}

// y ≤ (1 − x)³ and y ≥ 0 meet in a cusp, which has no multipliers.
func TestDifferencesOfAVectorMakeUpNoMultipliers(t *testing.T) {
	const left, bottom = 4e4, 7e7
	p := constrained.Problem{Objective: optmath.Function{Func: func(p []float64) float64 {
		x, y := p[0]-left, p[1]-bottom
		return (x-2)*(x-2) + y*y
	}}}
	p.Vector.Outputs, p.Vector.Func = 3, func(g, p []float64) {
		x, y := p[0]-left, p[1]-bottom
		g[0], g[1], g[2] = y-(1-x)*(1-x)*(1-x), -x, -y
	}
	if s, err := constrained.Solve(t.Context(), p, []float64{left, bottom}, &constrained.Options{Method: constrained.NonlinearInteriorPoint}); err == nil {
		t.Errorf("f = %g: %s", s.F, s.Message)
	}
}

func TestAConstraintThatIsMetOnlyInTheLimitIsNotMet(t *testing.T) {
	for _, given := range []string{"formula", "gradient", "values"} {
		for _, d := range []disguise{undisguised, {unit: [2]float64{1e9, 1e-3}, scale: 1}, {origin: [2]float64{1e6, 1e6}, unit: [2]float64{1, 1}, scale: 1}} {
			d.given = given
			if outcome, _ := d.solvers(t, known{problem: "V^2; exp(U) + V <= 0; V >= 0", start: [2]float64{1, 1}})["sqp"](); outcome.Status == optmath.Converged {
				t.Errorf("as %+v: %+v", d, outcome)
			}
		}
	}
}

func TestAnInteriorPointStepWithoutRoomEndsItsSearch(t *testing.T) {
	p := constrained.Problem{
		Objective: optmath.Function{Func: func(x []float64) float64 { return x[1] * x[1] }, Grad: func(grad, x []float64) { grad[0], grad[1] = 0, 2*x[1] }},
		Constraints: []constrained.Constraint{{Function: optmath.Function{
			Func: func(x []float64) float64 { return math.Exp(x[0]) + x[1] },
			Grad: func(grad, x []float64) { grad[0], grad[1] = math.Exp(x[0]), 1 },
		}}},
		Bounds: optmath.Bounds{Lower: []float64{math.Inf(-1), 0}},
	}
	if s, err := constrained.Solve(t.Context(), p, []float64{1, 1}, nil); err == nil {
		t.Errorf("at %v: %s", s.X, s.Message)
	}
}
