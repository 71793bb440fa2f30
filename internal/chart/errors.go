package chart

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/plane"
)

// Optimum is the point that runs are measured against, and the objective there.
type Optimum struct {
	X []float64
	F float64
}

// errorPanels draws how far each path is from the optimum, in f and in x.
func (problem Problem) errorPanels(paths []*Path) (panels []*panel) {
	best := problem.Optimum
	if best == nil {
		return nil
	}
	sign, name := 1.0, "f − f*"
	if problem.Maximize {
		sign, name = -1, "f* − f"
	}
	for _, q := range []quantity{
		{"f-error", name, func(it optmath.Iteration) float64 { return max(sign*(it.F-best.F), 0) }},
		{"x-error", "‖x − x*‖", func(it optmath.Iteration) float64 {
			if len(it.X) != len(best.X) {
				return math.NaN()
			}
			return plane.Distance(it.X, best.X)
		}},
	} {
		if q.reportedBy(paths) {
			panels = append(panels, errorPanel(q, paths))
		}
	}
	return panels
}

// errorPanel has a log scale, out of whose foot an error of exactly 0 falls.
func errorPanel(q quantity, paths []*Path) *panel {
	p := runsPanel(q, true, paths)
	curves := make([][]point, len(paths))
	for i, path := range paths {
		curves[i] = path.measure(q.of)
		p.trend(path.Name, series(i), curves[i])
		for _, at := range curves[i] {
			p.x.include(p.x.place(at.x))
		}
	}
	p.y.include(p.y.high - 1)
	p.pad(curvePadding)
	for _, curve := range curves {
		for k := range curve {
			if curve[k].y == 0 {
				curve[k].y = p.y.value(p.y.at(-curvePadding))
			}
		}
	}
	return p
}

// unevenlyLong reports whether some runs would be lost beside others on a plain axis.
func unevenlyLong(paths []*Path) bool {
	const ratio, shortest = 10, 100
	lengths := make([]int, len(paths))
	for i, path := range paths {
		if len(path.stops) > 0 {
			lengths[i] = path.stops[len(path.stops)-1].Index
		}
	}
	return len(paths) > 1 && slices.Max(lengths) >= max(shortest, ratio*slices.Min(lengths))
}
