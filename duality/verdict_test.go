package duality_test

import (
	"strings"
	"testing"

	"github.com/optmath/optmath/duality"
)

func TestTheMessageIsTheVerdict(t *testing.T) {
	p := problem(t, "x^2", "x>=1")
	if r, err := duality.Maximize(t.Context(), p, nil); err != nil || !strings.HasPrefix(r.Message, "strong duality holds") {
		t.Errorf("got %+v, %v", r, err)
	}
	p.Negated = true
	if r, err := duality.Compare(t.Context(), p, []float64{1}, nil); err != nil || !strings.HasSuffix(r.Message, "upper bound on p*, with a gap of 0.25") {
		t.Errorf("got %+v, %v", r, err)
	}
}

// L has the term λπr²h, which falls without limit for any λ but 0, and then 2πrh does.
func TestALagrangianThatFallsUntilItOverflowsIsNoBadInput(t *testing.T) {
	p := problem(t, "2pi*r^2+2pi*r*h", "pi*r^2*h = 1000", "r >= 0", "h >= 0")
	p.Start = []float64{1, 1}
	if r, err := duality.Maximize(t.Context(), p, nil); err != nil || r.Dual.D != -inf {
		t.Errorf("got %+v, %v", r, err)
	}
}
