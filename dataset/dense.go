package dataset

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/check"
)

const (
	blockEntries    = 1 << 16 // half a megabyte, which stays in cache for the visit
	fewestBlockRows = 256     // but wide blocks need some height for matrix products
	largestBlock    = 1 << 22 // entries, unless one row has more
)

// parseRows makes a pass over a table.
func (f *File) parseRows(ctx context.Context, parser *rowParser, use func(*parsedRows) error) error {
	l := f.layout
	chunks, err := f.chunks(l.offset, l.line, func(text []byte) int { return wholeRecords(text, l.separator) })
	if err != nil {
		return err
	}
	return parseInOrder(ctx, chunks, parser.parse, use)
}

// schemaParser reads the selected columns as the schema says.
func (f *File) schemaParser() *rowParser {
	s := f.selection
	parser := newRowParser(f.layout, s.all())
	parser.keepIncomplete = f.options.KeepIncomplete
	encode := func(j int, column Column, how treatment) {
		if j == absent || !column.isText() {
			return
		}
		field := &parser.fields[j]
		field.treatment, field.codes, field.respelt = how, map[string]int{}, respellings(column.Levels)
		for code, level := range column.Levels {
			field.codes[level] = code
		}
	}
	for i, j := range s.features {
		encode(j, f.Schema.Features[i], asLevel)
	}
	if parser.keepIncomplete {
		encode(s.target, f.Schema.Target, asLabel)
	} else {
		encode(s.target, f.Schema.Target, asLevel)
	}
	if s.weights != absent {
		parser.fields[s.weights].treatment = asWeight
	}
	return parser
}

// eachRow calls use with every parsed row of the file's part.
func (f *File) eachRow(ctx context.Context, use func(row []float64) error) error {
	parser, belongs := f.schemaParser(), f.part.members()
	f.Rows, f.Dropped, f.Comments = 0, 0, 0
	label, numericLabels := len(f.selection.features), f.options.Labels && f.selection.target != absent && !f.Schema.Target.isText()
	err := f.parseRows(ctx, parser, func(rows *parsedRows) error {
		f.Dropped, f.Comments = f.Dropped+rows.dropped, f.Comments+rows.comments
		for row := range slices.Chunk(rows.values, parser.width) {
			if !belongs() {
				continue
			}
			if f.Rows++; numericLabels && isLongLabel(row[label]) {
				return fmt.Errorf("the label %g has more digits than a number holds; train with Options.Categorical %s to read labels as text",
					row[label], quote(f.Schema.Target.Name))
			}
			if err := use(row); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return f.checkNotEmpty()
}

func (f *File) checkNotEmpty() error {
	switch {
	case f.Rows > 0:
		return nil
	case f.part != nil:
		return errors.New("it has too few rows to hold that share of them out")
	case f.Dropped > 0:
		return errNoCompleteRows
	}
	return errNoRows
}

func (f *File) scanDense(ctx context.Context, visit func(*Table) error) error {
	block := f.newDenseRows()
	height := max(blockEntries/block.width, min(fewestBlockRows, largestBlock/block.width), 1)
	block.reserve(min(height, f.expectedRows()))
	err := f.eachRow(ctx, func(row []float64) error {
		if block.add(row); block.rows < height {
			return nil
		}
		defer block.reset()
		return visit(block.table())
	})
	if err != nil || block.rows == 0 {
		return err
	}
	return visit(block.table())
}

func (f *File) loadDense(ctx context.Context) (*Table, error) {
	const bytesPerEntry = 8
	all := f.newDenseRows()
	mostRows := int(min(f.options.memoryLimit()/bytesPerEntry/int64(all.width), math.MaxInt32))
	room := 0
	err := f.eachRow(ctx, func(row []float64) error {
		if all.rows == mostRows {
			return check.Fits(f.options.MaxMemory, all.rows+1, all.width,
				"use fewer rows or columns; for a regression, the direct methods read a file of any length in blocks")
		}
		if all.rows == room {
			room = min(max(2*room, f.expectedRows()), mostRows)
			all.reserve(room)
		}
		all.add(row)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return all.table(), nil
}

// expectedRows estimates the number of rows from the file's size, a little high
// so that a loaded table is seldom moved.
func (f *File) expectedRows() int {
	const margin = 1.05
	return int(margin*float64(max(f.source.size, 0))/float64(f.layout.rowBytes)) + 1
}

// denseRows turns parsed rows into X, Y and the weights.
type denseRows struct {
	features              []Column
	hasText               bool
	hasTarget, hasWeights bool
	rows, width           int
	x, y, weights         []float64
}

func (f *File) newDenseRows() *denseRows {
	return &denseRows{
		features:   f.Schema.Features,
		hasText:    slices.ContainsFunc(f.Schema.Features, Column.isText),
		hasTarget:  f.selection.target != absent,
		hasWeights: f.selection.weights != absent,
		width:      f.Schema.Width(),
	}
}

func (d *denseRows) reserve(rows int) {
	// Unlike slices.Grow, make leaves fresh pages untouched until they are used.
	d.x = append(make([]float64, 0, rows*d.width), d.x...)
	if d.hasTarget {
		d.y = append(make([]float64, 0, rows), d.y...)
	}
}

func (d *denseRows) reset() { d.rows, d.x, d.y, d.weights = 0, d.x[:0], d.y[:0], d.weights[:0] }

func (d *denseRows) add(row []float64) {
	d.rows++
	features := row[:len(d.features)]
	if d.hasText {
		d.addEncoded(features)
	} else {
		d.x = append(d.x, features...)
	}
	if d.hasTarget {
		d.y = append(d.y, row[len(features)])
	}
	if d.hasWeights {
		d.weights = append(d.weights, row[len(row)-1])
	}
}

// addEncoded one-hot encodes the text columns of a row. A missing cell makes
// the whole row NaN, as a column of one level has no entry of its own.
func (d *denseRows) addEncoded(values []float64) {
	start := len(d.x)
	d.x = append(d.x, make([]float64, d.width)...)
	entries, at := d.x[start:], 0
	for i, value := range values {
		if math.IsNaN(value) {
			for j := range entries {
				entries[j] = value
			}
			return
		}
		if j, entry := d.features[i].entry(value); entry != 0 {
			entries[at+j] = entry
		}
		at += d.features[i].width()
	}
}

func (d *denseRows) table() *Table {
	return &Table{X: mat.NewDense(d.rows, d.width, d.x), Y: d.y, Weights: d.weights}
}
