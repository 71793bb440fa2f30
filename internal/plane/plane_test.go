package plane

import (
	"math"
	"testing"
)

func TestAContourFollowsItsLevel(t *testing.T) {
	g := Grid{Point{-2, -2}, Point{2, 2}, 240}
	circle, length := g.Sample(func(x []float64) float64 { return math.Hypot(x[0], x[1]) }), 0.0
	for _, s := range g.Crossings(circle, 1) {
		length += math.Hypot(s[0].X-s[1].X, s[0].Y-s[1].Y)
	}
	if math.Abs(length-2*math.Pi) > 1e-3 {
		t.Errorf("the unit circle is %g long", length)
	}
}
