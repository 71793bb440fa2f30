package chart

import (
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/optmath/optmath"
)

const curvePadding = 0.04

// quantity is something that an iteration reports.
type quantity struct {
	key, name string // for a view, and for its axis
	of        func(optmath.Iteration) float64
}

var (
	objective     = quantity{"objective", "objective", func(it optmath.Iteration) float64 { return it.F }}
	gradientNorm  = quantity{"gradient", "gradient norm", func(it optmath.Iteration) float64 { return it.GradNorm }}
	infeasibility = quantity{"violation", "constraint violation", func(it optmath.Iteration) float64 { return it.Infeasibility }}
	dualityGap    = quantity{"gap", "duality gap", func(it optmath.Iteration) float64 { return it.Gap }}
	barrierWeight = quantity{"barrier", "barrier weight μ", func(it optmath.Iteration) float64 { return it.Rate }}
	stepLength    = quantity{"step", "step length", func(it optmath.Iteration) float64 { return it.StepLength }}
)

// reportedBy says whether any path has a value of q to show on a log scale.
func (q quantity) reportedBy(paths []*Path) bool {
	return slices.ContainsFunc(paths, func(p *Path) bool {
		return slices.ContainsFunc(p.stops, func(it optmath.Iteration) bool { return q.of(it) > 0 })
	})
}

// Convergence shows each path's objective, and on log scales, its residuals and
// step lengths.
func Convergence(title string, paths ...*Path) *Figure {
	f := &Figure{title: title, panels: []*panel{history(objective, paths)}}
	if residuals := residualPanel(paths); residuals != nil {
		f.panels = append(f.panels, residuals)
	}
	if stepLength.reportedBy(paths) {
		f.panels = append(f.panels, history(stepLength, paths))
	}
	return f
}

// history draws one quantity for every path. The scale is logarithmic unless a
// value is negative, or all are alike.
func history(q quantity, paths []*Path) *panel {
	const widestLinear = 10 // the ratio of the largest value to the smallest
	var values, positive span
	curves := make([][]point, len(paths))
	for i, path := range paths {
		curves[i] = path.measure(q.of)
		for _, at := range curves[i] {
			if values.include(at.y); at.y > 0 {
				positive.include(at.y)
			}
		}
	}
	p := runsPanel(q, values.low >= 0 && positive.high > widestLinear*positive.low, paths)
	for i, path := range paths {
		p.trend(path.Name, series(i), curves[i])
	}
	p.pad(curvePadding)
	return p
}

func historyPanel(label, counter string, log bool) *panel {
	if log {
		label += " (log scale)"
	}
	return &panel{x: axis{label: counter, whole: true}, y: axis{label: label, log: log}}
}

// runsPanel counts on a log scale too, if the runs differ much in length.
func runsPanel(q quantity, log bool, paths []*Path) *panel {
	p := historyPanel(q.name, "iteration", log)
	if p.name, p.x.log = q.key, unevenlyLong(paths); p.x.log {
		p.x.label += " (log scale)"
	}
	return p
}

// residualPanel draws what has to vanish: all of it for one path, and the first
// kind that is reported for several. It returns nil if there is none, or
// no path took a step.
func residualPanel(paths []*Path) *panel {
	reported := slices.DeleteFunc([]quantity{gradientNorm, infeasibility, dualityGap},
		func(q quantity) bool { return !q.reportedBy(paths) })
	if len(reported) == 0 || !slices.ContainsFunc(paths, func(p *Path) bool { return len(p.stops) > 1 }) {
		return nil
	}
	if len(reported) == 1 || len(paths) > 1 {
		return history(reported[0], paths)
	}
	p := runsPanel(quantity{key: "residuals", name: "residual"}, true, paths)
	for i, q := range reported {
		p.trend(q.name, series(len(palette)-1-i), paths[0].measure(q.of))
	}
	p.pad(curvePadding)
	return p
}

// trend frames and draws a curve.
func (p *panel) trend(name string, s style, points []point) {
	const mostMarked, spacing = 60, 28 // a longer curve has a glyph only every so many points of length
	p.frame(points...)
	p.add(name, s, func(on surface) {
		if len(points) > mostMarked {
			on.trace(s, points, spacing)
		} else {
			on.plot(s, points)
		}
	})
}

// trace draws a line, and marks its points where they are far enough apart.
func (s surface) trace(look style, points []point, spacing vg.Length) {
	s.plot(style{line: look.line}, points)
	var marked vg.Point
	for i, at := range points {
		located, ok := s.locate(at)
		if ok && (i == 0 || i == len(points)-1 || lengthOf(located.Sub(marked)) >= spacing) {
			s.DrawGlyph(look.glyph, located)
			s.crowding.addMark(located)
			marked = located
		}
	}
}
