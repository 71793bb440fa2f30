package ldl

import (
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

const (
	// A front of blockedHeight rows is eliminated panelRows at a time, which
	// leaves most of the work to matrix products.
	blockedHeight, panelRows = 24, 16
)

// pivot is a column of L, with its entries of D⁻¹.
type pivot struct {
	row      int32
	end      int     // of the column, which begins where the last one ends
	inverse  float64 // on the diagonal
	coupling float64 // with the last pivot, if the two form a block
}

// front is a dense symmetric matrix, of which the leading rows are fully
// summed and can be pivots, and the factor that its elimination adds to.
type front struct {
	// Cancelled is the share of its terms below which a pivot counts as zero.
	Cancelled float64

	rows         []int32   // of the matrix
	a            []float64 // its upper triangle counts
	done, summed int

	// The pivots from first on have not yet updated the rows from current on.
	first, current int
	multipliers    []float64 // their columns of L, one after another

	terms   []float64 // for each row of the matrix, the size of all that was added to its diagonal
	pivots  []pivot
	index   []int32
	value   []float64
	inertia Inertia
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (f *front) reset(height, summed int) {
	f.rows, f.a, f.done, f.summed = resize(f.rows, height), resize(f.a, height*height), 0, summed
	clear(f.a)
}

func (f *front) row(i int) []float64 { return f.a[i*len(f.rows):][:len(f.rows)] }

func (f *front) at(i, j int) float64 { return f.a[min(i, j)*len(f.rows)+max(i, j)] }

// eliminate takes every pivot that passes the threshold.
func (f *front) eliminate(ctx context.Context, threshold float64) {
	height := len(f.rows)
	if height < blockedHeight {
		f.beginPanel(height)
		f.pivotAmong(f.summed, threshold)
		return
	}
	for end := 0; end < f.summed && ctx.Err() == nil; {
		end = min(end+max(panelRows, end-f.done), f.summed) // rows that failed are not tried again too often
		f.beginPanel(end)
		f.pivotAmong(end, threshold)
		if f.done > f.first && end < height {
			whole, l := view(f.a, height, height), view(f.multipliers, f.done-f.first, height)
			kernel.AddUpperTransProduct(whole.Slice(end, height, end, height), -1,
				l.Slice(0, l.Rows, end, height), whole.Slice(f.first, f.done, end, height))
		}
	}
}

// eliminateRest takes the rows that cannot be delayed, however small their pivots.
func (f *front) eliminateRest() {
	f.beginPanel(len(f.rows))
	for f.pivotAmong(f.summed, 0); f.done < f.summed; f.pivotAmong(f.summed, 0) {
		f.takeZero()
	}
}

func (f *front) beginPanel(current int) {
	f.first, f.current = f.done, current
	f.multipliers = resize(f.multipliers, (min(current, f.summed)-f.done)*len(f.rows))
}

// pivotAmong goes round the rows before end until none of them will do.
func (f *front) pivotAmong(end int, threshold float64) {
	for j, failures := f.done, 0; failures < end-f.done; j++ {
		if j < f.done || j >= end {
			j = f.done
		}
		if failures++; f.try(j, end, threshold) {
			failures = 0
		}
	}
}

// try eliminates row j, alone or with another before end, if that is stable.
func (f *front) try(j, end int, threshold float64) bool {
	diagonal, rest, noise := math.Abs(f.at(j, j)), f.largestBeside(j), f.Cancelled*f.terms[f.rows[j]]
	switch {
	case diagonal <= noise && rest <= noise:
		f.swap(f.done, j)
		f.takeZero()
		return true
	case diagonal > noise && diagonal >= threshold*rest:
		f.swap(f.done, j)
		f.takeSingle()
		return true
	}
	partner, link := j, noise
	for i := f.done; i < end; i++ {
		if size := math.Abs(f.at(i, j)); i != j && size > link {
			partner, link = i, size
		}
	}
	if partner == j || !f.stablePair(j, partner, rest, threshold) {
		return false
	}
	f.swap(f.done, min(j, partner))
	f.swap(f.done+1, max(j, partner))
	f.takePair()
	return true
}

// largestBeside returns the largest entry of row j off the diagonal.
func (f *front) largestBeside(j int) (largest float64) {
	height := len(f.rows)
	for i := f.done; i < j; i++ {
		largest = larger(largest, math.Abs(f.a[i*height+j]))
	}
	right := f.row(j)[j+1:]
	if len(right) >= blockedHeight {
		return larger(largest, kernel.MaxAbs(right))
	}
	for _, v := range right {
		largest = larger(largest, math.Abs(v))
	}
	return largest
}

// stablePair is the test of Duff and Reid: no multiplier is above 1/threshold. The determinant
// must not come from cancellation either. restI is the largest entry of row i off the diagonal.
func (f *front) stablePair(i, j int, restI, threshold float64) bool {
	a, b, c := f.at(i, i), f.at(i, j), f.at(j, j)
	determinant := math.Abs(a*c - b*b)
	a, b, c = math.Abs(a), math.Abs(b), math.Abs(c)
	stable := func(restJ float64) bool {
		return threshold*(c*restI+b*restJ) <= determinant && threshold*(b*restI+a*restJ) <= determinant
	}
	return determinant > b*b/2 && stable(0) && stable(f.largestBeside(j))
}

// swap exchanges rows and columns i ≤ j.
func (f *front) swap(i, j int) {
	if i == j {
		return
	}
	f.rows[i], f.rows[j] = f.rows[j], f.rows[i]
	for k := f.done; k < i; k++ {
		above := f.row(k)
		above[i], above[j] = above[j], above[i]
	}
	upper, lower := f.row(i), f.row(j)
	upper[i], lower[j] = lower[j], upper[i]
	for k := i + 1; k < j; k++ {
		between := &f.a[k*len(upper)+j]
		upper[k], *between = *between, upper[k]
	}
	for k := j + 1; k < len(upper); k++ {
		upper[k], lower[k] = lower[k], upper[k]
	}
}

// column is where the multipliers of the pivot in row k are kept.
func (f *front) column(k int) []float64 { return f.multipliers[(k-f.first)*len(f.rows):][:len(f.rows)] }

func (f *front) takeZero() {
	clear(f.column(f.done))
	f.pivots = append(f.pivots, pivot{row: f.rows[f.done], end: len(f.index)})
	f.inertia.Zero++
	f.done++
}

func (f *front) takeSingle() {
	k := f.done
	row, l := f.row(k), f.column(k)
	inverse := 1 / row[k]
	for i := k + 1; i < len(row); i++ {
		l[i] = inverse * row[i]
	}
	f.count(row[k])
	f.done++
	f.update(k, math.Abs(row[k]), inverse, 0)
}

func (f *front) takePair() {
	k := f.done
	upper, lower, l, m := f.row(k), f.row(k+1), f.column(k), f.column(k+1)
	a, b, c := upper[k], upper[k+1], lower[k+1]
	determinant := a*c - b*b
	first, coupling, second := c/determinant, -b/determinant, a/determinant
	for i := k + 2; i < len(upper); i++ {
		l[i], m[i] = first*upper[i]+coupling*lower[i], coupling*upper[i]+second*lower[i]
	}
	trace := math.Copysign(1, a+c)
	f.count(trace)
	f.count(trace * determinant)
	f.done += 2
	f.update(k, math.Abs(a)+math.Abs(b), first, 0)
	f.update(k+1, math.Abs(c)+math.Abs(b), second, coupling)
}

func (f *front) count(eigenvalue float64) {
	if eigenvalue > 0 {
		f.inertia.Positive++
	} else {
		f.inertia.Negative++
	}
}

// update adds the column of pivot k to L, and subtracts its product from the current rows.
func (f *front) update(k int, size, inverse, coupling float64) {
	rows, height := f.rows, len(f.rows)
	source, l := f.row(k), f.column(k)
	for i := f.done; i < f.current; i++ {
		multiplier, rest := l[i], source[i:]
		if multiplier == 0 {
			continue
		}
		target := f.a[i*height+i:][:len(rest)]
		if len(rest) >= panelRows {
			kernel.AddScaled(target, -multiplier, rest)
			continue
		}
		for j, v := range rest {
			target[j] -= multiplier * v
		}
	}
	l, terms, stored := l[f.done:], f.terms, len(f.index)
	if stored+len(l) > min(cap(f.index), cap(f.value)) {
		f.index, f.value = slices.Grow(f.index, len(l)), slices.Grow(f.value, len(l))
	}
	index, value, count := f.index[stored:stored+len(l)], f.value[stored:stored+len(l)], 0
	for i, row := range rows[f.done:][:len(l)] {
		multiplier := l[i]
		index[count], value[count] = row, multiplier
		if terms[row] += multiplier * multiplier * size; multiplier != 0 {
			count++
		}
	}
	f.index, f.value = f.index[:stored+count], f.value[:stored+count]
	f.pivots = append(f.pivots, pivot{rows[k], len(f.index), inverse, coupling})
}
