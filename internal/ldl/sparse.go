package ldl

import (
	"context"
	"errors"

	"github.com/optmath/optmath/internal/arena"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// ErrTooLarge is the error for a factor that would not fit in memory.
var ErrTooLarge = errors.New("the sparse factor needs more than the memory limit (Settings.MaxMemory)")

// Sparse is the LDLᵀ factorization of a sparse quasi-definite matrix, one of
// the form [E Aᵀ; A −F] with E and F positive definite. Such a matrix needs no
// pivoting in any order (Vanderbei, SIAM J. Optim. 5, 1995), so the order and
// all other symbolic work are settled once, for any number of diagonals.
//
// Short columns are eliminated one at a time, and those that fill has made
// alike as dense blocks.
type Sparse struct {
	pattern
	eliminator
	entries []float64 // of the matrix

	values       []float64 // the panels
	sign         []float64 // of the pivots
	inversePivot []float64 // of each supernode of one column
	permuted     []float64 // the vector being solved for
	gathered     []float64 // its entries in one supernode's rows
	update       []float64 // a block's product, before it is scattered
}

// NewSparse analyses a symmetric matrix, given as either triangle, whose first
// rows have positive pivots and the rest negative ones. It keeps the triangle's
// values. Once ctx ends, every factorization fails.
func NewSparse(ctx context.Context, triangle *sparse.CSR, positive int, maxMemory int64) (*Sparse, error) {
	return NewSparseIn(ctx, nil, triangle, positive, maxMemory)
}

// NewSparseIn is NewSparse for a factor that lives in an arena.
func NewSparseIn(ctx context.Context, memory *arena.Arena, triangle *sparse.CSR, positive int, maxMemory int64) (*Sparse, error) {
	f := &Sparse{pattern: pattern{memory: memory}, eliminator: eliminator{Proceed: func() bool { return ctx.Err() == nil }}, entries: triangle.Value}
	if err := f.analyse(ctx, triangle, maxMemory); err != nil {
		return nil, err
	}
	f.allocate(positive)
	return f, nil
}

func (f *Sparse) allocate(positive int) {
	n, widest, tallest := len(f.order), 0, 0
	for s := range f.nodes {
		if node := &f.nodes[s]; node.width > 1 {
			widest, tallest = max(widest, int(node.width)), max(tallest, node.height())
		}
	}
	f.values, f.inversePivot, f.permuted = arena.Make[float64](f.memory, f.size), arena.Make[float64](f.memory, n), arena.Make[float64](f.memory, n)
	f.gathered, f.update = arena.Make[float64](f.memory, tallest), arena.Make[float64](f.memory, max(widest, min(tallest, fewRows))*tallest)
	f.sign = signs(n, func(j int) bool { return int(f.order[j]) < positive })
}

// Bytes returns the memory of the factor's largest arrays.
func (f *Sparse) Bytes() int64 {
	return 8*int64(f.size) + 12*int64(len(f.rows)) + 4*int64(len(f.places))
}

// Costs estimates the time of a factorization and of a solve, in multiplications in a scalar loop.
func (f *Sparse) Costs() (factorize, solve float64) {
	const blockProduct, blockSolve, perColumn = 0.06, 0.4, 8
	for s := range f.nodes {
		width, height := float64(f.nodes[s].width), float64(f.nodes[s].height())
		below := height - width
		factorize += perColumn*width + below*below/2 + blockProduct*(width-1)*height*height/2
		solve += perColumn*width + 2*below + blockSolve*(width-1)*height
	}
	return factorize, solve
}

// Factorize factorizes the matrix plus a diagonal. It fails at a pivot that has
// not the expected sign.
func (f *Sparse) Factorize(diagonal []float64) bool {
	values := f.values
	clear(values)
	for e, v := range f.entries[:len(f.slot)] {
		values[f.slot[e]] = v
	}
	for i, d := range diagonal[:len(f.diagonal)] {
		values[f.diagonal[i]] += d
	}
	for s := range f.nodes {
		node := &f.nodes[s]
		if node.width > 1 {
			if !f.eliminateBlock(node) {
				return false
			}
			continue
		}
		pivot := values[node.panel]
		if !(pivot*f.sign[node.first] > 0) {
			return false
		}
		f.inversePivot[node.first] = 1 / pivot

		// Subtract the column's outer product, and scale it to a column of L.
		rows := f.rows[node.below:node.end]
		column, plan := values[node.panel+1:][:len(rows)], f.plan[node.below:][:len(rows)]
		for k, row := range rows {
			multiplier := column[k] * f.inversePivot[node.first]
			target, rest := values[f.column[row]:], column[k:]
			for r, place := range f.places[plan[k]:][:len(rest)] {
				target[place] -= multiplier * rest[r]
			}
			column[k] = multiplier
		}
	}
	return true
}

func (f *Sparse) panel(node *supernode) kernel.Matrix {
	return view(f.values[node.panel:], int(node.width), node.height())
}

func view(data []float64, rows, cols int) kernel.Matrix {
	return kernel.Matrix{Rows: rows, Cols: cols, Data: data[:rows*cols], Stride: cols}
}

// With up to fewRows below a block, one product for all is faster than one for each run.
const fewRows = 64

// eliminateBlock factorizes a supernode's panel as UᵀSU, where S holds the
// signs, and subtracts that from the supernodes of its rows.
func (f *Sparse) eliminateBlock(node *supernode) bool {
	panel, sign := f.panel(node), f.sign[node.first:][:node.width]
	if !f.factor(panel, sign) {
		return false
	}
	if below := panel.Cols - panel.Rows; below <= fewRows {
		f.scatterProduct(panel.Slice(0, panel.Rows, panel.Rows, panel.Cols), sign, node.below, below)
		return f.Proceed()
	}
	for from := node.below; from < node.end; {
		to := f.runEnd(from, node.end)
		rest := panel.Slice(0, panel.Rows, panel.Rows+int(from-node.below), panel.Cols)
		f.subtractProduct(rest, sign, from, int(to-from))
		from = to
	}
	return f.Proceed() // or else an update may have been cut short
}

// subtractProduct subtracts UᵀSU from the columns of a run of rows.
func (f *Sparse) subtractProduct(u kernel.Matrix, sign []float64, from int32, run int) {
	places := f.places[f.plan[from]:][:u.Cols]
	if top := int(places[0]); int(places[u.Cols-1]) == top+u.Cols-1 {
		target := f.panel(&f.nodes[f.owner[f.rows[from]]])
		f.subtract(target.Slice(top, top+run, top, top+u.Cols), u, sign)
		return
	}
	f.scatterProduct(u, sign, from, run)
}

// scatterProduct does that for any rows, by way of a copy.
func (f *Sparse) scatterProduct(u kernel.Matrix, sign []float64, from int32, run int) {
	product := view(f.update, run, u.Cols)
	clear(product.Data)
	f.subtract(product, u, sign)
	for k, row := range f.rows[from:][:run] {
		target, update := f.values[f.column[row]:], product.Row(k)[k:]
		for r, place := range f.places[f.plan[int(from)+k]:][:len(update)] {
			target[place] += update[r]
		}
	}
}

// Solve overwrites b with the solution for the last factorization.
func (f *Sparse) Solve(b []float64) {
	x := f.permuted[:len(f.order)]
	for j, row := range f.order {
		x[j] = b[row]
	}
	f.forward(x)
	f.backward(x)
	for j, row := range f.order {
		b[row] = x[j]
	}
}

// forward solves with L and D.
func (f *Sparse) forward(x []float64) {
	for s := range f.nodes {
		node := &f.nodes[s]
		if node.width > 1 {
			f.forwardBlock(node, x)
			continue
		}
		xj := x[node.first]
		kernel.SparseAddScaled(x, -xj, f.rows[node.below:node.end], f.values[node.panel+1:])
		x[node.first] = xj * f.inversePivot[node.first]
	}
}

// backward solves with Lᵀ.
func (f *Sparse) backward(x []float64) {
	for s := len(f.nodes) - 1; s >= 0; s-- {
		node := &f.nodes[s]
		if node.width > 1 {
			f.backwardBlock(node, x)
			continue
		}
		rows, xj := f.rows[node.below:node.end], x[node.first]
		column := f.values[node.panel+1:][:len(rows)]
		for k, row := range rows {
			xj -= column[k] * x[row]
		}
		x[node.first] = xj
	}
}

func (f *Sparse) forwardBlock(node *supernode, x []float64) {
	own, all := x[node.first:][:node.width], f.gathered[:node.height()]
	below := all[copy(all, own):]
	clear(below)
	kernel.SolveUpperTrans(f.panel(node), all)
	kernel.SparseAddScaled(x, 1, f.rows[node.below:node.end], below)
	kernel.Mul(own, all[:len(own)], f.sign[node.first:][:node.width])
}

func (f *Sparse) backwardBlock(node *supernode, x []float64) {
	own, all := x[node.first:][:node.width], f.gathered[:node.height()]
	below := all[copy(all, own):]
	for k, row := range f.rows[node.below:node.end] {
		below[k] = x[row]
	}
	kernel.SolveUpper(f.panel(node), all)
	copy(own, all)
}
