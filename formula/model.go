package formula

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula/internal/syntax"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/names"
)

// Model is a formula with a value for each row of some data, such as
// "rate = Vmax*conc/(Km + conc)". It is safe for concurrent use.
type Model struct {
	// Variables names its parameters, in order.
	Variables []string
	// Columns names the columns that its right side reads.
	Columns []string
	// Response is its left side in each row, or nil if the text has none. It must not be
	// modified.
	Response []float64
	Rows     int
	// Problem holds the constraints on the parameters, and their start. It has no objective.
	Problem *Problem

	values     *group // a lane for each row
	parameters func() parameterRoles
}

// ReadModel compiles a model of Options.Data. The left side and its = may be left out.
func ReadModel(text string, options *Options) (model *Model, err error) {
	defer catch(&err)
	s, err := parse(text, cmp.Or(options, &Options{}), (*syntax.Names).ReadModel)
	if err != nil {
		return nil, err
	} else if s.Model == nil {
		return nil, check.BadInput("the text has no model, such as y = a + b*x")
	}
	return s.model(), nil
}

// WithData returns the model of other rows, without parsing it again. If the data lack a
// column that only the left side reads, the new model has no Response.
func (m *Model) WithData(data Data) (model *Model, err error) {
	defer catch(&err)
	s, used := *m.Problem.source, map[string]bool{}
	for key := range s.columns {
		if used[key] = slices.Contains(m.Columns, s.headings[key]) || slices.Contains(data.Names(), s.headings[key]); !used[key] {
			s.Response = nil
		}
	}
	if err := s.loadColumns(data, used); err != nil {
		return nil, err
	}
	return s.model(), nil
}

func (s *source) model() *Model {
	t := s.translator()
	v := t.dense(t.translate(s.Model))
	m := &Model{Rows: v.size(), values: &group{scope: t.scope, tree: s.Model, term: v.Term, lanes: v.size()}}
	for _, key := range slices.Sorted(maps.Keys(s.columns)) {
		if _, read := t.values[key]; read {
			m.Columns = append(m.Columns, s.headings[key])
		}
	}
	if v.form != vector {
		s.Model.Fail("the model must have a value for each row, but is %s: name a column of the data in it (%s)", v.shape, listed(s.columnNames()))
	}
	if s.Response != nil {
		s.Response.Walk(func(n *syntax.Node) {
			if n.Kind == syntax.Name && s.names.Roles[n.Key()] == syntax.Undeclared && n.Text != "pi" && n.Text != "e" {
				n.Fail("%v", names.Unknown("column", n.Text, s.columnNames()))
			}
		})
		left := t.dense(t.translate(s.Response))
		if left.Degree() > 0 {
			s.Response.Fail("the left side must hold only data, but has a parameter")
		} else if common(s.Response, left, v).size() != m.Rows {
			s.Response.Fail("the left side is %s, but the right is %s", left.shape, v.shape)
		}
		m.Response = left.Values(m.Rows)
	}
	m.Problem = t.finish(&group{scope: t.scope, lanes: 1, tree: syntax.NewNumber(0)})
	m.Variables, m.parameters = m.Problem.Variables, sync.OnceValue(m.findRoles)
	return m
}

// String writes the model as a textbook would.
func (m *Model) String() string {
	if s := m.Problem.source; s.Response != nil {
		return s.Response.String() + " = " + s.Model.String()
	}
	return m.values.tree.String()
}

// Function returns the right side in all rows, with its derivatives.
func (m *Model) Function() optmath.VectorFunction {
	return m.values.scope.vectorFunction(m.values.program(), m.Rows)
}

// Block stores the right side in the rows from a given one on. Unless jacobian is nil, it
// stores there the slopes of those rows in each parameter in turn. If the parameters are
// scalars and each row reads only its own data, that takes no memory for the other rows.
func (m *Model) Block(values, jacobian, x []float64, from int) {
	if m.values.scope.fits(x, values, jacobian) {
		m.values.program().Block(values, jacobian, x, from)
	}
}
