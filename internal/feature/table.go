package feature

import (
	"slices"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
)

// table stores samples by columns, so that the kernel of one query with all of
// them is a few long vector operations.
type table struct {
	Function
	samples *rows.Matrix
	norms   []float64 // ‖xᵢ‖²
	largest float64   // of the norms
	columns *rows.Matrix
	filled  [][]float64 // each column that is not very sparse, zeros included
	panel   int         // so many samples fit in the processor's cache
}

const (
	// A column is filled if one entry in this many is stored.
	fillRatio = 16
	// A panel has at most this many entries in its filled columns.
	panelEntries          = 1 << 16
	shortPanel, longPanel = 96, 1920
	// A matrix product pays from so many features and queries on, and takes a block of queries at a time.
	manyFeatures, fewQueries, blockQueries = 16, 4, 64
)

func newTable(f Function, samples *rows.Matrix) *table {
	t := &table{Function: f, samples: samples, norms: samples.SquaredNorms(), columns: samples.Transposed()}
	t.largest, t.filled = kernel.MaxAbs(t.norms), make([][]float64, samples.Cols)
	width := 1
	for j := range t.filled {
		index, value := t.columns.Row(j)
		if len(value)*fillRatio < samples.Rows {
			continue
		}
		if width++; index != nil {
			value = make([]float64, samples.Rows)
			t.columns.CopyRow(value, j)
		}
		t.filled[j] = value
	}
	t.panel = min(max(panelEntries/width/shortPanel, 1)*shortPanel, longPanel)
	return t
}

// diagonal returns K(x, x) for each sample.
func (t *table) diagonal() []float64 {
	if t.radial() {
		return slices.Repeat([]float64{1}, len(t.norms))
	}
	diagonal := make([]float64, len(t.norms))
	kernel.Affine(diagonal, t.Gamma, t.norms, t.Coef0)
	kernel.Raise(diagonal, t.Degree)
	return diagonal
}

// eachPanel calls work for the samples of each panel, on all threads.
func (t *table) eachPanel(work func(from, to int)) {
	n := t.samples.Rows
	kernel.Parallel((n+t.panel-1)/t.panel, func(piece int) { work(piece*t.panel, min((piece+1)*t.panel, n)) })
}

// fill sets row k of dst to the kernel of query first+k with every sample.
func (t *table) fill(dst kernel.Matrix, queries *rows.Matrix, first int) {
	t.eachPanel(func(from, to int) { t.evaluate(dst.Slice(0, dst.Rows, from, to), from, queries, first) })
}

// eachRow computes the kernel of each query with every sample, and hands it to
// use, a panel at a time. Calls for different panels may be concurrent.
func (t *table) eachRow(queries *rows.Matrix, use func(q, from int, values []float64)) {
	height := 1
	if t.multipliesBlocks(queries) {
		height = min(blockQueries, queries.Rows)
	}
	t.eachPanel(func(from, to int) {
		block := kernel.NewMatrix(height, to-from)
		for first := 0; first < queries.Rows; first += height {
			block.Rows = min(height, queries.Rows-first)
			t.evaluate(block, from, queries, first)
			for k := range block.Rows {
				use(first+k, from, block.Row(k))
			}
		}
	})
}

// multipliesBlocks reports whether the inner products of several queries are
// best found as one matrix product, which reads the samples once for them all.
func (t *table) multipliesBlocks(queries *rows.Matrix) bool {
	return t.samples.Cols >= manyFeatures && queries.Cols == t.samples.Cols && isFull(t.samples) && isFull(queries)
}

func isFull(m *rows.Matrix) bool { return m.Entries() == m.Rows*m.Cols }

// asDense views a matrix that stores all its entries.
func asDense(m *rows.Matrix) *kernel.Matrix {
	if m.Sparse == nil {
		return &m.Dense
	}
	return &kernel.Matrix{Rows: m.Rows, Cols: m.Cols, Stride: m.Cols, Data: m.Sparse.Value}
}

// evaluate sets row k of dst to the kernel of query first+k with the samples that start at from.
func (t *table) evaluate(dst kernel.Matrix, from int, queries *rows.Matrix, first int) {
	if dst.Rows < fewQueries || !t.multipliesBlocks(queries) {
		for k := range dst.Rows {
			index, value := queries.Row(first + k)
			t.begin(dst.Row(k), from, value)
			t.addProducts(dst.Row(k), from, t.productScale(), index, value)
			t.finish(dst.Row(k), from, queries, first+k)
		}
		return
	}
	block := asDense(queries).Slice(first, first+dst.Rows, 0, queries.Cols)
	for k := range dst.Rows {
		t.begin(dst.Row(k), from, block.Row(k))
	}
	kernel.AddProduct(dst, t.productScale(), block, asDense(t.columns).Slice(0, block.Cols, from, from+dst.Cols))
	for k := range dst.Rows {
		t.finish(dst.Row(k), from, queries, first+k)
	}
}

// A kernel's argument is begin's part plus productScale·x·z. For RBF it is
// −γ‖x − z‖² = 2γx·z − γ‖x‖² − γ‖z‖², which is fast, but may cancel.
func (t *table) productScale() float64 {
	if t.radial() {
		return 2 * t.Gamma
	}
	return t.Gamma
}

func (t *table) begin(dst []float64, from int, query []float64) {
	if norms := t.norms[from : from+len(dst)]; t.radial() {
		kernel.Affine(dst, -t.Gamma, norms, -t.Gamma*kernel.Dot(query, query))
	} else {
		kernel.Affine(dst, 0, norms, t.Coef0)
	}
}

// finish turns the arguments for query q into values of the kernel.
func (t *table) finish(dst []float64, from int, queries *rows.Matrix, q int) {
	if !t.radial() {
		kernel.Raise(dst, t.Degree)
		return
	}
	if t.Gamma*t.largest > harmlessSize {
		_, value := queries.Row(q)
		if size := t.Gamma * kernel.Dot(value, value); size > harmlessSize {
			t.repair(dst, from, size, queries, q)
		}
	}
	kernel.Decay(dst)
}

const (
	// Terms of this size leave an error of about 1e-13 in an exponent.
	harmlessSize = 500
	// The exponential of less than this is 0 beside the kernel's diagonal of 1.
	negligibleExponent = -30
)

// repair recomputes from differences each exponent whose kernel value is not
// negligible, allowing for what rounding in terms of that size may have done.
func (t *table) repair(exponents []float64, from int, size float64, queries *rows.Matrix, q int) {
	const relativeError = 1e-13
	lowest := negligibleExponent - relativeError*size
	for k, exponent := range exponents {
		if exponent > lowest {
			exponents[k] = -t.Gamma * squaredDistance(t.samples, from+k, queries, q)
		}
	}
}

// addProducts adds scale·x·z to dst, for the query z and the samples x that start at from.
func (t *table) addProducts(dst []float64, from int, scale float64, index []int32, value []float64) {
	const batch = 16
	to := from + len(dst)
	weights, columns := make([]float64, 0, batch), make([][]float64, 0, batch)
	for k, v := range value {
		switch j := rows.Column(index, k); {
		case v == 0 || j >= len(t.filled):
		case t.filled[j] == nil:
			samples, entries := t.columns.Row(j)
			at, _ := slices.BinarySearch(samples, int32(from))
			for ; at < len(samples) && int(samples[at]) < to; at++ {
				dst[int(samples[at])-from] += scale * v * entries[at]
			}
		default:
			weights, columns = append(weights, scale*v), append(columns, t.filled[j][from:to])
			if len(weights) == batch {
				kernel.AddCombination(dst, weights, columns)
				weights, columns = weights[:0], columns[:0]
			}
		}
	}
	kernel.AddCombination(dst, weights, columns)
}
