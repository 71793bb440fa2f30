package formula

import (
	"cmp"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/formula/internal/syntax"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/names"
)

// MaxLength is the length in bytes from which a text is refused.
const MaxLength = 1_000_000

// Options gives a text what it does not hold itself. It may be nil.
type Options struct {
	// Constraints are further constraints, after those of the text.
	Constraints []string
	// Let defines constants, or overrides those of the text. A value is a float64, an
	// int, a []float64, a mat.Matrix, or a string such as "1/N". Slices and matrices
	// are not copied, and must not change while the problem is in use.
	Let map[string]any
	// Data makes each of its columns that the text names a constant vector.
	Data Data
	// Files reads the files that the text names after an @. If it is nil, it may name none.
	Files Files
	// Formula takes a text with no min or max for the objective. Otherwise such a text
	// is constraints alone.
	Formula bool
	// Maximize asks for the maximum of an objective that has no min or max before it.
	Maximize bool
	// MaxMemory limits, in bytes, what the problem expands to. Zero is
	// [optmath.DefaultMaxMemory].
	MaxMemory int64
}

// Files reads the files that a text names.
type Files interface {
	// Matrix reads the file of "let A = @path".
	Matrix(path string) (mat.Matrix, error)
	// Data opens the file of "data @path".
	Data(path string) (Data, error)
}

// Data is a table of named columns.
type Data interface {
	// Names lists the columns.
	Names() []string
	// Load returns some columns, which must be equally long.
	Load(names []string) ([][]float64, error)
}

// Columns is [Data] that is in memory. Its slices are not copied.
type Columns map[string][]float64

// Names lists the columns in alphabetical order.
func (c Columns) Names() []string { return slices.Sorted(maps.Keys(c)) }

// Load returns the columns of the given names.
func (c Columns) Load(wanted []string) ([][]float64, error) {
	columns := make([][]float64, len(wanted))
	for i, name := range wanted {
		if columns[i] = c[name]; columns[i] == nil {
			return nil, check.BadInput("%w", names.Unknown("column", name, c.Names()))
		}
	}
	return columns, nil
}

// Parse compiles a formula. A mistake in it is a [*SyntaxError].
func Parse(text string) (*Expr, error) {
	problem, err := ParseProblem(text)
	if err != nil {
		return nil, err
	} else if len(problem.Constraints) > 0 {
		return nil, check.BadInput("the text has constraints, which Parse would lose: use ParseProblem")
	}
	return problem.Objective, nil
}

// ParseProblem compiles an objective and constraints with <=, >= or =. A chain
// such as 0 <= x <= 1 gives one constraint for each link.
func ParseProblem(objective string, constraints ...string) (*Problem, error) {
	return Read(objective, &Options{Constraints: constraints, Formula: true})
}

// Read compiles a problem that is typed as a book prints it, such as
//
//	min norm(A x - b)^2 s.t. sum(x) = 1; x >= 0
//
// A mistake in the text is a [*SyntaxError].
func Read(text string, options *Options) (problem *Problem, err error) {
	defer catch(&err)
	options = cmp.Or(options, &Options{})
	s, err := parse(text, options, func(n *syntax.Names, program *syntax.Program, t *syntax.Text) {
		n.ReadProblem(program, t, !options.Formula)
	})
	if err != nil {
		return nil, err
	}
	if options.Maximize && s.Sense > 0 {
		return nil, check.BadInput("the text asks for a minimum, but Options.Maximize for a maximum")
	}
	if s.Objective == nil && len(s.Constraints) == 0 {
		return nil, check.BadInput("the problem has neither an objective nor constraints")
	}
	return s.problem(), nil
}

// source is a problem that has been parsed, with the numbers that it refers to.
type source struct {
	syntax.Program
	names     *syntax.Names
	given     map[string]any // constants by key: a syntax.Node, a float64 or a mat.Matrix
	files     map[string]mat.Matrix
	columns   map[string][]float64 // that the text names, by key
	headings  map[string]string    // of all columns, by key
	maximize  bool
	maxMemory int64
}

func parse(text string, o *Options, read func(*syntax.Names, *syntax.Program, *syntax.Text)) (*source, error) {
	s := &source{
		names: &syntax.Names{Roles: map[string]syntax.Role{}, Indices: map[string]bool{}, Functions: functionNames()},
		given: map[string]any{}, files: map[string]mat.Matrix{}, maximize: o.Maximize, maxMemory: o.MaxMemory,
	}
	var texts []*syntax.Text
	for _, typed := range append([]string{text}, o.Constraints...) {
		texts = append(texts, scan(typed))
		s.names.Survey(texts[len(texts)-1])
	}
	lets := slices.Sorted(maps.Keys(o.Let))
	for _, name := range lets {
		if s.names.Roles[syntax.Key(name)] == syntax.Variable {
			return nil, check.BadInput("Options.Let names %s, which is declared a variable", name)
		}
		s.names.Roles[syntax.Key(name)] = syntax.Constant
	}
	data := s.openData(o)
	for _, name := range lets {
		if err := s.define(name, o.Let[name]); err != nil {
			return nil, err
		}
	}
	s.names.Respell(texts)
	read(s.names, &s.Program, texts[0])
	for _, t := range texts[1:] {
		s.names.ReadConstraints(&s.Program, t)
	}
	used := s.names.Uses(texts)
	for _, value := range s.given {
		if typed, isTyped := value.(*syntax.Node); isTyped {
			typed.Walk(func(n *syntax.Node) { used[n.Key()] = true })
		}
	}
	for _, name := range lets {
		if !used[syntax.Key(name)] {
			return nil, check.BadInput("Options.Let names %s, which the problem does not use%s", name, names.Hint(name, slices.Sorted(maps.Keys(used))))
		}
	}
	s.readFiles(o.Files)
	return s, s.loadColumns(data, used)
}

func scan(text string) *syntax.Text {
	if len(text) >= MaxLength {
		panic(refusal{check.BadInput("the formula is too long: it must be under 1 MB")})
	}
	return syntax.Scan(text)
}

// openData gives the columns their role.
func (s *source) openData(o *Options) Data {
	data := o.Data
	if files := s.names.DataFiles; len(files) > 1 {
		files[1].Fail("the problem has data already; read further files with let y = @FILE")
	} else if data == nil && len(files) == 1 {
		data = fromFile(files[0], o.Files, Files.Data)
	}
	if data != nil {
		s.headings = map[string]string{}
		for _, heading := range data.Names() {
			if key := syntax.Key(heading); s.names.Roles[key] == syntax.Undeclared {
				s.names.Roles[key], s.headings[key] = syntax.Column, heading
			}
		}
	}
	return data
}

func fromFile[T any](file *syntax.Node, files Files, read func(Files, string) (T, error)) T {
	if files == nil {
		file.Fail("files are read only with Options.Files; give the numbers in Options.Let or Options.Data")
	}
	content, err := read(files, file.Text)
	if err != nil {
		panic(refusal{err})
	}
	return content
}

func (s *source) readFiles(files Files) {
	for _, let := range s.Lets {
		if v := let.Value; v.Kind == syntax.File && s.given[let.Name.Key()] == nil && s.files[v.Text] == nil {
			s.files[v.Text] = fromFile(v, files, Files.Matrix)
		}
	}
}

func (s *source) loadColumns(data Data, used map[string]bool) error {
	var keys, headings []string
	for _, key := range slices.Sorted(maps.Keys(s.headings)) {
		if used[key] && (key != "e" || !s.names.Euler) {
			keys, headings = append(keys, key), append(headings, s.headings[key])
		}
	}
	if s.columns = map[string][]float64{}; keys == nil {
		return nil
	}
	columns, err := data.Load(headings)
	if err != nil {
		return err
	} else if len(columns) != len(keys) {
		return check.BadInput("the data gave %d columns for %d names", len(columns), len(keys))
	}
	for i, key := range keys {
		if s.columns[key] = columns[i]; len(columns[i]) == 0 {
			return check.BadInput("the column %s is empty", headings[i])
		} else if err := check.Vector("the column "+headings[i], columns[i], len(columns[0])); err != nil {
			return err
		}
	}
	return nil
}

// define gives a constant its value from outside the text.
func (s *source) define(name string, value any) error {
	switch v := value.(type) {
	case string:
		value = s.names.ReadValue(scan(v))
	case int:
		value = float64(v)
	case []float64:
		if len(v) == 0 {
			return check.BadInput("the constant %s is empty", name)
		}
		value = mat.NewVecDense(len(v), v)
	case float64, mat.Matrix:
	default:
		return check.BadInput("the constant %s is a %T: expected a number, a []float64, a mat.Matrix or a string", name, value)
	}
	s.given[syntax.Key(name)] = value
	return nil
}
