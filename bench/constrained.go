package main

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"os"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/kernel"
)

func init() {
	rows = append(rows, denseQPRow(10, 2, 2), denseQPRow(100, 2, 2), denseQPRow(500, 2, 2), denseQPRow(100, 100, 0),
		chainRow(300, true), chainRow(20, false), chainRow(100, false),
		row{work: "Nonlinear constraints", size: "Hock–Schittkowski", target: 5, prepareSet: hockSchittkowski},
		twinRow("Rotate", "n = 1000", func() func() []float64 {
			x, y := normals(1, 1000), normals(2, 1000)
			return func() []float64 { kernel.Rotate(x, y, 0.6, 0.8); return x }
		}),
	)
}

// denseQPRow has some random inequalities for each variable, which the origin
// satisfies. Most of the n that can be active at the answer are.
func denseQPRow(n, each int, target float64) row {
	m := each * n
	return row{work: fmt.Sprintf("Dense QP, %dn inequalities", each), size: fmt.Sprint("n = ", n), target: target, prepare: func(l *lab) (contest, error) {
		root, p := mat.NewDense(n, n, normals(1, n*n)), mat.NewDense(n, n, nil)
		p.Mul(root.T(), root)
		p.Scale(1/float64(n), p)
		for j := range n {
			p.Set(j, j, p.At(j, j)+1)
		}
		q, a, b := normals(2, n), mat.NewDense(m, n, normals(3, m*n)), normals(4, m)
		for i := range b {
			b[i] = math.Abs(b[i])
		}
		qp := constrained.QP{P: p, Q: q, A: a, Rows: optmath.Bounds{Upper: b}}
		ours := inGo("optmath", func() ([]float64, error) {
			solution, err := constrained.SolveQP(context.Background(), qp, nil)
			if err != nil {
				return nil, err
			}
			return solution.X, nil
		})
		peer := l.python("DAQP", "constrained.dense_qp", inputs{"p": p, "q": q, "a": a, "b": b})
		return contest{ours: ours, peers: []contender{peer}, agree: within(1e-6)}, nil
	}}
}

// chainRow finds the nearest point to a goal with each pair of neighbouring
// variables in the unit disc. Both sides get first derivatives, or none.
func chainRow(n int, gradients bool) row {
	work, target := "Nonlinear constraints, values only", 2.0
	if gradients {
		work, target = "Nonlinear constraints, gradients only", 0
	}
	return row{work: work, size: fmt.Sprint("n = ", n), target: target, prepare: func(l *lab) (contest, error) {
		goal, start := normals(1, n), make([]float64, n)
		problem := constrained.Problem{Objective: optmath.Function{
			Func: func(x []float64) float64 { return kernel.Dot(x, x)/2 - kernel.Dot(goal, x) },
			Grad: func(grad, x []float64) { kernel.Sub(grad, x, goal) },
		}}
		for j := range n - 1 {
			problem.Constraints = append(problem.Constraints, constrained.Constraint{Function: optmath.Function{
				Func: func(x []float64) float64 { return x[j]*x[j] + x[j+1]*x[j+1] - 1 },
				Grad: func(grad, x []float64) { clear(grad); grad[j], grad[j+1] = 2*x[j], 2*x[j+1] },
			}})
		}
		if !gradients {
			problem.Objective.Grad = nil
			for j := range problem.Constraints {
				problem.Constraints[j].Grad = nil
			}
		}
		ours := inGo("optmath", func() ([]float64, error) {
			solution, err := constrained.Solve(context.Background(), problem, start, nil)
			if err != nil {
				return nil, err
			}
			return []float64{solution.F}, nil
		})
		peer := l.python("SciPy SLSQP", "constrained.chain", inputs{"goal": goal, "gradients": gradients})
		return contest{ours: ours, peers: []contender{peer}, agree: within(1e-6)}, nil
	}}
}

type publishedProblem struct {
	Name, Objective string
	Constraints     []string
	Start           []float64
	Minimum         float64
}

func hockSchittkowski(l *lab) iter.Seq2[contest, error] {
	return func(yield func(contest, error) bool) {
		var file struct{ Problems []publishedProblem }
		text, err := os.ReadFile("../constrained/testdata/hock_schittkowski.json")
		if err == nil {
			err = json.Unmarshal(text, &file)
		}
		if err != nil {
			yield(contest{}, err)
		}
		for _, published := range file.Problems {
			if !yield(published.contest(l)) {
				return
			}
		}
	}
}

// contest leaves parsing and differentiating out of both sides' times. A side
// solves the problem if it reaches the published minimum.
func (h publishedProblem) contest(l *lab) (contest, error) {
	typed, err := formula.ParseProblem(h.Objective, h.Constraints...)
	if err != nil {
		return contest{}, err
	}
	reached := func(f float64) error {
		if f > h.Minimum+1e-6*max(1, math.Abs(h.Minimum)) {
			return fmt.Errorf("f = %.8g, above the published %.8g", f, h.Minimum)
		}
		return nil
	}
	problem := constrained.FromFormula(typed)
	ours := inGo("optmath", func() ([]float64, error) {
		solution, err := constrained.Solve(context.Background(), problem, h.Start, nil)
		if err != nil {
			return nil, err
		}
		return []float64{solution.F}, reached(solution.F)
	})
	peer := l.python("SciPy SLSQP", "constrained.slsqp", inputs{"objective": h.Objective, "constraints": h.Constraints, "start": h.Start})
	return contest{name: h.Name, ours: ours, peers: []contender{peer}, agree: func(_, peer []float64) error { return reached(peer[0]) }}, nil
}
