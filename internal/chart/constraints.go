package chart

import (
	"cmp"
	"image/color"
	"math"
	"slices"
)

// Constraint is G(x) ≤ 0, or G(x) = 0.
type Constraint struct {
	Name     string
	G        func(x []float64) float64
	Equality bool
}

func (c Constraint) excludes(g float64) bool { return !c.Equality && !(g <= 0) }

var feasibleColor = tint(green, 0.16)

func (problem Problem) hasInequality() bool {
	return slices.ContainsFunc(problem.Constraints, func(c Constraint) bool { return !c.Equality })
}

func (problem Problem) feasibleName() string {
	if slices.ContainsFunc(problem.Constraints, func(c Constraint) bool { return c.Equality }) {
		return "where the inequalities hold"
	}
	return "feasible region"
}

func constraintColor(i int) color.RGBA { return []color.RGBA{green, purple, orange, sky}[i%4] }

// drawConstraints treats one variable as a plane that is the same at every height.
func (problem Problem) drawConstraints(p *panel) {
	excluded, borders := make([]bool, fieldSize*fieldSize), &panel{x: p.x, y: p.y}
	for i, c := range problem.Constraints {
		values := p.sample(func(x []float64) float64 { return c.G(x[:len(problem.Variables)]) })
		for k, g := range values {
			excluded[k] = excluded[k] || c.excludes(g)
		}
		borders.contour(c.Name, stroke(constraintColor(i), normal), values, 0)
	}
	if problem.hasInequality() {
		p.shade(problem.feasibleName(), feasibleColor, func(k int) color.RGBA {
			if excluded[k] {
				return white
			}
			return feasibleColor
		})
	}
	p.layers, p.entries = append(p.layers, borders.layers...), append(p.entries, borders.entries...)
}

// enclosure returns two corners of the region of the plane where every G ≤ 0, if
// that ends within sight of a point: a polygon, or the inside of a circle.
func (problem Problem) enclosure(near []float64) [][]float64 {
	const sight = 8 // times the point's distance from the origin, each way
	length := 2 * sight * cmp.Or(math.Hypot(near[0], near[1]), 1)
	view := &panel{x: axis{span: spanOf(near[0]).widened(length)}, y: axis{span: spanOf(near[1]).widened(length)}}
	var region panel
	for k := range fieldSize * fieldSize {
		at := view.gridPoint(k)
		x := []float64{at.x, at.y}
		if slices.ContainsFunc(problem.Constraints, func(c Constraint) bool { return !(c.G(x) <= 0) }) {
			continue
		}
		if row, column := k/fieldSize, k%fieldSize; min(row, column) == 0 || max(row, column) == fieldSize-1 {
			return nil
		}
		region.frame(at)
	}
	if !region.x.used {
		return nil
	}
	return [][]float64{{region.x.low, region.y.low}, {region.x.high, region.y.high}}
}
