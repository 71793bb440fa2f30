package goldfarb

import (
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

const batchSize = 48

// reserve makes room for a batch of normals.
func (b *basis) reserve(size int) {
	need := (3*size + 1) * b.q.Cols
	b.batch = slices.Grow(b.batch[:0], need)[:need]
}

// extend offers the basis count unit normals, which fetch writes. It takes each
// that has more than leastSine outside the span so far, and tells accept.
//
// This is block Gram–Schmidt: a batch is projected on the earlier batches by
// matrix products, and only within itself one normal at a time.
func (b *basis) extend(count int, leastSine float64, proceed func() bool, fetch func(i int, normal []float64), accept func(i int)) {
	n := b.q.Cols
	for first := 0; first < count && b.size < n && allowed(proceed); first += batchSize {
		size, known := min(batchSize, count-first), b.size
		b.reserve(size)
		free := kernel.Block(b.batch)
		normals, overlaps, coordinates := free.Matrix(size, n), free.Matrix(known, size), free.Vector(n)
		for i := range size {
			fetch(first+i, normals.Row(i))
		}
		if known > 0 {
			columns := free.Matrix(n, size)
			kernel.Transpose(columns, normals)
			clear(overlaps.Data)
			kernel.AddProduct(overlaps, 1, b.span(), columns)
			kernel.AddTransProduct(normals, -1, overlaps, b.span())
		}
		for i := 0; i < size && b.size < n; i++ {
			normal, coordinates := normals.Row(i), coordinates[:b.size]
			overlaps.CopyColumn(coordinates, i)
			length := b.project(normal, coordinates[known:])
			if length > leastSine {
				length = b.reproject(normal, coordinates, length)
			}
			if length > leastSine {
				b.push(normal, coordinates, length)
				accept(first + i)
			}
		}
	}
}
