// Command control damps a van der Pol oscillator with a bounded force, as a sparse
// nonlinear program of 10,000 variables. It then solves it again from another initial
// state, starting warm, as a model predictive controller would.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/sparse"
)

func main() {
	steps := flag.Int("steps", 3333, "time steps, of three variables each")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, *steps); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, steps int) error {
	if steps < 1 {
		return fmt.Errorf("-steps must be at least 1, got %d", steps)
	}
	o := oscillator{steps: steps, h: duration / float64(steps)}
	var earlier *constrained.Solution
	start := make([]float64, o.variables())
	for _, displacement := range []float64{1, 1.02} {
		s, err := constrained.Solve(ctx, o.problem(displacement), start, &constrained.Options{Warm: earlier})
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(out, "from %g: cost %.6f with %d variables, in %d iterations of %s\n", displacement, s.F, len(s.X), s.Iterations, s.Method)
		if err != nil {
			return err
		}
		start, earlier = s.X, s
	}
	return nil
}

const duration = 10

// oscillator is y′ = x, x′ = (1 − y²)x − y + u, in Euler's steps of length h.
// The variables are x₀, y₀, u₀, x₁, y₁, u₁ and so on, up to the last x and y.
type oscillator struct {
	steps int
	h     float64
}

func (o oscillator) variables() int { return 3*o.steps + 2 }

func (o oscillator) problem(displacement float64) constrained.Problem {
	return constrained.Problem{
		Objective: optmath.Function{Func: o.cost, Grad: o.costGradient},
		Vector: constrained.VectorConstraints{
			VectorFunction: optmath.VectorFunction{Outputs: 2 * o.steps, Func: o.motion, Jacobian: o.motionJacobian, JacobianPattern: o.pattern()},
			Equality:       slices.Repeat([]bool{true}, 2*o.steps),
		},
		Bounds: o.bounds(displacement),
	}
}

// cost is the integral of x² + y² + u², without the initial state.
func (o oscillator) cost(v []float64) (sum float64) {
	for _, entry := range v[2:] {
		sum += entry * entry
	}
	return o.h * sum
}

func (o oscillator) costGradient(grad, v []float64) {
	for j, entry := range v {
		grad[j] = 2 * o.h * entry
	}
	grad[0], grad[1] = 0, 0
}

// motion stores by how much each step misses the equations of motion.
func (o oscillator) motion(dst, v []float64) {
	for k := range o.steps {
		x, y, u, nextX, nextY := v[3*k], v[3*k+1], v[3*k+2], v[3*k+3], v[3*k+4]
		dst[2*k] = x + o.h*((1-y*y)*x-y+u) - nextX
		dst[2*k+1] = y + o.h*x - nextY
	}
}

// pattern lists the variables of each of those equations.
func (o oscillator) pattern() *sparse.CSR {
	var b sparse.Builder
	for k := range o.steps {
		for _, j := range []int{0, 1, 2, 3} {
			b.Add(2*k, 3*k+j, 1)
		}
		for _, j := range []int{0, 1, 4} {
			b.Add(2*k+1, 3*k+j, 1)
		}
	}
	return b.Build(2*o.steps, o.variables())
}

// motionJacobian stores their slopes, in the pattern's order.
func (o oscillator) motionJacobian(entries, v []float64) {
	for k := range o.steps {
		x, y := v[3*k], v[3*k+1]
		copy(entries[7*k:], []float64{1 + o.h*(1-y*y), -o.h * (2*x*y + 1), o.h, -1, o.h, 1, -1})
	}
}

// bounds limits the force and the speed, and fixes the initial state.
func (o oscillator) bounds(displacement float64) optmath.Bounds {
	inf := math.Inf(1)
	b := optmath.Bounds{
		Lower: slices.Repeat([]float64{-0.25, -inf, -1}, o.steps+1)[:o.variables()],
		Upper: slices.Repeat([]float64{inf, inf, 1}, o.steps+1)[:o.variables()],
	}
	b.Lower[0], b.Upper[0], b.Lower[1], b.Upper[1] = 0, 0, displacement, displacement
	return b
}
