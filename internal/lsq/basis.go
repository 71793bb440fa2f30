package lsq

import (
	"context"

	"github.com/optmath/optmath/internal/kernel"
)

// basis is an orthonormal basis of columns, built by Gram–Schmidt in blocks.
type basis struct {
	rows, columns kernel.Matrix // the same vectors, laid out for both products
	size          int
}

// dependentTerms names the terms that the earlier ones span. The rank is known,
// so it only has to pick that many: first the terms that are plainly
// independent, then, while some are missing, ever less plain ones.
func (d *dual) dependentTerms(ctx context.Context) ([]int, error) {
	const blockSize = 192
	n, wanted := d.roots.Len(), d.plain.Rank
	if d.Intercept {
		wanted--
	}
	b := basis{rows: kernel.NewMatrix(wanted, n), columns: kernel.NewMatrix(n, wanted)}
	chosen, block, along := make([]bool, d.Terms.Count), kernel.NewMatrix(blockSize, n), make([]float64, wanted)
	for _, distance := range []float64{plainly, 1e-8, 1e-12, 1e-15} {
		for j := 0; j < len(chosen) && b.size < wanted && ctx.Err() == nil; {
			var terms []int
			for ; j < len(chosen) && len(terms) < blockSize; j++ {
				if !chosen[j] && (distance < plainly || !d.nearlySpanned(&b, j, along[:b.size])) {
					d.loadUnitColumn(block.Slice(len(terms), len(terms)+1, 0, n), j)
					terms = append(terms, j)
				}
			}
			for _, k := range b.extend(block.Slice(0, len(terms), 0, n), distance) {
				chosen[terms[k]] = true
			}
		}
	}
	var dependent []int
	for j, independent := range chosen {
		if !independent {
			dependent = append(dependent, j)
		}
	}
	return dependent, ctx.Err()
}

// plainly is a distance from the basis whose square is still far above rounding.
const plainly = 1e-4

// nearlySpanned rules out most sparse columns by Pythagoras, at the cost of
// their stored entries. It says nothing of a dense one.
func (d *dual) nearlySpanned(b *basis, j int, along []float64) bool {
	if d.columns.X.Sparse == nil {
		return false
	}
	clear(along)
	var squares, mean, sum float64
	index, value := d.columns.X.Row(j)
	for k, i := range index {
		weighted := d.roots.Hi[i] * value[k]
		kernel.AddScaled(along, weighted, b.columns.Row(int(i))[:len(along)]) // the basis is centred already
		squares, mean, sum = squares+weighted*weighted, mean+d.shares.Hi[i]*value[k], sum+d.roots.Hi[i]*weighted
	}
	return squares-mean*sum-kernel.Dot(along, along) <= plainly*plainly*squares
}

// loadUnitColumn fills the one row of dst with column j of A, scaled to length 1.
func (d *dual) loadUnitColumn(dst kernel.Matrix, j int) {
	d.columns.copyRows(dst, j)
	column := dst.Row(0)
	size, mean := kernel.MaxAbs(column), kernel.Dot(column, d.shares.Hi)
	for i := range column {
		column[i] -= mean
	}
	if kernel.MaxAbs(column) <= dependence*size {
		clear(column)
	}
	kernel.Mul(column, column, d.roots.Hi)
	if length := kernel.Norm(column); length > 0 {
		kernel.Scale(column, 1/length, column)
	}
}

// extend takes in the rows of block that lie further than distance from the
// basis, until it is full, and returns their places. It overwrites block.
func (b *basis) extend(block kernel.Matrix, distance float64) (taken []int) {
	b.project(block)
	var places []int
	for k := range block.Rows {
		if kernel.Norm(block.Row(k)) > distance {
			copy(block.Row(len(places)), block.Row(k))
			places = append(places, k)
		}
	}
	block.Rows = len(places)
	b.project(block) // twice is enough to be orthogonal (Kahan and Parlett)
	for k, place := range places {
		v := block.Row(k)
		length := kernel.Norm(v)
		if length <= distance || b.size == b.rows.Rows {
			continue
		}
		unit := b.rows.Row(b.size)
		kernel.Scale(unit, 1/length, v)
		for i, entry := range unit {
			b.columns.Row(i)[b.size] = entry
		}
		for later := k + 1; later < block.Rows; later++ {
			kernel.AddScaled(block.Row(later), -kernel.Dot(unit, block.Row(later)), unit)
		}
		b.size++
		taken = append(taken, place)
	}
	return taken
}

// project removes from each row of block its part in the basis.
func (b *basis) project(block kernel.Matrix) {
	along := kernel.NewMatrix(block.Rows, b.size)
	kernel.AddProduct(along, 1, block, b.columns.Slice(0, block.Cols, 0, b.size))
	kernel.AddProduct(block, -1, along, b.rows.Slice(0, b.size, 0, block.Cols))
}
