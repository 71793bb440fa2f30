package formula

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/optmath/optmath/formula/internal/syntax"
	"github.com/optmath/optmath/internal/guess"
)

// Linear marks parameters in which the model is affine, all together: a and c in
// a·exp(−kt) + c. Of two that multiply each other it takes the outer one. It returns nil
// if the rows do not each read the same parameters and their own data alone.
func (m *Model) Linear() []bool { return slices.Clone(m.parameters().linear) }

// Unused names the parameters that the model does not hold, as when only a constraint does.
func (m *Model) Unused() []string { return slices.Clone(m.parameters().unused) }

type parameterRoles struct {
	linear []bool
	unused []string
}

func (m *Model) findRoles() (roles parameterRoles) {
	variables, ok := m.values.term.Scalars()
	if !ok {
		return roles
	}
	roles.linear = make([]bool, len(m.Variables))
	for _, j := range variables {
		roles.linear[j] = true
		roles.linear[j] = m.values.term.AffineIn(roles.linear)
	}
	for j, name := range m.Variables {
		if !slices.Contains(variables, j) {
			roles.unused = append(roles.unused, name)
		}
	}
	return roles
}

// Curve returns the right side in the form from which package curvefit takes the scales of
// its parameters, or nil if it has no such form.
func (m *Model) Curve() *guess.Term {
	if m.parameters().linear == nil {
		return nil
	}
	return m.values.term.Curve()
}

// Column returns the rows of one of the model's Columns, which must not be modified.
func (m *Model) Column(name string) []float64 { return m.Problem.source.columns[syntax.Key(name)] }

// Start returns the start of each parameter, which is NaN where none was given.
func (m *Model) Start() []float64 {
	start := slices.Clone(m.Problem.Start)
	for j := range start {
		if !m.Problem.started[j] {
			start[j] = math.NaN()
		}
	}
	return start
}

// Left returns the left side as a textbook would write it, or "" if there is none.
func (m *Model) Left() string {
	if left := m.Problem.source.Response; left != nil {
		return left.String()
	}
	return ""
}

// Definition returns a text from which ReadModel makes the right side again: its declarations,
// its constants and the formula. It leaves out the constants that are matrices from outside the text.
func (m *Model) Definition() string {
	var text strings.Builder
	s := m.Problem.source
	for _, key := range slices.Sorted(maps.Keys(s.given)) {
		switch value := s.given[key].(type) {
		case float64:
			fmt.Fprintf(&text, "let %s = %s; ", key, strconv.FormatFloat(value, 'g', -1, 64))
		case *syntax.Node:
			fmt.Fprintf(&text, "let %s = %s; ", key, value)
		}
	}
	for _, let := range s.Lets {
		if s.given[let.Name.Key()] == nil {
			fmt.Fprintf(&text, "let %s = %s; ", let.Name, let.Value)
		}
	}
	for _, v := range s.Vars {
		declared := v.Name
		if len(v.Sizes) > 0 {
			declared = syntax.Apply(syntax.Index, append([]*syntax.Node{v.Name}, v.Sizes...)...)
		}
		fmt.Fprintf(&text, "var %s; ", declared)
	}
	return text.String() + s.Model.String()
}
