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
