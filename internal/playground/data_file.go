package playground

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/internal/safefile"
)

const mostRows, mostColumns, mostMemory = 200_000, 200, 256 << 20

// WithFiles lets the Data view take its points from the user's files.
func WithFiles(data *View) *View {
	v := *data
	v.controls = func(d *drawing) []Control {
		if _, has := d.files[d.State["file"]]; !has || d.Want == WantForm {
			return data.controls(d)
		}
		return append(data.controls(d), d.fileControls()...)
	}
	v.draw = func(d *drawing) error {
		if _, has := d.files[d.State["file"]]; has && d.State["points"] == "" {
			if err := d.importFile(); err != nil {
				return keyError{"file", err}
			}
		}
		if notes, has := d.kept["notes"]; has && notes.inputs == d.State["file"] {
			d.scene.Cards = append(d.scene.Cards, notes.value.(Card))
		}
		return data.draw(d)
	}
	return &v
}

// columns sorts a file's columns by what they can be used for.
type columns struct {
	numeric, classes []string
	// endsInClasses says that the last column, which is the usual target, holds classes.
	endsInClasses bool
	err           error
}

// fileOptions adds to o what the user has said of the file's form.
func (d *drawing) fileOptions(o dataset.Options) *dataset.Options {
	o.Header, o.Decimal, o.Encoding = dataset.Header(d.State["header"]), d.State["decimal"], d.State["encoding"]
	o.MaxMemory, o.Spool = mostMemory, safefile.Memory{}.Spool
	return &o
}

func (d *drawing) readFile(o dataset.Options) (*dataset.File, *dataset.Table, error) {
	name := d.State["file"]
	file, err := dataset.Read(d.ctx, name, bytes.NewReader(d.files[name]), d.fileOptions(o))
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = file.Close() }()
	table, err := file.Load(d.ctx)
	return file, table, err
}

func (d *drawing) columns() columns {
	return remember(d, "columns", d.sortColumns, d.State["file"], d.State["header"], d.State["decimal"], d.State["encoding"])
}

// sortColumns tries each column alone, so that one of names or dates does not spoil the others.
func (d *drawing) sortColumns() (c columns) {
	name := d.State["file"]
	file, err := dataset.ReadNumbers(d.ctx, name, bytes.NewReader(d.files[name]), d.fileOptions(dataset.Options{}))
	if err != nil {
		return columns{err: err}
	}
	defer func() { _ = file.Close() }()
	names, levels, rows := file.Names(), map[string]int{}, 0
	if len(names) > mostColumns {
		return columns{err: fmt.Errorf("the page takes %d columns, and %q has %d: give it to the command", mostColumns, name, len(names))}
	}
	refusal := fmt.Errorf("%q has only one", name)
	for _, column := range names {
		values, err := file.Columns(d.ctx, []string{column})
		if err != nil {
			refusal = err
			continue
		}
		if rows = max(rows, len(values[0])); rows > mostRows {
			return columns{err: fmt.Errorf("the page takes %d rows, and %q has %d: give it to the command", mostRows, name, rows)}
		}
		c.numeric, levels[column] = append(c.numeric, column), wholeValues(values[0])
	}
	if len(c.numeric) < 2 {
		return columns{err: fmt.Errorf("a picture needs two columns of numbers: %w", refusal)}
	}
	for _, column := range names {
		if !slices.Contains(c.numeric, column) {
			if file, _, err := d.readFile(dataset.Options{Features: c.numeric[:1], Target: column, Labels: true}); err == nil {
				levels[column] = len(file.Schema.Target.Levels)
			}
		}
		n := levels[column]
		if c.endsInClasses = n >= 2 && n <= mostClasses && 2*n <= rows; c.endsInClasses {
			c.classes = append(c.classes, column)
		}
	}
	return c
}

// wholeValues counts the different numbers, or returns 0 if one is a fraction.
func wholeValues(values []float64) int {
	seen := map[int]bool{}
	for _, v := range values {
		if v != float64(int(v)) {
			return 0
		}
		seen[int(v)] = true
	}
	return len(seen)
}

func (d *drawing) fileControls() (controls []Control) {
	menu := func(key, label string, all []Option) {
		controls = append(controls, Control{Kind: "menu", Key: key, Label: label, Options: all, Sets: State{"points": "", "frame": ""}})
	}
	named := func(names []string) (all []Option) {
		for _, name := range names {
			all = append(all, Option{Value: name, Label: name})
		}
		return all
	}
	if c := d.columns(); c.err == nil {
		menu("xname", "Horizontal column", named(c.numeric))
		if menu("yname", "Vertical column", named(c.numeric)); classifies(d.State["model"]) {
			menu("classname", "Class column", append(options("", "none"), named(c.classes)...))
		}
	}
	menu("header", "Header row", options("", "as the file shows", "yes", "yes", "no", "no"))
	menu("decimal", "Decimal mark", options("", "as the file shows", ".", "point", ",", "comma"))
	menu("encoding", "Encoding", append(options("", "UTF-8 or UTF-16"), named([]string{"windows-1252", "windows-1251", "gbk", "big5", "shift_jis", "euc-kr"})...))
	return controls
}

// importFile turns the chosen columns into points. Where none are chosen, it picks them
// and a model to suit.
func (d *drawing) importFile() error {
	s := d.State
	c := d.columns()
	if c.err != nil {
		return c.err
	}
	if !slices.Contains(c.numeric, s["xname"]) || !slices.Contains(c.numeric, s["yname"]) {
		s["xname"], s["yname"], s["classname"] = c.numeric[0], c.numeric[len(c.numeric)-1], ""
		if c.endsInClasses && c.classes[len(c.classes)-1] != c.numeric[1] {
			s["yname"], s["classname"] = c.numeric[1], c.classes[len(c.classes)-1]
		}
		if labelled := s["classname"] != ""; labelled != classifies(s["model"]) {
			s["model"] = map[bool]string{true: "svm", false: "line"}[labelled]
		}
	}
	o := dataset.Options{Features: []string{s["xname"]}, Target: s["yname"]}
	if s["classname"] != "" {
		o = dataset.Options{Features: []string{s["xname"], s["yname"]}, Target: s["classname"], Labels: true}
	}
	file, table, err := d.readFile(o)
	if err != nil {
		return err
	}
	terms := file.Schema.Terms()
	points := sample{x: mat.Col(nil, slices.Index(terms, s["xname"]), table.X), y: table.Y}
	entries, labels := make([]string, len(table.Y)), strings.Split(d.view.defaults["labels"], "\n")
	var classes []float64
	if o.Labels {
		points.y, classes, labels = mat.Col(nil, slices.Index(terms, s["yname"]), table.X), slices.Compact(slices.Sorted(slices.Values(table.Y))), nil
	}
	for _, class := range classes {
		labels = append(labels, report.Line(file.Schema.Label(class)))
	}
	for i := range entries {
		if entries[i] = exactly(points.x[i], points.y[i]); o.Labels {
			entries[i] += "," + exactly(float64(slices.Index(classes, table.Y[i])))
		}
	}
	s["points"], s["labels"], s["add"] = strings.Join(entries, ";"), strings.Join(labels, "\n"), "0"
	s["curve"] = quotedName(s["yname"]) + " = a + b*" + quotedName(s["xname"])

	read := Card{Name: "file", Title: "Read " + report.Count(len(entries), "row") + " of " + report.Line(s["file"])}
	if file.Dropped > 0 {
		read.note("fails", "left out "+report.Count(file.Dropped, "row")+" with a missing cell")
	}
	for _, note := range file.Notes {
		read.note("", note)
	}
	d.kept["notes"] = memo{s["file"], read}
	return nil
}

var plainName = regexp.MustCompile(`^\pL[\pL\d_]*$`)

func quotedName(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return "`" + name + "`"
}
