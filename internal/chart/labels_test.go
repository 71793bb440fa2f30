package chart

import (
	"testing"

	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
)

func TestALabelCrowdedAwayFromItsPointIsJoinedToIt(t *testing.T) {
	for _, crowded := range []bool{false, true} {
		var canvas recorder.Canvas
		unit, at := axis{span: spanOf(0, 1)}, point{0.5, 0.5}
		on := surface{draw.NewCanvas(&canvas, 200, 200), &unit, &unit, crowding{}}
		centre, _ := on.locate(at)
		if crowded {
			for _, covered := range (seat{at: centre}).cover(4*spot, 4*spot) {
				on.crowding[cellOf(covered)] = labelCost
			}
		}
		on.drawLabel(label{text: "μ = 1", color: ink, size: textSize, seats: around(at, at)})
		joined := false
		for _, action := range canvas.Actions {
			_, isLine := action.(*recorder.Stroke)
			joined = joined || isLine
		}
		if joined != crowded {
			t.Errorf("crowded %t, joined %t", crowded, joined)
		}
	}
}

func TestTheDualBoundDoesNotLookLikeALevelCurve(t *testing.T) {
	entries := Support(Perturbation{Constants: []float64{0, 1}, Optima: []float64{0, 1}, Price: 1}).panels[0].entries
	if bound := entries[1]; bound.line.Dashes == nil || bound.line.Color == vermilion {
		t.Errorf("got %+v", bound)
	}
}
