package formula

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"
)

func TestQuadraticGivesItsCoefficients(t *testing.T) {
	p, q, c, ok := mustParse(t, "(x-2)*(x-4) + 3*(x+2y)^2/6 - z + 1").Quadratic()
	want := mat.NewDense(3, 3, []float64{3, 2, 0, 2, 4, 0, 0, 0, 0})
	if !ok || !mat.Equal(p, want) || !slices.Equal(q, []float64{-6, 0, -1}) || c != 9 {
		t.Errorf("got %v, %v, %v, %v", p, q, c, ok)
	}
}

func TestDegreeIsRecognized(t *testing.T) {
	for text, want := range map[string]int{
		"3": 1, "2(x-y/3)+exp(1)": 1, "x^1+y^0": 1, "x*y": 2, "-(x+1)^2/7": 2, "pow(x,2)": 2,
		"x^3": 3, "x*x*y": 3, "(x^2)^2": 3, "1/x": 3, "abs(x)": 3, "sqrt(x)^2": 3, "x^2/0": 3,
	} {
		e := mustParse(t, text)
		if _, _, _, quadratic := e.Quadratic(); e.Affine() != (want == 1) || quadratic != (want <= 2) {
			t.Errorf("%s: affine %v, quadratic %v", text, e.Affine(), quadratic)
		}
	}
}

func TestAHugeDenseQuadraticIsDeclined(t *testing.T) {
	if _, _, _, ok := mustParse(t, "("+joined("x%[1]d", 20_000)+")^2").Quadratic(); ok {
		t.Error("built a matrix of 400 million entries")
	}
}

func TestManySquaresOfManyVariablesAreOneSmallQuadratic(t *testing.T) {
	const n, squares = 300, 200 // 18 million products, but 90,000 entries
	sum := joined("x%[1]d", n)
	p, _, _, ok := mustParse(t, joined("("+sum+"-%[1]d)^2", squares)).Quadratic()
	if !ok || len(p.Value) != n*n || slices.Min(p.Value) != 2*squares || slices.Max(p.Value) != 2*squares {
		t.Errorf("recognized: %v; every entry should be %d", ok, 2*squares)
	}
}

func TestTheConvexityOfALargeSparseQuadraticIsDecided(t *testing.T) {
	// Each block [2 c c; c 2 c; c c 2] is semidefinite up to c = 2, and dominant only up to 1.
	const block = "a%%[1]d^2+b%%[1]d^2+c%%[1]d^2+%g(a%%[1]d*b%%[1]d+b%%[1]d*c%%[1]d+a%%[1]d*c%%[1]d)"
	for c, want := range map[float64]bool{1.5: true, 2: true, 2.001: false} {
		if got := mustParse(t, joined(fmt.Sprintf(block, c), 1000)).Convex(); got != want {
			t.Errorf("with c = %g, convex is %v", c, got)
		}
	}
}

func TestConvexityIsProved(t *testing.T) {
	for _, text := range []string{
		"3", "x-y", "x^2", "x^4+y^6", "(x-2)*(x-4)", "x^2+2xy+y^2", "2x^2-x^2", "(0.1x+0.3y)*(0.1x+0.3y+1)",
		"x^2+xy+y^2+exp(x-y)", "1e20x^2+1.9xy+1e-20y^2", "-3log(p)-log(1-p)", "-sqrt(1-x^2)", "x*log(x)", "2^x",
		"exp(x^2)", "(x^2+y^2)^2", "sqrt(1+x^2+y^2)", "log(1+exp(-x))", "log(exp(x)+2exp(y))", "x^1.5", "1/sqrt(x)",
		"abs(x-1)", "max(0,1-x)^2", "-min(x,log(y))", "cosh(x+y)",
	} {
		if !mustParse(t, text).Convex() {
			t.Errorf("%s is not proved convex", text)
		}
	}
}

func TestConvexityIsNeverClaimedFalsely(t *testing.T) {
	for _, text := range []string{
		"-x^2", "x*y", "x^3", "1/x", "x^-2", "1/x^2", "x^2-1e-30y^2", "x^2+2.000001xy+y^2", "x^2+1e-20xy", "(x^2-1)^2",
		"100(y-x^2)^2+(1-x)^2", "sin(x)", "sqrt(x)", "log(1+x^2)", "-log(x^2-1)", "(x^2-1)^1.5", "exp(-x^2)",
		"sqrt(x^2-1)", "sqrt(abs(x))", "(x^2)^0.25", "y*log(x)", "0.5^(x^2)", "min(x,y)", "x^2+0*log(x^2-1)",
	} {
		if mustParse(t, text).Convex() {
			t.Errorf("%s is called convex", text)
		}
	}
}

func drawComposition(random *rand.Rand, depth int) string {
	if depth == 0 {
		return []string{"x", "y", "(x-y)", "1", "(2-x)", "(x^2)", "(x*y)"}[random.IntN(7)]
	}
	forms := strings.Fields("U+V U+V U-V -U 2*U U*V U*U U^2 U^3 U^4 U^-1 U^1.5 U^-0.5 U^0.7 1/U 0.5^U 2^U " +
		"exp(U) log(U) sqrt(U) abs(U) cosh(U) max(U,V) min(U,V) U*log(U)")
	operands := strings.NewReplacer("U", drawComposition(random, depth-1), "V", drawComposition(random, random.IntN(depth)))
	return "(" + operands.Replace(forms[random.IntN(len(forms))]) + ")"
}

func TestWhatIsProvedConvexLiesBelowItsChords(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0))
		for range 30 {
			e := mustParseProblem(t, drawComposition(random, 1+random.IntN(4)), "x=y").Objective
			if !e.Convex() {
				continue
			}
			for range 20 {
				x, y, dx, dy := random.NormFloat64(), random.NormFloat64(), random.NormFloat64(), random.NormFloat64()
				left, middle, right := e.value([]float64{x - dx, y - dy}), e.value([]float64{x, y}), e.value([]float64{x + dx, y + dy})
				if size := 1 + math.Abs(left) + math.Abs(right); size < 1e100 && !(middle <= (left+right)/2+1e-9*size) {
					rt.Fatalf("%s is %v between %v and %v", e, middle, left, right)
				}
			}
		}
	})
}

func TestAConvexProblemNeedsAffineEqualities(t *testing.T) {
	for constraint, want := range map[string]bool{"x+y=1": true, "x^2<=y": true, "x^2=y": false, "x^2>=y": false} {
		if got := mustParseProblem(t, "x^2", constraint).Convex(); got != want {
			t.Errorf("with %s: convex is %v", constraint, got)
		}
	}
}

func TestTheLagrangianCanBeConvexWhereTheProblemIsNot(t *testing.T) {
	p := mustParseProblem(t, "-x^2", "x^2<=1", "sin(x)<=2")
	lagrangian := p.Lagrangian([]float64{3, 0})
	if got := lagrangian.value([]float64{2}); got != 5 || !lagrangian.Convex() || p.Convex() {
		t.Errorf("%s is %v at 2, want 5; convex: %v", lagrangian, got, lagrangian.Convex())
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"-x^2+2^3^2+2x", "θ₁² + 3·θ₂ − θ₁**2/2", "2e^{-x}+√y", "max(x,xy)/log(y)", "½x_1x₂⁻¹"} {
		f.Add(seed, "0<=x≤1")
	}
	f.Fuzz(func(t *testing.T, objective, constraint string) {
		if _, err := ParseProblem(objective, constraint); err != nil && err.Error() == "" {
			t.Fatal("an error with no message")
		}
		e, err := Parse(objective)
		if err != nil || len(e.Variables()) == 0 {
			return
		}
		e.Convex()
		e.Quadratic()
		again, err := Parse(e.String())
		if err != nil {
			t.Fatalf("%q prints as %q: %v", objective, e, err)
		}
		x := slices.Repeat([]float64{0.7}, len(e.Variables()))
		if !slices.Equal(again.Variables(), e.Variables()) {
			return // e^(2) prints as e², where e is a variable
		}
		if got, want := derivatives(again, x...)[0], e.value(x); !near(got, want, 0) {
			t.Fatalf("%q is %v, but prints as %q, which is %v", objective, want, e, got)
		}
	})
}

func TestBoundsGiveTheSignsThatProveConvexity(t *testing.T) {
	for text, want := range map[string]bool{
		"1/x; x>=1": true, "x^3; 2x>=0": true, "x; x>=0; 1/x<=2": true,
		"1/x; x>=-1": false, "1/x; x<=-1": false, "x^3; x<=1": false, "1/x; y>=1": false, "1/x; x+y>=1": false,
	} {
		parts := strings.Split(text, ";")
		p, err := ParseProblem(parts[0], parts[1:]...)
		if err != nil || p.ConvexWithinBounds() != want || p.Convex() {
			t.Errorf("%s: want %t, and only within its bounds; error %v", text, want, err)
		}
	}
}
