package presolve_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/interior"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/presolve"
	"github.com/optmath/optmath/internal/qp"
	"github.com/optmath/optmath/internal/run"
	"github.com/optmath/optmath/sparse"
)

// plant builds a program of short rows around a KKT point of whole numbers, so that every rule finds work.
func plant(seed uint64) (p *qp.Problem, minimum float64) {
	random := rand.New(rand.NewPCG(seed, 20))
	m, n := 5+random.IntN(25), 5+random.IntN(30)
	whole := func(size int) float64 { return float64(random.IntN(2*size+1) - size) }
	bound := func(b *optmath.Bounds, value float64) (multiplier float64) {
		lower, upper := value-float64(random.IntN(3)), value+float64(random.IntN(3))
		if random.IntN(3) == 0 {
			lower = math.Inf(-1)
		}
		if random.IntN(3) == 0 {
			upper = math.Inf(1)
		}
		if random.IntN(4) == 0 {
			lower, upper = value, value
		}
		b.Lower, b.Upper = append(b.Lower, lower), append(b.Upper, upper)
		if multiplier = whole(3); multiplier > 0 && upper != value || multiplier < 0 && lower != value {
			return 0
		}
		return multiplier
	}
	var a, hessian sparse.Builder
	var rows, vars optmath.Bounds
	x, q := make([]float64, n), make([]float64, n)
	for j := range x {
		x[j] = whole(5)
		if q[j] = -bound(&vars, x[j]); seed%2 == 0 && random.IntN(5) == 0 {
			hessian.Add(j, j, 2)
			q[j], minimum = q[j]-2*x[j], minimum+x[j]*x[j]
		}
	}
	for i := range m {
		columns, value := random.Perm(n)[:1+random.IntN(4)], 0.0
		coefficients := make([]float64, len(columns))
		for k, j := range columns {
			coefficients[k] = whole(3)
			a.Add(i, j, coefficients[k])
			value += coefficients[k] * x[j]
		}
		multiplier := bound(&rows, value)
		for k, j := range columns {
			q[j] -= multiplier * coefficients[k]
		}
	}
	for j := range x {
		minimum += q[j] * x[j]
	}
	return qp.New(nil, hessian.Build(n, n), q, a.Build(m, n), rows, vars, nil), minimum
}

func solve(t *testing.T, p *qp.Problem) qp.Result {
	t.Helper()
	monitor, _ := run.NewMonitor(t.Context(), nil, optmath.Settings{Tolerance: 1e-6, MaxIterations: 400})
	r, err := interior.Solve(t.Context(), p, nil, &monitor)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestALiftedSolutionIsAKKTPointOfTheOriginal(t *testing.T) {
	before, after := 0, 0
	for seed := range uint64(500) {
		p, minimum := plant(seed)
		reduction := presolve.Reduce(p, nil)
		if reduction == nil || reduction.Conflict != nil {
			t.Fatalf("seed %d: %v", seed, reduction)
		}
		r, point := solve(t, reduction.Problem), p.NewPoint()
		reduction.Lift(&point, &r.Point)
		if p.Examine(&point); point.Error() > 1e-6 || math.Abs(point.F-minimum) > 1e-6 || math.Abs(r.F-minimum) > 1e-6 {
			t.Errorf("seed %d: %s at %g, lifted to %g with the error %g, want %g", seed, r.Status, r.F, point.F, point.Error(), minimum)
		}
		before, after = before+p.M+p.N, after+reduction.Problem.M+reduction.Problem.N
	}
	if 2*after > before {
		t.Errorf("%d rows and variables are left of %d", after, before)
	}
}

func TestLiftedCertificatesHoldOnTheOriginal(t *testing.T) {
	seen := map[optmath.Status]int{}
	for seed := range uint64(600) {
		p, _ := plant(seed)
		if i := int(seed) % p.M; seed%3 == 0 {
			p.Rows.Lower[i], p.Rows.Upper[i] = p.Rows.Lower[i]+9, p.Rows.Upper[i]+9
		} else {
			for j := range p.Q {
				p.Q[j] += float64(j%3 - 1)
			}
		}
		p.Renew()
		reduction, point, lifted := presolve.Reduce(p, nil), p.NewPoint(), qp.Result{}
		if reduction.Conflict != nil {
			lifted = p.Refute(t.Context(), nil, reduction.Conflict)
		} else if r := solve(t, reduction.Problem); r.Status == optmath.Infeasible {
			reduction.LiftConflict(&point, &r.Point)
			lifted = p.Refute(t.Context(), nil, point.Y)
		} else if r.Status == optmath.Unbounded {
			ray := make([]float64, p.N)
			reduction.Lift(&point, &r.Point)
			reduction.LiftRay(ray, r.Ray)
			lifted = p.Escape(t.Context(), point.X, ray)
		} else {
			continue
		}
		if seen[lifted.Status]++; lifted.Proof != judge.Proved || lifted.Status == optmath.Unbounded && !lifted.Feasible {
			t.Errorf("seed %d: %q, proof %d", seed, lifted.Status, lifted.Proof)
		}
	}
	if seen[optmath.Infeasible] < 50 || seen[optmath.Unbounded] < 50 {
		t.Error(seen)
	}
}
