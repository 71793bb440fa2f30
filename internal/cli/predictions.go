package cli

import (
	"encoding/csv"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/report"
)

// predictions takes one prediction for each row of a file, in order. They are
// streamed as CSV, or listed for the JSON object.
type predictions struct {
	schema        *dataset.Schema
	rows, skipped int

	csv              *csv.Writer
	toStandardOutput bool
	toTerminal       bool
	list             []any
}

// deliver sends what fill adds to the place that --output and --json choose.
func (p *predictions) deliver(inv *invocation, output string, fill func() error) error {
	stream := func(w io.Writer) error {
		p.csv = csv.NewWriter(w)
		if err := fill(); err != nil {
			return err
		}
		p.csv.Flush()
		return p.csv.Error()
	}
	switch {
	case output == "-" && inv.json:
		return errors.New("--json and --output - would share standard output: leave --output out")
	case output == "" && inv.json:
		return fill()
	case output == "" || output == "-":
		p.toStandardOutput, p.toTerminal = true, inv.Terminal
		return stream(inv.Stdout)
	}
	return inv.writeFile(output, stream)
}

// add takes the next row. The CSV writer keeps a failure until it is flushed.
func (p *predictions) add(value float64, known bool) {
	if p.rows++; !known {
		p.skipped++
	}
	if p.csv == nil {
		p.list = append(p.list, p.jsonValue(value, known))
		return
	}
	if p.rows == 1 {
		_ = p.csv.Write([]string{"row", "prediction"})
	}
	cell := ""
	if known {
		cell = report.Cell(p.schema.Label(value))
	}
	if p.toTerminal {
		cell = report.Line(cell)
	}
	_ = p.csv.Write([]string{strconv.Itoa(p.rows), cell})
}

func (p *predictions) jsonValue(value float64, known bool) any {
	switch {
	case !known:
		return nil
	case len(p.schema.Target.Levels) > 0:
		return p.schema.Label(value)
	case !check.Finite(value):
		return strings.ToLower(strings.TrimPrefix(p.schema.Label(value), "+"))
	}
	return value
}
