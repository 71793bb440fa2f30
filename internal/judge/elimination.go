package judge

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/sparse"
)

// mostEchelonEntries keeps an elimination within a few hundred megabytes.
const mostEchelonEntries = 1 << 23

// echelon is sparse Gaussian elimination in double-double arithmetic, one equation at a time.
type echelon struct {
	v         []dd.Float
	zeroBelow float64 // what cancels to this share of its terms is 0
	uses      []int32 // of each unknown, in the equations still to come

	rows    []pivotRow
	pivotOf []int32 // for each unknown, 1 + the row that solves for it, or 0
	stored  int

	// The equation at hand.
	coefficients []dd.Float
	terms        []float64
	unknowns     []int32
	pending      []int32 // the rows still to be subtracted from it, in rising order
}

// pivotRow says v[pivot] = Σ weights·v[others].
type pivotRow struct {
	pivot   int32
	others  []int32
	weights []dd.Float
}

// solveHomogeneous changes one entry of v for each independent equation, so
// that those rows of the matrix, plus the reading, give 0. Zeros of v stay 0.
func solveHomogeneous(ctx context.Context, matrix *sparse.CSR, reading []float64, equations []int, v []dd.Float, zeroBelow float64) bool {
	n := len(v)
	e := echelon{
		v: v, zeroBelow: zeroBelow, uses: make([]int32, n), pivotOf: make([]int32, n),
		coefficients: make([]dd.Float, n), terms: make([]float64, n),
	}
	lengths := make([]int32, matrix.Rows)
	for _, j := range equations {
		index, _ := matrix.Row(j)
		for _, i := range index {
			if v[i].Hi != 0 {
				e.uses[i]++
				lengths[j]++
			}
		}
	}
	slices.SortStableFunc(equations, func(a, b int) int { return cmp.Compare(lengths[a], lengths[b]) })
	for _, j := range equations {
		if e.stored > mostEchelonEntries || ctx.Err() != nil {
			return false
		}
		for k := matrix.Start[j]; k < matrix.Start[j+1]; k++ {
			if i := matrix.Index[k]; v[i].Hi != 0 {
				e.uses[i]--
				e.add(i, dd.Float{Hi: matrix.Value[k], Lo: reading[k]})
			}
		}
		e.substitute()
		e.keep()
	}
	e.backSubstitute()
	return true
}

// add puts a term into the equation at hand.
func (e *echelon) add(unknown int32, coefficient dd.Float) {
	if coefficient.Hi == 0 {
		return
	}
	if e.terms[unknown] == 0 {
		e.unknowns = append(e.unknowns, unknown)
		if row := e.pivotOf[unknown] - 1; row >= 0 {
			place, _ := slices.BinarySearch(e.pending, row)
			e.pending = slices.Insert(e.pending, place, row)
		}
	}
	e.coefficients[unknown] = e.coefficients[unknown].Add(coefficient)
	e.terms[unknown] += math.Abs(coefficient.Hi)
}

func (e *echelon) cancelled(unknown int32) bool {
	return math.Abs(e.coefficients[unknown].Hi) <= e.zeroBelow*e.terms[unknown]
}

// substitute replaces each unknown that an earlier row solves for.
func (e *echelon) substitute() {
	for len(e.pending) > 0 {
		row := &e.rows[e.pending[0]]
		e.pending = e.pending[1:]
		if factor := e.coefficients[row.pivot]; !e.cancelled(row.pivot) {
			for k, other := range row.others {
				e.add(other, factor.Mul(row.weights[k]))
			}
		}
		e.coefficients[row.pivot] = dd.Float{}
	}
}

// keep solves the equation at hand for an unknown whose term is large, so that
// it changes little, and which few equations use, so that they fill little.
func (e *echelon) keep() {
	const largeShare = 0.1
	size := func(i int32) float64 { return math.Abs(e.coefficients[i].Hi * e.v[i].Hi) }
	largest, live := 0.0, 0
	for _, i := range e.unknowns {
		if !e.cancelled(i) {
			largest, live = max(largest, size(i)), live+1
		}
	}
	row := pivotRow{pivot: -1}
	for _, i := range e.unknowns {
		if !e.cancelled(i) && size(i) >= largeShare*largest && (row.pivot < 0 || e.uses[i] < e.uses[row.pivot]) {
			row.pivot = i
		}
	}
	if row.pivot >= 0 {
		factor := dd.Of(-1).Div(e.coefficients[row.pivot])
		row.others, row.weights = make([]int32, 0, live-1), make([]dd.Float, 0, live-1)
		for _, i := range e.unknowns {
			if i != row.pivot && !e.cancelled(i) {
				row.others, row.weights = append(row.others, i), append(row.weights, factor.Mul(e.coefficients[i]))
			}
		}
		e.rows, e.stored = append(e.rows, row), e.stored+live
		e.pivotOf[row.pivot] = int32(len(e.rows))
	}
	for _, i := range e.unknowns {
		e.coefficients[i], e.terms[i] = dd.Float{}, 0
	}
	e.unknowns = e.unknowns[:0]
}

func (e *echelon) backSubstitute() {
	for _, row := range slices.Backward(e.rows) {
		var sum dd.Float
		terms := 0.0
		for k, other := range row.others {
			term := row.weights[k].Mul(e.v[other])
			sum, terms = sum.Add(term), terms+math.Abs(term.Hi)
		}
		if math.Abs(sum.Hi) <= e.zeroBelow*terms {
			sum = dd.Float{}
		}
		e.v[row.pivot] = sum
	}
}
