package chart

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg/draw"

	"github.com/optmath/optmath/internal/plane"
	"github.com/optmath/optmath/internal/report"
)

// Forces are the terms of the Lagrangian's gradient at a point. They cancel
// where it is stationary.
type Forces struct {
	At       []float64
	Gradient []float64 // of the objective in the user's own sense
	// Ray, if set, is a direction along which the objective improves without limit.
	Ray []float64
	// Infeasible says that no point meets the constraints, so that no force matters.
	Infeasible bool
	pulls      []pull // kept one by one only where they can be drawn so
}

// pull is λᵢ∇gᵢ, for the constraint i.
type pull struct {
	constraint int
	vector     []float64
}

// AddPull adds the term of constraint i.
func (f *Forces) AddPull(i int, multiplier float64, gradient []float64) {
	if len(f.pulls) == 0 || len(gradient) <= mostVariables {
		f.pulls = append(f.pulls, pull{i, make([]float64, len(gradient))})
	}
	floats.AddScaled(f.pulls[len(f.pulls)-1].vector, multiplier, gradient)
}

// Balance shows the feasible region, with the forces as arrows at their point.
// With more than two variables, they are bars. Paths that led there are drawn too.
func Balance(problem Problem, forces Forces, paths ...*Path) *Figure {
	f := &Figure{title: problem.Title}
	if problem.placeable() {
		p := problem.landscape(paths, forces.At)
		if forces.Infeasible {
			p.title, forces.Gradient = "No feasible point was found", make([]float64, len(forces.At))
			p.entries = slices.DeleteFunc(p.entries, func(e entry) bool { return e.fill != nil })
		}
		problem.drawCentralPath(p)
		for _, t := range problem.tracks(p, paths) {
			if t.line.Width = bold; problem.CentralPath != nil {
				t.line.Width = 0
			}
			p.layers = append(p.layers, t.draw)
		}
		problem.drawVertices(p, problem.place(forces.At))
		problem.drawArrows(p, forces)
		f.panels = append(f.panels, p)
	} else {
		f.panels = append(f.panels, problem.barPanel(forces))
	}
	// The simplex method does not converge, but arrives.
	if residuals := residualPanel(paths); residuals != nil && paths[0].Name == "simplex" {
		f.spare = append(f.spare, residuals)
	} else if residuals != nil && paths[0].Name == "barrier" && barrierWeight.reportedBy(paths) {
		// Each round ends at a minimum, so its gradient is only rounding, which grows as μ falls.
		f.panels, f.spare = append(f.panels, history(barrierWeight, paths)), append(f.spare, residuals)
	} else if residuals != nil {
		f.panels = append(f.panels, residuals)
	}
	return f
}

const longestArrow = 0.18 // of the frame

func (f Forces) totalPull() []float64 {
	total := make([]float64, len(f.Gradient))
	for _, pull := range f.pulls {
		floats.Add(total, pull.vector)
	}
	return total
}

// drawArrows draws the forces to one scale, at which the longest fits the frame.
func (problem Problem) drawArrows(p *panel, forces Forces) {
	at, total := problem.place(forces.At), forces.totalPull()
	inPlane := func(force []float64) point {
		if len(force) == 1 {
			return point{force[0], 0}
		}
		return point{force[0], force[1]}
	}
	share := func(force []float64) float64 {
		return math.Hypot(inPlane(force).x/p.x.length(), inPlane(force).y/p.y.length())
	}
	longest := max(share(forces.Gradient), share(total))
	for _, pull := range forces.pulls {
		longest = max(longest, share(pull.vector))
	}
	// Where borders touch, huge multipliers cancel each other and would dwarf the gradient.
	const mostBeyond = 20
	if slope := share(forces.Gradient); slope > 0 && longest > mostBeyond*slope {
		longest = slope
	}
	tip := func(force []float64) point {
		scale := longestArrow / max(longest, share(force))
		return point{at.x + scale*inPlane(force).x, at.y + scale*inPlane(force).y}
	}
	labelled := func(text string, c color.RGBA, tip point) {
		p.arrow("", c, at, tip)
		p.labels = append(p.labels, label{text: text, color: darker(c), size: textSize + 1, rank: arrowRank, seats: around(tip, at)})
	}
	if forces.Ray != nil {
		problem.drawRay(p, at, inPlane(forces.Ray))
	}
	const invisible = 0.01
	acting := slices.DeleteFunc(slices.Clone(forces.pulls), func(pull pull) bool { return !(share(pull.vector) > invisible*longest) })
	// At a maximum the terms add up to ∇f itself, and at a minimum to its opposite.
	remainder := floats.AddScaledTo(make([]float64, len(total)), total, -1, forces.Gradient)
	coincide := problem.Maximize && share(remainder) < invisible*longest
	for _, pull := range acting {
		name := "λ∇g"
		if i := subscript(pull.constraint + 1); len(problem.Constraints) > 1 {
			name = "λ" + i + "∇g" + i
		}
		if len(acting) == 1 && coincide {
			labelled("∇f = "+name, vermilion, tip(forces.Gradient))
			break
		}
		if share(pull.vector) > longest {
			name += " (cut short)"
		} else if len(acting) == 2 { // the parallelogram of their sum
			p.plot("", stroke(grey, thin, 2, 2), tip(pull.vector), tip(total))
		}
		labelled(name, constraintColor(pull.constraint), tip(pull.vector))
	}
	if len(acting) > 1 && !coincide {
		labelled("Σλ∇g", ink, tip(total))
	}
	if share(forces.Gradient) > invisible*longest && (len(acting) != 1 || !coincide) {
		labelled("∇f", vermilion, tip(forces.Gradient))
	}
	p.mark(marker(ink, dot+1.5, draw.CircleGlyph{}), at)
	place := p.coordinates(at)
	if len(forces.At) == 1 {
		place = problem.Variables[0] + " = " + rounded(at.x, p.x.length())
	}
	p.labels = append(p.labels, label{text: place, color: ink, size: textSize, rank: pointRank, seats: around(at, at)})
}

// drawRay draws a direction from a point to the edge of the frame.
func (problem Problem) drawRay(p *panel, from, direction point) {
	scale := 2 / max(math.Abs(direction.x)/p.x.length(), math.Abs(direction.y)/p.y.length())
	p.arrow("ray along which the objective improves without limit", blue, from, point{from.x + scale*direction.x, from.y + scale*direction.y})
}

// drawCentralPath draws the curve that a barrier's iterates lie on, and marks where
// μ is a power of ten, as far as those places can be told apart.
func (problem Problem) drawCentralPath(p *panel) {
	if problem.CentralPath == nil {
		return
	}
	const apart = 0.03 // of the frame
	var points []point
	marked := problem.CentralPath[len(problem.CentralPath)-1].X
	for _, central := range slices.Backward(problem.CentralPath) {
		at := problem.place(central.X)
		points = append(points, at)
		if math.Abs(math.Remainder(math.Log10(central.Mu), 1)) < plane.Rounding && plane.Distance(central.X, marked) > apart*p.x.length() {
			marked = central.X
			p.mark(marker(ink, dot, draw.CircleGlyph{}), at)
			p.labels = append(p.labels, label{text: "μ = " + report.Number(central.Mu), color: ink, size: textSize - 1,
				rank: vertexRank, spare: true, seats: around(at, at)})
		}
	}
	p.plot("central path", stroke(ink, normal), points...)
}

// barPanel shows the forces on each variable, or on those that bear the most.
func (problem Problem) barPanel(forces Forces) *panel {
	const mostBars, barWidth = 12, 0.3
	total, pullName := forces.totalPull(), "Σλ∇g"
	if problem.Maximize {
		floats.Scale(-1, total)
		pullName = "−" + pullName
	}
	load := func(j int) float64 { return max(math.Abs(forces.Gradient[j]), math.Abs(total[j])) }
	shown := make([]int, len(total))
	for j := range shown {
		shown[j] = j
	}
	slices.SortStableFunc(shown, func(a, b int) int { return cmp.Compare(load(b), load(a)) })
	shown = shown[:min(len(shown), mostBars)]
	slices.Sort(shown)

	p := &panel{x: axis{label: "variable"}, y: axis{label: "term of the Lagrangian's gradient", span: spanOf(0)}}
	if len(shown) < len(total) {
		p.x.label = fmt.Sprintf("the %d of %d variables with the largest terms", len(shown), len(total))
	}
	var variables []string
	for i, j := range shown {
		x := float64(i)
		variables = append(variables, problem.Variables[j])
		p.y.include(forces.Gradient[j], total[j])
		p.add("∇f", style{fill: vermilion}, func(on surface) { on.box(vermilion, point{x - barWidth, 0}, point{x, forces.Gradient[j]}) })
		p.add(pullName, style{fill: sky}, func(on surface) { on.box(sky, point{x, 0}, point{x + barWidth, total[j]}) })
		p.plot("what is left", marker(ink, dot, draw.CircleGlyph{}), point{x, forces.Gradient[j] + total[j]})
	}
	p.x.name(variables, panelWidth)
	p.y.span = p.y.padded(curvePadding)
	p.level("", stroke(ink, hairline), 0)
	return p
}
