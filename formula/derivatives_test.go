package formula

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/num/hyperdual"
	"pgregory.net/rapid"

	"github.com/optmath/optmath/formula/internal/graph"
	_ "github.com/optmath/optmath/internal/seeded"
)

// sample is a random formula in x, y and z, beside the same in hyperdual numbers.
type sample struct {
	text string
	at   func(x []hyperdual.Number) hyperdual.Number
}

type dual = hyperdual.Number

func lift(v float64) dual { return dual{Real: v} }

func onePlusSquare(u dual) dual { return hyperdual.Add(lift(1), hyperdual.Mul(u, u)) }

// sampleRules are smooth and bounded in growth, so that rounding stays small.
var sampleRules = []struct {
	format string
	apply  func(u, v dual) dual
}{
	{"(%[1]s + %[2]s)", hyperdual.Add},
	{"(%[1]s - %[2]s)", hyperdual.Sub},
	{"(%[1]s * %[2]s)", hyperdual.Mul},
	{"(-%[1]s/3 + 2%[2]s)", func(u, v dual) dual { return hyperdual.Add(hyperdual.Scale(-1.0/3, u), hyperdual.Scale(2, v)) }},
	{"(%[1]s / (1+%[2]s^2))", func(u, v dual) dual { return hyperdual.Mul(u, hyperdual.Inv(onePlusSquare(v))) }},
	{"((1+%[1]s^2) ^ sin(%[2]s))", func(u, v dual) dual { return hyperdual.Pow(onePlusSquare(u), hyperdual.Sin(v)) }},
	{"(cos(%[1]s)^3)", func(u, _ dual) dual { c := hyperdual.Cos(u); return hyperdual.Mul(c, hyperdual.Mul(c, c)) }},
	{"((1+%[1]s^2)^-2)", func(u, _ dual) dual { return hyperdual.PowReal(onePlusSquare(u), -2) }},
	{"(sqrt(1+%[1]s^2)^1.5)", func(u, _ dual) dual { return hyperdual.PowReal(onePlusSquare(u), 0.75) }},
	{"(log(1+%[1]s*%[1]s))", func(u, _ dual) dual { return hyperdual.Log(onePlusSquare(u)) }},
	{"(exp(atan(%[1]s)))", func(u, _ dual) dual { return hyperdual.Exp(hyperdual.Atan(u)) }},
	{"(tan(tanh(%[1]s)))", func(u, _ dual) dual { return hyperdual.Tan(hyperdual.Tanh(u)) }},
}

func drawSample(random *rand.Rand, depth int) sample {
	if depth == 0 {
		i := random.IntN(4)
		if i == 3 {
			return sample{"(0.7)", func([]dual) dual { return lift(0.7) }}
		}
		return sample{"(" + "xyz"[i:i+1] + ")", func(x []dual) dual { return x[i] }}
	}
	rule := sampleRules[random.IntN(len(sampleRules))]
	u, v := drawSample(random, depth-1), drawSample(random, random.IntN(depth))
	return sample{fmt.Sprintf(rule.format, u.text, v.text), func(x []dual) dual { return rule.apply(u.at(x), v.at(x)) }}
}

func TestDerivativesAgreeWithHyperdualNumbers(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0))
		s := drawSample(random, 1+random.IntN(6))
		e := mustParseProblem(t, s.text, "x+y+z=0").Objective
		for range 3 {
			x := []float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
			compareWithHyperdual(rt, e, s, x)
		}
	})
}

func compareWithHyperdual(t *rapid.T, e *Expr, s sample, x []float64) {
	f, grad := e.Function(), make([]float64, 3)
	value, hess := f.Func(x), mat.NewSymDense(3, nil)
	f.Grad(grad, x)
	f.Hess(hess, x)
	sparse := *f.HessPattern()
	sparse.Value = make([]float64, len(sparse.Index))
	f.SparseHess(sparse.Value, x)
	for i := range 3 {
		unit, product := make([]float64, 3), []float64{9, 9, 9}
		unit[i] = 1
		f.HessVec(product, x, unit)
		for j := range 3 {
			seeded := []dual{lift(x[0]), lift(x[1]), lift(x[2])}
			seeded[i].E1mag, seeded[j].E2mag = 1, 1
			d := s.at(seeded)
			got := []float64{value, grad[i], hess.At(i, j), sparse.At(min(i, j), max(i, j)), product[j]}
			want := []float64{d.Real, d.E1mag, d.E1E2mag, d.E1E2mag, d.E1E2mag}
			if !slices.EqualFunc(got, want, func(a, b float64) bool { return near(a, b, 1e-9*(1+math.Abs(b))) }) {
				t.Fatalf("%s at %v, entry %d, %d: got %v, want %v", s.text, x, i, j, got, want)
			}
		}
	}
}

// derivatives returns the value, the gradient and the Hessian's upper triangle.
func derivatives(e *Expr, x ...float64) []float64 {
	all, hess := make([]float64, 1+len(x)), mat.NewSymDense(len(x), nil)
	all[0] = e.valueAndGradient(all[1:], x)
	e.hessian(hess, x)
	for i := range x {
		for j := i; j < len(x); j++ {
			all = append(all, hess.At(i, j))
		}
	}
	return all
}

func TestEveryFunctionAgreesWithFiniteDifferences(t *testing.T) {
	for _, name := range append(graph.FunctionNames(), "sqrt", "pow", "max", "min", "huber", "logsumexp") {
		text, x := name+"(x)", 0.6
		switch name {
		case "pow", "max", "min", "logsumexp":
			text = name + "(x^2, 2-x^3)"
		case "acosh":
			x = 1.6
		}
		e, central := mustParse(t, text), &fd.Settings{Formula: fd.Central}
		got := derivatives(e, x)
		for order := 1; order <= 2; order++ {
			want := fd.Derivative(func(u float64) float64 { return derivatives(e, u)[order-1] }, x, central)
			if !near(got[order], want, 1e-7) || math.IsNaN(want) {
				t.Errorf("derivative %d of %s is %v, want %v", order, text, got[order], want)
			}
		}
	}
}

func TestAutomaticAnalyticAndFiniteDifferenceGradientsAgree(t *testing.T) {
	const x, analytic = 2, 4
	e := mustParse(t, "x^2")
	automatic := derivatives(e, x)[1]
	differences := fd.Gradient(nil, e.value, []float64{x}, &fd.Settings{Formula: fd.Central})[0]
	if automatic != analytic || !near(differences, analytic, 1e-9) {
		t.Errorf("automatic %v, by differences %v, want %v", automatic, differences, analytic)
	}
}

func TestTheNegativeGradientIsTheSteepestDirection(t *testing.T) {
	e := mustParse(t, "x^2+3y^2+xy")
	slopeAt := func(angle float64) float64 {
		along := func(step float64) float64 {
			return e.value([]float64{2 + step*math.Cos(angle), 1 + step*math.Sin(angle)})
		}
		return fd.Derivative(along, 0, &fd.Settings{Formula: fd.Central})
	}
	gradient := derivatives(e, 2, 1)[1:3]
	steepest := slopeAt(math.Atan2(-gradient[1], -gradient[0]))
	for degrees := range 360 {
		if slope := slopeAt(float64(degrees) * math.Pi / 180); slope < steepest {
			t.Errorf("the slope at %d° is %v, below %v", degrees, slope, steepest)
		}
	}
}

func TestDerivativesAtTheEdges(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for _, c := range []struct {
		text    string
		x, want []float64
	}{
		{"x^0", []float64{0}, []float64{1, 0, 0}},
		{"x^1", []float64{0}, []float64{0, 1, 0}},
		{"x^2", []float64{0}, []float64{0, 0, 2}},
		{"x^3", []float64{0}, []float64{0, 0, 0}},
		{"x^(6/2)", []float64{-2}, []float64{-8, 12, -12}},
		{"x^-1", []float64{-2}, []float64{-0.5, -0.25, -0.25}},
		{"x^2.5", []float64{0}, []float64{0, 0, 0}},
		{"x^1.5", []float64{0}, []float64{0, 0, inf}},
		{"sqrt(x)", []float64{0}, []float64{0, inf, -inf}},
		{"sqrt(-x)", []float64{0}, []float64{0, -inf, -inf}},
		{"sqrt(x)^2", []float64{0}, []float64{0, 1, 0}},
		{"sqrt(x)*sqrt(x)", []float64{0}, []float64{0, 1, 0}},
		{"sqrt(x)^2", []float64{-1}, []float64{nan, nan, 0}},
		{"sqrt(x^2+y^2)^2", []float64{0, 0}, []float64{0, 0, 0, 2, 0, 2}},
		{"abs(x)^2", []float64{0}, []float64{0, 0, 2}},
		{"abs(x^2)", []float64{0}, []float64{0, 0, 2}},
		{"abs(-x^2-3y^2)", []float64{0, 0}, []float64{0, 0, 0, 2, 0, 6}},
		{"abs(x^3)", []float64{0}, []float64{0, 0, 0}},
		{"abs(1-cos(x))", []float64{0}, []float64{0, 0, nan}},
		{"max(x^2,0)", []float64{0}, []float64{0, 0, nan}},
		{"abs(x)+y^2", []float64{0, 1}, []float64{1, 0, 2, inf, 0, 2}},
		{"(x^2)^y", []float64{0, 1.5}, []float64{0, 0, 0, 0, 0, 0}},
		{"(x^2)^y", []float64{0, 1}, []float64{0, 0, 0, 2, 0, 0}},
		{"(x^2)^y", []float64{0, 0.75}, []float64{0, 0, 0, inf, 0, 0}},
		{"x^y", []float64{0, 2}, []float64{0, 0, 0, 2, 0, 0}},
		{"(x-1)^2+sqrt(y)", []float64{0, 0}, []float64{1, -2, inf, 2, 0, -inf}},
		{"y*sqrt(x)", []float64{0, 0}, []float64{0, 0, 0, 0, inf, 0}},
		{"1/(1+exp(x))", []float64{800}, []float64{0, 0, 0}},
		{"log(x)", []float64{-1}, []float64{nan, nan, nan}},
		{"x^2-abs(x)", []float64{0}, []float64{0, 0, -inf}},
		{"max(0,x)^2", []float64{-1}, []float64{0, 0, 0}},
		{"x/49-1", []float64{49}, []float64{0, 1.0 / 49, 0}},
		{"x+1e20-1e20", []float64{1}, []float64{0, 1, 0}},
		{"(2^600*x)*(2^600*y)", []float64{0x1p-600, 0x1p-600}, []float64{1, 0x1p600, 0x1p600, 0, inf, 0}},
	} {
		got := derivatives(mustParse(t, c.text), c.x...)
		if !slices.EqualFunc(got, c.want, func(a, b float64) bool { return near(a, b, 0) }) {
			t.Errorf("%s at %v: got %v, want %v", c.text, c.x, got, c.want)
		}
	}
}

func TestASlopeThroughARootIsItsLimit(t *testing.T) {
	for _, c := range []struct {
		text    string
		x, want float64
	}{
		{"cos(sqrt(x))", 0, -0.5}, {"1000x+cos(sqrt(3-x))", 3, 1000.5}, {"cbrt(x^3)", 0, 1}, {"acos(1-x)^2", 0, 2},
		{"x*sqrt(x)", 0, 0}, {"x+(x-1)*sqrt(x-1)", 1, 1}, {"sqrt((x-1)^2)+x^2-2x", 1, 0}, {"cos(x^0.25)", 0, math.Inf(-1)},
	} {
		if got := derivatives(mustParse(t, c.text), c.x)[1]; got != c.want && !(math.Abs(got-c.want) < 1e-9) {
			t.Errorf("%s has slope %v at %v, want %v", c.text, got, c.x, c.want)
		}
	}
}

func TestACurvatureThroughARootIsRightOrNotFinite(t *testing.T) {
	for text, want := range map[string][2]float64{ // the Hessian's first row at 0
		"sqrt(x^4)": {2, 0}, "sqrt(x^4)+x^2": {4, 0}, "sqrt(x)*x*sqrt(x)": {2, 0}, "sqrt(-x)*x*sqrt(-x)": {-2, 0},
		"(1-cos(sqrt(x)))^2": {0.5, 0}, "y*cbrt(x^3)": {0, 1}, "cbrt(x^3*y^3)": {0, 1}, "sqrt((x-y)^4)": {2, -2},
	} {
		e, product := mustParseProblem(t, text, "x+y=0").Objective, make([]float64, 2)
		e.hessianTimes(product, []float64{0, 0}, []float64{1, 0})
		for k, got := range append(derivatives(e, 0, 0)[3:5], product...) {
			if got != want[k%2] && !math.IsNaN(got) && !math.IsInf(got, 0) {
				t.Errorf("%s: entry %d is %v, want %v", text, k, got, want[k%2])
			}
		}
	}
	if got := derivatives(mustParse(t, "x^2*sqrt(x)+3x^2+xy"), 0, 0)[3:]; !slices.Equal(got, []float64{6, 1, 0}) {
		t.Errorf("a Hessian that is its limit is %v, want [6 1 0]", got)
	}
}

func TestTooManyLimitsAreRefused(t *testing.T) {
	const n = 3000
	grad := make([]float64, n)
	mustParse(t, joined("cos(sqrt(x%[1]d))", n)).Function().Grad(grad, make([]float64, n))
	if !math.IsNaN(grad[0]) {
		t.Errorf("the slope is %v, want NaN", grad[0])
	}
}

// joined sums a format, in which %[1]d counts from 1 and %[2]d from 2.
func joined(format string, count int) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i+1, i+2)
	}
	return strings.Join(parts, "+")
}

func chainedRosenbrock(n int) string { return joined("100(x%[2]d-x%[1]d^2)^2+(1-x%[1]d)^2", n-1) }

func TestTheHessianOfASeparableSumIsSparse(t *testing.T) {
	const n = 5000
	if got := len(mustParse(t, chainedRosenbrock(n)).Function().HessPattern().Index); got != 2*n-1 {
		t.Errorf("the Hessian has %d entries, want %d", got, 2*n-1)
	}
}

func TestTheHessianOfADeepNestIsRight(t *testing.T) {
	const n = 200
	e, hess := mustParse(t, joined("expm1(x%[1]d", n)+strings.Repeat(")", n)), mat.NewSymDense(n, nil)
	e.hessian(hess, make([]float64, n))
	// At 0, each expm1 adds 1 to the entries of the variables inside it.
	if hess.At(0, 150) != 1 || hess.At(120, 70) != 71 {
		t.Errorf("entries %v and %v, want 1 and 71", hess.At(0, 150), hess.At(120, 70))
	}
}

func TestCallbacksDoNotAllocate(t *testing.T) {
	f := mustParse(t, "exp(x*y)+(x-y)^4/z").Function()
	x, out, hess := []float64{1, 2, 3}, make([]float64, 3), mat.NewSymDense(3, nil)
	allocations := testing.AllocsPerRun(10, func() {
		x[0] += f.Func(x) * 1e-3
		f.Grad(out, x)
		f.FuncGrad(out, x)
		f.Hess(hess, x)
		f.HessVec(out, x, x)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestAFormulaIsSafeForConcurrentUse(t *testing.T) {
	e := mustParse(t, "x^3*y")
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			for i := range 500 {
				x, y := float64(i), float64(worker)
				want := []float64{x * x * x * y, 3 * x * x * y, x * x * x, 6 * x * y, 3 * x * x, 0}
				if got := derivatives(e, x, y); !slices.Equal(got, want) {
					t.Errorf("got %v, want %v", got, want)
					return
				}
			}
		})
	}
	group.Wait()
}

func BenchmarkRosenbrock(b *testing.B) {
	for _, n := range []int{2, 2000} {
		text := chainedRosenbrock(n)
		f := mustParse(b, text).Function()
		x, out, hess := make([]float64, n), make([]float64, n), mat.NewSymDense(n, nil)
		for name, call := range map[string]func(){
			"Parse":    func() { mustParse(b, text) },
			"Func":     func() { f.Func(x) },
			"FuncGrad": func() { f.FuncGrad(out, x) },
			"HessVec":  func() { f.HessVec(out, x, x) },
			"Hess":     func() { f.Hess(hess, x) },
		} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				for b.Loop() {
					x[0] += 1e-9 // or the last point would be remembered
					call()
				}
			})
		}
	}
}
