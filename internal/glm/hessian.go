package glm

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// set is some coordinates, in rising order.
type set []int

// every returns the coordinates that can be other than 0, from one output on.
func (p *Problem) every(firstOutput int) (all set) {
	all = make(set, 0, (p.outputs-firstOutput)*p.width())
	for k := firstOutput; k < p.outputs; k++ {
		for j := range p.width() {
			if p.used(j) {
				all = append(all, k*p.width()+j)
			}
		}
	}
	return all
}

// of returns the entries of v at the set's coordinates.
func (s set) of(v []float64) []float64 {
	part := make([]float64, len(s))
	for k, c := range s {
		part[k] = v[c]
	}
	return part
}

// put undoes of.
func (s set) put(v, part []float64) {
	for k, c := range s {
		v[c] = part[k]
	}
}

// hessian sums a loss's second derivatives on a set of coordinates. A nil one does nothing.
type hessian struct {
	kernel.Matrix
	set    set
	width  int
	starts []int   // of each output's part of the set, and its end
	place  []int32 // of each coordinate in the set, or −1; for sparse rows
	parts  []*hessianPart
	pieces int
}

// hessianPart is one thread's sum. Dense rows wait in own and cross, times the
// roots of their curvatures, until there are enough for a matrix product.
type hessianPart struct {
	sum, own, cross kernel.Matrix
	waiting         int

	places []int32
	values []float64
	ends   []int
}

const productDepth = 128

// choose makes h ready for a set, in the memory that it has.
func (h *hessian) choose(p *Problem, s set) *hessian {
	h.set, h.width, h.starts = s, p.width(), h.starts[:0]
	for k := range p.outputs + 1 {
		start, _ := slices.BinarySearch(s, k*h.width)
		h.starts = append(h.starts, start)
	}
	if p.x.Sparse != nil {
		h.place = slices.Repeat([]int32{-1}, p.size())
		for k, c := range s {
			h.place[c] = int32(k)
		}
	}
	return h
}

func (h *hessian) entries() int {
	if h == nil {
		return 0
	}
	return len(h.set) * len(h.set)
}

func resize(m *kernel.Matrix, rows, cols int) {
	if size := rows * cols; size > cap(m.Data) {
		m.Data = make([]float64, max(size, 2*cap(m.Data)))
	}
	*m = kernel.Matrix{Rows: rows, Cols: cols, Stride: cols, Data: m.Data[:rows*cols]}
}

func (h *hessian) begin(pieces int) {
	if h == nil {
		return
	}
	for h.pieces = pieces; len(h.parts) < pieces; {
		h.parts = append(h.parts, new(hessianPart))
	}
	size := len(h.set)
	for _, part := range h.parts[:pieces] {
		resize(&part.sum, size, size)
		clear(part.sum.Data)
		if h.place == nil {
			if resize(&part.own, productDepth, size); len(h.starts) > 2 {
				resize(&part.cross, productDepth, size)
			}
		}
	}
}

// add takes in a block's samples. Once the run is canceled it skips them, and the sum is worthless.
func (h *hessian) add(piece int, b *block) {
	if h == nil || len(h.set) == 0 || !b.p.proceed() {
		return
	}
	part := h.parts[piece]
	for i := range b.rows {
		if h.place != nil {
			h.addSparse(part, b, i)
		} else if h.addDense(part, b, i); part.waiting == productDepth {
			h.flush(piece)
		}
	}
}

func (h *hessian) addDense(part *hessianPart, b *block, i int) {
	z := b.dense.Row(i)
	for k, from := range h.starts[:len(h.starts)-1] {
		coordinates := h.set[from:h.starts[k+1]]
		h.scaleRow(part.own.Row(part.waiting)[from:], math.Sqrt(b.own.At(k, i)), z, coordinates, k)
		if part.cross.Rows > 0 {
			h.scaleRow(part.cross.Row(part.waiting)[from:], b.cross.At(k, i), z, coordinates, k)
		}
	}
	part.waiting++
}

// scaleRow stores factor times the entries of [1 z] that some coordinates of an output multiply.
func (h *hessian) scaleRow(dst []float64, factor float64, z []float64, coordinates set, output int) {
	first := output*h.width + 1
	if len(coordinates) > 0 && coordinates[0] < first {
		dst[0], dst, coordinates = factor, dst[1:], coordinates[1:]
	}
	if dst = dst[:len(coordinates)]; len(dst) == len(z) {
		kernel.Scale(dst, factor, z)
		return
	}
	for k, c := range coordinates {
		dst[k] = factor * z[c-first]
	}
}

func (h *hessian) flush(piece int) {
	if h == nil || h.parts[piece].waiting == 0 {
		return
	}
	part, size := h.parts[piece], len(h.set)
	for k, from := range h.starts[:len(h.starts)-1] {
		to := h.starts[k+1]
		if from == to {
			continue
		}
		own := part.own.Slice(0, part.waiting, from, to)
		kernel.AddUpperTransProduct(part.sum.Slice(from, to, from, to), 1, own, own)
		if to < size {
			kernel.AddTransProduct(part.sum.Slice(from, to, to, size), -1,
				part.cross.Slice(0, part.waiting, from, to), part.cross.Slice(0, part.waiting, to, size))
		}
	}
	part.waiting = 0
}

func (h *hessian) addSparse(part *hessianPart, b *block, i int) {
	index, value := b.row(i)
	outputs := len(h.starts) - 1
	room := outputs * (1 + len(index))
	places, values, ends := slices.Grow(part.places[:0], room)[:room], slices.Grow(part.values[:0], room)[:room], part.ends[:0]
	count := 0
	for k := range outputs {
		place := h.place[k*h.width:][:h.width]
		places[count], values[count] = place[0], 1
		count += int(1 + place[0]>>31) // a place of −1 is overwritten
		for e, j := range index {
			at := place[1+j]
			places[count], values[count] = at, value[e]
			count += int(1 + at>>31)
		}
		ends = append(ends, count)
	}
	part.places, part.values, part.ends = places, values, ends

	from := 0
	for k, to := range ends {
		addUpperOuter(&part.sum, b.own.At(k, i), places[from:to], values[from:to])
		for l := k + 1; l < outputs; l++ {
			weight, later := -b.cross.At(k, i)*b.cross.At(l, i), ends[l-1]
			for e := from; e < to; e++ {
				kernel.SparseAddScaled(part.sum.Row(int(places[e])), weight*values[e], places[later:ends[l]], values[later:ends[l]])
			}
		}
		from = to
	}
}

// addUpperOuter adds the upper triangle of weight·vvᵀ for a sparse v, two rows at a time.
func addUpperOuter(sum *kernel.Matrix, weight float64, places []int32, values []float64) {
	values = values[:len(places)]
	e := 0
	for ; e+1 < len(places); e += 2 {
		first, second := sum.Row(int(places[e])), sum.Row(int(places[e+1]))
		a, b := weight*values[e], weight*values[e+1]
		first[places[e]] += a * values[e]
		for f := e + 1; f < len(places); f++ {
			at, v := places[f], values[f]
			first[at] += a * v
			second[at] += b * v
		}
	}
	if e < len(places) {
		sum.Row(int(places[e]))[places[e]] += weight * values[e] * values[e]
	}
}

func (h *hessian) end() {
	if h == nil {
		return
	}
	h.Matrix = h.parts[0].sum
	for _, part := range h.parts[1:h.pieces] {
		kernel.Add(h.Data, h.Data, part.sum.Data)
	}
	kernel.Mirror(h.Matrix)
}

// curve sets h to the Hessian at θ. If θ is nil, it is the bound that holds at
// every θ, with the outputs apart, which for the squared loss is the Hessian itself.
func (p *Problem) curve(h *hessian, theta []float64) {
	pieces := p.pieces(h.entries())
	h.begin(pieces)
	if theta != nil {
		p.eachTerms(theta, pieces, h.add)
	} else {
		p.eachPiece(pieces, func(piece int, b *block) {
			for b.next() {
				b.shape(p.outputs)
				steepest{p.loss}.terms(b)
				h.add(piece, b)
			}
		})
	}
	kernel.Parallel(pieces, h.flush)
	h.end()
}

// hessianPays reports whether a step on so many coordinates is best found from
// their Hessian. Beyond that, forming it takes more time or memory than
// iterating on the data does.
func (p *Problem) hessianPays(coordinates int) bool {
	const always, anyDense = 200, 1200
	size := int64(coordinates)
	switch {
	case 3*8*size*size > p.monitor.MaxMemory:
		return false
	case p.x.Sparse != nil:
		return size <= always || size*size <= 4*int64(p.x.Entries())
	}
	return size <= anyDense || p.outputs == 1 && 4*coordinates <= p.x.Rows
}
