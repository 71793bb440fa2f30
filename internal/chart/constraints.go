package chart

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg/draw"

	"github.com/optmath/optmath/internal/plane"
)

// Constraint is G(x) ≤ 0, or G(x) = 0.
type Constraint = plane.Constraint

// More constraints than this are drawn without their labels.
const mostLabelled = 40

// Of more constraints than this, only the region's own edges are drawn in full
// colour, and its vertices have no labels.
const fewConstraints = 10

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
			excluded[k] = excluded[k] || c.Excludes(g)
		}
		look := stroke(constraintColor(i), normal)
		if len(problem.Constraints) > fewConstraints {
			look = stroke(tint(constraintColor(i), 0.6), hairline)
		}
		segments := borders.contour("", look, values, 0)
		if len(problem.Constraints) > fewConstraints && len(problem.Variables) == 2 {
			borders.curves("", stroke(constraintColor(i), bold), slices.DeleteFunc(slices.Clone(segments), func(s plane.Segment) bool {
				return !problem.Constraints.Allows(s[0], max(p.x.length(), p.y.length())/fieldSize)
			}))
		}
		if len(problem.Constraints) <= mostLabelled {
			p.labels = append(p.labels, label{text: c.Name, color: darker(constraintColor(i)), size: textSize, rank: borderRank,
				seats: alongCurve(segments, func(at point) float64 { return problem.labelPenalty(i, at) })})
		}
	}
	if problem.hasInequality() {
		p.shade(problem.feasibleName(), feasibleColor, func(k int) color.RGBA {
			if excluded[k] {
				return white
			}
			return feasibleColor
		})
	}
	p.layers = append(p.layers, borders.layers...)
}

// labelPenalty draws the label of constraint i to the outside of its own edge of the region.
func (problem Problem) labelPenalty(i int, at point) (penalty float64) {
	const inside, offTheEdge = 6, 8
	x := []float64{at.x, at.y}[:len(problem.Variables)]
	for k, c := range problem.Constraints {
		if excluded := c.Excludes(c.G(x)); k == i && !excluded {
			penalty += inside
		} else if k != i && excluded && penalty < offTheEdge {
			penalty += offTheEdge
		}
	}
	return penalty
}

func (problem Problem) vertices() (corners []point) {
	if len(problem.Variables) != 2 {
		return nil
	}
	for _, corner := range problem.Constraints.Vertices() {
		corners = append(corners, pointOf(corner))
	}
	return corners
}

// drawVertices marks and labels the corners, except one that is at the centre.
func (problem Problem) drawVertices(p *panel, centre point) {
	corners := problem.vertices()
	var middle point
	for _, at := range corners {
		middle = point{middle.x + at.x/float64(len(corners)), middle.y + at.y/float64(len(corners))}
	}
	for _, at := range corners {
		p.mark(marker(ink, dot, draw.CircleGlyph{}), at)
		if text := p.coordinates(at); text != p.coordinates(centre) && len(corners) <= fewConstraints {
			p.labels = append(p.labels, label{text: text, color: ink, size: textSize - 1, rank: vertexRank, spare: true, seats: around(at, middle)})
		}
	}
}
