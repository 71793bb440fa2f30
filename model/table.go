package model

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/report"
)

// Table lists a fit's estimates. It prints, and marshals to JSON, as the command does.
type Table struct {
	Estimates        []Estimate
	Confidence       float64
	DegreesOfFreedom int // or Normal
	// Extra holds a model's own columns, such as odds ratios.
	Extra []Column

	hasErrors bool
}

// Column is a further figure for each estimate, under a title in print and a key in JSON.
type Column struct {
	Title, Key string
	Values     []float64
}

// String returns the whole table, with six digits of each value.
func (t *Table) String() string { return t.Format(len(t.Estimates), 6) }

// Format returns the first rows of the table, with so many digits of each value.
func (t *Table) Format(rows, digits int) string {
	tested := slices.ContainsFunc(t.Estimates, func(e Estimate) bool { return !math.IsNaN(e.StandardError) })
	titles, statistic := []string{"term", "coefficient"}, "t"
	if t.DegreesOfFreedom == Normal {
		statistic = "z"
	}
	if tested {
		titles = append(titles, "std. error", statistic, "p", report.Number(100*t.Confidence)+"% from", "to")
	}
	for _, column := range t.Extra {
		titles = append(titles, column.Title)
	}
	var table report.Table
	table.Header(titles...)
	for j, e := range t.Estimates[:max(0, min(rows, len(t.Estimates)))] {
		cells := []any{e.Name, figure(e.Value, digits)}
		if tested {
			ends := intervalDigits(e.Low, e.High)
			cells = append(cells, figure(e.StandardError, 4), figure(e.T, 3), report.Numeral(FormatP(e.P)), figure(e.Low, ends), figure(e.High, ends))
		}
		for _, column := range t.Extra {
			cells = append(cells, figure(column.Values[j], 4))
		}
		table.Row(cells...)
	}
	return table.String()
}

// intervalDigits is how many digits it takes for the rounded ends to show an interval's width.
func intervalDigits(low, high float64) int {
	const fewest, most = 4, 17
	needed := math.Floor(math.Log10(max(math.Abs(low), math.Abs(high)))) - math.Floor(math.Log10(high-low)) + 1
	if !(low < high && needed > fewest) {
		return fewest
	}
	return int(min(needed, most))
}

// FormatP formats a p-value. One too small for float64 to hold is a bound, "<1e-300", and never 0.
func FormatP(p float64) string {
	const smallest = 1e-300
	if p < smallest {
		return "<" + report.Number(smallest)
	}
	return string(figure(p, 2))
}

func figure(v float64, digits int) report.Numeral {
	if math.IsNaN(v) {
		return "–"
	}
	return report.Numeral(report.Digits(v, digits))
}

// Fields yields the keys and values of the table's JSON form, in order. For a
// fit with no standard errors, those and what follows from them are nil.
func (t *Table) Fields(yield func(key string, value any) bool) {
	var names []string
	var values, standardErrors, ts, ps, lows, highs []float64
	for _, e := range t.Estimates {
		names, values, standardErrors = append(names, e.Name), append(values, e.Value), append(standardErrors, e.StandardError)
		ts, ps, lows, highs = append(ts, e.T), append(ps, e.P), append(lows, e.Low), append(highs, e.High)
	}
	tested := func(figures []float64) any {
		if !t.hasErrors {
			return nil
		}
		return figures
	}
	more := yield("terms", names) && yield("coefficients", values) && yield("standard_errors", tested(standardErrors)) &&
		yield("t_values", tested(ts)) && yield("p_values", tested(ps)) &&
		yield("confidence_low", tested(lows)) && yield("confidence_high", tested(highs)) && yield("confidence", t.Confidence)
	for _, column := range t.Extra {
		more = more && yield(column.Key, column.Values)
	}
}

// MarshalJSON implements [json.Marshaler]. A figure that is not defined is "nan".
func (t *Table) MarshalJSON() ([]byte, error) {
	var o report.Object
	for key, value := range t.Fields {
		o.Set(key, value)
	}
	return o.MarshalJSON()
}
