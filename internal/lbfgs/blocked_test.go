package lbfgs

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/run"
)

// twoLoops is Algorithm 7.4 of Nocedal and Wright, with the oldest pair first.
func twoLoops(s, y [][]float64, grad []float64) []float64 {
	q, alpha, newest := slices.Clone(grad), make([]float64, len(s)), len(s)-1
	for k := range slices.Backward(s) {
		alpha[k] = floats.Dot(s[k], q) / floats.Dot(s[k], y[k])
		floats.AddScaled(q, -alpha[k], y[k])
	}
	floats.Scale(floats.Dot(s[newest], y[newest])/floats.Dot(y[newest], y[newest]), q)
	for k := range s {
		floats.AddScaled(q, alpha[k]-floats.Dot(y[k], q)/floats.Dot(s[k], y[k]), s[k])
	}
	floats.Scale(-1, q)
	return q
}

func TestTheDirectionIsThatOfTheTwoLoops(t *testing.T) {
	const n, memory, steps = packedLength + 1, 5, 15
	f := optmath.Function{FuncGrad: func(grad, x []float64) (sum float64) {
		for i, entry := range x {
			e, weight := entry-float64(i%7)/3, float64(1+i%50)
			sum, grad[i] = sum+weight*math.Cosh(e), weight*math.Sinh(e)
		}
		return sum
	}}
	for packed, tolerance := range map[bool]float64{false: 1e-10, true: 1e-4} {
		d, err := run.NewDescent(t.Context(), f, make([]float64, n), nil, run.Plan{Steps: steps})
		if err != nil {
			t.Fatal(err)
		}
		b := NewBlocked(memory, n)
		if !packed {
			b.basis.steepest = math.Inf(1)
		}
		var s, y [][]float64
		for d.Continue() {
			step := 1.0
			if b.Empty() {
				step = d.SteepestDescent()
			} else {
				b.Aim(d)
				want := twoLoops(s[max(0, len(s)-memory):], y[max(0, len(y)-memory):], d.Grad)
				if off := floats.Distance(d.Direction, want, 2) / floats.Norm(want, 2); !(off <= tolerance) {
					t.Errorf("packed %t: direction %d is off by %g", packed, len(s), off)
				}
			}
			if d.Wolfe(step, 0.9) == 0 || !b.Add(d) {
				t.Fatalf("step %d failed", len(s))
			}
			s = append(s, floats.SubTo(make([]float64, n), d.X, d.Previous.X))
			y = append(y, floats.SubTo(make([]float64, n), d.Grad, d.Previous.Grad))
		}
		if len(s) != steps || b.basis.packed != packed {
			t.Errorf("packed %t: %d steps, and the pairs are packed: %t", packed, len(s), b.basis.packed)
		}
		b.Release() // the next run must find it as new
	}
}
