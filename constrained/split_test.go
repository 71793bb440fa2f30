package constrained_test

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
)

func TestASplitConstraintKeepsItsHessianAndRounding(t *testing.T) {
	const n = 100
	typed, err := formula.Read("var x[100]; min sum(x) s.t. sum(x^2) <= 1", nil)
	if err != nil {
		t.Fatal(err)
	}
	p, err := constrained.FromFormula(typed).Split(n)
	if err != nil {
		t.Fatal(err)
	}
	x, hess := make([]float64, n), mat.NewSymDense(n, nil)
	x[0] = 0.1
	if p.Constraints[0].Hess(hess, x); mat.Trace(hess) != 2*n {
		t.Errorf("the Hessian's trace is %g, want %d", mat.Trace(hess), 2*n)
	}
	if bound := p.Constraints[0].Rounding(make([]float64, n), x); !(0 < bound && bound < 1e-12) {
		t.Errorf("the rounding is bounded by %g", bound)
	}
}
