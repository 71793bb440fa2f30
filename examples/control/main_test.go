package main

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestTheOscillatorCostsWhatIpoptFindsAndAWarmStartIsQuicker(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out, 3333); err != nil {
		t.Fatal(err)
	}
	var iterations [2]int
	lines := strings.Split(out.String(), "\n")
	for k, want := range []float64{3.6181989, 3.7876352} {
		var from, cost float64
		_, err := fmt.Sscanf(lines[k], "from %g: cost %g with 10001 variables, in %d iterations of interior-point", &from, &cost, &iterations[k])
		if err != nil || math.Abs(cost-want) > 1e-6 {
			t.Errorf("%q, want a cost of %g (%v)", lines[k], want, err)
		}
	}
	if iterations[1] >= iterations[0] {
		t.Errorf("%d iterations warm, and %d cold", iterations[1], iterations[0])
	}
}
