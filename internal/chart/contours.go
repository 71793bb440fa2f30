package chart

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath/internal/plane"
	"github.com/optmath/optmath/internal/report"
)

// contourPanel maps the plane. The contour through the centre, which may be nil, stands out.
func (problem Problem) contourPanel(x, y span, centre []float64) *panel {
	p := &panel{name: "map", x: axis{label: problem.Variables[0]}, y: axis{label: problem.Variables[1]}, square: true, plain: true}
	p.x.span, p.y.span = sameScale(x, y)
	problem.View.reframe(p)
	heights, sign, better := p.sample(problem.Objective), 1.0, "lower objective"
	if problem.Maximize {
		sign, better = -1, "higher objective"
	}
	floats.Scale(sign, heights)
	const manyLevels, fewLevels = 14, 8
	count := manyLevels
	if len(problem.Constraints) > 0 && !problem.Linear {
		count = fewLevels
	}
	levels := plane.Levels(heights, count, problem.Linear)
	if len(problem.Constraints) == 0 {
		p.shadeBands(better, heights, levels)
	}
	problem.drawConstraints(p)
	own := math.NaN()
	if centre != nil {
		own = sign * problem.Objective(centre)
	}
	for i, l := range levels {
		if math.Abs(l.Height-own) < l.Step/8 {
			continue
		}
		segments := p.contour("contours", stroke(grey, hairline), heights, l.Height)
		if len(problem.Constraints) > 0 || len(levels) <= fewLevels || i%2 == 1 {
			p.labels = append(p.labels, label{text: minusSign(tickLabel(sign*l.Height, l.Step)), color: darker(darker(grey)),
				size: textSize - 2, rank: contourRank, spare: true, seats: alongCurve(segments, nil)})
		}
	}
	if segments := p.contour("", stroke(vermilion, normal, dashed...), heights, own); len(segments) > 0 {
		if len(levels) > 0 && math.Abs(own) < plane.Rounding*levels[0].Step {
			own = 0
		}
		p.labels = append(p.labels, label{text: "f = " + minusSign(report.Digits(sign*own, 5)), color: vermilion, size: textSize,
			rank: borderRank, seats: alongCurve(segments, func(point) float64 { return 0 })})
	}
	return p
}

func minusSign(number string) string {
	if rest, negative := strings.CutPrefix(number, "-"); negative {
		return "−" + rest
	}
	return number
}

// shadeBands makes each band between two levels darker than the one above.
func (p *panel) shadeBands(name string, heights field, levels []plane.Level) {
	const deepest = 0.45
	p.shade(name, tint(grey, deepest), func(k int) color.RGBA {
		if !drawable(heights[k]) {
			return white
		}
		band, _ := slices.BinarySearchFunc(levels, heights[k], func(l plane.Level, height float64) int { return cmp.Compare(l.Height, height) })
		return tint(grey, deepest*(1-float64(band)/float64(len(levels)+1)))
	})
}

// sameScale pads two spans to one length, so that angles are true, unless the
// variables are plainly in different units.
func sameScale(x, y span) (span, span) {
	const mostAlike, lone = 100, 1e-6
	size := func(s span) float64 { return max(math.Abs(s.low), math.Abs(s.high)) }
	if larger, smaller := max(size(x), size(y)), min(size(x), size(y)); larger > mostAlike*smaller &&
		min(x.length(), y.length()) > lone*larger && max(x.length(), y.length()) > mostAlike*min(x.length(), y.length()) {
		return x.padded(landscapePadding), y.padded(landscapePadding)
	}
	length := (1 + 2*landscapePadding) * max(x.length(), y.length())
	if reach := max(size(x), size(y)); length <= lone*reach || reach == 0 {
		length = 3 * cmp.Or(reach, 1) // a lone point shows what lies between it and the origin
	}
	return x.widened(length).padded(0), y.widened(length).padded(0)
}
