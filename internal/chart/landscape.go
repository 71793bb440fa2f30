package chart

import (
	"slices"

	"gonum.org/v1/plot/vg/draw"

	"github.com/optmath/optmath/internal/plane"
)

const (
	landscapePadding = 0.2
	stepsOutOfFrame  = 2
)

// Problem is an objective with its constraints.
type Problem struct {
	Title       string
	Variables   []string
	Objective   func(x []float64) float64
	Constraints plane.Region
	// Start, if set, stays in the frame even where a method picks its own.
	Start []float64
	// Maximize says that higher is better, and Linear that the objective is a plane.
	Maximize, Linear bool
	// Derivatives, if set for one variable, draws Newton's parabola at the first
	// iterates.
	Derivatives func(x float64) (slope, curvature float64)
	// Optimum, if it is known, is what the errors of a descent are measured from.
	Optimum *Optimum
	// CentralPath, if set, holds the minima of the barrier function as μ falls.
	CentralPath []Central
	// View gives the frame, which has to be known before the function is sampled.
	View View
}

// Central is a point of the central path.
type Central struct {
	X  []float64
	Mu float64
}

// track is a path, as the points at which it is drawn.
type track struct {
	style
	points  []point
	numbers []int // of the iterations
}

func (t track) draw(on surface) { on.trace(t.style, t.points, 2*dot) }

// Descent shows the paths on the function's curve or contours, if it has one or two
// variables, beside their errors. With no optimum to measure from, their residuals do.
func Descent(problem Problem, paths ...*Path) *Figure {
	f := Convergence(problem.Title, paths...)
	measures, errors := f.panels, problem.errorPanels(paths)
	if len(measures) > 1 && (problem.placeable() || errors != nil) {
		measures[0], measures[1] = measures[1], measures[0] // a residual says more than the objective
	}
	var all []*panel
	shown := 3
	if problem.placeable() {
		p := problem.landscape(paths, nil)
		all, f.race = append(all, p), problem.tracks(p, paths)
		if problem.Optimum != nil {
			p.plot("optimum", marker(ink, spot+1, draw.CrossGlyph{}), problem.place(problem.Optimum.X))
		}
		for _, t := range f.race {
			p.layers = append(p.layers, t.draw)
		}
		if len(paths) == 1 || len(errors) < 2 { // a third panel is for comparing
			shown = 2
		}
	}
	all = slices.Concat(all, errors, measures)
	shown = min(shown, len(all))
	f.panels, f.spare = all[:shown:shown], all[shown:]
	return f
}

func (problem Problem) placeable() bool {
	return len(problem.Variables) > 0 && len(problem.Variables) <= mostVariables
}

// landscape draws the function and its constraints around the paths and a point,
// which may be nil.
func (problem Problem) landscape(paths []*Path, centre []float64) *panel {
	dimension := len(problem.Variables)
	framed := worthFraming(paths, dimension)
	for _, x := range [][]float64{problem.Start, centre} {
		if x != nil {
			framed = append(framed, x)
		}
	}
	for _, path := range paths {
		if first, _ := path.Stop(0); dimension == 1 && first.Bracket[0] < first.Bracket[1] && drawable(first.Bracket[1]-first.Bracket[0]) {
			framed = append(framed, first.Bracket[:1], first.Bracket[1:])
		}
	}
	if centre != nil && len(problem.Constraints) > 0 {
		framed = problem.Constraints.WithLandmarks(framed, centre)
	}
	spans := make([]span, dimension)
	for _, x := range framed {
		for i := range spans {
			spans[i].include(x[i])
		}
	}
	for i, x := range centre {
		room := landscapePadding * spans[i].length() // for the arrows
		spans[i].include(x-room, x+room)
	}
	if dimension == 1 {
		return problem.curvePanel(spans[0], framed)
	}
	return problem.contourPanel(spans[0], spans[1], centre)
}

func (problem Problem) place(x []float64) point {
	if len(x) == 1 {
		return point{x[0], problem.Objective(x)}
	}
	return point{x[0], x[1]}
}

// tracks places the paths, marks their start and enters them in the legend.
func (problem Problem) tracks(p *panel, paths []*Path) (tracks []track) {
	for i, path := range paths {
		t := track{style: series(i)}
		for _, it := range path.stops {
			if len(it.X) == len(problem.Variables) {
				t.points, t.numbers = append(t.points, problem.place(it.X)), append(t.numbers, it.Index)
			}
		}
		if len(t.points) == 0 {
			continue
		}
		if left := slices.IndexFunc(t.points, p.excludes); left >= 0 && path.positions(len(problem.Variables)).strays() {
			shown := min(len(t.points), left+stepsOutOfFrame) // more would only scribble over the frame
			t.points, t.numbers = t.points[:shown], t.numbers[:shown]
		}
		if problem.Derivatives != nil && len(problem.Variables) == 1 {
			problem.drawParabolas(p, t.points)
		}
		p.plot("start", marker(ink, spot, draw.RingGlyph{}), t.points[0])
		tracks, p.entries = append(tracks, t), append(p.entries, entry{path.Name, t.style})
	}
	return tracks
}

func (problem Problem) curvePanel(across span, framed [][]float64) *panel {
	p := &panel{name: "map", x: axis{label: problem.Variables[0], span: across.padded(landscapePadding)}, y: axis{label: "objective"}}
	problem.View.reframe(p)
	values := curve(p.x.span, func(x float64) float64 { return problem.Objective([]float64{x}) })
	p.y.span = bulk(values)
	for _, x := range framed {
		if x[0] >= p.x.low && x[0] <= p.x.high {
			p.y.include(problem.Objective(x))
		}
	}
	p.y.span = p.y.padded(2 * curvePadding)
	problem.View.reframe(p)
	problem.drawConstraints(p)
	p.plot("objective", stroke(ink, normal), values...)
	return p
}

// bulk is the span of a curve's heights, without the spike of a pole or a wall.
func bulk(points []point) span {
	const trimmed, spike = 0.1, 1.5
	var heights []float64
	for _, at := range points {
		if drawable(at.y) {
			heights = append(heights, at.y)
		}
	}
	if len(heights) == 0 {
		return span{}
	}
	slices.Sort(heights)
	cut := int(trimmed * float64(len(heights)))
	middle := spanOf(heights[cut], heights[len(heights)-1-cut])
	return spanOf(max(heights[0], middle.at(1-spike)), min(heights[len(heights)-1], middle.at(spike)))
}

// drawParabolas draws the quadratic model at each of the first points, out to
// a little past its vertex, where Newton's step goes.
func (problem Problem) drawParabolas(p *panel, points []point) {
	const mostParabolas, overshoot = 4, 1.6
	for _, at := range points[:min(mostParabolas, len(points)-1)] {
		slope, curvature := problem.Derivatives(at.x)
		step := -slope / curvature
		if !drawable(step) {
			continue
		}
		model := func(x float64) float64 { return at.y + (x-at.x)*(slope+curvature*(x-at.x)/2) }
		reach := spanOf(at.x-step/2, at.x+overshoot*step)
		reach.low, reach.high = max(reach.low, p.x.low), min(reach.high, p.x.high)
		p.plot("Newton's parabola", stroke(vermilion, thin, dashed...), curve(reach, model)...)
		p.plot("its vertex", marker(vermilion, dot, draw.SquareGlyph{}), point{at.x + step, model(at.x + step)})
	}
}
