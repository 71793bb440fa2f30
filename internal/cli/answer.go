package cli

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/report"
)

// describePoint names each variable, as in "x = (1, 2), y = 3".
func (p *problem) describePoint(x []float64) string { return p.describeEntries(p.withPlainZeros(x)) }

// describeEntries names the entries of a point or a direction.
func (p *problem) describeEntries(x []float64) string {
	variable := func(i int) string {
		s := p.Shapes[i]
		switch entries := s.Of(x); {
		case len(s.Lengths) == 0:
			return s.Name + " = " + report.Number(entries[0])
		case len(s.Lengths) == 1:
			return s.Name + " = (" + p.listed(len(entries), func(k int) string { return report.Number(entries[k]) }) + ")"
		case len(entries) > report.SmallAnswer:
			return s.Name + " = (" + strconv.Itoa(s.Lengths[0]) + " × " + strconv.Itoa(s.Lengths[1]) + " entries)"
		default:
			var rows []string
			for row := range slices.Chunk(entries, s.Lengths[1]) {
				rows = append(rows, strings.Trim(report.Vector(row), "()"))
			}
			return s.Name + " = (" + strings.Join(rows, "; ") + ")"
		}
	}
	return p.listed(len(p.Shapes), variable)
}

func (p *problem) listed(n int, item func(i int) string) string {
	if p.verbose {
		return listUpTo(n, n, item)
	}
	return list(n, item)
}

// rounding is the relative size up to which a report shows a figure as 0.
const rounding = 0x1p-46

// withPlainZeros returns x with 0 for the entries that are rounding beside the others or the
// start, as 6e-42 is, if no formula of the problem can tell the difference.
func (p *problem) withPlainZeros(x []float64) []float64 {
	plain, size := slices.Clone(x), max(kernel.MaxAbs(x), kernel.MaxAbs(p.start))
	for j, entry := range x {
		if math.Abs(entry) <= rounding*size && entry != p.start[j] {
			plain[j] = 0
		}
	}
	if slices.Equal(plain, x) {
		return x
	}
	f, g := p.Objective.Function().Func, p.ConstraintFunction()
	before, after := make([]float64, g.Outputs), make([]float64, g.Outputs)
	g.Func(before, x)
	g.Func(after, plain)
	// A tiny entry matters where a huge one multiplies it, so each constraint is held to its own terms.
	terms, slopes := make([]float64, g.Outputs), *g.JacobianPattern
	slopes.Value = make([]float64, len(slopes.Index))
	g.Jacobian(slopes.Value, x)
	slopes.DoNonZero(func(i, j int, slope float64) { terms[i] += math.Abs(slope * x[j]) })
	for i, c := range p.Constraints {
		if c.Violation(after[i]) > c.Violation(before[i])+rounding*terms[i] {
			return x
		}
	}
	kernel.Sub(after, after, before)
	if value := f(x); f(plain) <= value+rounding*max(math.Abs(value), math.Abs(f(p.start))*rounding) && kernel.MaxAbs(after) <= rounding*size {
		return plain
	}
	return x
}

// printMatrices shows each matrix variable as a table, if it is small.
func (inv *invocation) printMatrices(p *problem, x []float64) {
	const mostShown = 400
	for _, s := range p.Shapes {
		if len(s.Lengths) < 2 || !inv.readable() || len(s.Of(x)) > mostShown && !inv.verbose {
			continue
		}
		var table report.Table
		titles := []any{s.Name}
		for j := range s.Lengths[1] {
			titles = append(titles, s.First[1]+j)
		}
		table.Row(titles...)
		i := s.First[0]
		for row := range slices.Chunk(s.Of(p.withPlainZeros(x)), s.Lengths[1]) {
			cells := []any{strconv.Itoa(i)}
			for _, entry := range row {
				cells = append(cells, entry)
			}
			table.Row(cells...)
			i++
		}
		inv.table(&table)
	}
}

// setPointJSON sets the keys "variables", "x" and "values", and notes the point as the answer.
func (p *problem) setPointJSON(o *report.Object, x []float64) {
	o.Set("variables", p.Variables)
	o.Set("x", x)
	if p.answer = x; x != nil {
		o.Set("values", byName(p.Shapes, x))
	}
}

// byName gives each variable's part of x as a number, a list, or a list of rows.
func byName(shapes []formula.Shape, x []float64) (o report.Object) {
	for _, s := range shapes {
		switch entries := s.Of(x); len(s.Lengths) {
		case 0:
			o.Add(s.Key, entries[0])
		case 1:
			o.Add(s.Key, entries)
		default:
			o.Add(s.Key, slices.Collect(slices.Chunk(entries, s.Lengths[1])))
		}
	}
	return o
}

// constraintNames has an entry for each multiplier.
func (p *problem) constraintNames() []string {
	names := make([]string, len(p.Constraints))
	for i, c := range p.Constraints {
		names[i] = c.Name()
	}
	return names
}
