package cli

import (
	"encoding/csv"
	"strconv"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/internal/safefile"
)

// trace streams every iteration to a CSV file. The runs of one command share
// it, and so must watch the same columns.
type trace struct {
	file   safefile.Draft
	csv    *csv.Writer
	record []string // nil until the header is written
	stop   func()   // ends a run whose trace cannot be written
}

func newTrace(files safefile.FS, path string, stop func()) (*trace, error) {
	file, err := files.Create(path)
	if err != nil {
		return nil, err
	}
	return &trace{file: file, csv: csv.NewWriter(file), stop: stop}, nil
}

func (t *trace) header(columns []column, variables []string) {
	t.record = []string{"method", "iteration"}
	for _, c := range columns {
		if c.value != nil {
			t.record = append(t.record, report.Cell(c.key))
		}
	}
	for _, name := range variables {
		t.record = append(t.record, report.Cell(name))
	}
	t.emit("note")
}

func (t *trace) write(h *history, it optmath.Iteration, measures []float64) {
	if t.record == nil {
		t.header(h.columns, h.variables)
	}
	t.record = append(t.record[:0], report.Cell(h.method), strconv.Itoa(it.Index))
	for _, values := range [][]float64{measures, it.X[:len(h.variables)]} {
		for _, v := range values {
			t.record = append(t.record, strconv.FormatFloat(v, 'g', -1, 64))
		}
	}
	t.emit(report.Cell(it.Note))
}

func (t *trace) emit(last string) {
	t.record = append(t.record, last)
	if t.csv.Write(t.record) != nil {
		t.stop() // the file remembers the error, for commit
	}
}

func (t *trace) commit() error {
	if t.record == nil {
		t.header(nil, nil)
	}
	t.csv.Flush()
	return t.file.Commit()
}
