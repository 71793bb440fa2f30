package svm

import (
	"math"

	"github.com/optmath/optmath/internal/feature"
	"github.com/optmath/optmath/internal/kernel"
)

// coordinateDescent maximizes the dual of a linear problem over one multiplier
// at a time, in random order, and keeps w = Σ aᵢxᵢ (Hsieh, Chang, Lin, Keerthi
// and Sundararajan, "A dual coordinate descent method for large-scale linear
// SVM", 2008). The method is pass and step; what speeds it up is in accelerate.go.
//
// A single multiplier cannot move under Σ aᵢ = 0, so that equality goes into an
// augmented Lagrangian, dual(a) − bΣaᵢ − ½ρ(Σaᵢ)². Its multiplier b is the
// intercept, which therefore is never penalized.
type coordinateDescent struct {
	*solver
	x     *feature.Linear
	norms []float64 // ‖xᵢ‖²

	rho, leastRho float64
	sum, lastSum  float64 // Σ aᵢ, now and after the previous pass

	shrinking shrinking
	momentum  momentum
	estimate  float64 // of the gap, by the latest pass
}

// pass visits the samples once, in random order.
func (d *coordinateDescent) pass() {
	d.sum = kernel.Sum(d.a)
	for _, i := range d.shrinking.beginPass() {
		slope := d.y[i] - d.x.Dot(i, d.w) - d.b - d.rho*d.sum
		if d.shrinking.worthStep(i, slope, d.slackness(i, d.a[i], slope)) {
			d.step(i, slope)
		}
	}
	if d.intercept {
		d.updateIntercept()
	}
}

// step maximizes over aᵢ alone. The dual is a parabola in it, so Newton's step
// reaches the top, unless a bound comes first.
func (d *coordinateDescent) step(i int, slope float64) {
	old, curvature := d.a[i], d.norms[i]+d.rho
	d.a[i] = d.clip(i, old+slope/curvature)
	d.x.AddScaled(d.w, d.a[i]-old, i)
	d.sum += d.a[i] - old
}

// updateIntercept is the augmented Lagrangian's step. While b creeps, and Σ aᵢ
// stays on one side of 0 without shrinking, ρ grows.
func (d *coordinateDescent) updateIntercept() {
	const growth, mostGrowth, creep = 2.0, 1e12, 0.1
	d.b += d.rho * d.sum
	if d.sum/d.lastSum > 1/growth && d.rho*math.Abs(d.sum) < creep {
		d.rho = min(growth*d.rho, mostGrowth*d.leastRho)
	} else {
		d.rho = max(d.rho/growth, d.leastRho)
	}
	d.lastSum = d.sum
}

const (
	// penaltyFraction is ρ over a typical ‖xᵢ‖². A larger ρ shortens every step.
	penaltyFraction = 0.05
	// A round does the work of at least this many passes over all the data, so
	// that computing the gap after it costs little by comparison.
	passesPerRound = 3
	// It also does this multiple of all the work before it, unless the gap seems closed.
	roundGrowth = 2
	// visitCost is the work of reaching a random row, beside that of its entries.
	visitCost = 80
	// A problem that is still open in this round is searched for equal samples with opposite labels.
	twinsRound = 1
)

func newCoordinateDescent(s *solver, x *feature.Linear, seed uint64) *coordinateDescent {
	d := &coordinateDescent{solver: s, x: x, norms: x.SquaredNorms(), shrinking: newShrinking(x, seed), momentum: newMomentum(x)}
	if s.intercept {
		// Where the rows are tiny, the second term still lets b move by about 1.
		d.leastRho = penaltyFraction*kernel.Sum(d.norms)/float64(x.Rows) + 1/s.totalCost()
		d.rho = d.leastRho
	}
	return d
}

// round makes passes until the gap seems closed, or the round has spent its share.
func (d *coordinateDescent) round() {
	rowCost := visitCost + 2*d.x.RowCost()
	fullPass := rowCost * float64(d.x.Rows)
	end := min(d.spent+max(passesPerRound*fullPass, roundGrowth*d.spent), d.newtonCost())
	if d.monitor.Iterations == twinsRound && kernel.MaxAbs(d.upper)*kernel.MaxAbs(d.norms) > passesPerRound {
		d.raiseOpposedTwins()
	}
	d.shrinking.restart(d.unsettled(d.all, d.worstViolation(d.all)))
	// A pass overestimates the gap, by about as much as in the previous round.
	calibration := min(1, (d.best.primal-d.best.dual)/d.estimate)
	d.estimate = math.Inf(1)
	for d.spent <= end && !d.seemsSolved(calibration*d.estimate, d.best.primal) && !d.monitor.Canceled() {
		d.spent += rowCost*float64(len(d.shrinking.active)) + float64(d.x.Rows+d.x.Cols)
		d.momentum.extrapolate(d)
		d.pass()
		if d.estimate = d.shrinking.endPass(); d.intercept {
			d.estimate += math.Abs(d.sum)
		}
	}
	d.spent += fullPass / 2 // for the gap
}
