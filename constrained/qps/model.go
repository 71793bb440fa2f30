package qps

import (
	"fmt"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/sparse"
)

// content is a problem in the file's own terms, where the objective is a row.
type content struct {
	name              string
	maximize          bool
	rows              []row
	objective         int // −1 if there is none
	columns           []column
	linear, quadratic []entry
	onlyBounded       []string // columns that occur only in BOUNDS
	notes             []string
}

// push appends. Growing by a quarter, as append does, would copy everything five times.
func push[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list))
	}
	return append(list, item)
}

type entry struct {
	i, j  int
	value float64
}

type row struct {
	name       string
	kind       byte
	rhs, span  float64
	rhsGiven   bool
	ranged     bool
	lastColumn int
}

// interval applies the row's type and range to its right-hand side.
func (r row) interval() (lower, upper float64) {
	width := math.Inf(1)
	if r.ranged || r.kind == 'E' {
		width = math.Abs(r.span)
	}
	other := func(sign float64) float64 {
		if math.IsInf(width, 1) {
			return sign * width
		}
		return r.rhs + sign*width
	}
	switch {
	case r.kind == 'N':
		return math.Inf(-1), math.Inf(1)
	case r.kind == 'L' || r.kind == 'E' && r.span < 0:
		return other(-1), r.rhs
	}
	return r.rhs, other(1)
}

type column struct {
	name         string
	lower, upper float64
	lowerGiven   bool
}

// bound applies a line of BOUNDS. It may narrow an infinite side, as UP does
// after FR, but not change a finite one that was given.
func (c *column) bound(kind string, value float64) error {
	before := *c
	switch kind {
	case "LO":
		c.lower = value
	case "UP":
		c.upper = value
	case "FX":
		c.lower, c.upper = value, value
	case "FR":
		c.lower, c.upper = math.Inf(-1), math.Inf(1)
	case "MI":
		c.lower = math.Inf(-1)
	case "PL":
		c.upper = math.Inf(1)
	}
	c.lowerGiven = c.lowerGiven || kind != "UP" && kind != "PL"
	if before.lowerGiven && check.Finite(before.lower) && c.lower != before.lower || check.Finite(before.upper) && c.upper != before.upper {
		return fmt.Errorf("column %.40q already has another bound on that side", c.name)
	}
	return nil
}

// model turns the content into a minimization.
func (c *content) model() *Model {
	var qp constrained.QP
	qp.VarNames, qp.Vars = c.variables()
	constraint := make([]int, len(c.rows))
	for i, r := range c.rows {
		if i == c.objective {
			qp.Constant = -c.sense() * r.rhs
			continue
		}
		lower, upper := r.interval()
		constraint[i], qp.RowNames = len(qp.RowNames), push(qp.RowNames, r.name)
		qp.Rows.Lower, qp.Rows.Upper = push(qp.Rows.Lower, lower), push(qp.Rows.Upper, upper)
	}

	m, n := len(qp.RowNames), len(c.columns)
	var a, p sparse.Builder
	qp.Q = make([]float64, n)
	for _, e := range c.linear {
		if e.i == c.objective {
			qp.Q[e.j] += c.sense() * e.value
		} else {
			a.Add(constraint[e.i], e.j, e.value)
		}
	}
	for _, e := range c.quadratic {
		p.Add(e.i, e.j, c.sense()*e.value)
	}
	qp.A, qp.P = a.Build(m, n), p.Build(n, n)
	return &Model{Name: c.name, QP: qp, Maximize: c.maximize, Notes: c.notes}
}

func (c *content) sense() float64 {
	if c.maximize {
		return -1
	}
	return 1
}

// variables returns the columns' names and bounds. As is usual, a negative
// upper bound lifts the default lower bound of 0.
func (c *content) variables() (names []string, bounds optmath.Bounds) {
	var lifted []string
	for _, v := range c.columns {
		if v.upper < 0 && !v.lowerGiven {
			v.lower, lifted = math.Inf(-1), append(lifted, v.name)
		}
		names = push(names, v.name)
		bounds.Lower, bounds.Upper = push(bounds.Lower, v.lower), push(bounds.Upper, v.upper)
	}
	if len(lifted) > 0 {
		c.notes = append(c.notes, fmt.Sprintf(
			"a negative UP bound with no LO, as on %.40q, leaves its column free below", lifted[0]))
	}
	if len(c.onlyBounded) > 0 {
		c.notes = append(c.notes, fmt.Sprintf("a column that occurs only in BOUNDS, as %.40q does, is a variable without coefficients (%d in all)",
			c.onlyBounded[0], len(c.onlyBounded)))
	}
	return names, bounds
}
