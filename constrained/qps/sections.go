package qps

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

var errInteger = errors.New("integer variables are not supported: only continuous problems are solved")

// parser collects what the lines of a file say.
type parser struct {
	content
	split   splitter
	line    int
	fields  []string
	section func(fields []string) error
	ended   bool
	// awaitsArgument says that the next line is data, even if it is one word.
	awaitsArgument bool

	rowIndex, columnIndex map[string]int
	recent                int // the column last found
	objectiveName         string
	terms                 map[int64]bool // the entries of P so far
	bothTriangles         bool
	set                   string // the section's first set of values, the one in use
	ignoredSet            bool
}

func newParser(split splitter) *parser {
	return &parser{
		content:  content{objective: -1},
		split:    split,
		terms:    map[int64]bool{},
		rowIndex: map[string]int{}, columnIndex: map[string]int{},
	}
}

func (p *parser) beginSection(keyword string, arguments []string) error {
	p.section, p.set, p.ignoredSet = nil, "", false
	switch keyword {
	case "NAME":
		p.name = strings.Clone(strings.Join(arguments, " "))
		return nil
	case "OBJSENSE":
		p.section, p.awaitsArgument = p.readSense, len(arguments) == 0
	case "OBJNAME":
		p.section, p.awaitsArgument = p.readObjectiveName, len(arguments) == 0
	case "ROWS":
		p.section = p.readRow
	case "COLUMNS":
		p.section = p.readColumn
	case "RHS":
		p.section = func(fields []string) error { return p.readRowValues(fields, p.setRHS) }
	case "RANGES":
		p.section = func(fields []string) error { return p.readRowValues(fields, p.setRange) }
	case "BOUNDS":
		p.section = p.readBound
	case "QUADOBJ", "QMATRIX", "QSECTION", "QCMATRIX":
		return p.beginQuadratic(keyword, arguments)
	case "ENDATA":
		p.ended = true
		return p.checkComplete()
	case "SOS", "CSECTION", "INDICATORS", "GENCONS", "PWLOBJ":
		return fmt.Errorf("the section %s is not supported: only linear constraints are solved", keyword)
	default:
		return fmt.Errorf("%.40q is not a section of a QPS or MPS file", keyword)
	}
	if len(arguments) > 0 {
		return p.section(arguments)
	}
	return nil
}

func (p *parser) beginQuadratic(keyword string, arguments []string) error {
	if len(arguments) > 0 && arguments[0] != p.objectiveName {
		return fmt.Errorf("row %.40q is quadratic: only linear constraints are solved", arguments[0])
	}
	p.section, p.bothTriangles = p.readQuadratic, keyword == "QMATRIX" || keyword == "QCMATRIX"
	return nil
}

func (p *parser) readSense(fields []string) error {
	switch sense := strings.ToUpper(strings.Join(fields, " ")); sense {
	case "MAX", "MAXIMIZE", "MIN", "MINIMIZE":
		p.maximize = strings.HasPrefix(sense, "MAX")
		return nil
	default:
		return fmt.Errorf("the objective's sense is %.40q, but must be MAX or MIN", sense)
	}
}

func (p *parser) readObjectiveName(fields []string) error {
	if len(p.rows) > 0 {
		return errors.New("OBJNAME must come before ROWS")
	}
	p.objectiveName = fields[0]
	return nil
}

func (p *parser) readRow(fields []string) error {
	if len(fields) != 2 {
		return errors.New("expected a row's type and its name")
	}
	kind, name := strings.ToUpper(fields[0]), strings.Clone(fields[1])
	if !slices.Contains([]string{"N", "E", "L", "G"}, kind) {
		return fmt.Errorf("the row type is %.40q, but must be N, E, L or G", fields[0])
	}
	if _, known := p.rowIndex[name]; known {
		return fmt.Errorf("row %.40q is declared twice", name)
	}
	if kind == "N" && (p.objectiveName == "" || p.objectiveName == name) {
		p.objective, p.objectiveName = len(p.rows), name
	}
	p.rowIndex[name] = len(p.rows)
	p.rows = push(p.rows, row{name: name, kind: kind[0], lastColumn: -1})
	return nil
}

func (p *parser) readColumn(fields []string) error {
	if slices.Contains(fields, "'MARKER'") || slices.Contains(fields, "INTORG") {
		return errInteger
	}
	if len(fields) != 3 && len(fields) != 5 {
		return errors.New("expected a column, then one or two pairs of a row and a value")
	}
	j, known := p.column(fields[0])
	if !known {
		name := strings.Clone(fields[0])
		j, p.columnIndex[name] = len(p.columns), len(p.columns)
		p.columns = push(p.columns, column{name: name, upper: math.Inf(1)})
	}
	return p.eachPair(fields[1:], func(i int, field string) error {
		if p.rows[i].lastColumn == j {
			return fmt.Errorf("column %.40q has two entries in row %.40q", fields[0], p.rows[i].name)
		}
		value, err := parseCoefficient(field)
		p.rows[i].lastColumn, p.linear = j, push(p.linear, entry{i, j, value})
		return err
	})
}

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
	if named == 1 && !p.inUse(fields[0]) {
		use = func(int, string) error { return nil }
	}
	return p.eachPair(fields[named:], use)
}

// inUse reports whether a set of values is its section's first. The others are
// alternatives to it.
func (p *parser) inUse(set string) bool {
	if p.set == "" {
		p.set = set
	}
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
	if i == p.objective {
		p.rows[i].rhs, err = parseCoefficient(field)
	} else {
		p.rows[i].rhs, err = parseBound(field)
	}
	return err
}

func (p *parser) setRange(i int, field string) (err error) {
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
		if len(fields) < 3 {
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
	j, err := p.findColumn(fields[named])
	if err == nil && (named == 0 || p.inUse(fields[0])) {
		p.columns[j].bound(kind, value)
	}
	return err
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
		key := int64(e.i)<<32 | int64(e.j)
		if p.terms[key] {
			return fmt.Errorf("the term of %.40q and %.40q is given twice; only QMATRIX lists both triangles", first, second)
		}
		p.terms[key] = true
		p.quadratic = push(p.quadratic, e)
	}
	return nil
}

func (p *parser) checkComplete() error {
	switch {
	case p.objectiveName != "" && p.objective < 0:
		return fmt.Errorf("the objective %.40q is not a row of type N", p.objectiveName)
	case len(p.columns) == 0:
		return errors.New("the problem has no variables: COLUMNS is missing or empty")
	}
	return nil
}
