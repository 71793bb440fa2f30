package rows

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath/internal/kernel"
)

// Standardization replaces each entry x of column j by (x − Shift[j]) / Scale[j].
type Standardization struct {
	Shift []float64 `json:"shift"`
	Scale []float64 `json:"scale"`
}

// Centering moves each column's mean to 0, and keeps its units. A sparse
// column that is mostly zeros stays as it is: shifting would fill it, and its
// mean is below its deviation anyway.
func (m *Matrix) Centering() Standardization { return m.centering(m.means()) }

func (m *Matrix) centering(means []float64) Standardization {
	s := Standardization{Shift: slices.Clone(means), Scale: make([]float64, m.Cols)}
	for j, count := range m.ColumnCounts() {
		s.Scale[j] = 1
		if 2*count <= m.Rows {
			s.Shift[j] = 0
		}
	}
	return s
}

// Standardization gives each column a deviation of 1, and centres it as
// [Matrix.Centering] does. A constant column keeps its scale. If centre is
// false, as suits a model with no intercept, nothing is shifted and the root
// mean square becomes 1.
func (m *Matrix) Standardization(centre bool) Standardization {
	s := Standardization{Shift: make([]float64, m.Cols)}
	about := s.Shift
	if centre {
		about = m.means()
		s = m.centering(about)
	}
	s.Scale = m.spreads(about)
	for j, spread := range s.Scale {
		s.Scale[j] = cmp.Or(spread, 1)
	}
	return s
}

// means sums the differences from the first row, so that a constant column's
// mean is exact.
func (m *Matrix) means() []float64 {
	first := make([]float64, m.Cols)
	m.CopyRow(first, 0)
	kernel.Add(first, first, m.meanDistances(first, 1, false))
	return first
}

// spreads returns each column's root mean square distance from about. Where the
// squares overflow or vanish, it measures again in another unit.
func (m *Matrix) spreads(about []float64) []float64 {
	const smallestSafe, enlarge = 1e-280, 0x1p+560
	spreads := m.meanDistances(about, 1, true)
	again := map[float64][]float64{}
	for j, square := range spreads {
		if smallestSafe <= square && square <= math.MaxFloat64 {
			spreads[j] = math.Sqrt(square)
			continue
		}
		unit := enlarge
		if square > 1 {
			unit = 1 / enlarge
		}
		if again[unit] == nil {
			again[unit] = m.meanDistances(about, unit, true)
		}
		spreads[j] = math.Sqrt(again[unit][j]) / unit
	}
	return spreads
}

// meanDistances returns the mean of unit·(x − from[j]), or of its square, over
// the entries x of each column j.
func (m *Matrix) meanDistances(from []float64, unit float64, squared bool) []float64 {
	const sharedEntries = 1 << 18 // for each thread
	d := distances{from, unit, squared}
	pieces := min(kernel.Workers(), 1+m.Entries()/sharedEntries)
	sums := make([][]float64, pieces)
	kernel.Parallel(pieces, func(piece int) {
		first, end := kernel.Span(piece, pieces, m.Rows)
		sums[piece] = d.sumStored(m, first, end)
	})
	mean := make([]float64, m.Cols)
	kernel.Scale(mean, -1, from)
	d.measure(mean) // of a zero
	for j, stored := range m.ColumnCounts() {
		if mean[j] *= float64(m.Rows - stored); stored == m.Rows {
			mean[j] = 0
		}
		for _, sum := range sums {
			mean[j] += sum[j]
		}
		mean[j] /= float64(m.Rows)
	}
	return mean
}

type distances struct {
	from    []float64
	unit    float64
	squared bool
}

// measure turns differences into the terms of the mean.
func (d distances) measure(differences []float64) {
	if d.unit != 1 {
		kernel.Scale(differences, d.unit, differences)
	}
	if d.squared {
		kernel.Mul(differences, differences, differences)
	}
}

// sumStored sums the terms of the entries that some rows store, by column.
func (d distances) sumStored(m *Matrix, first, end int) []float64 {
	sum, terms := make([]float64, m.Cols), make([]float64, m.Cols)
	for i := first; i < end; i++ {
		index, value := m.Row(i)
		if m.Sparse == nil {
			m.Dense.ReadAhead(i)
			kernel.Sub(terms, value, d.from)
			d.measure(terms)
			kernel.Add(sum, sum, terms)
			continue
		}
		for k, j := range index {
			terms[k] = value[k] - d.from[j]
		}
		d.measure(terms[:len(index)])
		kernel.SparseAddScaled(sum, 1, index, terms)
	}
	return sum
}

// Standardized returns m with s applied, as a copy unless s changes nothing. Sparse
// rows stay sparse, and their columns beyond those of s stay as they are.
func (m *Matrix) Standardized(s Standardization) *Matrix {
	scales := slices.ContainsFunc(s.Scale, func(scale float64) bool { return scale != 1 })
	switch {
	case !scales && kernel.MaxAbs(s.Shift) == 0:
		return m
	case m.Sparse != nil:
		return m.standardizedSparse(s)
	}
	result := newDense(m.Rows, m.Cols)
	for i := range m.Rows {
		row := result.Dense.Row(i)
		if kernel.Sub(row, m.Dense.Row(i), s.Shift); scales {
			floats.Div(row, s.Scale)
		}
	}
	return result
}

func (m *Matrix) standardizedSparse(s Standardization) *Matrix {
	var shifted []int32
	for j, shift := range s.Shift {
		if shift != 0 {
			shifted = append(shifted, int32(j))
		}
	}
	result := newSparse(m.Rows, m.Cols, m.Entries()+m.Rows*len(shifted)/2)
	for i := range m.Rows {
		// The row's entries are merged with zeros in the shifted columns that it lacks.
		index, value := m.Sparse.Row(i)
		for _, j := range shifted {
			k, stored := slices.BinarySearch(index, j)
			result.Index, result.Value = append(result.Index, index[:k]...), append(result.Value, value[:k]...)
			if index, value = index[k:], value[k:]; !stored {
				result.Index, result.Value = append(result.Index, j), append(result.Value, 0)
			}
		}
		result.Index, result.Value = append(result.Index, index...), append(result.Value, value...)
		result.Start[i+1] = len(result.Index)
	}
	value := result.Value
	for k, j := range result.Index {
		if int(j) < len(s.Shift) {
			value[k] = (value[k] - s.Shift[j]) / s.Scale[j]
		}
	}
	return ofSparse(result)
}

// Unscale rewrites w·z + b, a function of the standardized sample z, in the
// original units. It changes w in place and returns the new intercept.
func (s Standardization) Unscale(w []float64, b float64) float64 {
	for j := range w {
		w[j] /= s.Scale[j]
	}
	return b - kernel.Dot(w, s.Shift)
}
