package formula

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/sparse"
)

func mustRead(t testing.TB, text string, options *Options) *Problem {
	t.Helper()
	p, err := Read(text, options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func normals(seed uint64, n int) []float64 {
	random, v := rand.New(rand.NewPCG(seed, 1)), make([]float64, n)
	for i := range v {
		v[i] = random.NormFloat64()
	}
	return v
}

func allNear(got, want []float64, tolerance float64) bool {
	return slices.EqualFunc(got, want, func(a, b float64) bool { return near(a, b, tolerance*(1+math.Abs(b))) })
}

// everything returns the value, the gradient, and the Hessian got in three ways.
func everything(f optmath.Function, x []float64) []float64 {
	n := len(x)
	all, hess, pattern := make([]float64, 2+n), mat.NewSymDense(n, nil), *f.HessPattern()
	all[0], all[1] = f.Func(x), f.FuncGrad(all[2:], x)
	pattern.Value = make([]float64, len(pattern.Index))
	f.Hess(hess, x)
	f.SparseHess(pattern.Value, x)
	for i := range n {
		unit, product := make([]float64, n), make([]float64, n)
		unit[i] = 1
		f.HessVec(product, x, unit)
		for j := i; j < n; j++ {
			all = append(all, hess.At(i, j), pattern.At(i, j), product[j])
		}
	}
	return all
}

func TestVectorFormulasEqualTheirScalarForms(t *testing.T) {
	const given = "var x[3]; let A = [1 2 0; -1 0.5 3]; let b = [2, -1]; let c = [1 -2 4]; let P = [2 1 0; 1 3 1; 0 1 4]; min "
	const r1, r2 = "(x1 + 2x2 - 2)", "(-x1 + x2/2 + 3x3 + 1)"
	for vector, scalar := range map[string]string{
		"norm(A x - b)^2":                                  r1 + "^2 + " + r2 + "^2",
		"‖Ax − b‖₁ + ‖x‖":                                  "abs" + r1 + " + abs" + r2 + " + sqrt(x1^2 + x2^2 + x3^2)",
		"norm(A*x - b, inf) + norm(x, 3)":                  "max(abs" + r1 + ", abs" + r2 + ") + (|x1|^3 + |x2|^3 + |x3|^3)^(1/3)",
		"x^T P x + c^Tx":                                   "2x1^2 + 3x2^2 + 4x3^2 + 2x1x2 + 2x2x3 + x1 - 2x2 + 4x3",
		"(x'A')(A x) + b'A exp(x)":                         "(x1 + 2x2)^2 + (-x1 + x2/2 + 3x3)^2 + 3exp(x1) + 3.5exp(x2) - 3exp(x3)",
		"logsumexp(A x - b)*x[2]":                          "log(exp" + r1 + " + exp" + r2 + ")*x2",
		"log(sum(exp(c*x))) + 1'x":                         "log(exp(x1) + exp(-2x2) + exp(4x3)) + x1 + x2 + x3",
		"sum((x - mean(x))^2/c)":                           "(x1 - (x1+x2+x3)/3)^2 - (x2 - (x1+x2+x3)/3)^2/2 + (x3 - (x1+x2+x3)/3)^2/4",
		"sum(i = 1..2, (x[i+1] - x[i]^2)^2*i)":             "(x2 - x1^2)^2 + 2(x3 - x2^2)^2",
		"sum(i = 1..3, j = i..3, x[i]*x[j]/(i+j))":         "x1^2/2 + x1x2/3 + x1x3/4 + x2^2/4 + x2x3/5 + x3^2/6",
		"sum(t = 1..3, sin(sum(x[1..t])))":                 "sin(x1) + sin(x1 + x2) + sin(x1 + x2 + x3)",
		"sum(i = 1..2, huber(dot(A[i,:], x) - b[i], 1.5))": "huber(" + r1 + ", 1.5) + huber(" + r2 + ", 1.5)",
		"dot([x1*x2, 2, x3^2], x) + max(x) - min(x[2..3])": "x1^2*x2 + 2x2 + x3^3 + max(x1, x2, x3) - min(x2, x3)",
		"sum(P .* (x x')) + trace(diag(x) P)":              "2x1^2 + 3x2^2 + 4x3^2 + 2x1x2 + 2x2x3 + 2x1 + 3x2 + 4x3",
		"mean(log(1 + exp(c*x1 + x2*x3)))":                 "(log(1 + exp(x1 + x2x3)) + log(1 + exp(-2x1 + x2x3)) + log(1 + exp(4x1 + x2x3)))/3",
		`\sum_{i=1}^{3} c_i x_{i}^2 + \frac{x_1}{2}`:       "x1^2 - 2x2^2 + 4x3^2 + x1/2",
	} {
		f, want := mustRead(t, given+vector, nil).Objective.Function(), mustParse(t, scalar).Function()
		for seed := range uint64(3) {
			x := normals(seed, 3)
			if got, want := everything(f, x), everything(want, x); !allNear(got, want, 1e-12) {
				t.Errorf("%s at %v:\n got %v\nwant %v", vector, x, got, want)
			}
		}
	}
}

func TestKernelsOnManyRowsEqualTheRowsOneByOne(t *testing.T) {
	const rows = 300
	u, v := normals(1, rows), normals(2, rows)
	u[7] = 0 // where a power's slope needs care
	for _, term := range []string{
		"log(1 + exp(-V*(a*U + b)))", "(a*exp(-b*U^2) - V)^2", "(a*U/(1 + b^2 + U^2) - V)^4/3", "a*abs(U)^(1 + b^2)", "log(a^2 + V^2)*sin(b*U)",
		"max(0, 1 - a*U - b)", "sqrt(a^2 + (b - U)^2)",
	} {
		var unrolled []string
		for i := range rows {
			unrolled = append(unrolled, strings.NewReplacer("U", fmt.Sprintf("(%v)", u[i]), "V", fmt.Sprintf("(%v)", v[i])).Replace(term))
		}
		f := mustRead(t, "min sum("+term+" + 0U + 0V)", &Options{Data: Columns{"U": u, "V": v}}).Objective.Function()
		x := []float64{0.7, -1.3}
		if got, want := everything(f, x), everything(mustParse(t, strings.Join(unrolled, "+")).Function(), x); !allNear(got, want, 1e-12) {
			t.Errorf("%s:\n got %v\nwant %v", term, got, want)
		}
	}
}

func TestMatricesFromGoAgreeWhateverTheirType(t *testing.T) {
	const rows, cols = 20_000, 9
	a, x := mat.NewDense(rows, cols, normals(1, rows*cols)), normals(2, cols)
	var r, weighted mat.Dense
	r.Mul(a, mat.NewDense(cols, 1, x))
	weighted.Apply(func(i, _ int, entry float64) float64 { return entry * math.Cosh(r.At(i, 0)) }, a)
	var want mat.Dense
	want.Mul(a.T(), &weighted)
	for _, given := range []mat.Matrix{a, sparse.From(a), mat.DenseCopyOf(a.T()).T()} {
		hess := mat.NewSymDense(cols, nil)
		mustRead(t, "min sum(cosh(A x))", &Options{Let: map[string]any{"A": given}}).Objective.Function().Hess(hess, x)
		if !mat.EqualApprox(hess, &want, 1e-10) {
			t.Errorf("with a %T the Hessian is wrong", given)
		}
	}
}

func TestAllConstraintsAreOneSparseFunction(t *testing.T) {
	p := mustRead(t, `let N = 20
		var x[0..N], u[1..N], s
		move: x[i] = x[i-1] + s*sum(j = i-1..i, sin(x[j])*u[i]) for i = 1..N
		sum(u^2)*s <= 4; -1 <= u <= 1; x[0]*x[N] >= s`, nil)
	c, n := p.ConstraintFunction(), len(p.Variables)
	x, weights := normals(1, n), normals(2, c.Outputs)
	jacobian, hessian := *c.JacobianPattern, *c.HessPattern()
	jacobian.Value, hessian.Value = make([]float64, len(jacobian.Index)), make([]float64, len(hessian.Index))
	c.Jacobian(jacobian.Value, x)
	c.Hess(hessian.Value, x, weights)
	if len(jacobian.Index) != 20*4+21+40+3 {
		t.Errorf("the Jacobian has %d entries", len(jacobian.Index))
	}
	want := mat.NewDense(c.Outputs, n, nil)
	fd.Jacobian(want, c.Func, x, &fd.JacobianSettings{Formula: fd.Central})
	if !mat.EqualApprox(&jacobian, want, 1e-7) {
		t.Error("the Jacobian differs from finite differences")
	}
	sum, one, grad := mat.NewSymDense(n, nil), mat.NewSymDense(n, nil), make([]float64, n)
	for i, row := range p.Constraints {
		row.G.Function().Hess(one, x)
		one.ScaleSym(weights[i], one)
		sum.AddSym(sum, one)
		if row.G.Function().Grad(grad, x); !allNear(grad, want.RawRowView(i), 1e-7) {
			t.Errorf("%s has the gradient %v", row.Name(), grad)
		}
	}
	lagrangian := p.Lagrangian(weights).Function()
	differences := mat.NewDense(n, n, nil)
	fd.Jacobian(differences, lagrangian.Grad, x, &fd.JacobianSettings{Formula: fd.Central})
	for i := range n {
		for j := i; j < n; j++ {
			if !near(hessian.At(i, j), sum.At(i, j), 1e-12) || !near(hessian.At(i, j), differences.At(i, j), 1e-6) {
				t.Fatalf("entry %d, %d of the Hessian is %v, by rows %v, by differences %v", i, j, hessian.At(i, j), sum.At(i, j), differences.At(i, j))
			}
		}
	}
}

func TestRoundingBoundsTheErrorOfVectorOperations(t *testing.T) {
	const rows = 1000
	entries, b, x := normals(1, 2*rows), normals(2, rows), []float64{1e6 + 0.1, -1e6}
	exact := func(v float64) *big.Float { return new(big.Float).SetPrec(300).SetFloat64(v) }
	value, slope := exact(0), exact(0)
	for i := range rows {
		entries[2*i+1] = entries[2*i] // so that the products cancel
		r := exact(entries[2*i])
		r.Sub(r.Mul(r, exact(x[0]+x[1])), exact(b[i]))
		slope.Add(slope, new(big.Float).Mul(r, exact(2*entries[2*i])))
		value.Add(value, r.Mul(r, r))
	}
	wantValue, _ := value.Float64()
	wantSlope, _ := slope.Float64()
	a := mat.NewDense(rows, 2, entries)
	for _, sum := range []string{"norm(A x - b)^2", "sum((A[:,1]*x[1] + A[:,2]*x[2] - b)^2)", "(A x - b)'(A x - b)"} {
		p := mustRead(t, "var x[2]; min "+sum+" s.t. "+sum+" <= 0; x >= 0", &Options{Let: map[string]any{"A": a, "b": b}})
		c, grad, bounds := p.ConstraintFunction(), make([]float64, 2), make([]float64, 2)
		values, slopes := make([]float64, 3), make([]float64, 4)
		c.Rounding(values, slopes, x)
		got, bound := p.Objective.Function().FuncGrad(grad, x), p.Objective.Function().Rounding(bounds, x)
		for _, bound := range [][2]float64{{bound, bounds[0]}, {values[0], slopes[0]}} {
			if math.Abs(got-wantValue) > bound[0] || math.Abs(grad[0]-wantSlope) > bound[1] || max(bound[0], bound[1]) > 1e-5 {
				t.Errorf("%s: the errors are %g and %g, and their bounds %g", sum, got-wantValue, grad[0]-wantSlope, bound)
			}
		}
	}
}

func TestAModelGivesBlocksOfRows(t *testing.T) {
	conc := []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
	for _, text := range []string{"log(rate) = V*conc/(K + conc)", "log(rate) = V*conc/(K + conc) + 0*mean(K*conc)"} {
		m, err := ReadModel(text, &Options{Data: Columns{"conc": conc, "rate": slices.Repeat([]float64{1}, 10), "other": nil}})
		if err != nil {
			t.Fatal(err)
		}
		values, jacobian := make([]float64, 2), make([]float64, 4)
		m.Block(values, jacobian, []float64{2, 12}, 1)
		if !allNear(append(values, jacobian...), []float64{4, 6, -4.0 / 3, -1.5, 1.0 / 3, 0.5}, 1e-15) || m.Response[3] != 0 || !slices.Equal(m.Columns, []string{"conc"}) {
			t.Errorf("%s: values %v, slopes %v", m, values, jacobian)
		}
		if m, err = m.WithData(Columns{"conc": {6}}); err != nil || m.Rows != 1 || m.Response != nil {
			t.Fatalf("with new data: %+v, %v", m, err)
		}
		if m.Block(values[:1], nil, []float64{2, 12}, 0); values[0] != 9 {
			t.Errorf("with new data the value is %v", values[0])
		}
	}
}

func TestAPointOfTheWrongLengthGivesNaN(t *testing.T) {
	f, grad := mustParse(t, "x + y").Function(), make([]float64, 3)
	if value := f.FuncGrad(grad, make([]float64, 3)); f.Variables != 2 || !math.IsNaN(value) || !math.IsNaN(grad[2]) {
		t.Errorf("got %v and %v", value, grad)
	}
}
