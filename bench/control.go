package main

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
)

func init() {
	for _, n := range []int{20, 100} {
		rows = append(rows, warmQPRow(n, false, false), warmQPRow(n, true, false), warmQPRow(n, false, true))
	}
}

// warmQPRow solves a QP with a box and 2n two-sided rows, while its q and its bounds go once around a cycle.
func warmQPRow(n int, singular, iterationsOnly bool) row {
	const steps = 50
	m, rank, size := 2*n, 2*n, fmt.Sprint("n = ", n)
	if singular {
		rank, size = n/2, size+", singular P"
	}
	target := 2.0
	if iterationsOnly {
		target, size = 0, size+", against the peer's iterations alone"
	}
	return row{work: "QP solved again, 50 times", size: size, target: target, prepare: func(l *lab) (contest, error) {
		root, p, a := mat.NewDense(rank, n, normals(1, rank*n)), mat.NewDense(n, n, nil), mat.NewDense(m, n, normals(2, m*n))
		p.Mul(root.T(), root)
		p.Scale(1/float64(rank), p)
		cycle := func(seed uint64, length int, entry func(centre, swing float64) float64) *mat.Dense {
			centres, phases, table := normals(seed, length), normals(seed+1, length), mat.NewDense(steps, length, nil)
			table.Apply(func(t, k int, _ float64) float64 {
				return entry(centres[k], math.Sin(2*math.Pi*float64(t)/steps+3*phases[k]))
			}, table)
			return table
		}
		costs := cycle(3, n, func(centre, swing float64) float64 { return centre + swing/2 })
		limits := cycle(5, n+m, func(centre, swing float64) float64 { return 1 + math.Abs(centre) + swing/10 })
		updates := make([]constrained.QPUpdate, steps)
		for t := range updates {
			upper := limits.RawRowView(t)
			lower := floats.ScaleTo(make([]float64, n+m), -1, upper)
			updates[t] = constrained.QPUpdate{
				Q: costs.RawRowView(t), Vars: optmath.Bounds{Lower: lower[:n], Upper: upper[:n]}, Rows: optmath.Bounds{Lower: lower[n:], Upper: upper[n:]},
			}
		}
		solver, err := constrained.NewQPSolver(constrained.QP{P: p, A: a}, nil)
		values := make([]float64, steps)
		ours := inGo("optmath", func() ([]float64, error) {
			for t, update := range updates {
				solution, err := solver.Solve(context.Background(), update)
				if err != nil {
					return nil, err
				}
				values[t] = solution.F
			}
			return values, nil
		})
		peer := l.python("DAQP", "control.warm", inputs{"p": p, "a": a, "costs": costs, "limits": limits, "singular": singular, "iterations_only": iterationsOnly})
		return contest{ours: ours, peers: []contender{peer}, agree: within(1e-6)}, err
	}}
}
