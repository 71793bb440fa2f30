package interior

import (
	"context"
	"math"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/sparse"
)

// denseBackend writes K as [C Bᵀ; B S], where S is block diagonal. It inverts
// the blocks, and factorizes the core's Schur complement C − BᵀS⁻¹B. For plain
// inequalities, that is P + AᵀWA.
type denseBackend struct {
	*reduced
	*parts
	place          []int32 // of each entry, in core or else as ^place in rest
	border         []int32 // the places in rest that have a row of B
	borderRow      []int32 // the opposite, or −1
	corner, b      kernel.Matrix
	small, inverse *sparse.CSR // S without the diagonal that is added, and S⁻¹

	factor   *ldl.QuasiDefinite
	weighted kernel.Matrix // some rows of S⁻¹B

	coreIn, coreOut, restIn, restOut, borderPart []float64
}

func newDenseBackend(ctx context.Context, r *reduced, p *parts) *denseBackend {
	const rowsAtOnce = 320
	order, others := len(p.core), len(p.rest)
	b := &denseBackend{reduced: r, parts: p, place: make([]int32, r.size()), borderRow: make([]int32, others)}
	for k, e := range p.core {
		b.place[e] = int32(k)
	}
	for k, e := range p.rest {
		b.place[e], b.borderRow[k] = ^int32(k), -1
	}
	for i, row := range b.place {
		for _, j := range r.columns(i) {
			if column := b.place[j]; (row < 0) != (column < 0) {
				b.borderRow[^min(row, column)] = 0
			}
		}
	}
	b.border = make([]int32, 0, others)
	for k, row := range b.borderRow {
		if row == 0 {
			b.borderRow[k], b.border = int32(len(b.border)), append(b.border, int32(k))
		}
	}
	b.corner, b.b, b.weighted = kernel.NewMatrix(order, order), kernel.NewMatrix(len(b.border), order), kernel.NewMatrix(min(len(b.border), rowsAtOnce), order)
	b.small = blockPattern(p.blocks)
	inverse := *b.small
	inverse.Value, b.inverse = make([]float64, len(inverse.Value)), &inverse
	for i := range r.size() {
		index, value := r.row(i)
		b.load(i, index, value)
	}
	b.factor = ldl.NewQuasiDefinite(order, p.positive)
	b.factor.Proceed = func() bool { return ctx.Err() == nil }
	r.carve(order, &b.coreIn, &b.coreOut)
	r.carve(others, &b.restIn, &b.restOut)
	r.carve(len(b.border), &b.borderPart)
	return b
}

// blockPattern returns a block diagonal matrix of zeros.
func blockPattern(starts []int32) *sparse.CSR {
	order, entries := int(starts[len(starts)-1]), 0
	for k, end := range starts[1:] {
		entries += int((end - starts[k]) * (end - starts[k]))
	}
	m := &sparse.CSR{Rows: order, Cols: order, Start: make([]int, 1, order+1), Index: make([]int32, 0, entries)}
	for k, end := range starts[1:] {
		for range end - starts[k] {
			for j := starts[k]; j < end; j++ {
				m.Index = append(m.Index, j)
			}
			m.Start = append(m.Start, len(m.Index))
		}
	}
	m.Value = make([]float64, len(m.Index))
	return m
}

// load copies entries of row i of K.
func (b *denseBackend) load(i int, index []int32, value []float64) {
	row := b.place[i]
	var border []float64
	if row < 0 && b.borderRow[^row] >= 0 {
		border = b.b.Row(int(b.borderRow[^row]))
	}
	for k, j := range index {
		switch column, v := b.place[j], value[k]; {
		case row < 0 && column >= 0:
			border[column] = v
		case row >= 0 && column >= 0:
			b.corner.Row(int(row))[column], b.corner.Row(int(column))[row] = v, v
		case row >= 0:
			b.b.Row(int(b.borderRow[^column]))[row] = v
		default:
			start, first := b.small.Start, b.small.Index[b.small.Start[^row]]
			b.small.Value[start[^row]+int(^column-first)], b.small.Value[start[^column]+int(^row-first)] = v, v
		}
	}
}

func (b *denseBackend) reload() {
	for _, c := range b.cones {
		u := b.part(c, b.u)
		for k := range u {
			b.load(c.first+k, []int32{int32(c.stretch)}, u[k:])
		}
		b.load(c.shrink, b.columns(c.shrink), b.part(c, b.v))
	}
}

func gather(dst, v []float64, places []int32) {
	for k, place := range places {
		dst[k] = v[place]
	}
}

func scatter(dst, v []float64, places []int32) {
	for k, place := range places {
		dst[place] = v[k]
	}
}

func (b *denseBackend) multiply(dst, v []float64) {
	gather(b.coreIn, v, b.core)
	gather(b.restIn, v, b.rest)
	gather(b.borderPart, b.restIn, b.border)
	kernel.MulVec(b.coreOut, b.corner, b.coreIn)
	kernel.AddTransVec(b.coreOut, 1, b.b, b.borderPart)
	b.small.MulVec(b.restOut, b.restIn)
	kernel.MulVec(b.borderPart, b.b, b.coreIn)
	kernel.SparseAddScaled(b.restOut, 1, b.border, b.borderPart)
	scatter(dst, b.coreOut, b.core)
	scatter(dst, b.restOut, b.rest)
}

func (b *denseBackend) curve(dst, x []float64) {
	for j := range dst {
		dst[j] = b.curvature(j) * x[j]
	}
	variables, in, out := b.core[:b.positive], b.coreIn[:b.positive], b.coreOut[:b.positive]
	gather(in, x, variables)
	kernel.MulVec(out, b.corner.Slice(0, b.positive, 0, b.positive), in)
	scatter(dst, out, variables)
}

func (b *denseBackend) factorize(diagonal []float64) bool {
	copy(b.inverse.Value, b.small.Value)
	for k, end := range b.blocks[1:] {
		first, size := b.blocks[k], int(end-b.blocks[k])
		block := b.inverse.Value[b.inverse.Start[first]:][:size*size]
		for i, e := range b.rest[first:end] {
			block[i*size+i] += diagonal[e]
		}
		if !invert(block, size) {
			return false
		}
	}
	u := b.factor.U
	kernel.Copy(u, b.corner)
	for k, e := range b.core {
		u.Row(k)[k] += diagonal[e]
	}
	for done := 0; done < len(b.border); done += b.weighted.Rows {
		if !b.factor.Proceed() {
			return false
		}
		end := min(done+b.weighted.Rows, len(b.border))
		weighted := b.weighted.Slice(0, end-done, 0, u.Cols)
		for k, place := range b.border[done:end] {
			row := weighted.Row(k)
			kernel.Scale(row, b.inverse.At(int(place), int(place)), b.b.Row(done+k))
			index, value := b.inverse.Row(int(place))
			for l, other := range index {
				if other != place && b.borderRow[other] >= 0 {
					kernel.AddScaled(row, value[l], b.b.Row(int(b.borderRow[other])))
				}
			}
		}
		kernel.AddUpperTransProduct(u, -1, b.b.Slice(done, end, 0, u.Cols), weighted)
	}
	return b.factor.Factorize()
}

// invert overwrites a small matrix with its inverse, by Gauss–Jordan elimination with row exchanges.
func invert(a []float64, n int) bool {
	var exchanged [largestBlock]int
	for k := range n {
		best := k
		for i := k + 1; i < n; i++ {
			if math.Abs(a[i*n+k]) > math.Abs(a[best*n+k]) {
				best = i
			}
		}
		pivotRow, other := a[k*n:][:n], a[best*n:][:n]
		exchanged[k] = best
		if !(math.Abs(other[k]) > 0) {
			return false
		}
		factor := 1 / other[k]
		other[k] = 1
		for j, v := range other {
			other[j] = pivotRow[j]
			pivotRow[j] = factor * v
		}
		for i := range n {
			if row := a[i*n:][:n]; i != k && row[k] != 0 {
				multiple := row[k]
				row[k] = 0
				for j, v := range pivotRow {
					row[j] -= multiple * v
				}
			}
		}
	}
	for k := n - 1; k >= 0; k-- {
		for i, other := 0, exchanged[k]; i < n && other != k; i++ {
			a[i*n+k], a[i*n+other] = a[i*n+other], a[i*n+k]
		}
	}
	return true
}

func (b *denseBackend) solve(v []float64) {
	gather(b.coreIn, v, b.core)
	gather(b.restIn, v, b.rest)
	b.inverse.MulVec(b.restOut, b.restIn)
	gather(b.borderPart, b.restOut, b.border)
	kernel.AddTransVec(b.coreIn, -1, b.b, b.borderPart)
	b.factor.Solve(b.coreIn)

	kernel.MulVec(b.borderPart, b.b, b.coreIn)
	kernel.SparseAddScaled(b.restIn, -1, b.border, b.borderPart)
	b.inverse.MulVec(b.restOut, b.restIn)
	scatter(v, b.coreIn, b.core)
	scatter(v, b.restOut, b.rest)
}

func (b *denseBackend) costs() (factorize, solve float64) {
	// A factorization has about n/4 times the multiplications, and does them about four times as fast.
	const columnsPerSolve = 16
	return float64(len(b.core)), columnsPerSolve
}
