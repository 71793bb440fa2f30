package formula

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula/internal/graph"
	"github.com/optmath/optmath/formula/internal/syntax"
)

// Epigraph is a problem in which new variables and constraints stand for its kinks, as t and
// −t ≤ x ≤ t do for |x|. It has the same minima.
type Epigraph struct {
	// Problem has the variables and the constraints of the original first, and then the new ones.
	*Problem
	OriginalVariables, OriginalConstraints int
	// Cones are further constraints, for Euclidean norms. Their affine entries fall into groups
	// of ConeSizes, and each group (t, u₁, u₂, …) must have ‖u‖ ≤ t.
	Cones     optmath.VectorFunction
	ConeSizes []int
	// Steps tells in words how each kink was replaced.
	Steps []string
	// Kept names the kinks that remain, because they are not convex where they stand.
	Kept []string

	cones *graph.Array
	tight *graph.Program
}

// Kinked reports whether the problem has abs, max, min, huber or a norm of its variables,
// and is no epigraph already.
func (p *Problem) Kinked() bool {
	if p.Objective.scope.rewritten {
		return false
	}
	for _, run := range p.runs() {
		if run[0].G.term.Kinked() {
			return true
		}
	}
	return p.Objective.term.Kinked()
}

// Epigraph rewrites the problem's kinks.
func (p *Problem) Epigraph() *Epigraph {
	n, b := len(p.Variables), graph.NewBuilder()
	rewriter, wider := graph.NewEpigraph(n), &scope{}
	e := &Epigraph{Problem: &Problem{Objective: wider.expr(p.Objective.tree, rewriter.Rewrite(p.Objective.own(), false))}, OriginalVariables: n, OriginalConstraints: len(p.Constraints)}
	for _, run := range p.runs() {
		g := &group{scope: wider, tree: run[0].G.tree, term: rewriter.Rewrite(termOf(b, run), run[0].Equality), lanes: len(run)}
		first := len(e.Constraints)
		e.Constraints = g.appendRows(e.Constraints, run[0].Text, run[0].Equality, run[0].Loosens)
		if len(run) == run[0].G.lanes {
			e.Constraints[first].G.block = run[0].G.block
		}
	}
	newRows := 0
	for _, rows := range rewriter.Rows {
		newRows += rows.Lanes
	}
	e.Constraints = slices.Grow(e.Constraints, newRows)
	for _, rows := range rewriter.Rows {
		e.addRows(rows.Term, rows.Lanes, rows.Equality, rows.Label.(*syntax.Node))
	}
	wider.entries, wider.rewritten = slices.Grow(slices.Clone(p.Variables), rewriter.Variables-n), true
	var tight []graph.Part
	for _, added := range rewriter.Added {
		tight = append(tight, graph.Part{Term: added.Tight, Lanes: added.Size, To: graph.Indices{First: int32(added.Offset - n), Step: 1}})
		name := added.Label.String()
		for range added.Size {
			wider.entries = append(wider.entries, name)
		}
	}
	e.Variables, e.tight = wider.entries, graph.NewProgram(graph.NewSum(rewriter.Variables-n, tight...), n)
	e.cones, e.ConeSizes = rewriter.ConeEntries()
	e.Cones = wider.vectorFunction(graph.NewProgram(e.cones, rewriter.Variables), e.cones.Size)
	e.Steps = describeRules(rewriter.Added)
	for _, label := range rewriter.Kept {
		e.Kept = append(e.Kept, label.String())
	}
	return e
}

func (p *Problem) addRows(term graph.Term, lanes int, equality bool, kink *syntax.Node) {
	g := &group{scope: p.Objective.scope, tree: kink, term: term, lanes: lanes}
	p.Constraints = g.appendRows(p.Constraints, "the bound on "+kink.String(), equality, true)
}

// Lift appends to a point of the original the least values of the new variables, at which the
// objective and the original constraints keep their values.
func (e *Epigraph) Lift(x []float64) []float64 {
	lifted := make([]float64, len(e.Variables))
	if copy(lifted, x); len(x) == e.OriginalVariables {
		e.tight.Values(lifted[e.OriginalVariables:], x)
	}
	return lifted
}

// describeRules calls the new variables t1, t2 and so on.
func describeRules(added []graph.Added) (steps []string) {
	for i := 0; i < len(added); i++ {
		kink, name := added[i].Label.(*syntax.Node), func(k int) string { return "t" + strconv.Itoa(i+k+1) }
		u, t, each := kink.Operands[0].String(), name(0), ""
		if added[i].Size > 1 {
			each = fmt.Sprintf("for each of %d entries, ", added[i].Size)
		}
		var step string
		switch smallest := kink.Text == "min" || kink.Text == "minimum"; added[i].Rule {
		case graph.RuleAbs:
			step = fmt.Sprintf("|%s| becomes %s, with −%[2]s ≤ %[1]s ≤ %[2]s", u, t)
		case graph.RuleParts:
			step = fmt.Sprintf("|%s| becomes %s + %s, with %[1]s = %[2]s − %[3]s and %[2]s, %[3]s ≥ 0", u, t, name(1))
			i++
		case graph.RuleHuber:
			step = fmt.Sprintf("it becomes %[2]s² + 2k(%[3]s + %[4]s), with %[1]s = %[2]s + %[3]s − %[4]s and %[3]s, %[4]s ≥ 0", u, t, name(1), name(2))
			i += 2
		case graph.RuleCone:
			step = fmt.Sprintf("it becomes %s, and the second-order cone keeps the norm at most %[1]s", t)
		case graph.RuleExcess:
			step = fmt.Sprintf("it becomes its last argument %s %s, with %[2]s ≥ 0 and at least the gap to the other", map[bool]string{true: "minus", false: "plus"}[smallest], t)
		case graph.RuleMax:
			if step = fmt.Sprintf("it becomes %s, which is at least each of its terms", t); smallest {
				step = fmt.Sprintf("it becomes −%s, which is at most each of its terms", t)
			}
		}
		steps = append(steps, kink.String()+": "+each+step)
	}
	return steps
}
