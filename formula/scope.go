package formula

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/formula/internal/graph"
	"github.com/optmath/optmath/formula/internal/syntax"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/names"
	"github.com/optmath/optmath/sparse"
)

// scope gives the names of one problem their meaning. Its maps are by key.
type scope struct {
	outermost    *frame
	definitions  map[string]*syntax.Node // of let
	declarations map[string]syntax.Var
	inferred     map[string]int // the lengths of vectors that no statement declares
	values       map[string]value
	pending      map[string]bool // being translated
	variables    map[string]*variable

	rewritten bool     // whether its formulas differ from their trees, as in an epigraph
	entries   []string // the name of each entry of a point; nil until all are known
}

type variable struct {
	name  string // as first spelled
	array *graph.Array
	shape
}

func newScope(s *source) *scope {
	c := &scope{
		outermost: &frame{count: 1}, definitions: map[string]*syntax.Node{}, declarations: map[string]syntax.Var{},
		inferred: map[string]int{}, values: map[string]value{}, pending: map[string]bool{}, variables: map[string]*variable{},
	}
	once := func(name *syntax.Node) string {
		if key := name.Key(); c.definitions[key] != nil || c.declarations[key].Name != nil {
			name.Fail("%s is declared twice", name.Text)
		}
		return name.Key()
	}
	for _, let := range s.Lets {
		c.definitions[once(let.Name)] = let.Value
	}
	for _, v := range s.Vars {
		c.declarations[once(v.Name)] = v
	}
	for key, given := range s.given {
		delete(c.definitions, key)
		if typed, isTyped := given.(*syntax.Node); isTyped {
			c.definitions[key] = typed
		}
	}
	return c
}

func (t *translator) named(n *syntax.Node) value {
	key := n.Key()
	for f := t.frame; f.outer != nil; f = f.outer {
		if f.name == key {
			return value{Term: f.term, shape: scalarShape, frame: f}
		}
	}
	v, known := t.values[key]
	if known {
		return v
	}
	if t.pending[key] {
		n.Fail("%s is defined by itself, in a circle", n.Text)
	}
	frame, reducing := t.frame, t.reducing
	t.frame, t.reducing, t.pending[key] = t.outermost, 0, true
	v = t.meaning(n, key)
	t.frame, t.reducing, t.values[key] = frame, reducing, v
	delete(t.pending, key)
	return v
}

// meaning translates a name when it is first met.
func (t *translator) meaning(n *syntax.Node, key string) value {
	switch declaration := t.declarations[key]; {
	case t.definitions[key] != nil:
		return t.translate(t.definitions[key])
	case t.given[key] != nil:
		return t.fromGo(n.Text, t.given[key], false)
	case declaration.Name != nil:
		return t.newVariable(declaration.Name, t.declaredShape(declaration))
	case t.columns[key] != nil:
		return value{Term: graph.Column(t.columns[key]), shape: vectorOf(len(t.columns[key])), frame: t.outermost}
	case n.Quoted:
		n.Fail("%v", names.Unknown("column", n.Text, t.columnNames()))
	case key == "pi" || key == "π":
		return t.scalar(graph.Constant(math.Pi))
	case key == "e" && (t.names.Euler || t.entries != nil):
		return t.scalar(graph.Constant(math.E))
	case t.inferred[key] > 0:
		return t.newVariable(n, vectorOf(t.inferred[key]))
	}
	if entry, isEntry := t.numberedEntry(n, key); isEntry {
		return entry
	}
	t.checkNewName(n, key)
	return t.newVariable(n, scalarShape)
}

// numberedEntry reads x2 as x[2], if x is a vector.
func (t *translator) numberedEntry(n *syntax.Node, key string) (entry value, isEntry bool) {
	stem, digits := syntax.Numbered(key)
	if digits == "" || t.pending[stem] || t.names.Roles[stem] == syntax.Column || t.names.Roles[stem] == syntax.Undeclared && t.inferred[stem] == 0 {
		return value{}, false
	}
	base := &syntax.Node{Kind: syntax.Name, Text: stem, Place: n.Place}
	whole := t.named(base)
	number, _ := strconv.ParseFloat(digits, 64)
	indices := []float64{number}
	switch {
	case whole.form == scalar:
		return value{}, false
	case whole.form == matrix && len(digits) == 2:
		indices = []float64{float64(digits[0] - '0'), float64(digits[1] - '0')}
	case whole.form == matrix, number <= float64(whole.first[0]), number > float64(whole.first[0]+whole.size()):
		n.Fail("%s is no entry of %s, which is %s; declare var %[1]s if it is a variable of its own", n.Text, stem, whole.shape)
	}
	operands := []*syntax.Node{base}
	for _, index := range indices {
		operands = append(operands, &syntax.Node{Kind: syntax.Number, Text: digits, Value: index, Place: n.Place})
	}
	return t.translate(syntax.Apply(syntax.Index, operands...)), true
}

// checkNewName refuses a name that was hardly meant as a new variable.
func (t *translator) checkNewName(n *syntax.Node, key string) {
	if t.entries != nil {
		n.Fail("%v", names.Unknown("name", n.Text, slices.Sorted(maps.Keys(t.values))))
	}
	if t.names.Indices[key] {
		n.Fail("%[1]s is an index elsewhere, but has no range here: add for %[1]s = 1..n, or declare var %[1]s", n.Text)
	}
	if stem, index, found := strings.Cut(key, "_"); found && len(index) == 1 && t.names.Roles[stem] == syntax.Variable && t.declarations[stem].Sizes != nil {
		n.Fail("%[1]s has no range here: add for %[1]s = 1..n, or declare var %[2]s", index, n.Text)
	}
	if letters := []rune(key); len(letters) == 2 && len(t.names.Indices) > 0 {
		if first, second := string(letters[0]), string(letters[1]); t.names.Indices[second] && t.names.Roles[first] != syntax.Undeclared ||
			t.names.Indices[first] && (t.names.Indices[second] || t.names.Roles[second] != syntax.Undeclared) {
			n.Fail("write %[1]s[%[2]s] for an entry or %[1]s*%[2]s for a product, or declare var %[3]s", first, second, n.Text)
		}
	}
	if stem, digits := syntax.Numbered(key); t.headings != nil {
		var unused []string
		for _, heading := range t.columnNames() {
			if other := syntax.Key(heading); t.columns[other] == nil && (len(key) > 3 && digits == "" || len(key) > 1 && strings.EqualFold(key, other)) {
				unused = append(unused, heading)
			}
		}
		if near := names.Nearest(n.Text, unused); near != "" {
			n.Fail("unknown column %q: did you mean %q? If it is a variable, declare var %[1]s", n.Text, near)
		} else if stem == "column" && digits != "" {
			n.Fail("%v", names.Unknown("column", n.Text, t.columnNames()))
		}
	}
}

func (s *source) columnNames() []string {
	return slices.SortedFunc(maps.Values(s.headings), syntax.CompareNaturally)
}

func (t *translator) declaredShape(v syntax.Var) shape {
	if len(v.Sizes) > 2 {
		v.Sizes[2].Fail("a variable has at most two indices")
	}
	s := scalarShape
	s.form = [...]form{scalar, vector, matrix}[len(v.Sizes)]
	lengths := [2]float64{1, 1}
	for k, size := range v.Sizes {
		switch {
		case size.Kind != syntax.Span:
			lengths[k] = t.number(size, true)
		case len(size.Operands) == 2:
			from := t.number(size.Operands[0].Node, true)
			s.first[k], lengths[k] = int(from)-1, t.number(size.Operands[1].Node, true)-from+1
		default:
			size.Fail("expected a length, or a range such as 0..n")
		}
		if lengths[k] < 1 {
			size.Fail("%s would have no entries: its length here is %g", v.Name.Text, lengths[k])
		}
	}
	counted(v.Name, lengths[0]*lengths[1])
	s.rows, s.cols = int(lengths[0]), int(lengths[1])
	return s
}

func (t *translator) newVariable(n *syntax.Node, s shape) value {
	const bytesPerEntry = 64 // its name, and the vectors of a program
	t.at = n
	t.Spend(bytesPerEntry * (s.size() - 1))
	v := &variable{n.Text, graph.NewVariable(s.size()), s}
	t.variables[n.Key()] = v
	return value{Term: t.Whole(v.array), shape: s, frame: t.outermost}
}

// fromGo takes a number or a matrix. One column is a vector, and in a file one row too.
func (t *translator) fromGo(name string, given any, fromFile bool) value {
	m, isMatrix := given.(mat.Matrix)
	if !isMatrix {
		m = mat.NewVecDense(1, []float64{given.(float64)})
	}
	v := t.scalar(graph.Constant(1))
	v.shape = matrixOf(m.Dims())
	var entries []float64
	switch m := m.(type) {
	case *sparse.CSR:
		if err := m.Validate(); err != nil {
			panic(refusal{check.BadInput("the constant %s: %w", name, err)})
		}
		v.sparse, entries = m, m.Value
	case mat.RawMatrixer:
		if raw := m.RawMatrix(); raw.Stride == raw.Cols {
			entries = raw.Data[:v.size()]
		}
	case mat.RawVectorer:
		if raw := m.RawVector(); raw.Inc == 1 {
			entries = raw.Data[:v.size()]
		}
	}
	if v.size() > 0 && v.sparse == nil && entries == nil {
		entries = t.Floats(v.size())
		mat.NewDense(v.rows, v.cols, entries).Copy(m)
	}
	if v.size() == 0 || !kernel.AllFinite(entries) {
		panic(refusal{check.BadInput("the constant %s must have entries, and all of them finite", name)})
	}
	if v.sparse == nil {
		v.Term = graph.Column(entries)
	}
	if !isMatrix || fromFile && v.size() == 1 {
		v.shape = scalarShape
	} else if v.cols == 1 || fromFile && v.rows == 1 {
		v = t.dense(v)
		v.shape = vectorOf(v.size())
	}
	return v
}
