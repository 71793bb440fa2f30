package judge

import (
	"cmp"
	"fmt"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
)

// A run that leaves for infinity ends where float64 does, or where rounding hides the slope.

// concludeOutOfRange judges a run that has gone to the end of float64 by itself. It is
// unbounded if a doubling of x would still bring a fair fall.
func (e *examination) concludeOutOfRange() {
	if e.refuseExcusedViolation() {
		return
	}
	at, work := e.here, 0.0
	for j, x := range at.X {
		work += math.Abs(at.Grad[j] * x)
	}
	e.Status, e.Message = optmath.Diverged, fmt.Sprintf(levelsOff, kernel.MaxAbs(at.X))
	switch fall := e.StartF - at.F; {
	case fall <= e.measureErrors().F:
		e.stall(fmt.Sprintf(lostFarOut, kernel.MaxAbs(at.X)))
	case work > fairShare*fall:
		e.Status, e.Message = optmath.Unbounded, fmt.Sprintf(Endless, kernel.MaxAbs(at.X))
	case InRange(at.X):
		e.stall("the slope of f overflows here, as at the edge of its domain, so it cannot show an optimum")
	}
}

const farther = 1e4

// ranFar reports whether some variable has far outgrown the start, or the width of its valley.
func (e *examination) ranFar() bool { return max(e.growth(), e.widthsTravelled()) > farther }

func (e *examination) growth() (most float64) {
	least := cmp.Or(Length(kernel.MaxAbs(e.Start)), 1)
	for j, x := range e.here.X {
		most = max(most, math.Abs(x)/max(math.Abs(e.Start[j]), least))
	}
	return most
}

// widthsTravelled returns how far a run without constraints has come, in the distance over which the
// walls of its valley would undo its fall. That depends on neither units nor origin.
func (e *examination) widthsTravelled() float64 {
	walls, fall := 0.0, e.StartF-e.here.F
	if e.m > 0 || !(fall > 0) {
		return 0
	}
	for j, x := range e.here.X {
		walls += e.system.stiffness(j) * (x - e.Start[j]) * (x - e.Start[j])
	}
	return math.Sqrt(walls / fall)
}

// lostInValley reports whether the run has gone so far that the slope which brought it here
// is within the rounding of the gradient. That happens along a valley such as that of (x − y)² + x.
func (e *examination) lostInValley() bool {
	if !e.ranFar() {
		return false
	}
	errors, walls, hidden := e.measureErrors(), make([]float64, e.n), 0.0
	e.system.spread(walls, e.here.X)
	for j, x := range e.here.X {
		if !e.isHeld(j) {
			hidden += (errors.Grad[j] + deriv.Epsilon*walls[j] + math.Abs(e.here.residual[j])) * math.Abs(x-e.Start[j])
		}
	}
	return hidden > e.StartF-e.here.F && !e.valleyIsClosed()
}

// valleyIsClosed reports whether the values show what the slope cannot: that f is higher on
// the way back, and that it rises or meets a constraint on the way on.
func (e *examination) valleyIsClosed() bool {
	back := e.wayBack()
	if e.stopAt(back, 0.5, e.here).finding != higher {
		return false
	}
	_, bounded := e.crossesBound(back, -0.5)
	onward := e.stopAt(back, -0.5, e.here).finding
	return bounded || onward == higher || onward == blocked
}

// valleyIsNarrow reports whether a run without constraints has come much farther than its valley is wide.
func (e *examination) valleyIsNarrow() bool { return e.widthsTravelled() > math.Sqrt(farther) }

func (e *examination) wayBack() direction {
	back := direction{along: make([]float64, e.n+e.m), normal: make([]float64, e.n+e.m)}
	for j, x := range e.here.X {
		back.along[j] = e.Start[j] - x
		back.normal[j] = back.along[j] / e.natural(j) / e.natural(j)
	}
	return back
}

// journeyLevelsOff reports whether a run has gone far, and the second half of the way has
// gained nothing that shows, though the first has. A parameter of a fit runs away like that.
func (e *examination) journeyLevelsOff() bool {
	if !e.ranFar() {
		return false
	}
	back := e.wayBack()
	return e.stopAt(back, 0.5, e.here).finding == level && e.stopAt(back, 1, e.here).finding != level
}

// lookBack judges a point of the same valley that is near enough to be seen clearly: halfway
// back to the start, in orders of magnitude.
func (e *examination) lookBack() Verdict {
	const mostSteps = 20
	size, back := kernel.MaxAbs(e.here.X), *e.Judge
	back.workspace, back.Exacting, back.Given = new(workspace), true, false
	at := Point{Point: deriv.NewPoint(e.n), Values: make([]float64, e.m)}
	kernel.Sub(at.X, e.here.X, e.Start)
	kernel.AddScaledTo(at.X, e.Start, 1/math.Sqrt(max(e.growth(), e.widthsTravelled())), at.X)
	for step := 0; step < mostSteps && !e.lookingBack && e.Evaluate(&at); step++ {
		back.lookingBack = true
		verdict := back.Assess(e.ctx, &at, nil)
		if verdict.Status == optmath.Unbounded {
			e.Status, e.Message = optmath.Unbounded, fmt.Sprintf(Endless, size)
			return e.Verdict
		}
		if verdict.Status != optmath.Stalled || verdict.Better == nil {
			break
		}
		copy(at.X, verdict.Better.X)
	}
	return e.stall(fmt.Sprintf(lostFarOut, size))
}
