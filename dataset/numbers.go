package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/check"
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
	if err := f.chooseNumbers(ctx, chosen); err != nil {
		return nil, err
	}
	const bytesPerEntry = 8
	columns, mostRows := make([][]float64, len(names)), int(min(f.options.memoryLimit()/bytesPerEntry/int64(len(names)), math.MaxInt32))
	for j := range columns {
		columns[j] = make([]float64, 0, min(2*f.expectedRows(), mostRows)) // pages that stay unused cost nothing
	}
	err = f.eachRow(ctx, func(row []float64) error {
		if f.Rows > mostRows {
			return check.Fits(f.options.MaxMemory, f.Rows, len(names), "use fewer rows or columns")
		}
		for j := range columns {
			columns[j] = append(columns[j], row[j])
		}
		return nil
	})
	if err != nil {
		return nil, f.blame(ctx, err)
	}
	return columns, nil
}

// Matrix loads a whole file from [ReadNumbers], but for a column that numbers its rows.
// A missing cell is an error.
func (f *File) Matrix(ctx context.Context) (*mat.Dense, error) {
	if err := f.chooseNumbers(ctx, f.layout.otherColumns(absent, absent)); err != nil {
		return nil, err
	}
	table, err := f.loadDense(ctx)
	if err != nil {
		return nil, f.blame(ctx, err)
	} else if f.Dropped > 0 {
		return nil, blame(f.Name, fmt.Errorf("%d of its rows miss a cell, but a matrix needs them all", f.Dropped))
	}
	return table.X.(*mat.Dense), nil
}

func (f *File) chooseNumbers(ctx context.Context, chosen []int) error {
	if !f.unchosen || len(chosen) == 0 {
		return blame(f.Name, errors.New("it has no columns of numbers to choose from"))
	}
	l := f.layout
	l.numbersOnly = true
	defer func() { f.Notes = l.notes }()
	f.selection, f.Schema = selection{chosen, absent, absent}, &Schema{Columns: l.names}
	l.checkThousands(f.selection)
	doubtful, err := f.survey(ctx, f.selection, nil)
	if err != nil {
		return f.blame(ctx, err)
	}
	for _, j := range chosen {
		column := l.column(j, doubtful)
		if column.isText() {
			return blame(f.Name, fmt.Errorf("column %s holds text, such as %s, but must hold numbers", quote(column.Name), quote(column.Levels[0])))
		}
		f.Schema.Features = append(f.Schema.Features, column)
	}
	return nil
}
