package judge

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
)

// The messages say "better" and "optimum", since the caller may be maximizing.

// Endless is the message for a fall without limit. It takes the size of x.
const Endless = "the objective has no finite optimum: it improves steadily, at x of size %.3g and as far beyond as float64 can follow"

const (
	levelsOff   = "the objective levels off as x runs out, to %.3g so far: its best value seems not to be attained"
	ranOut      = "the point has run out to %.3g, where a constraint hangs on a variable that is lost in the tolerance: the best value may not be attained"
	lostFarOut  = "the point has run out to %.3g along a valley, where rounding hides the slope: there may be no finite optimum"
	underflowed = "f has levelled off, and its slope has underflowed or is lost in rounding, as on a plateau or an asymptote; try another start"
)

// followWalk acts on the end of a walk, and reports whether that settles the verdict.
func (e *examination) followWalk(end outcome, note string) bool {
	best := &e.trials[lowest]
	switch end.finding {
	case endless:
		if e.refuseExcusedViolation() {
			return true
		}
		e.Status, e.Message = optmath.Unbounded, fmt.Sprintf(Endless, kernel.MaxAbs(e.here.X))
		if end.moved {
			e.Better, e.Note, e.Message = &best.Point, note, fmt.Sprintf(Endless, kernel.MaxAbs(best.X))
		}
		e.blameBetter(best, end.moved)
		return true
	case lower:
		if distance, _ := e.distanceTo(best); (distance > e.Tolerance || e.Exacting || end.unfinished) && !(end.unguided && e.isTrifle(best, distance)) {
			return e.offer(best, note)
		}
		// The point is within the tolerance of a lower one, which the rest is about.
		e.trials[aside], e.trials[lowest], e.moved = e.trials[lowest], e.trials[aside], true
		e.here = &e.trials[aside]
	}
	return false
}

// followZeros is followWalk for the point with its vanishing variables at 0.
func (e *examination) followZeros(doubt func(j int) float64) bool {
	return e.followWalk(e.walkZeros(doubt), "the judge set the vanishing variables to 0")
}

// isTrifle reports whether a lower point is not worth another verdict, where no slope leads to it.
// Values alone would creep into a singular minimum for ever. There f rises as a fourth power at
// least, so a move by the root of the tolerance changes it as little as the tolerance does elsewhere.
func (e *examination) isTrifle(better *trial, distance float64) bool {
	return distance <= math.Sqrt(e.Tolerance) && e.here.F-better.F < e.Tolerance*e.Tolerance*(e.StartF-e.here.F)
}

// offer ends the examination with a better point.
func (e *examination) offer(better *trial, note string) bool {
	e.Better, e.Note = &better.Point, note
	e.blameBetter(better, true)
	switch {
	case e.underflowed:
		e.stall(underflowed)
	case e.Stationary && e.Names != nil:
		e.stall("the KKT conditions hold, but there are better points nearby")
	case e.Stationary:
		e.stall("the gradient vanishes, but there are better points nearby: this is no optimum")
	default:
		e.stall(e.describeFailure())
	}
	return true
}

// blameBetter makes the residuals agree with a verdict that the point is not stationary.
func (e *examination) blameBetter(better *trial, known bool) {
	if e.underflowed {
		e.Stationary = false
	}
	if e.Names == nil || e.Stationary || e.underflowed || !e.holds() {
		return
	}
	distance, farthest := math.Inf(1), 0
	if known {
		distance, farthest = e.distanceTo(better)
	}
	e.blame(farthest, distance)
}

// blame lets stationarity fail in a variable, by its relative distance from a better point.
func (e *examination) blame(j int, distance float64) {
	if distance > e.KKT.Stationarity.Relative {
		e.KKT.Stationarity.Relative, e.KKT.Stationarity.Index = distance, j
	}
}

func (e *examination) stall(message string) Verdict {
	e.Status, e.Message = optmath.Stalled, message
	return e.Verdict
}

func (e *examination) refuseMultipliers() {
	e.LICQ = false
	e.blame(leading(e, e.here.Grad), math.Inf(1))
	e.stall("the active constraints have dependent gradients, and the multipliers grow without limit near this point: a minimum here has none")
}

func (e *examination) describeFailure() string {
	switch {
	case e.Names != nil && !e.LICQ && e.feasible() && !e.KKT.Holds(e.Tolerance):
		return Describe(e.KKT, e.Tolerance, e.Names) + "; the active constraints have dependent gradients, so a minimum here may have no multipliers"
	case e.Names != nil && !(e.wrongSlope && e.KKT.Holds(e.Tolerance)):
		return Describe(e.KKT, e.Tolerance, e.Names)
	case e.Better != nil:
		return fmt.Sprintf("the iterates have stopped improving short of an optimum; the gradient norm is %.3g", e.gradientNorm())
	case e.Differenced:
		return fmt.Sprintf("no step improves f, yet finite differences give a gradient norm of %.3g; supply the gradient", e.gradientNorm())
	}
	return fmt.Sprintf("no step improves f, yet the gradient norm is %.3g: f may have a kink, noise or the edge of its domain here; "+
		"if you wrote the gradient in Go, check it with inspect.CheckGradient", e.gradientNorm())
}

func (e *examination) gradientNorm() float64 { return kernel.Norm(e.trials[given].residual[:e.n]) }

// conclude gives the verdict on a point around which nothing is better.
func (e *examination) conclude(seen survey, doubtful int) Verdict {
	at := e.trials[given]
	switch e.Stationary = false; {
	case e.forcesCancel(touching) || !e.regular && e.forcesCancel(math.Sqrt(touching)) && !e.forcesHold(&e.trials[stepped], false):
		e.refuseMultipliers()
		return e.Verdict
	case e.lostInValley():
		return e.lookBack()
	case e.ranFar() && (e.breaksCurved(e.here) || e.stepBreaksAConstraint()):
		return e.stall(fmt.Sprintf(ranOut, kernel.MaxAbs(at.X)))
	case at.F < e.StartF && (seen.asymptote || e.journeyLevelsOff()):
		e.Status, e.Message = optmath.Diverged, fmt.Sprintf(levelsOff, kernel.MaxAbs(at.X))
		return e.Verdict
	case e.ranFar() && e.mayRunOn(seen):
		return e.stall(fmt.Sprintf(ranOut, kernel.MaxAbs(at.X)))
	case !e.hasFeasibleNeighbour():
		return e.refuseBroken()
	case e.constraintUnderflows():
		return e.stall("a constraint holds only because its value has underflowed to 0, so there may be no feasible point")
	case seen.unmet:
		return e.stall("a constraint levels off as x runs out, and is met only to within rounding: there may be no feasible point, or no best one")
	case seen.asymptote || seen.faded || e.forceUnderflows() || doubtful == e.n && seen.level && !seen.rose && e.m == 0:
		return e.stall(underflowed)
	case e.unexplained && e.holds():
		_, farthest := e.distanceTo(&e.trials[stepped])
		e.blame(farthest, e.Distance)
		return e.stall(e.describeFailure())
	case !e.holds() || e.wrongSlope:
		return e.stall(e.describeFailure())
	case seen.blind && !e.regular && e.forcesCancel(2):
		return e.stall("the KKT conditions hold to within the error in x, but the constraints bend too sharply here to confirm their multipliers")
	case (seen.lopsided || seen.lost && e.valleyIsNarrow()) && !e.valleyIsClosed():
		return e.stall("no step improves f, but its curvature proves nothing, and the search for a better point lost the floor of a valley")
	case (seen.sharp || e.sharp) && (e.gradientNorm() > 0 || e.n > 1 && !e.Convex):
		return e.stall("no step improves f, but it has a kink or a pole here, so its derivatives cannot show an optimum")
	}
	if e.Stationary = true; e.Kind == optmath.Saddle || e.Kind == optmath.Maximum {
		return e.stall("the curvature promises better points nearby, but the values show none; check a hand-written gradient with inspect.CheckGradient")
	}
	if e.moved {
		e.Better, e.Note = &e.here.Point, "the judge took a last step"
	}
	if e.converge(seen.reach); e.Status != optmath.Converged {
		return e.Verdict
	}
	if e.Names == nil && seen.level {
		e.Message += ", but x is not determined: other points are as good, to within rounding"
	} else if e.Names == nil {
		e.Message += "; the Hessian is singular, so a guard searched its flat directions and found no better point, though a search is no proof"
	}
	return e.Verdict
}

func (e *examination) constraintUnderflows() bool {
	for i, value := range e.here.Values {
		if underflown(value, e.errors.Values[i]) {
			return true
		}
	}
	return false
}

// forceUnderflows reports whether a slope of a tight constraint has all but underflowed. A Go
// function has no error bound to show that by.
func (e *examination) forceUnderflows() bool {
	return slices.ContainsFunc(e.tight, func(i int) bool {
		_, slopes := e.here.Jacobian.Row(i)
		return slices.ContainsFunc(slopes, func(slope float64) bool { return slope != 0 && math.Abs(slope) < smallestNormal })
	})
}

// converge words the evidence for a minimum. Where the slope comes from differences, x may be
// off by the given reach in a direction that is not curved, and by what their noise does.
func (e *examination) converge(reach float64) {
	const located = 0.1 // of a natural length
	e.Status, e.Stationary = optmath.Converged, true
	switch norm := e.gradientNorm(); {
	case e.Names != nil:
		e.Message = Describe(e.KKT, e.Tolerance, e.Names)
	case norm == 0:
		e.Message = "the gradient norm is 0, which leaves a Newton step nothing to gain"
	case e.Distance <= e.Tolerance:
		e.Message = "a Newton step changes x by a relative " + short(e.Distance, 2) + ", within the tolerance " + short(e.Tolerance, -1)
	default:
		e.Message = fmt.Sprintf("the gradient norm %.2g is within its rounding error", norm)
	}
	if e.system == &e.krylov && e.Kind == optmath.Minimum {
		e.Message += ", and the curvature is positive in the directions that conjugate gradients tried"
	}
	if !e.Differenced {
		return
	}
	size := max(kernel.MaxAbs(e.Start), 1)
	if e.Kind == optmath.Minimum || !e.ranFar() { // else x is large only because the run could not stop
		size = max(size, kernel.MaxAbs(e.here.X))
	}
	switch accuracy := max(e.accuracy(), reach); {
	case accuracy > located*size:
		e.Stationary = false
		e.stall(fmt.Sprintf("finite differences cannot resolve the slope, and locate x only to about %.2g; supply the gradient", accuracy))
	case accuracy > e.Tolerance*kernel.MaxAbs(e.here.X):
		e.Message = fmt.Sprintf("the slope vanishes within the noise of the values, which locates x only to about %.2g", accuracy)
	}
}

// accuracy returns how far the error of differences may move the optimum, with what is left of the Newton step.
func (e *examination) accuracy() float64 {
	defer e.release(e.used)
	errors, move := e.measureErrors(), e.vector()
	for k := range move {
		if k < e.n {
			move[k] = errors.Grad[k]
		} else {
			move[k] = errors.Values[k-e.n]
		}
		move[k] = math.Copysign(move[k], deriv.Scatter(k))
	}
	e.dropHeld(move)
	e.system.solve(move, move, false)
	return kernel.MaxAbs(move[:e.n]) + floats.Distance(e.trials[stepped].X, e.here.X, math.Inf(1))
}
