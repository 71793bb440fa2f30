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
	chosen, block := make([]bool, d.Terms.Count), kernel.NewMatrix(blockSize, n)
	for _, distance := range []float64{1e-4, 1e-8, 1e-12, 1e-15} {
		for from := 0; from < len(chosen) && b.size < wanted && ctx.Err() == nil; from += blockSize {
			block.Rows = min(blockSize, len(chosen)-from)
			d.loadUnitColumns(block, from)
			for _, k := range b.extend(block, distance) {
				chosen[from+k] = true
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

// loadUnitColumns fills the rows of block with columns of A, scaled to length 1.
func (d *dual) loadUnitColumns(block kernel.Matrix, from int) {
	d.columns.copyRows(block, from)
	for k := range block.Rows {
		column := block.Row(k)
		size, mean := kernel.MaxAbs(column), kernel.Dot(column, d.shares.Hi)
		for i := range column {
			column[i] -= mean
		}
		if kernel.MaxAbs(column) <= dependence*size {
			clear(column)
			continue
		}
		kernel.Mul(column, column, d.roots.Hi)
		if length := kernel.Norm(column); length > 0 {
			kernel.Scale(column, 1/length, column)
		}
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
