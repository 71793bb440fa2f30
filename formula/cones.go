package formula

import (
	"slices"

	"github.com/optmath/optmath/formula/internal/graph"
	"github.com/optmath/optmath/formula/internal/syntax"
)

// A solver for smooth problems takes no cones. These methods put smooth constraints in their
// place, after all the others.

var coneNode = &syntax.Node{Kind: syntax.Name, Text: "a norm"}

// coneRows picks entries of the cones.
type coneRows struct {
	*graph.Builder
	entries *graph.Array
	starts  []int // where each cone begins, and the last one ends
	problem *Problem
}

func (e *Epigraph) newConeRows() coneRows {
	r := coneRows{graph.NewBuilder(), e.cones, make([]int, 1, len(e.ConeSizes)+1), &Problem{
		Variables: e.Variables, Objective: e.Objective, Constraints: slices.Clip(e.Constraints),
	}}
	for c, size := range e.ConeSizes {
		r.starts = append(r.starts, r.starts[c]+size)
	}
	return r
}

// heads returns the t of each of the given cones.
func (r coneRows) heads(cones []int) graph.Term {
	return r.Load(r.entries, r.Indices(len(cones), func(i int) int { return r.starts[cones[i]] }), len(cones))
}

// tails returns the entries of their u, each going to its cone, and where those lie.
func (r coneRows) tails(cones []int) (u graph.Part, places []int) {
	var owners []int
	for i, c := range cones {
		for k := r.starts[c] + 1; k < r.starts[c+1]; k++ {
			places, owners = append(places, k), append(owners, i)
		}
	}
	u.Lanes, u.To = len(places), r.Indices(len(places), func(k int) int { return owners[k] })
	u.Term = r.Load(r.entries, r.Indices(u.Lanes, func(k int) int { return places[k] }), u.Lanes)
	return u, places
}

// Smoothed returns the problem with √(‖u‖² + width²) ≤ t for each cone, or with u = 0 and
// t ≥ 0 for one that is pinned to its tip. There is one entry of pinned for each cone.
func (e *Epigraph) Smoothed(width float64, pinned []bool) *Problem {
	r := e.newConeRows()
	var free, tips []int
	for c := range e.ConeSizes {
		if pinned[c] {
			tips = append(tips, c)
		} else {
			free = append(free, c)
		}
	}
	if free != nil {
		u, _ := r.tails(free)
		u.Term = r.Power(u.Term, graph.Constant(2))
		r.Label = coneNode
		norm := r.Power(r.Sum(r.Collect(len(free), u), graph.Constant(width*width)), graph.Constant(0.5))
		r.problem.addRows(r.Sum(norm, r.heads(free).Negated()), len(free), false, coneNode)
	}
	if tips != nil {
		u, _ := r.tails(tips)
		r.problem.addRows(u.Term, u.Lanes, true, coneNode)
		r.problem.addRows(r.heads(tips).Negated(), len(tips), false, coneNode)
	}
	return r.problem
}

// Cut returns the problem with sᵀu ≤ t for each cone. The slopes s are laid out as the cones'
// entries are. If each has a norm of at most 1, every point of the cone satisfies its cut.
func (e *Epigraph) Cut(slopes []float64) *Problem {
	r := e.newConeRows()
	all := make([]int, len(e.ConeSizes))
	for c := range all {
		all[c] = c
	}
	if len(all) > 0 {
		u, places := r.tails(all)
		s := make([]float64, len(places))
		for k, place := range places {
			s[k] = slopes[place]
		}
		u.Term = r.Multiply(graph.Column(s), u.Term)
		r.problem.addRows(r.Sum(r.Collect(len(all), u), r.heads(all).Negated()), len(all), false, coneNode)
	}
	return r.problem
}
