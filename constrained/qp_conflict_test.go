package constrained_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
)

// crowdedLP has so many random rows in a box that most such problems are infeasible.
func crowdedLP(random *rand.Rand, m, n int) constrained.QP {
	a, upper := mat.NewDense(m, n, nil), make([]float64, m)
	for i := range m {
		for _, j := range random.Perm(n)[:3] {
			a.Set(i, j, float64(random.IntN(9)-4))
		}
		upper[i] = float64(random.IntN(8) - 2)
	}
	box := optmath.Bounds{Lower: slices.Repeat([]float64{-2}, n), Upper: slices.Repeat([]float64{2}, n)}
	return constrained.QP{Q: slices.Repeat([]float64{1}, n), A: a, Rows: optmath.Bounds{Upper: upper}, Vars: box}
}

func TestNoConstraintOfAConflictCanBeSpared(t *testing.T) {
	const m, n = 36, 12
	random, conflicts := rand.New(rand.NewPCG(5, 6)), 0
	for trial := range 60 {
		p := crowdedLP(random, m, n)
		s, _ := constrained.SolveQP(t.Context(), p, &constrained.QPOptions{Method: []constrained.QPMethod{"", constrained.InteriorPoint}[trial%2]})
		if s.Status != optmath.Infeasible {
			continue
		}
		conflicts++
		for _, spared := range append([]int{-1}, s.Conflict...) {
			lower, upper := slices.Repeat([]float64{math.Inf(-1)}, n), slices.Repeat([]float64{math.Inf(1)}, m+n)
			for _, k := range s.Conflict {
				if k != spared && k < m {
					upper[k] = p.Rows.Upper[k]
				} else if k != spared {
					lower[k-m], upper[k] = -2, 2
				}
			}
			part := constrained.QP{A: p.A, Rows: optmath.Bounds{Upper: upper[:m]}, Vars: optmath.Bounds{Lower: lower, Upper: upper[m:]}}
			exact, _ := constrained.SolveQP(t.Context(), part, &constrained.QPOptions{Method: constrained.Simplex})
			if (exact.Status == optmath.Infeasible) != (spared < 0) {
				t.Errorf("trial %d: the conflict %v without %d is %s", trial, s.Conflict, spared, exact.Status)
			}
		}
	}
	if conflicts < 30 {
		t.Errorf("only %d problems were infeasible", conflicts)
	}
}

func TestASolutionOutlivesLaterSolves(t *testing.T) {
	random, options := rand.New(rand.NewPCG(7, 8)), &constrained.QPOptions{Method: constrained.InteriorPoint}
	var solutions []*constrained.QPSolution
	var copies [][]float64
	vectors := func(s *constrained.QPSolution) []float64 { return slices.Concat(s.X, s.Y, s.Z, s.RowValues, s.Ray) }
	for trial := range 30 {
		p := crowdedLP(random, 20+trial*3, 40)
		if trial%3 == 0 {
			p.Vars.Lower = nil
		}
		s, _ := constrained.SolveQP(t.Context(), p, options)
		solutions, copies = append(solutions, s), append(copies, vectors(s))
	}
	for trial, s := range solutions {
		if !reflect.DeepEqual(vectors(s), copies[trial]) {
			t.Errorf("solution %d, which is %s, has changed", trial, s.Status)
		}
	}
}
