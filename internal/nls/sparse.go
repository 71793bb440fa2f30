package nls

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/sparse"
)

// augmented solves for steps through the matrix [damping² Jᵀ; J −I], which is as sparse as J,
// where JᵀJ would be filled by a single full row.
type augmented struct {
	*solver
	lower              sparse.CSR // the rows of J, under an empty row for each parameter
	factor             *ldl.Indefinite
	diagonal, rhs, sol []float64
	pinned             []bool
	err                error
}

// sparseJacobian is J and r at one point, weighted for Huber's loss.
type sparseJacobian struct {
	matrix sparse.CSR
	r      []float64
	norms  []float64
	*augmented
}

func (s *solver) useSparse() (err error) {
	pattern, size := s.Sparse.JacobianPattern, s.Parameters+s.Rows
	a := &augmented{solver: s, diagonal: make([]float64, size), rhs: make([]float64, size), sol: make([]float64, size)}
	a.lower = sparse.CSR{
		Rows: size, Cols: size, Start: slices.Concat(make([]int, s.Parameters), pattern.Start),
		Index: pattern.Index, Value: make([]float64, len(pattern.Index)),
	}
	a.pinned = make([]bool, s.Parameters)
	for _, at := range []*point{s.at, s.trial} {
		j := &sparseJacobian{matrix: *pattern, r: make([]float64, s.Rows), augmented: a}
		j.matrix.Value, at.jacobian = make([]float64, len(pattern.Index)), j
	}
	a.factor, err = ldl.NewIndefinite(s.ctx, &a.lower, s.MaxMemory)
	return err
}

func (j *sparseJacobian) linearize(at *point) {
	j.counts.Func++
	j.Sparse.Func(j.r, at.x)
	if at.cost, j.norms = j.loss(j.r), at.norms; !(at.cost <= math.MaxFloat64) {
		at.cost = math.Inf(1)
		return
	}
	j.counts.Grad++
	j.Sparse.Jacobian(j.matrix.Value, at.x)
	clear(at.norms)
	for i, r := range j.r {
		weight := j.rootWeight(r)
		j.r[i] *= weight
		index, row := j.matrix.Row(i)
		for k, column := range index {
			row[k] *= weight
			at.norms[column] += row[k] * row[k]
		}
	}
	for k, square := range at.norms {
		at.norms[k] = math.Sqrt(square)
	}
	j.matrix.MulTransVec(at.slope, j.r)
	if !kernel.AllFinite(at.norms) {
		at.cost = math.Inf(1)
	}
}

func (j *sparseJacobian) stretch(step []float64) float64 {
	product := j.rhs[:j.Rows]
	j.matrix.MulVec(product, step)
	return kernel.Dot(product, product)
}

// solve works in parameters scaled by the norms of their columns. Undamped, with no more rows
// than parameters, it solves Js = −r itself: that is Newton's method, which squares no condition.
func (j *sparseJacobian) solve(step, damping []float64, held []bool) {
	n, free := len(step), 0
	for k := range n {
		if j.pinned[k] = held[k] || j.norms[k] == 0; j.pinned[k] {
			j.diagonal[k] = 1
		} else {
			j.diagonal[k] = (damping[k] / j.norms[k]) * (damping[k] / j.norms[k])
			free++
		}
	}
	clear(j.rhs[:n])
	for i, r := range j.r {
		j.rhs[n+i] = -r
		for e := j.matrix.Start[i]; e < j.matrix.Start[i+1]; e++ {
			k, entry := j.matrix.Index[e], j.matrix.Value[e]
			if j.lower.Value[e] = 0; !j.pinned[k] {
				j.lower.Value[e] = entry / j.norms[k]
			} else if held[k] {
				j.rhs[n+i] -= entry * step[k]
			}
		}
	}
	if free < j.Rows || kernel.MaxAbs(damping) > 0 || !j.factorizeExactly(free) {
		j.factorize(-1)
	}
	if j.err == nil {
		j.factor.SolveRefined(j.sol, j.rhs)
	}
	for k := range n {
		if !j.pinned[k] && j.err == nil {
			step[k] = j.sol[k] / j.norms[k]
		} else if !held[k] {
			step[k] = 0
		}
	}
}

// factorizeExactly prepares for the shortest step with Js = −r, and reports whether there is one.
func (a *augmented) factorizeExactly(free int) bool {
	for k, pinned := range a.pinned {
		if !pinned && free > a.Rows {
			a.diagonal[k] = 1
		}
	}
	if a.factorize(0).Zero == 0 {
		return true
	}
	for k, pinned := range a.pinned {
		if !pinned {
			a.diagonal[k] = 0
		}
	}
	return false
}

func (a *augmented) factorize(corner float64) (inertia ldl.Inertia) {
	for i := a.Parameters; i < len(a.diagonal); i++ {
		a.diagonal[i] = corner
	}
	inertia, a.err = a.factor.Factorize(a.diagonal)
	return inertia
}

func (j *sparseJacobian) inverseForm(v []float64) float64 {
	if j.err != nil {
		return math.NaN()
	}
	for k := range v {
		if v[k] /= j.norms[k]; j.pinned[k] {
			v[k] = 0
		}
	}
	clear(j.sol[copy(j.sol, v):])
	j.factor.Solve(j.sol)
	return kernel.Dot(v, j.sol[:len(v)])
}
