package formula

import (
	"iter"
	"maps"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula/internal/graph"
	"github.com/optmath/optmath/formula/internal/syntax"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/names"
)

// Problem is an objective to minimize and its constraints, all over the same
// variables.
type Problem struct {
	// Variables names each entry of a point, such as "y" or "X[2,3]".
	Variables []string
	// Shapes says which of those entries form a vector or a matrix.
	Shapes []Shape
	// Objective is to be minimized. Under Maximize it is the negative of the typed
	// one, and with NoObjective it is 0.
	Objective             *Expr
	Maximize, NoObjective bool
	Constraints           []Constraint
	// Start is the point that the text and [Problem.SetStart] give, and 0 where they do not.
	Start []float64

	source  *source
	scope   *scope
	started []bool // whether each entry of Start was given
}

// Implicit returns the names that are variables only because they are nothing else: no
// statement declares them, and they were given no start.
func (p *Problem) Implicit() (names []string) {
	for _, s := range p.Shapes {
		if p.scope != nil && p.scope.declarations[s.Key].Name == nil && !p.started[s.Offset] {
			names = append(names, s.Name)
		}
	}
	return names
}

// Shape is a scalar, vector or matrix variable.
type Shape struct {
	// Name is as it was first typed, and Key is the plain x1 for each of x1, x_1 and x₁.
	Name, Key string
	// Offset is where it begins in a point. A matrix follows row after row.
	Offset int
	// Lengths has no entry for a scalar, one for a vector and two for a matrix.
	Lengths []int
	// First is the lowest index of each dimension.
	First [2]int
}

// Of returns the variable's part of a point.
func (s Shape) Of(x []float64) []float64 {
	size := 1
	for _, length := range s.Lengths {
		size *= length
	}
	return x[s.Offset:][:size:size]
}

// Value returns the entries that a variable has in a point, or nil for an unknown name.
func (p *Problem) Value(name string, x []float64) []float64 {
	for _, s := range p.Shapes {
		if s.Key == syntax.Key(name) && len(x) == len(p.Variables) {
			return s.Of(x)
		}
	}
	return nil
}

// With returns the problem with another value for a constant or a column, of a type
// that [Options.Let] takes. It does not parse the text again, and leaves p as it is.
func (p *Problem) With(name string, value any) (changed *Problem, err error) {
	defer catch(&err)
	if p.source == nil {
		return nil, check.BadInput("only a problem that was read from a text has constants")
	}
	s, key := *p.source, syntax.Key(name)
	if s.names.Roles[key] != syntax.Constant && s.columns[key] == nil {
		constants := slices.DeleteFunc(slices.Sorted(maps.Keys(s.names.Roles)), func(key string) bool { return s.names.Roles[key] != syntax.Constant })
		return nil, check.BadInput("%w", names.Unknown("constant", name, constants))
	}
	s.given = maps.Clone(s.given)
	if err := s.define(name, value); err != nil {
		return nil, err
	}
	return s.problem(), nil
}

// runs yields the constraints in runs whose formulas follow each other in one group, each
// with the place of its first.
func (p *Problem) runs() iter.Seq2[int, []Constraint] {
	return func(yield func(int, []Constraint) bool) {
		for start, end := 0, 0; start < len(p.Constraints); start = end {
			first := p.Constraints[start]
			for end++; end < len(p.Constraints); end++ {
				if c := p.Constraints[end]; *c.G != (Expr{first.G.group, first.G.output + end - start}) || c.Equality != first.Equality {
					break
				}
			}
			if !yield(start, p.Constraints[start:end]) {
				return
			}
		}
	}
}

// termOf returns a lane for each constraint of a run.
func termOf(b *graph.Builder, run []Constraint) graph.Term {
	return b.Gather(run[0].G.term, graph.Indices{First: int32(run[0].G.output), Step: 1}, len(run))
}

// ConstraintFunction returns the G of all constraints as one function, with its sparse
// Jacobian and Hessian. Time and memory follow their non-zeros.
func (p *Problem) ConstraintFunction() optmath.VectorFunction {
	b := graph.NewBuilder()
	var parts []graph.Part
	for start, run := range p.runs() {
		parts = append(parts, graph.Part{Term: termOf(b, run), Lanes: len(run), To: graph.Indices{First: int32(start), Step: 1}})
	}
	c := p.Objective.scope
	return c.vectorFunction(graph.NewProgram(graph.NewSum(len(p.Constraints), parts...), len(c.entries)), len(p.Constraints))
}

// Lagrangian returns f + Σ λᵢgᵢ as a formula in x. It panics unless there is
// one multiplier for each constraint.
func (p *Problem) Lagrangian(lambda []float64) *Expr {
	if len(lambda) != len(p.Constraints) {
		panic("formula: the Lagrangian needs one multiplier for each constraint")
	}
	b := graph.NewBuilder()
	terms, trees := []graph.Term{p.Objective.own()}, []syntax.Operand{{Node: p.Objective.tree}}
	for start, run := range p.runs() {
		var rows []int // those with a multiplier, as the others may be outside their domain
		var weights []float64
		for i, weight := range lambda[start:][:len(run)] {
			if weight != 0 {
				rows, weights = append(rows, i), append(weights, weight)
			}
		}
		if rows == nil {
			continue
		}
		g := b.Gather(termOf(b, run), b.Indices(len(rows), func(i int) int { return rows[i] }), len(rows))
		terms = append(terms, b.Collect(1, graph.Part{Term: b.Multiply(graph.Column(weights), g), Lanes: len(rows)}))
		factor := syntax.NewNumber(weights[0])
		if run[0].G.lanes > 1 {
			factor = syntax.Apply(syntax.Transpose, &syntax.Node{Kind: syntax.Name, Text: "λ"})
		}
		trees = append(trees, syntax.Operand{Node: syntax.Apply(syntax.Product, factor, run[0].G.tree)})
	}
	return p.Objective.scope.expr(syntax.Chain(syntax.Sum, trees), b.Sum(terms...))
}

// Convex reports whether the problem is proved convex: the objective and the
// inequalities are convex, and the equalities are affine.
func (p *Problem) Convex() bool { return p.proved(graph.NewProver(len(p.Variables))) }

// ConvexWithinBounds is Convex for the region where the variables have the signs
// that their bounds give them, as 1/x is for x ≥ 1. A KKT point is then a global
// minimum, but the Lagrangian, which ranges over all x, need not be convex.
func (p *Problem) ConvexWithinBounds() bool {
	prover, bounds := graph.NewProver(len(p.Variables)), p.Bounds()
	for j := range p.Variables {
		if bounds.Lower[j] >= 0 {
			prover.Assume(j, 1)
		} else if bounds.Upper[j] <= 0 {
			prover.Assume(j, -1)
		}
	}
	return p.proved(prover)
}

func (p *Problem) proved(prover *graph.Prover) bool {
	b := graph.NewBuilder()
	for _, run := range p.runs() {
		if !run[0].G.Affine() && (run[0].Equality || !prover.Convex(termOf(b, run))) {
			return false
		}
	}
	return prover.Convex(p.Objective.own())
}
