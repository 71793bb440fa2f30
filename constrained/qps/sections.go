package qps

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

var (
	errInteger  = errors.New("integer variables are not supported: only continuous problems are solved")
	errAfterEnd = errors.New("this comes after ENDATA, where only a quadratic section may: move it up, or remove it")
)

// parser collects what the lines of a file say.
type parser struct {
	content
	split   splitter
	line    int
	fields  []string
	section func(fields []string) error
	ended   bool // by ENDATA, and no section has begun since
	// complete says that the linear part has had its ENDATA.
	complete    bool
	nameIsBlank bool // on this line
	senseGiven  bool
	// awaitsArgument says that the next line is data, even if it is one word.
	awaitsArgument bool

	rowIndex, columnIndex map[string]int
	recent                int // the column last found
	objectiveName         string
	terms                 map[int64]bool // the entries of P so far
	entries               map[int64]bool // those of COLUMNS, once a column has come up again
	bothTriangles         bool
	set                   string // the section's first set of values, the one in use
	lastSet               string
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
	if p.complete && !slices.Contains([]string{"NAME", "QUADOBJ", "QMATRIX", "QSECTION", "QCMATRIX", "ENDATA"}, keyword) {
		return errAfterEnd
	}
	p.section, p.set, p.lastSet, p.ignoredSet, p.ended = nil, "", "", false, false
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
		p.ended, p.complete = true, true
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
	case "MAX", "MAXIMIZE", "MAXIMISE", "MIN", "MINIMIZE", "MINIMISE":
		maximize := strings.HasPrefix(sense, "MAX")
		if p.senseGiven && maximize != p.maximize {
			return errors.New("the objective's sense is given as both MAX and MIN")
		}
		p.maximize, p.senseGiven = maximize, true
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

func (p *parser) checkComplete() error {
	switch {
	case p.objectiveName != "" && p.objective < 0:
		return fmt.Errorf("the objective %.40q is not a row of type N", p.objectiveName)
	case len(p.columns) == 0:
		return errors.New("the problem has no variables: COLUMNS is missing or empty")
	}
	return nil
}
