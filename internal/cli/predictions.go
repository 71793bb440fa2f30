package cli

import (
	"encoding/csv"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/report"
)

// predictions takes one prediction for each row of a file, in order. They are
// streamed as CSV, or listed for the JSON object.
type predictions struct {
	schema        *dataset.Schema
	further       *furtherColumns // may be nil
	rows, skipped int

	csv              *csv.Writer
	toStandardOutput bool
	toTerminal       bool
	list             []any
	furtherList      [][]float64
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

// add takes the next row, with its further figures. The CSV writer keeps a failure until it is flushed.
func (p *predictions) add(value float64, figures []float64, known bool) {
	if p.rows++; !known {
		p.skipped++
	}
	if p.csv == nil {
		if !known {
			kernel.Scale(figures, math.NaN(), figures)
		}
		if p.list = append(p.list, p.jsonValue(value, known)); p.further != nil {
			p.furtherList = append(p.furtherList, slices.Clone(figures))
		}
		return
	}
	if p.rows == 1 {
		titles := []string{"row", "prediction"}
		if p.further != nil {
			titles = append(titles, p.further.titles...)
		}
		p.write(titles)
	}
	cells := append(make([]string, 0, 2+len(figures)), strconv.Itoa(p.rows))
	if known {
		cells = append(cells, report.Cell(p.schema.Label(value)))
		for _, v := range figures {
			cells = append(cells, strconv.FormatFloat(v, 'g', -1, 64))
		}
	}
	p.write(cells[:cap(cells)])
}

func (p *predictions) write(cells []string) {
	for k := 0; k < len(cells) && p.toTerminal; k++ {
		cells[k] = report.Line(cells[k])
	}
	_ = p.csv.Write(cells)
}

func (p *predictions) setJSON(o *report.Object) {
	if o.Set("predictions", p.list); p.further != nil {
		o.Set("columns", p.further.titles)
		o.Set(p.further.key, p.furtherList)
	}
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
