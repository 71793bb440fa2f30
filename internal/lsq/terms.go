package lsq

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/sparse"
)

// Terms lays out the columns of a design: each feature, then its powers.
type Terms struct {
	Features, Count int
	starts          []int // of each feature's terms, and the end; nil if there are no powers
}

// NewTerms gives powers up to degree to each feature but those marked in
// linear, which may be nil.
func NewTerms(features, degree int, linear []bool) Terms {
	if degree <= 1 {
		return Terms{Features: features, Count: features}
	}
	starts := make([]int, features+1)
	for j := range features {
		starts[j+1] = starts[j] + degree
		if linear != nil && linear[j] {
			starts[j+1] = starts[j] + 1
		}
	}
	return Terms{Features: features, Count: starts[features], starts: starts}
}

// Of returns the terms [from, to) that a feature's powers take.
func (t Terms) Of(feature int) (from, to int) {
	if t.starts == nil {
		return feature, feature + 1
	}
	return t.starts[feature], t.starts[feature+1]
}

func (t Terms) hasPowers() bool { return t.Count > t.Features }

// eachPower visits the terms that a feature's value x gives.
func (t Terms) eachPower(feature int, x float64, visit func(term int, power dd.Float)) {
	from, to := t.Of(feature)
	power := dd.Of(x)
	visit(from, power)
	for term := from + 1; term < to; term++ {
		power = power.Mul(dd.Of(x)).Add(dd.Float{}) // the sum puts the nearest float64 in Hi
		visit(term, power)
	}
}

// Expand returns the terms of each row of x, rounded to float64. It returns x
// itself if there are no powers. Sparse rows stay sparse.
func (t Terms) Expand(x *rows.Matrix) *rows.Matrix {
	if !t.hasPowers() {
		return x
	}
	expanded := &rows.Matrix{Rows: x.Rows, Cols: t.Count}
	if x.Sparse == nil {
		expanded.Dense = kernel.NewMatrix(x.Rows, t.Count)
		for i := range x.Rows {
			row := expanded.Dense.Row(i)
			for j, v := range x.Dense.Row(i) {
				t.eachPower(j, v, func(term int, power dd.Float) { row[term] = power.Hi })
			}
		}
		return expanded
	}
	s := &sparse.CSR{Rows: x.Rows, Cols: t.Count, Start: slices.Grow([]int{0}, x.Rows)}
	for i := range x.Rows {
		index, value := x.Row(i)
		for k, j := range index {
			t.eachPower(int(j), value[k], func(term int, power dd.Float) {
				s.Index, s.Value = append(s.Index, int32(term)), append(s.Value, power.Hi)
			})
		}
		s.Start = append(s.Start, len(s.Index))
	}
	expanded.Sparse = s
	return expanded
}

// copyRow writes the terms of row i, zeros included, to dst.
func (t Terms) copyRow(dst []float64, x *rows.Matrix, i int) {
	if !t.hasPowers() {
		x.CopyRow(dst, i)
		return
	}
	clear(dst)
	index, value := x.Row(i)
	for k, v := range value {
		t.eachPower(rows.Column(index, k), v, func(term int, power dd.Float) { dst[term] = power.Hi })
	}
}

// Polynomials stores in dst each row's terms times coef, by Horner's rule.
func (t Terms) Polynomials(dst []float64, x *rows.Matrix, coef []float64) {
	for i := range dst {
		index, value := x.Row(i)
		var sum dd.Float
		for k, v := range value {
			from, to := t.Of(rows.Column(index, k))
			var polynomial dd.Float
			for _, c := range slices.Backward(coef[from:to]) {
				polynomial = polynomial.Add(dd.Of(c)).Mul(dd.Of(v))
			}
			sum = sum.Add(polynomial)
		}
		dst[i] = sum.Round()
	}
}

// Equal reports whether both lay out the same terms.
func (t Terms) Equal(other Terms) bool {
	return t.Features == other.Features && t.Count == other.Count && (!t.hasPowers() || slices.Equal(t.starts, other.starts))
}

// CheckFinite refuses a block with a number, or a power, that is NaN or infinite.
func (t Terms) CheckFinite(b Block) error {
	if err := b.checkFinite(); err != nil || !t.hasPowers() {
		return err
	}
	x := b.ByRows()
	for i := range x.Rows {
		index, value := x.Row(i)
		for k, v := range value {
			if from, to := t.Of(rows.Column(index, k)); math.IsInf(math.Pow(v, float64(to-from)), 0) {
				return b.notFinite()
			}
		}
	}
	return nil
}
