package svm

import "math"

// line minimizes φ along a Newton direction. There its derivative is piecewise
// linear and increasing,
//
//	φ′(t) = φ′(0) + t‖dw‖² + Σ (aᵢ(0) − aᵢ(t))·changeᵢ
//
// so Newton's method in t, kept within a bracket, finds its root.
type line struct {
	moving []int // the terms whose multiplier changes within the bracket
}

const (
	// The search ends where the slope is this fraction of that at the start.
	lineAccuracy  = 1e-2
	mostLineSteps = 100
	bracketGrowth = 8
)

func (l *line) minimize(n *proximalNewton, slope0, curvature0 float64) float64 {
	low, high, t := 0.0, math.Inf(1), 1.0
	for range mostLineSteps {
		if math.IsInf(high, 1) {
			l.findMoving(n, t)
		}
		slope, curvature := l.derivatives(n, t)
		slope, curvature = slope+slope0+t*curvature0, curvature+curvature0
		if math.Abs(slope) <= -lineAccuracy*slope0 {
			return t
		}
		if slope < 0 {
			low = t
		} else {
			high = t
		}
		if t -= slope / curvature; !(low < t && t < high) {
			t = min((low+high)/2, bracketGrowth*max(low, 1))
		}
	}
	return low
}

func (l *line) findMoving(n *proximalNewton, t float64) {
	l.moving = l.moving[:0]
	for k := range n.terms {
		term := &n.terms[k]
		if term.clip(term.unclipped-t*n.sigma*n.change[k]) != term.clip(term.unclipped) {
			l.moving = append(l.moving, k)
		}
	}
}

// derivatives returns the hinges' part of φ′(t) − φ′(0), and of φ″(t).
func (l *line) derivatives(n *proximalNewton, t float64) (slope, curvature float64) {
	for _, k := range l.moving {
		term, change := &n.terms[k], n.change[k]
		unclipped := term.unclipped - t*n.sigma*change
		a := term.clip(unclipped)
		slope += (term.clip(term.unclipped) - a) * change
		if a == unclipped {
			curvature += n.sigma * change * change
		}
	}
	return slope, curvature
}
