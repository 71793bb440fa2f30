package presolve

import (
	"math"

	"github.com/optmath/optmath/internal/arena"
	"github.com/optmath/optmath/sparse"
)

// entry is a coefficient, which its row and its column both list. One that is deleted is 0.
type entry struct {
	row, column int32
	value       float64
}

// line is a row or a column.
type line struct {
	ids          []int32 // of its entries, and perhaps of deleted ones
	lower, upper float64
	// size is that of the numbers that went into the bounds, and so sets their rounding.
	size         float64
	count        int32
	gone, queued bool
}

// matrix is the constraints, in a form that can be changed.
type matrix struct {
	memory *arena.Arena

	entries       []entry
	rows, columns []line
	activities    []activity

	changedRows, changedColumns []int32
	removed, work               int
}

func (m *matrix) load(a *sparse.CSR, lower, upper []float64) {
	lines, changed := arena.Make[line](m.memory, len(lower)), arena.Make[int32](m.memory, len(lower))
	for k := range lines {
		lines[k] = line{lower: lower[k], upper: upper[k], queued: true}
		if changed[k] = int32(k); k >= a.Rows {
			changed[k] -= int32(a.Rows)
		}
	}
	m.rows, m.columns, m.activities = lines[:a.Rows], lines[a.Rows:], arena.Make[activity](m.memory, a.Rows)
	m.changedRows, m.changedColumns = changed[:a.Rows:a.Rows], changed[a.Rows:]
	const fillShare = 8
	m.entries = arena.Room[entry](m.memory, len(a.Value)+len(a.Value)/fillShare)
	ids := arena.Make[int32](m.memory, 2*len(a.Value))
	for i := range m.rows {
		index, value := a.Row(i)
		first := len(m.entries)
		for k, j := range index {
			if value[k] != 0 {
				ids[len(m.entries)] = int32(len(m.entries))
				m.entries = append(m.entries, entry{int32(i), j, value[k]})
				m.columns[j].count++
			}
		}
		end := len(m.entries)
		m.rows[i].ids, m.rows[i].count = ids[first:end:end], int32(end-first)
	}
	free := ids[len(m.entries):]
	for j := range m.columns {
		column := &m.columns[j]
		column.ids, free = free[:0:column.count], free[column.count:]
	}
	for id, e := range m.entries {
		column := &m.columns[e.column]
		column.ids = append(column.ids, int32(id))
	}
}

// live drops the deleted entries from a line, and returns the others.
func (m *matrix) live(l *line) []int32 {
	if m.work += len(l.ids); len(l.ids) != int(l.count) {
		kept := l.ids[:0]
		for _, id := range l.ids {
			if m.entries[id].value != 0 {
				kept = append(kept, id)
			}
		}
		l.ids = kept
	}
	return l.ids
}

func (m *matrix) row(i int32) []int32    { return m.live(&m.rows[i]) }
func (m *matrix) column(j int32) []int32 { return m.live(&m.columns[j]) }

func (m *matrix) touchRow(i int32) {
	m.activities[i].known = false
	m.queueRow(i)
}

func (m *matrix) queueRow(i int32) {
	if row := &m.rows[i]; !row.queued {
		row.queued, m.changedRows = true, append(m.changedRows, i)
	}
}

func (m *matrix) touchColumn(j int32) {
	if column := &m.columns[j]; !column.queued {
		column.queued, m.changedColumns = true, append(m.changedColumns, j)
	}
}

func (m *matrix) delete(e *entry) {
	e.value = 0
	m.rows[e.row].count--
	m.columns[e.column].count--
}

// subtract takes v from a coefficient, which may be new or may cancel.
func (m *matrix) subtract(i, j int32, v float64) {
	row, column := &m.rows[i], &m.columns[j]
	shorter := row.ids
	if len(column.ids) < len(shorter) {
		shorter = column.ids
	}
	m.work += len(shorter)
	for _, id := range shorter {
		if e := &m.entries[id]; e.row == i && e.column == j && e.value != 0 {
			if e.value = difference(e.value, v); e.value == 0 {
				m.delete(e)
			}
			return
		}
	}
	if v != 0 {
		id := int32(len(m.entries))
		m.entries = append(m.entries, entry{i, j, -v})
		row.ids, row.count, column.ids, column.count = m.extended(row.ids, id), row.count+1, m.extended(column.ids, id), column.count+1
	}
}

func (m *matrix) extended(ids []int32, id int32) []int32 {
	if len(ids) == cap(ids) {
		ids = append(arena.Room[int32](m.memory, 2*len(ids)+2), ids...)
	}
	return append(ids, id)
}

// shift takes an amount, which came from numbers of some size, from both bounds of a row.
func (l *line) shift(amount, size float64) {
	l.lower, l.upper, l.size = difference(l.lower, amount), difference(l.upper, amount), l.size+size
}

// extreme is the least or the most that a row can be, within the variables' bounds.
type extreme struct {
	sum, size float64 // of the finite terms
	infinite  int32   // how many are not
}

func (e extreme) plus(term, size float64) extreme {
	if finite(term) {
		return extreme{e.sum + term, e.size + math.Abs(term) + size, e.infinite}
	}
	return extreme{e.sum, e.size, e.infinite + 1}
}

// without returns the extreme of a row's other terms, if it is finite.
func (e extreme) without(term float64) (rest float64, ok bool) {
	if finite(term) {
		return e.sum - term, e.infinite == 0
	}
	return e.sum, e.infinite == 1
}

type activity struct {
	least, most extreme
	largest     float64 // of the coefficients
	known       bool
}

// span returns the least and the most that a variable's term can be.
func (l *line) span(coefficient float64) (least, most float64) {
	if coefficient > 0 {
		return coefficient * l.lower, coefficient * l.upper
	}
	return coefficient * l.upper, coefficient * l.lower
}

// activity measures a row, unless nothing in it has changed.
func (m *matrix) activity(i int32) *activity {
	if m.activities[i].known {
		return &m.activities[i]
	}
	return m.measure(i)
}

func (m *matrix) measure(i int32) *activity {
	var low, high extreme
	largest := 0.0
	for _, id := range m.row(i) {
		e := &m.entries[id]
		column, size := &m.columns[e.column], math.Abs(e.value)
		least, most := column.span(e.value)
		low, high = low.plus(least, size*column.size), high.plus(most, size*column.size)
		if size > largest {
			largest = size
		}
	}
	m.activities[i] = activity{low, high, largest, true}
	return &m.activities[i]
}

// implied returns the interval to which a row confines the variable of an entry.
// Its activity must be known.
func (m *matrix) implied(e *entry) (lower, upper float64) {
	row, a := &m.rows[e.row], &m.activities[e.row]
	least, most := m.columns[e.column].span(e.value)
	lower, upper = math.Inf(-1), math.Inf(1)
	if rest, ok := a.most.without(most); ok {
		lower = row.lower - rest
	}
	if rest, ok := a.least.without(least); ok {
		upper = row.upper - rest
	}
	if e.value < 0 {
		lower, upper = upper, lower
	}
	return lower / e.value, upper / e.value
}
