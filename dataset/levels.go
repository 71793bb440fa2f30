package dataset

import (
	"context"
	"fmt"
	"math"

	"github.com/optmath/optmath/sparse"
)

// isMostlyZeros reports whether one-hot encoding makes X so wide that it is far
// smaller, and no slower, as a sparse matrix.
func (s *Schema) isMostlyZeros() bool {
	const leastWidth, leastWidening = 64, 8
	return s.Width() >= max(leastWidth, leastWidening*len(s.Features))
}

// loadLevels reads a table as a sparse matrix, with one entry at most for each cell.
func (f *File) loadLevels(ctx context.Context) (*Table, error) {
	x := &sparse.CSR{Cols: f.Schema.Width(), Start: []int{0}}
	table, features := &Table{X: x}, f.Schema.Features
	err := f.eachRow(ctx, func(row []float64) error {
		at := 0
		for i, feature := range features {
			if j, value := feature.entry(row[i]); value != 0 {
				x.Index, x.Value = append(x.Index, int32(at+j)), append(x.Value, value)
			}
			at += feature.width()
		}
		x.Rows, x.Start, table.Y = x.Rows+1, append(x.Start, len(x.Index)), append(table.Y, row[len(features)])
		if f.selection.weights != absent {
			table.Weights = append(table.Weights, row[len(row)-1])
		}
		return f.options.fitsSparse(x.Rows, len(x.Index))
	})
	return table, err
}

func (o *Options) fitsSparse(rows, entries int) error {
	const bytesPerEntry, bytesPerRow = 12, 16
	if limit := o.memoryLimit(); bytesPerEntry*int64(entries)+bytesPerRow*int64(rows) > limit {
		return fmt.Errorf("its entries need more than the memory limit (Options.MaxMemory) of %.3g GB", float64(limit)/1e9)
	}
	return nil
}

// isLongLabel reports whether a number is so large that float64 cannot tell it
// from the next whole one, which would join two classes.
func isLongLabel(label float64) bool { return math.Abs(label) >= 1<<53 }

// hasLongLabel reports whether one of the cells is a long label.
func hasLongLabel(cells [][]byte) bool {
	return 0 < countFunc(cells, func(cell []byte) bool {
		label, ok := parseNumber(cell, '.')
		return ok && isLongLabel(label) && !math.IsInf(label, 0)
	})
}
