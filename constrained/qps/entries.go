package qps

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

func (p *parser) readColumn(fields []string) error {
	if slices.Contains(fields, "'MARKER'") || slices.Contains(fields, "INTORG") {
		return errInteger
	}
	if p.nameIsBlank && len(fields)%2 == 0 && len(p.linear) > 0 {
		fields = slices.Insert(fields, 0, p.columns[p.linear[len(p.linear)-1].j].name)
	}
	if len(fields) != 3 && len(fields) != 5 {
		return errors.New("expected a column, then one or two pairs of a row and a value")
	}
	j, known := p.column(fields[0])
	if !known {
		j = p.addColumn(fields[0])
	}
	return p.eachPair(fields[1:], func(i int, field string) error {
		if p.repeats(i, j) {
			return fmt.Errorf("column %.40q has two entries in row %.40q", fields[0], p.rows[i].name)
		}
		value, err := parseCoefficient(field)
		p.linear = push(p.linear, entry{i, j, value})
		return err
	})
}

func (p *parser) addColumn(name string) int {
	name = strings.Clone(name)
	p.columnIndex[name] = len(p.columns)
	p.columns = push(p.columns, column{name: name, upper: math.Inf(1)})
	return len(p.columns) - 1
}

// repeats records an entry, and reports whether it was there. While each column's
// entries stand together, a row need only remember its last.
func (p *parser) repeats(i, j int) (repeated bool) {
	if p.entries == nil && j == len(p.columns)-1 {
		repeated, p.rows[i].lastColumn = p.rows[i].lastColumn == j, j
		return repeated
	}
	if p.entries == nil {
		p.entries = map[int64]bool{}
		for _, e := range p.linear {
			p.entries[position(e.i, e.j)] = true
		}
	}
	repeated, p.entries[position(i, j)] = p.entries[position(i, j)], true
	return repeated
}

func position(i, j int) int64 { return int64(i)<<32 | int64(j) }

// eachPair hands over each pair of a row and a number.
func (p *parser) eachPair(fields []string, use func(i int, field string) error) error {
	for ; len(fields) > 0; fields = fields[2:] {
		i, known := p.rowIndex[fields[0]]
		if !known {
			return fmt.Errorf("row %.40q is not declared in ROWS", fields[0])
		}
		if err := use(i, fields[1]); err != nil {
			return err
		}
	}
	return nil
}

// readRowValues reads a line of RHS or RANGES, whose set's name may be blank.
func (p *parser) readRowValues(fields []string, use func(i int, field string) error) error {
	if len(fields) < 2 || len(fields) > 5 {
		return errors.New("expected a set's name, then one or two pairs of a row and a value")
	}
	named := len(fields) % 2
	if !p.inUse(fields[:named]) {
		use = func(int, string) error { return nil }
	}
	return p.eachPair(fields[named:], use)
}

// inUse reports whether a set of values is its section's first. The others are
// alternatives to it. A line without a name goes on with the set before it.
func (p *parser) inUse(name []string) bool {
	if len(name) > 0 {
		p.lastSet = name[0]
	}
	set := p.lastSet
	p.set = cmp.Or(p.set, set)
	if set != p.set && !p.ignoredSet {
		p.ignoredSet = true
		p.note("only the section's first set, %.40q, is used; %.40q is not", p.set, set)
	}
	return set == p.set
}

func (p *parser) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf("line %d: ", p.line)+fmt.Sprintf(format, args...))
}

func (p *parser) setRHS(i int, field string) (err error) {
	if p.rows[i].rhsGiven {
		return fmt.Errorf("row %.40q has two entries in RHS", p.rows[i].name)
	}
	p.rows[i].rhsGiven = true
	if i == p.objective {
		p.rows[i].rhs, err = parseCoefficient(field)
	} else {
		p.rows[i].rhs, err = parseBound(field)
	}
	return err
}

func (p *parser) setRange(i int, field string) (err error) {
	if p.rows[i].ranged {
		return fmt.Errorf("row %.40q has two entries in RANGES", p.rows[i].name)
	}
	p.rows[i].ranged = true
	p.rows[i].span, err = parseBound(field)
	return err
}

// column finds a name. Files mostly keep to one column, or go on to the next.
func (p *parser) column(name string) (j int, known bool) {
	for j = p.recent; j < min(p.recent+2, len(p.columns)); j++ {
		if p.columns[j].name == name {
			p.recent = j
			return j, true
		}
	}
	if j, known = p.columnIndex[name]; known {
		p.recent = j
	}
	return j, known
}

func (p *parser) findColumn(name string) (int, error) {
	j, known := p.column(name)
	if !known {
		return 0, fmt.Errorf("column %.40q is not declared in COLUMNS", name)
	}
	return j, nil
}

func (p *parser) readBound(fields []string) error {
	kind, fields := strings.ToUpper(fields[0]), fields[1:]
	switch kind {
	case "LO", "UP", "FX":
	case "FR", "MI", "PL":
		if len(fields) == 1 || len(fields) == 2 && !p.isColumnAndValue(fields) {
			fields = append(fields, "0") // these need no value
		}
	case "BV", "LI", "UI", "SC", "SI":
		return errInteger
	default:
		return fmt.Errorf("the bound type is %.40q, but must be LO, UP, FX, FR, MI or PL", kind)
	}
	if len(fields) != 2 && len(fields) != 3 {
		return errors.New("expected a bound's type, a set's name, a column and a value")
	}
	named := len(fields) - 2
	value, err := parseBound(fields[named+1])
	if err != nil {
		return err
	}
	if !p.inUse(fields[:named]) {
		return nil
	}
	j, err := p.findColumn(fields[named])
	if err != nil && named == 0 {
		return err
	} else if err != nil {
		// OR-Tools and PuLP leave a variable out of COLUMNS if it has no coefficient.
		j, p.onlyBounded = p.addColumn(fields[named]), append(p.onlyBounded, fields[named])
	}
	return p.columns[j].bound(kind, value)
}

// isColumnAndValue tells two fields from a set's name and a column.
func (p *parser) isColumnAndValue(fields []string) bool {
	_, firstKnown := p.column(fields[0])
	_, secondKnown := p.column(fields[1])
	_, err := parseNumber(fields[1])
	return firstKnown && !secondKnown && err == nil
}

func (p *parser) readQuadratic(fields []string) error {
	if len(fields) != 3 && len(fields) != 5 {
		return errors.New("expected two columns and a value")
	}
	for rest := fields[1:]; len(rest) > 0; rest = rest[2:] {
		if err := p.addQuadratic(fields[0], rest[0], rest[1]); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) addQuadratic(first, second, field string) error {
	i, errFirst := p.findColumn(first)
	j, errSecond := p.findColumn(second)
	value, errValue := parseCoefficient(field)
	if err := cmp.Or(errFirst, errSecond, errValue); err != nil {
		return err
	}
	entries := []entry{{i, j, value}}
	if i != j && !p.bothTriangles {
		entries = append(entries, entry{j, i, value})
	}
	for _, e := range entries {
		key := position(e.i, e.j)
		if p.terms[key] {
			return fmt.Errorf("the term of %.40q and %.40q is given twice; only QMATRIX lists both triangles", first, second)
		}
		p.terms[key] = true
		p.quadratic = push(p.quadratic, e)
	}
	return nil
}
