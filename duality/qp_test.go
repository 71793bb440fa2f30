package duality_test

import (
	"errors"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/duality"
	"github.com/optmath/optmath/sparse"
)

func TestTheDualOfAQPHasTheSameValueAndItsMultipliers(t *testing.T) {
	// The nearest point to 0 with x + y + z = 6, x ≤ 1 and 3 ≤ y ≤ 9 is (1, 3, 2).
	dual, err := duality.OfQP(constrained.QP{
		P: mat.NewDiagDense(3, []float64{1, 1, 1}), Q: make([]float64, 3), Constant: 10,
		A: mat.NewDense(1, 3, []float64{1, 1, 1}), Rows: optmath.Bounds{Lower: []float64{6}, Upper: []float64{6}},
		Vars: optmath.Bounds{Lower: []float64{-inf, 3, -inf}, Upper: []float64{1, 9, inf}},
	})
	if err != nil {
		t.Fatal(err)
	}
	s, err := constrained.SolveQP(t.Context(), dual, nil)
	if err != nil || !near(s.F, -17, 1e-7) || !floats.EqualApprox(s.X, []float64{1, 3, 2, -2, 1, 1, 0}, 1e-6) {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestAQPOfTheWrongShapeHasNoDual(t *testing.T) {
	if _, err := duality.OfQP(constrained.QP{P: mat.NewDense(2, 2, nil), Q: []float64{1}}); !errors.Is(err, optmath.ErrBadInput) {
		t.Errorf("got %v", err)
	}
}

func TestAQPWithoutALinearTermHasADual(t *testing.T) {
	// The least ½x² with x ≥ 2 is 2.
	dual, err := duality.OfQP(constrained.QP{P: mat.NewDense(1, 1, []float64{1}), Vars: optmath.Bounds{Lower: []float64{2}}})
	if err != nil {
		t.Fatal(err)
	}
	if s, err := constrained.SolveQP(t.Context(), dual, nil); err != nil || !near(s.F, -2, 1e-7) {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestAQPWithAMalformedSparseMatrixHasNoDual(t *testing.T) {
	if _, err := duality.OfQP(constrained.QP{P: &sparse.CSR{Rows: 1, Cols: 1}, Q: []float64{1}}); !errors.Is(err, optmath.ErrBadInput) {
		t.Errorf("got %v", err)
	}
}

func TestTheDualOfAQPTakesNilPointersAsAbsentMatrices(t *testing.T) {
	// min 2x subject to x ≥ 3 has the dual min −3λ subject to −λ = −2.
	dual, err := duality.OfQP(constrained.QP{P: (*mat.Dense)(nil), A: (*sparse.CSR)(nil), Q: []float64{2}, Vars: optmath.Bounds{Lower: []float64{3}}})
	if err != nil || !floats.Equal(dual.Q, []float64{0, -3}) || !mat.Equal(dual.A, mat.NewDense(1, 2, []float64{0, -1})) {
		t.Fatalf("got %+v, %v", dual, err)
	}
}
