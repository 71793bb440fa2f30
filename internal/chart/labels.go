package chart

import (
	"image/color"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/optmath/optmath/internal/plane"
	"github.com/optmath/optmath/internal/report"
)

// label is text that goes wherever among its seats it hides the least.
type label struct {
	text  string
	color color.Color
	size  vg.Length
	rank  int  // lower ranks choose first
	spare bool // it is left out rather than hide another label
	seats func(on surface, width, height vg.Length) []seat
}

// The ranks of labels.
const (
	pointRank = iota
	arrowRank
	vertexRank
	borderRank
	contourRank
)

// seat is a place for the centre of a label.
type seat struct {
	at      vg.Point
	angle   float64
	penalty float64    // in the units of crowding
	leader  []vg.Point // a line back to the point, from a seat that is not next to it
}

// crowding holds, for each cell of a panel, what it would cost to cover it.
type crowding map[[2]int]float64

const (
	cellSize = 3
	// The costs of covering a cell: of a line, times its squared width so that contours count
	// for little; of a mark or another label; and of leaving the frame.
	lineCost, labelCost, outsideCost = 2, 100, 1000
)

func cellOf(at vg.Point) [2]int { return [2]int{int(at.X / cellSize), int(at.Y / cellSize)} }

func (c crowding) addLine(from, to vg.Point, cost float64) {
	steps := 1 + int(lengthOf(to.Sub(from))/cellSize)
	for k := range steps + 1 {
		cell := cellOf(from.Add(to.Sub(from).Scale(vg.Length(k) / vg.Length(steps))))
		c[cell] = max(c[cell], cost)
	}
}

func (c crowding) addMark(at vg.Point) {
	for _, covered := range (seat{at: at}).cover(2*spot, 2*spot) {
		c[cellOf(covered)] = labelCost
	}
}

// cover returns points throughout a label at this seat, a cell or less apart.
func (s seat) cover(width, height vg.Length) (points []vg.Point) {
	along, across := heading(s.angle), heading(s.angle+math.Pi/2)
	columns, rows := vg.Length(math.Ceil(float64(width/cellSize))), vg.Length(math.Ceil(float64(height/cellSize)))
	for i := vg.Length(0); i <= columns; i++ {
		for j := vg.Length(0); j <= rows; j++ {
			points = append(points, s.at.Add(along.Scale(width*(i/columns-0.5))).Add(across.Scale(height*(j/rows-0.5))))
		}
	}
	return points
}

func (s surface) drawLabel(l label) {
	const widest = 170
	look := textStyle(l.size)
	text := fitted(l.text, look, widest)
	width, height := look.Width(text)+2, l.size
	best, least := seat{}, math.Inf(1)
	for _, candidate := range l.seats(s, width, height) {
		cost := 0.0
		for _, at := range candidate.cover(width, height) {
			if cost += s.crowding[cellOf(at)]; !s.Contains(at) {
				cost += outsideCost
			}
		}
		if (!l.spare || cost < labelCost) && cost < outsideCost && cost+candidate.penalty < least {
			best, least = candidate, cost+candidate.penalty
		}
	}
	if math.IsInf(least, 1) {
		return
	}
	for _, at := range best.cover(width+cellSize, height+cellSize) {
		s.crowding[cellOf(at)] = labelCost
	}
	if best.leader != nil && l.rank != arrowRank { // an arrow's label has its colour
		s.StrokeLines(stroke(l.color, hairline).line, best.leader)
	}
	along, across := heading(best.angle).Scale(width/2), heading(best.angle+math.Pi/2).Scale(height/2)
	s.FillPolygon(color.NRGBA{255, 255, 255, 190}, []vg.Point{
		best.at.Sub(along).Sub(across), best.at.Add(along).Sub(across), best.at.Add(along).Add(across), best.at.Sub(along).Add(across)})
	look.Color, look.Rotation, look.XAlign, look.YAlign = l.color, best.angle, draw.XCenter, draw.YCenter
	s.FillText(look, best.at.Add(across.Scale(0.3)), text) // gonum centres the line's box, and not its letters
}

// around seats a label beside a point, and for choice on the side away from another.
func around(at, awayFrom point) func(on surface, width, height vg.Length) []seat {
	return func(on surface, width, height vg.Length) (seats []seat) {
		centre, ok := on.locate(at)
		if !ok || !on.Contains(centre) {
			return nil
		}
		other, _ := on.locate(awayFrom)
		preferred := math.Atan2(float64(centre.Y-other.Y), float64(centre.X-other.X))
		const directions = 16
		const near, far = spot + cellSize + 1, 3*spot + cellSize
		for _, gap := range []vg.Length{near, far} {
			for k := range directions {
				turn := 2 * math.Pi * float64(k) / directions
				way := heading(preferred + turn)
				edge := way.Scale(1 / max(way.X, -way.X, way.Y, -way.Y))
				offset := vg.Point{X: edge.X * width / 2, Y: edge.Y * height / 2}.Add(way.Scale(gap))
				s := seat{at: centre.Add(offset), penalty: 2*float64(gap) - 3*math.Cos(turn)}
				if gap == far {
					s.leader = []vg.Point{centre.Add(way.Scale(spot)), centre.Add(way.Scale(gap))}
				}
				seats = append(seats, s)
			}
		}
		return seats
	}
}

// alongCurve seats a label along the segments of a curve: on it if judge is nil,
// and otherwise beside it, with the penalty that judge gives to each place.
func alongCurve(segments []plane.Segment, judge func(at point) float64) func(on surface, width, height vg.Length) []seat {
	return func(on surface, _, height vg.Length) (seats []seat) {
		const mostTried, offCentre = 60, 0.02 // the penalty for each point from the panel's centre
		for k := 0; k < len(segments); k += 1 + len(segments)/mostTried {
			from, _ := on.locate(pointOf(segments[k][0]))
			to, _ := on.locate(pointOf(segments[k][1]))
			if from == to {
				continue
			}
			angle := math.Atan(float64((to.Y - from.Y) / (to.X - from.X))) // never upside down
			if angle < -0.49*math.Pi {
				angle += math.Pi
			}
			penalty := offCentre * float64(lengthOf(from.Sub(on.Center())))
			if judge == nil {
				seats = append(seats, seat{at: from, angle: angle, penalty: penalty})
				continue
			}
			for _, side := range []vg.Length{-1, 1} {
				at := from.Add(heading(angle + math.Pi/2).Scale(side * (height/2 + cellSize)))
				seats = append(seats, seat{at: at, angle: angle, penalty: penalty + judge(on.valueAt(at))})
			}
		}
		return seats
	}
}

func (s surface) valueAt(at vg.Point) point {
	return point{s.x.value(s.x.at(float64((at.X - s.Min.X) / s.Size().X))), s.y.value(s.y.at(float64((at.Y - s.Min.Y) / s.Size().Y)))}
}

// rounded writes a value to the precision that a span of this length can show.
func rounded(v, length float64) string {
	step := math.Pow(10, math.Floor(math.Log10(length))-2)
	if !(step > 0) || !drawable(v/step) {
		return report.Number(v)
	}
	return minusSign(tickLabel(step*math.Round(v/step), step))
}

func (p *panel) coordinates(at point) string {
	return "(" + rounded(at.x, p.x.length()) + ", " + rounded(at.y, p.y.length()) + ")"
}

func subscript(number int) string {
	return strings.Map(func(digit rune) rune { return digit - '0' + '₀' }, strconv.Itoa(number))
}

// darker makes a line's colour fit for text.
func darker(c color.RGBA) color.RGBA {
	return color.RGBA{c.R - c.R/4, c.G - c.G/4, c.B - c.B/4, c.A}
}
