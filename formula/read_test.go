package formula

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
)

// understood writes a problem as one line.
func understood(p *Problem) string {
	parts := []string{p.Objective.String()}
	for _, c := range p.Constraints {
		parts = append(parts, c.Name())
	}
	return strings.Join(parts, "; ")
}

func TestStatementsAreReadAsABookPrintsThem(t *testing.T) {
	for text, want := range map[string]string{
		"max z = 3x1 + 5x2 s.t. x1 <= 4; x1, x2 >= 0":                                                "−(3x1 + 5x2); x1 ≤ 4; x1 ≥ 0; x2 ≥ 0",
		"# costs\r\nMinimize: x # first\r\n  + y\r\nsubject to:\r\n -1 <= x\r\n 2x +\r\n y\r\n >= 1": "x + y; −1 ≤ x; 2x + y ≥ 1",
		"min x + y st 0 <= x, y <= 1":                                                                "x + y; 0 ≤ x; 0 ≤ y; x ≤ 1; y ≤ 1",
		"min x1, such that x1 + x3 = 1, x2 <= 2 and x1, ..., x3 >= 0":                                "x1; x1 + x3 = 1; x2 ≤ 2; x1 ≥ 0; x2 ≥ 0; x3 ≥ 0",
		"max f(x, y) = xy s.t. g(x, y) = x + y <= 2; y free":                                         "−(x·y); g",
		"min(x - 1)^2 s.t. max(x, y) <= 1":                                                           "(x − 1)²; max(x, y) ≤ 1",
		"x^2 = y\nx + y = 2":                                                                         "0; x² = y; x + y = 2",
		"var x[0..2] >= 0; move: x[t+1] = x[t] for t = 0..1":                                         "0; x[0] ≥ 0; x[1] ≥ 0; x[2] ≥ 0; move[0]; move[1]",
		"var X[2,2]; X[i,j+1] <= 10i, i = 1,…,2, j = 0..1":                                           "0; X[1, 1] ≤ 10·1; X[1, 2] ≤ 10·1; X[2, 1] ≤ 10·2; X[2, 2] ≤ 10·2",
		"let A = [1 -2\n 3 4]; cap: Ax <= 1; A^T x = [1, 2]":                                         "0; cap[1]; cap[2]; (A^T·x = [1, 2])[1]; (A^T·x = [1, 2])[2]",
		"min （ｘ１－１）＾２＋𝑦² s.t. ｘ１＞＝３；𝑥𝑦≤1":                                                            "(x1 − 1)² + y²; x1 ≥ 3; x·y ≤ 1",
		`\min_{x} \frac{1}{2}x_{1}^{2} + \ln y \\ \text{s.t.} & \sqrt{y} \cdot \alpha \le 2`:         "(1/2)·x_1² + ln(y); sqrt(y)·α ≤ 2",
		"min np.exp(x) - lnx + xe^(-x) + xsin(x) + sin 2x":                                           "exp(x) − ln(x) + x·e^(−x) + x·sin(x) + sin(2x)",
		"min 2|x||y| + ||x| - 1| + ||[x, y]||_∞ + х":                                                 "2·abs(x)·abs(y) + abs(abs(x) − 1) + norm([x, y], inf) + x",
		"min (mean - cost)^2 + t*start + (1 + t)^T":                                                  "(mean − cost)² + t·start + (1 + t)^T",
	} {
		if got := understood(mustRead(t, text, nil)); got != want {
			t.Errorf("%q\n is %s\nnot %s", text, got, want)
		}
	}
}

func TestALoneFormulaKeepsMinAndMaxAsFunctions(t *testing.T) {
	for text, want := range map[string]string{
		"max(x, y)": "max(x, y)", "min [x, y] + 1": "min(x, y) + 1", "max (x - 1)": "−(x − 1)", "f(x) = x\n2\n": "", "f(x) = x\n y": "x·y", "x[1 - y]": "x·(1 − y)",
	} {
		if p, err := ParseProblem(text); (err != nil) != (want == "") || err == nil && understood(p) != want {
			t.Errorf("%q: got %v, %v; want %q", text, p, err, want)
		}
	}
}

func TestMistakesInAProblemShowTheirPlaceAndSizes(t *testing.T) {
	data := Columns{"income": {1, 2}, "price": {3, 4}}
	for text, cause := range map[string]string{
		"let A = [1 2 3; 4 5 6]; var x[2]; min norm(A x)": "a 2 × 3 matrix by a vector of 2",
		"var x[3]; min sum(i = 1..3, x[i+1])":             "x has no index 4 (at i = 3): its indices there are 1..3",
		"var x[3], y[2]; min sum(x + y)":                  "a vector of 3 and a vector of 2",
		"var x[3]; min x^2":                               "sum(",
		"var x[3]; min x0":                                "x0 is no entry of x",
		"var x[3]; min x[1.5]":                            "whole number",
		"var x[3]; min x[n]":                              "n has no value",
		"var x[3]; x[t] >= 0":                             "for t = 1..n",
		"var x[3]; min sum(i = 1..3, xi^2)":               "x[i]",
		"var x[3]; min sum(i = 1..3, x[i]) + i":           "index elsewhere",
		"var x[3]; min max_i x_i":                         "max(x)",
		"var x[3]; var x; min x":                          "declared twice",
		"let A = [1 2; 3]; min x":                         "this row has 1 entries, but the first has 2",
		"let A = [1 2; 3 4]; var x[2]; A[1,:] x <= 1":     "dot(",
		"let A = [1 2; 3 4]; min sum(A^-1 x)":             "no powers or inverse",
		"let a = b + 1\nlet b = a\nmin (x - a)^2":         "line 2: a is defined by itself",
		"let A = @A.csv; min sum(A x)":                    "Options.Files",
		"min sum(i = 1..40000000, j = 1..40000000, x)":    "1.6e+15 terms",
		"var x[100000]; x[i] <= sum(x) for i = 1..100000": "MaxMemory",
		"min sum(x^2)":                                    "var x[n]",
		"min Σx_i^2":                                      "sum(i = 1..n",
		"min x^T A x":                                     "let A",
		"min Ae^(-x)":                                     "exp(",
		"min ln2*x":                                       "ln(2)",
		`min \int x`:                                      `\\int`,
		"min x s.t. x >= 0 or x <= -1":                    "every constraint must hold",
		"min x s.t. x >= 0 integer":                       "real numbers",
		"min x; max y":                                    "objective already",
		"x^2 + y^2":                                       "write min or max",
		"min x; start y = 1":                              `unknown variable "y"`,
		"min sum((price - b*incme)^2)":                    `did you mean "income"`,
		"min sum(price - `in come`*b)":                    `unknown column "in come"`,
	} {
		options := &Options{}
		if strings.Contains(text, "price") {
			options.Data = data
		}
		_, err := Read(text, options)
		if _, placed := errors.AsType[*SyntaxError](err); !placed || !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", text, err, cause)
		}
	}
}

func TestConstantsChangeWithoutParsingAgain(t *testing.T) {
	p := mustRead(t, "let n = 2; let h = 1/n; var x[n]; min h*norm(A x)^2", &Options{Let: map[string]any{"A": mat.NewDense(1, 2, []float64{1, 2})}})
	changed, err := p.With("A", mat.NewDense(2, 2, []float64{1, 0, 0, 3}))
	if x := []float64{1, 1}; err != nil || changed.Objective.value(x) != 5 || p.Objective.value(x) != 4.5 {
		t.Errorf("the values are wrong, or %v", err)
	}
	for name, value := range map[string]any{"n": 3, "m": 1.0, "A": math.NaN(), "h": true} {
		if _, err := p.With(name, value); !errors.Is(err, optmath.ErrBadInput) {
			t.Errorf("%s = %v gives %v", name, value, err)
		}
	}
	if _, err := Read("min N*x", &Options{Let: map[string]any{"n": 1}}); err == nil {
		t.Error("a constant that the text does not use was taken")
	}
}

func TestAStartIsGivenByNameInOrderOrForAll(t *testing.T) {
	for text, want := range map[string][]float64{
		"a = sqrt(4)": {2, 0, 0.5, 1}, "x = [7, 8, 9], a = 1/4": {0.25, 7, 8, 9}, "x1 = 3": {0, 0, 3, 1}, "1, 2, 3, 4": {1, 2, 3, 4}, "-2": {-2, -2, -2, -2},
		"1, 2": nil, "b = 1": nil, "x = [1, 2]": nil, "a = x1": nil, "1/0": nil,
	} {
		p := mustRead(t, "var x[0..2]; min a + sum(x); start x[t] = t/2 for t = 0..2", nil)
		if err := p.SetStart(text); (err != nil) != (want == nil) || err == nil && !slices.Equal(p.Start, want) {
			t.Errorf("%q gives %v, %v; want %v", text, p.Start, err, want)
		}
	}
}

func TestAStartIsFoundInsideTheDomain(t *testing.T) {
	for text, want := range map[string]bool{
		"max log(x) + log(1 - x - y) + sqrt(y)": true, "max log(x - 100) + log(log(y - x))": true, "min 1/(x - y)^2": true,
		"var p[5] >= 0; min sum(p*log(p))": true, "min log(y - x); start x = 7": true, "min log(x) + log(-x)": false, "min log(x); start x = -1": false,
	} {
		p := mustRead(t, text, nil)
		if got := p.FindStart(context.Background()); got != want || got != p.InDomain(p.Start) || strings.Contains(text, "= 7") && p.Start[0] != 7 {
			t.Errorf("%s: found is %v, at %v", text, got, p.Start)
		}
	}
}

func TestLossesDoNotOverflowAndEntropyIsZeroAtZero(t *testing.T) {
	for text, want := range map[string]float64{
		"log(1 + exp(1000x))": 1000, "log(sigmoid(-1000x))": -1000, "logsumexp([1000x, 0])": 1000, "log(sum(exp(1000x*[1, 0])))": 1000,
		"sum(log(exp(1000x*[1, -1]) + 1))": 1000, "(x - 1)*log(x - 1)": 0, "let p = (x - 1)*[1, 2]; sum(p*log2(p/3))": 0,
	} {
		if got := mustParse(t, text).value([]float64{1}); got != want {
			t.Errorf("%s is %v at 1, want %v", text, got, want)
		}
	}
}

func TestConvexityIsProvedForVectorsAndNeverFalsely(t *testing.T) {
	const given = "var x[2]; let A = [1 2; 3 4]; let P = [2 1; 1 2]; let w = [1, 2]; let s = [1, -1]; min "
	for text, want := range map[string]bool{
		"norm(A x - w) + norm(x, 1) + norm(x, inf)": true, "x'P x + sum(exp(x))": true, "sqrt(x'P x)": true, "logsumexp(A x) - min(x)": true,
		"w'exp(x) - w'log(x)": true, "sum(log(1 + exp(s*(A x))) + huber(x, 1))": true, "sum(x*log(x/w))": true, "sum(w^x)": true,
		"x'A x": false, "sqrt(x'A x)": false, "s'exp(x)": false, "sum(x*log(s*x))": false, "-max(x)": false, "prod(x)": false,
		"sqrt(x'P x - 1)": false, "sum(x^2/s)": false, "x'P x - sum(exp(x))": false, "x1^2/x2": false, "norm(x^2 - 1)": false,
	} {
		if got := mustRead(t, given+text, nil).Convex(); got != want {
			t.Errorf("%s: convex is %v", text, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"let A = [1 2; 3 -4]\nvar x[0..1] >= 0\nmin norm(A x - [1, 2], 1) + x'x s.t. a: x[t] <= t for t = 0..1\nstart x = 1",
		`\max \sum_{i=1}^{2} \frac{c_i}{2} \ln x_i; let c = [1, 2]; var x[2]`, "var X[2,3]; min max(abs(X')) + sum(i = 1..2, ‖X[i,:]‖) + mean(huber(u*X[:,1], 2))",
		"min ||y| - 1| + max(0, y, z)^2 + logsumexp(u*y) + prod(u + z); 0 <= y, z <= 1", "var v[2]; trace(diag(v) eye(2)) = sum(v[1..k]) for k = 1..2; [v; 1] >= ones(3)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		options := &Options{MaxMemory: 1e5}
		if strings.Contains(text, "u*") {
			options.Data = Columns{"u": {1, -2}}
		}
		p, err := Read(text, options)
		if err != nil {
			if !errors.Is(err, optmath.ErrBadInput) || err.Error() == "" {
				t.Fatal(err)
			}
			return
		}
		if understood(p); len(p.Variables) == 0 || len(p.Variables) > 50 {
			return
		}
		x, e := normals(1, len(p.Variables)), p.Epigraph()
		p.ConvexWithinBounds()
		p.FindStart(context.Background())
		everything(p.Lagrangian(normals(2, len(p.Constraints))).Function(), x)
		if got, want := e.Objective.value(e.Lift(x)), p.Objective.value(x); math.Abs(want) < 1e6 && !near(got, want, 1e-6) && p.InDomain(x) {
			t.Fatalf("%q is %v, but %v with its kinks rewritten", text, want, got)
		}
	})
}
