package deriv_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/sparse"
)

func TestOnlyAPatternThatLacksAnEntryIsRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 300 {
		n := 3 + random.IntN(40)
		lacking, row := trial%2 == 0, random.IntN(n)
		var pattern sparse.Builder
		x0, bounds := make([]float64, n), optmath.Bounds{Lower: make([]float64, n), Upper: make([]float64, n)}
		for i := range n {
			x0[i], bounds.Upper[i] = float64(random.IntN(3)), 2
			if pattern.Add(i, i, 1); i != row || !lacking {
				pattern.Add(i, (i+1)%n, 1)
			}
		}
		f := optmath.VectorFunction{Outputs: n, JacobianPattern: pattern.Build(n, n), Func: func(c, x []float64) {
			for i, v := range x {
				if v < 0 || v > 2 {
					t.Fatalf("x[%d] = %g is out of bounds", i, v)
				}
				c[i] = math.Abs(v-1) + math.Exp(x[(i+1)%n])
			}
		}}
		if trial%4 == 1 { // wrong slopes are not the pattern's fault
			f.Jacobian = func(entries, _ []float64) { clear(entries) }
		}
		err := deriv.CheckPattern("it", f, bounds, x0, func() bool { return true })
		if (err != nil) != lacking || lacking && !strings.HasSuffix(err.Error(), fmt.Sprintf("output %d depends on x[%d]", row, (row+1)%n)) {
			t.Errorf("trial %d, row %d: %v", trial, row, err)
		}
	}
}
