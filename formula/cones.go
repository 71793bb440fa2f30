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

// tails returns the entries of their u, each going to its cone.
func (r coneRows) tails(cones []int) (u graph.Part) {
	var places, owners []int
	for i, c := range cones {
		for k := r.starts[c] + 1; k < r.starts[c+1]; k++ {
			places, owners = append(places, k), append(owners, i)
		}
	}
	u.Lanes, u.To = len(places), r.Indices(len(places), func(k int) int { return owners[k] })
	u.Term = r.Load(r.entries, r.Indices(u.Lanes, func(k int) int { return places[k] }), u.Lanes)
	return u
}

// addNorms adds √(‖u‖² + width²) ≤ t for the cones that are not at their tips, and returns those that are.
func (r coneRows) addNorms(width float64, atTip []bool) (tips []int) {
	var free []int
	for c, at := range atTip {
		if at {
			tips = append(tips, c)
		} else {
			free = append(free, c)
		}
	}
	if free != nil {
		u := r.tails(free)
		u.Term = r.Power(u.Term, graph.Constant(2))
		norm := r.Power(r.Sum(r.Collect(len(free), u), graph.Constant(width*width)), graph.Constant(0.5))
		r.problem.addRows(r.Sum(norm, r.heads(free).Negated()), len(free), false, coneNode)
	}
	return tips
}

// Smoothed returns the problem with √(‖u‖² + width²) ≤ t for each cone, or with u = 0 and
// t ≥ 0 for one that is at its tip. There is one entry of atTip for each cone.
func (e *Epigraph) Smoothed(width float64, atTip []bool) *Problem {
	r := e.newConeRows()
	if tips := r.addNorms(width, atTip); tips != nil {
		u := r.tails(tips)
		r.problem.addRows(u.Term, u.Lanes, true, coneNode)
		r.problem.addRows(r.heads(tips).Negated(), len(tips), false, coneNode)
	}
	return r.problem
}

// Plane is the constraint Slopesᵀu ≤ t on a cone's entries. If the norm of Slopes is at most 1,
// every point of the cone satisfies it.
type Plane struct {
	Cone   int
	Slopes []float64
}

// Relaxed returns the problem with ‖u‖ ≤ t for each cone that is not at its tip, and with the
// planes in place of the others.
func (e *Epigraph) Relaxed(atTip []bool, planes []Plane) *Problem {
	r := e.newConeRows()
	r.addNorms(0, atTip)
	var cones []int
	var slopes []float64
	for _, p := range planes {
		cones, slopes = append(cones, p.Cone), append(slopes, p.Slopes...)
	}
	if cones != nil {
		u := r.tails(cones)
		u.Term = r.Multiply(graph.Column(slopes), u.Term)
		r.problem.addRows(r.Sum(r.Collect(len(cones), u), r.heads(cones).Negated()), len(cones), false, coneNode)
	}
	return r.problem
}
