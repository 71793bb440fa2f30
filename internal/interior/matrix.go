package interior

import (
	"slices"

	"github.com/optmath/optmath/internal/arena"
	"github.com/optmath/optmath/sparse"
)

// This file reads the lower triangle of K = [P Aᵀ; A 0]. A is the problem's own, and is scaled
// as it is read, so the only copy of it is the one that a back end makes in its own layout.

// givenRow returns row i of K without what the cones add. A row of A is not yet scaled.
func (r *reduced) givenRow(i int) (index []int32, value []float64) {
	switch {
	case i < r.n:
		return r.hessian.Row(i)
	case r.origin[i] == added:
		return nil, nil
	}
	return r.a.Row(int(r.origin[i]))
}

// row is givenRow in the solver's units. Its values hold until the next call.
func (r *reduced) row(i int) (index []int32, value []float64) {
	if index, value = r.givenRow(i); i < r.n {
		return index, value
	}
	r.rowValues = slices.Grow(r.rowValues[:0], len(value))
	return index, r.scaleRow(r.rowValues, i, index, value)
}

// scaleRow writes entries of row i in the solver's units, and returns them.
func (r *reduced) scaleRow(dst []float64, i int, index []int32, value []float64) []float64 {
	dst, value = dst[:len(index)], value[:len(index)]
	own, scale := r.scale[i], r.scale
	for k, j := range index {
		dst[k] = value[k] * own * scale[j]
	}
	return dst
}

func (r *reduced) givenColumns(i int) []int32 {
	index, _ := r.givenRow(i)
	return index
}

// columns returns the pattern of row i, in which a cone's row ends with u, and its added row is v.
// It holds until the next call.
func (r *reduced) columns(i int) []int32 {
	if i < r.linearEnd() {
		return r.givenColumns(i)
	}
	r.rowIndex = append(r.rowIndex[:0], r.givenColumns(i)...)
	if k := i - r.cones[0].shrink; k >= 0 {
		for j := r.cones[k].first; j < r.cones[k].end; j++ {
			r.rowIndex = append(r.rowIndex, int32(j))
		}
	} else {
		k, _ = slices.BinarySearchFunc(r.cones, i, func(c cone, i int) int { return c.end - 1 - i })
		r.rowIndex = append(r.rowIndex, int32(r.cones[k].stretch))
	}
	return r.rowIndex
}

// pattern returns a matrix of zeros, whose rows have columns or givenColumns.
func (r *reduced) pattern(columns func(i int) []int32) *sparse.CSR {
	most := len(r.hessian.Index) + len(r.a.Index) + len(r.u) + len(r.v)
	m := &sparse.CSR{Rows: r.size(), Cols: r.size(), Start: arena.Make[int](r.memory, r.size()+1), Index: arena.Room[int32](r.memory, most)}
	for i := range m.Rows {
		m.Index = append(m.Index, columns(i)...)
		m.Start[i+1] = len(m.Index)
	}
	m.Value = arena.Make[float64](r.memory, len(m.Index))
	return m
}

// fill writes P and A into a pattern.
func (r *reduced) fill(m *sparse.CSR) {
	copy(m.Value, r.hessian.Value)
	for i := r.n; i < m.Rows; i++ {
		index, value := r.givenRow(i)
		r.scaleRow(m.Value[m.Start[i]:], i, index, value)
	}
}
