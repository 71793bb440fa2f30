package quasi_test

import (
	"math"
	"strings"
	"testing"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/newton/quasi"
)

// ellipse is x² + y²/4.
var ellipse = optmath.Function{
	Func: func(x []float64) float64 { return x[0]*x[0] + x[1]*x[1]/4 },
	Grad: func(grad, x []float64) { grad[0], grad[1] = 2*x[0], x[1]/2 },
}

// With H = (sᵀy/yᵀy)·I, the vector s − Hy is orthogonal to y.
func TestASkippedUpdateIsNotedAtItsOwnStep(t *testing.T) {
	var notes []string
	settings := &optmath.Settings{Observer: func(it optmath.Iteration) { notes = append(notes, it.Note) }}
	_, err := quasi.SR1{Steps: 1}.Minimize(t.Context(), ellipse, []float64{1, 1}, settings)
	if err != nil || len(notes) != 2 || !strings.Contains(notes[1], "skipped") {
		t.Errorf("notes %q, error %v", notes, err)
	}
}

// From (1, 4√2) the exact step is 1, and the update makes H singular with H∇f = 0.
func TestSR1NamesItsBreakdownOrStartsAgain(t *testing.T) {
	start, method := []float64{1, 4 * math.Sqrt2}, quasi.SR1{Identity: true, LineSearch: optmath.LineSearch{Rule: optmath.Exact}}
	if r, err := method.Minimize(t.Context(), ellipse, start, nil); err != nil || r.F > 1e-20 {
		t.Errorf("f = %g, error %v", r.F, err)
	}
	method.Steps = 3
	if r, _ := method.Minimize(t.Context(), ellipse, start, nil); r.Status != optmath.Stalled || r.Iterations != 1 || !strings.Contains(r.Message, "∇fᵀH∇f = 0") {
		t.Errorf("%+v", r.Outcome)
	}
}
