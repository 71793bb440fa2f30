package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/newton"
	"github.com/optmath/optmath/newton/quasi"
)

// optmath runs at its defaults. The peers stop at this gradient, which is sooner.
const peerGradient = 1e-8

const lbfgsPairs = 10

func init() {
	rows = append(rows, lbfgsRow(2, 10), lbfgsRow(100, 5), lbfgsRow(1e4, 3), lbfgsRow(1e6, 3), obstacleRow(100),
		bfgsRow(100), bfgsRow(1000), newtonRow(1000))
}

func lbfgsRow(n int, target float64) row {
	return row{work: "L-BFGS, extended Rosenbrock", size: fmt.Sprint("n = ", n), target: target, prepare: func(l *lab) (contest, error) {
		c := minimizerContest(l, rosenbrockProblem(), n, quasi.LBFGS{Memory: lbfgsPairs}, "unconstrained.lbfgs",
			func() optimize.Method { return &optimize.LBFGS{Store: lbfgsPairs} })
		if n >= 1e4 { // below that, fixed costs outweigh the vectors
			c.memoryLimit, c.memoryRule = float64((2*lbfgsPairs+10)*8*n), "2m + 10 vectors"
		}
		return c, nil
	}}
}

// obstacleRow presses a square membrane against a ceiling.
func obstacleRow(side int) row {
	n := side * side
	load, ceiling := 10/float64(n), 0.4
	energy := func(grad, x []float64) (sum float64) {
		for i, height := range x {
			pull := 4 * height
			if i%side > 0 {
				pull -= x[i-1]
			}
			if i%side < side-1 {
				pull -= x[i+1]
			}
			if i >= side {
				pull -= x[i-side]
			}
			if i+side < n {
				pull -= x[i+side]
			}
			sum, grad[i] = sum+height*(pull/2-load), pull-load
		}
		return sum
	}
	return row{work: "L-BFGS with bounds, obstacle problem", size: fmt.Sprint("n = ", n), prepare: func(l *lab) (contest, error) {
		method := quasi.LBFGS{Bounds: optmath.Bounds{Upper: slices.Repeat([]float64{ceiling}, n)}}
		return contest{
			ours: minimizer(method, optmath.Function{FuncGrad: energy}, make([]float64, n)),
			peers: []contender{
				l.python("SciPy", "unconstrained.obstacle", inputs{"side": side, "load": load, "ceiling": ceiling, "gtol": peerGradient}),
			},
			agree: within(1e-5),
		}, nil
	}}
}

func minimizer(method optmath.Method, f optmath.Function, x0 []float64) contender {
	return inGo("optmath", func() ([]float64, error) {
		result, err := method.Minimize(context.Background(), f, x0, nil)
		if err != nil {
			return nil, err
		}
		return result.X, nil
	})
}

func bfgsRow(n int) row {
	return row{work: "BFGS, extended Rosenbrock", size: fmt.Sprint("n = ", n), target: 4, prepare: func(l *lab) (contest, error) {
		c := minimizerContest(l, rosenbrockProblem(), n, quasi.BFGS{}, "unconstrained.bfgs", func() optimize.Method { return &optimize.BFGS{} })
		if n > 100 {
			c.peers = c.peers[:1] // SciPy's update costs O(n³), and it takes minutes
		}
		return c, nil
	}}
}

func newtonRow(n int) row {
	return row{work: "Newton, dense Hessian", size: fmt.Sprint("n = ", n), prepare: func(l *lab) (contest, error) {
		c := minimizerContest(l, coupledRosenbrockProblem(), n, newton.Guarded{}, "unconstrained.newton", func() optimize.Method { return &optimize.Newton{} })
		c.peers[0].target, c.peers[1].target = 5, 2
		return c, nil
	}}
}

// minimizerContest gives optmath and gonum the very same callbacks.
func minimizerContest(l *lab, p optimize.Problem, n int, ours optmath.Method, inPython string, inGonum func() optimize.Method) contest {
	x0 := make([]float64, n)
	for i := range x0 {
		x0[i] = []float64{-1.2, 1}[i%2]
	}
	return contest{
		ours: minimizer(ours, optmath.FromGonum(p), x0),
		peers: []contender{
			inGo("gonum", func() ([]float64, error) {
				result, err := optimize.Minimize(p, x0, &optimize.Settings{GradientThreshold: peerGradient}, inGonum())
				if err != nil {
					return nil, err
				}
				return result.X, nil
			}),
			l.python("SciPy", inPython, inputs{"x0": x0, "gtol": peerGradient}),
		},
		agree: asNearToOnes,
	}
}

// asNearToOnes requires both answers to be the minimum, and ours no further from it.
func asNearToOnes(ours, peer []float64) error {
	const reached, rounding = 1e-5, 1e-12
	distance := func(x []float64) float64 { return math.Max(floats.Max(x)-1, 1-floats.Min(x)) }
	if mine, theirs := distance(ours), distance(peer); !(theirs <= reached && mine <= max(theirs, rounding)) {
		return fmt.Errorf("the answers are %.2g and %.2g from the minimum", mine, theirs)
	}
	return nil
}

// rosenbrockProblem is problem 21 of Moré, Garbow and Hillstrom: n/2 copies of
// Rosenbrock's function.
func rosenbrockProblem() optimize.Problem {
	return optimize.Problem{
		Func: func(x []float64) (sum float64) {
			for i := 1; i < len(x); i += 2 {
				off, short := x[i]-x[i-1]*x[i-1], 1-x[i-1]
				sum += 100*off*off + short*short
			}
			return sum
		},
		Grad: func(grad, x []float64) {
			for i := 1; i < len(x); i += 2 {
				off := x[i] - x[i-1]*x[i-1]
				grad[i-1], grad[i] = -400*x[i-1]*off-2*(1-x[i-1]), 200*off
			}
		},
	}
}

// coupledRosenbrockProblem adds (Σ(xᵢ − 1))²/2n, which leaves no zero in the Hessian.
func coupledRosenbrockProblem() optimize.Problem {
	plain := rosenbrockProblem()
	excess := func(x []float64) (sum float64) {
		for _, entry := range x {
			sum += entry - 1
		}
		return sum
	}
	return optimize.Problem{
		Func: func(x []float64) float64 { return plain.Func(x) + math.Pow(excess(x), 2)/float64(2*len(x)) },
		Grad: func(grad, x []float64) {
			plain.Grad(grad, x)
			floats.AddConst(excess(x)/float64(len(x)), grad)
		},
		Hess: func(hess *mat.SymDense, x []float64) {
			raw, coupling := hess.RawSymmetric(), 1/float64(len(x))
			for i := range x {
				row := raw.Data[i*raw.Stride+i : i*raw.Stride+len(x)]
				for j := range row {
					row[j] = coupling
				}
				if i%2 == 0 {
					row[0] += 1200*x[i]*x[i] - 400*x[i+1] + 2
					row[1] -= 400 * x[i]
				} else {
					row[0] += 200
				}
			}
		},
	}
}
