package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/kernel"
)

// ReadNumbers is [Read] for a table that has no target. Its columns are chosen later,
// by [File.Columns] or [File.Matrix], and must hold numbers. Of the options it takes
// those that describe the file.
func ReadNumbers(ctx context.Context, name string, r io.Reader, o *Options) (*File, error) {
	return read(ctx, &File{Name: name, unchosen: true}, r, o)
}

// Names lists the columns of a table.
func (f *File) Names() []string {
	if f.layout == nil {
		return nil
	}
	return f.layout.names
}

// Columns loads some columns of a file from [ReadNumbers]. It leaves out the rows that
// miss one of their cells.
func (f *File) Columns(ctx context.Context, names []string) ([][]float64, error) {
	chosen, err := newFinder(f.Names()).find("the formula", names...)
	if err != nil {
		return nil, blame(f.Name, err)
	}
	x, err := f.loadNumbers(ctx, chosen)
	if err != nil {
		return nil, err
	}
	raw, columns := kernel.Matrix(x.RawMatrix()), make([][]float64, len(names))
	transposed := kernel.NewMatrix(raw.Cols, raw.Rows)
	kernel.Transpose(transposed, raw)
	for j := range columns {
		columns[j] = transposed.Row(j)
	}
	return columns, nil
}

// Matrix loads a whole file from [ReadNumbers], but for a column that numbers its rows.
// A missing cell is an error.
func (f *File) Matrix(ctx context.Context) (*mat.Dense, error) {
	x, err := f.loadNumbers(ctx, f.layout.otherColumns(absent, absent))
	if err == nil && f.Dropped > 0 {
		return nil, blame(f.Name, fmt.Errorf("%d of its rows miss a cell, but a matrix needs them all", f.Dropped))
	}
	return x, err
}

func (f *File) loadNumbers(ctx context.Context, chosen []int) (*mat.Dense, error) {
	if !f.unchosen || len(chosen) == 0 {
		return nil, blame(f.Name, errors.New("it has no columns of numbers to choose from"))
	}
	l := f.layout
	defer func() { f.Notes = l.notes }()
	f.selection, f.Schema = selection{chosen, absent, absent}, &Schema{Columns: l.names}
	l.checkThousands(f.selection)
	doubtful, err := f.survey(ctx, f.selection, nil)
	if err != nil {
		return nil, f.blame(ctx, err)
	}
	for _, j := range chosen {
		column := l.column(j, doubtful)
		if column.isText() {
			return nil, blame(f.Name, fmt.Errorf("column %s holds text, such as %s, but must hold numbers", quote(column.Name), quote(column.Levels[0])))
		}
		f.Schema.Features = append(f.Schema.Features, column)
	}
	table, err := f.loadDense(ctx)
	if err != nil {
		return nil, f.blame(ctx, err)
	}
	return table.X.(*mat.Dense), nil
}
