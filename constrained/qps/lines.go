package qps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

const (
	maxLineBytes = 64 << 20
	maxFields    = 6
	// infinity is the size from which a bound means that there is none.
	infinity = 1e20
)

// A splitter appends the fields of a data line, leaving out blank ones.
type splitter func(fields []string, line string) []string

// freeFields splits at white space, up to a comment that begins with a lone $.
func freeFields(fields []string, line string) []string {
	for field := range strings.FieldsSeq(line) {
		if field == "$" || len(fields) > maxFields {
			break
		}
		fields = append(fields, field)
	}
	return fields
}

// fixedColumns are the places where the fields of a fixed-form line begin.
var fixedColumns = [maxFields + 1]int{0, 4, 14, 24, 39, 49, 72}

// blankName starts a fixed-form line that leaves out its first name.
const blankName = "            "

func fixedFields(fields []string, line string) []string {
	for k := range maxFields {
		from, to := min(fixedColumns[k], len(line)), min(fixedColumns[k+1], len(line))
		if field := strings.TrimSpace(line[from:to]); field != "" {
			fields = append(fields, field)
		}
	}
	return fields
}

// parse reads all lines, or up to the first that is wrong.
func (p *parser) parse(ctx context.Context, text string) error {
	for p.line = 1; text != ""; p.line++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if err := cmp.Or(ctx.Err(), p.readLine(line)); err != nil {
			return err
		}
	}
	if p.ended {
		return nil
	}
	p.line = max(1, p.line-1)
	return errors.New("the file ends without ENDATA, so it may have been cut short")
}

func (p *parser) readLine(line string) error {
	const padding = " \t\x00\x1a" // old systems fill a file's last block with NUL or Ctrl-Z
	if strings.Trim(line, padding) == "" || strings.HasPrefix(line, "# ") {
		return nil
	}
	if line[0] == '*' {
		p.readComment(line[1:])
		return nil
	}
	p.nameIsBlank = strings.HasPrefix(line, blankName)
	// Free-form data need not be indented, but has two fields or more.
	if line[0] != ' ' && line[0] != '\t' {
		words := freeFields(p.fields[:0], line)
		if len(words) > 0 && (len(words) == 1 && !p.awaitsArgument || p.section == nil || p.takesArgument(words)) {
			return p.beginSection(strings.ToUpper(words[0]), words[1:])
		}
	}
	if p.ended {
		return errAfterEnd
	}
	if p.section == nil {
		return errors.New("expected a section such as NAME or ROWS; is this a QPS or MPS file?")
	}
	if p.fields = p.split(p.fields[:0], line); len(p.fields) == 0 {
		return nil
	}
	p.awaitsArgument = false
	return p.section(p.fields)
}

// readComment finds the sense where PuLP puts it. OBJSENSE overrides that.
func (p *parser) readComment(comment string) {
	if key, sense, _ := strings.Cut(comment, ":"); !p.senseGiven && strings.EqualFold(strings.TrimSpace(key), "SENSE") {
		p.maximize = strings.HasPrefix(strings.ToUpper(strings.TrimSpace(sense)), "MAX")
	}
}

// takesArgument reports whether the words are a section and its argument.
func (p *parser) takesArgument(words []string) bool {
	switch strings.ToUpper(words[0]) {
	case "NAME":
		return len(p.rows) == 0 // later, it may be the name of a column
	case "OBJSENSE", "OBJNAME", "QSECTION", "QCMATRIX":
		return len(words) == 2
	}
	return false
}

var fortranExponent = strings.NewReplacer("D", "e", "d", "e")

// parseBound reads a number that may be infinite.
func parseBound(field string) (float64, error) {
	v, err := parseNumber(field)
	if math.Abs(v) >= infinity {
		v *= math.Inf(1)
	}
	return v, err
}

// parseCoefficient reads a finite number.
func parseCoefficient(field string) (float64, error) {
	v, err := parseNumber(field)
	if math.IsInf(v, 0) {
		return 0, fmt.Errorf("the coefficient %.40q is not finite", field)
	}
	return v, err
}

func parseNumber(field string) (float64, error) {
	v, err := strconv.ParseFloat(field, 64)
	if err != nil {
		v, err = strconv.ParseFloat(fortranExponent.Replace(field), 64)
	}
	if errors.Is(err, strconv.ErrSyntax) || math.IsNaN(v) {
		return 0, fmt.Errorf("%.40q is not a number", field)
	}
	return v, nil
}
