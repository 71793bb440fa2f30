package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg/draw"
)

// Forces are the terms of the Lagrangian's gradient at a point. They cancel
// where it is stationary.
type Forces struct {
	At       []float64
	Gradient []float64
	pulls    []pull // kept one by one only where they can be drawn so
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
		for _, t := range problem.tracks(p, paths) {
			p.layers = append(p.layers, t.draw)
		}
		problem.drawArrows(p, forces)
		f.panels = append(f.panels, p)
	} else {
		f.panels = append(f.panels, problem.barPanel(forces))
	}
	if residuals := residualPanel(paths); residuals != nil {
		f.panels = append(f.panels, residuals)
	}
	return f
}

const (
	pullName     = "sum of λ × gradient of g"
	longestArrow = 0.2 // of the frame
)

func (problem Problem) gradientName() string {
	if problem.Maximize {
		return "gradient of −f"
	}
	return "gradient of f"
}

func (f Forces) totalPull() []float64 {
	total := make([]float64, len(f.Gradient))
	for _, pull := range f.pulls {
		floats.Add(total, pull.vector)
	}
	return total
}

// drawArrows draws all forces to one scale, at which the longest fits the frame.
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
	tip := func(force []float64) point {
		return point{at.x + longestArrow*inPlane(force).x/longest, at.y + longestArrow*inPlane(force).y/longest}
	}
	const invisible = 0.01
	acting := 0
	for _, pull := range forces.pulls {
		if share(pull.vector) > invisible*longest {
			acting++
			name := fmt.Sprintf("λ × gradient of g, for %s", problem.Constraints[pull.constraint].Name)
			p.arrow(name, constraintColor(pull.constraint), at, tip(pull.vector))
		}
	}
	if acting > 1 {
		p.arrow(pullName, ink, at, tip(total))
	}
	p.arrow(problem.gradientName(), vermilion, at, tip(forces.Gradient))
	p.plot("the point", marker(ink, dot+1, draw.CircleGlyph{}), at)
}

// barPanel shows the forces on each variable, or on those that bear the most.
func (problem Problem) barPanel(forces Forces) *panel {
	const mostBars, barWidth = 12, 0.3
	total := forces.totalPull()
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
		p.add(problem.gradientName(), style{fill: vermilion}, func(on surface) { on.box(vermilion, point{x - barWidth, 0}, point{x, forces.Gradient[j]}) })
		p.add(pullName, style{fill: sky}, func(on surface) { on.box(sky, point{x, 0}, point{x + barWidth, total[j]}) })
		p.plot("what is left", marker(ink, dot, draw.CircleGlyph{}), point{x, forces.Gradient[j] + total[j]})
	}
	p.x.name(variables, panelWidth)
	p.y.span = p.y.padded(curvePadding)
	p.level("", stroke(ink, hairline), 0)
	return p
}
