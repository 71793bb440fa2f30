package main

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
)

func init() {
	for _, fit := range [][3]string{
		{"lasso", "lasso", "norm(A x - b)^2 + 100 norm(x, 1)"},
		{"L1 fit", "absolute", "norm(A x - b, 1)"},
		{"Chebyshev fit", "chebyshev", "norm(A x - b, inf)"},
		{"group lasso", "groups", "norm(A x - b) + sum(g = 0..19, norm(x[5g+1..5g+5]))"},
	} {
		rows = append(rows, row{work: "Typed " + fit[0], size: "2000 × 100", target: 10, prepare: func(l *lab) (contest, error) {
			return typedFit(l, fit[1], fit[2]), nil
		}})
	}
	rows = append(rows,
		row{work: "Typed squared loss and its gradient", size: "1e6 rows", target: 1, prepare: func(*lab) (contest, error) {
			return typedLoss("mean((a + b*u + c*v - y)^2)", squaresByHand)
		}},
		row{work: "Typed logistic loss and its gradient", size: "1e6 rows", target: 1, prepare: func(*lab) (contest, error) {
			return typedLoss("mean(log(1 + exp(-y*(a + b*u + c*v))))", logisticByHand)
		}},
	)
}

// typedFit times each side from the statement of the problem to its answer.
func typedFit(l *lab, kind, objective string) contest {
	const height, width = 2000, 100
	a, x, b := mat.NewDense(height, width, normals(1, height*width)), normals(2, width), normals(3, height)
	clear(x[width/3:])
	for i := range b {
		b[i] += mat.Dot(a.RowView(i), mat.NewVecDense(width, x))
	}
	ours := inGo("optmath", func() ([]float64, error) {
		problem, err := formula.Read("min "+objective, &formula.Options{Let: map[string]any{"A": a, "b": b}})
		if err != nil {
			return nil, err
		}
		solution, err := constrained.SolveFormula(context.Background(), problem, problem.Start, nil)
		if err != nil {
			return nil, err
		}
		return []float64{solution.F}, nil
	})
	peer := l.python("CVXPY with Clarabel", "language.cvxpy_fit", inputs{"kind": kind, "a": a, "b": b})
	// A lower bound on the factor of the KKT matrix: an index and a value for each entry of A and of a triangle.
	const factor = 12 * (height*width + width*(width+1)/2)
	return contest{ours: ours, peers: []contender{peer}, agree: within(1e-6), memoryLimit: 3 * factor, memoryRule: "three times its factor"}
}

// byHand returns a loss and then its gradient.
type byHand func(x, u, v, y []float64) []float64

func typedLoss(loss string, peer byHand) (contest, error) {
	const height = 1_000_000
	u, v, y := normals(1, height), normals(2, height), normals(3, height)
	problem, err := formula.Read("min "+loss, &formula.Options{Data: formula.Columns{"u": u, "v": v, "y": y}})
	if err != nil {
		return contest{}, err
	}
	f, x, answer := problem.Objective.Function(), []float64{0.1, 0.2, 0.3}, make([]float64, 4)
	ours := inGo("optmath", func() ([]float64, error) {
		x[0] = math.Nextafter(x[0], 1) // or the last point would be remembered
		answer[0] = f.FuncGrad(answer[1:], x)
		return answer, nil
	})
	plain := inGo("plain Go", func() ([]float64, error) { return peer(x, u, v, y), nil })
	return contest{ours: ours, peers: []contender{plain}, agree: within(1e-12), memoryLimit: 2 * 3 * 8 * height, memoryRule: "three times the data, itself included"}, nil
}

func squaresByHand(x, u, v, y []float64) []float64 {
	var loss, da, db, dc float64
	a, b, c, n := x[0], x[1], x[2], float64(len(y))
	for i := range y {
		r := a + b*u[i] + c*v[i] - y[i]
		loss, da, db, dc = loss+r*r, da+r, db+r*u[i], dc+r*v[i]
	}
	return []float64{loss / n, 2 * da / n, 2 * db / n, 2 * dc / n}
}

func logisticByHand(x, u, v, y []float64) []float64 {
	var loss, da, db, dc float64
	a, b, c, n := x[0], x[1], x[2], float64(len(y))
	for i := range y {
		odds := math.Exp(-y[i] * (a + b*u[i] + c*v[i]))
		slope := -y[i] * odds / (1 + odds)
		loss, da, db, dc = loss+math.Log(1+odds), da+slope, db+slope*u[i], dc+slope*v[i]
	}
	return []float64{loss / n, da / n, db / n, dc / n}
}
