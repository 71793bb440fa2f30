package svm

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/optmath/optmath/internal/feature"
	"github.com/optmath/optmath/internal/kernel"
)

// coordinateDescent maximizes the dual of a linear problem over one multiplier
// at a time, in random order, and keeps w = Σ aᵢxᵢ (Hsieh, Chang, Lin, Keerthi
// and Sundararajan, "A dual coordinate descent method for large-scale linear
// SVM", 2008).
//
// A single multiplier cannot move under Σ aᵢ = 0, so that equality goes into an
// augmented Lagrangian, dual(a) − bΣaᵢ − ½ρ(Σaᵢ)². Its multiplier b is the
// intercept, which therefore is never penalized.
type coordinateDescent struct {
	*solver
	x                 *feature.Linear
	norms             []float64 // ‖xᵢ‖²
	leastRho, lastSum float64
	rho               float64
	active            []int
	random            *rand.Rand
}

const (
	// penaltyFraction is ρ over a typical ‖xᵢ‖². A larger ρ shortens every step.
	penaltyFraction = 0.1
	// A round does the work of this many passes over all the data, at least,
	// so that computing the gap after it costs little by comparison.
	passesPerRound = 3.0
	// visitCost is the work of reaching a random row, beside that of its entries.
	visitCost = 80.0
)

const samplesPerRunEntry, longestRun = 2000, 31

func newCoordinateDescent(s *solver, x *feature.Linear, seed uint64) *coordinateDescent {
	d := &coordinateDescent{solver: s, x: x, norms: x.SquaredNorms(), random: rand.New(rand.NewPCG(seed, 0))}
	if s.intercept {
		// Where the rows are tiny, b must still be able to move by about 1.
		d.rho = penaltyFraction*kernel.Sum(d.norms)/float64(x.Rows) + 1/s.best.primal
		d.leastRho = d.rho
	}
	return d
}

func (d *coordinateDescent) round() {
	rowCost := visitCost + 2*d.x.RowCost()
	end := min(d.spent+max(passesPerRound*rowCost*float64(d.x.Rows), d.spent/2), d.newtonCost())
	d.active = d.unsettled(d.all, d.worstViolation(d.all))
	gap, slack := math.Inf(1), math.Inf(1)
	for d.spent <= end && !d.seemsSolved(gap, d.best.primal) && !d.monitor.Canceled() {
		d.spent += rowCost * float64(len(d.active)+1)
		gap, slack = d.pass(slack)
	}
	d.spent += rowCost * float64(d.x.Rows) / 2 // for the gap
}

// pass visits each active sample once, and shrinks away those that are settled
// by more than slack. It returns the gap and the worst violation that it met.
func (d *coordinateDescent) pass(slack float64) (gap, worst float64) {
	const shrunk = -1
	runLength := 1 + min(len(d.active)/samplesPerRunEntry, longestRun)
	sum := kernel.Sum(d.a)
	for _, run := range d.random.Perm((len(d.active) + runLength - 1) / runLength) {
		for k := run * runLength; k < min((run+1)*runLength, len(d.active)); k++ {
			i := d.active[k]
			a, residual := d.a[i], d.y[i]-d.x.Dot(i, d.w)-d.b-d.rho*sum
			if slackness := d.slackness(i, a, residual); slackness > 0 {
				gap, worst = gap+slackness, max(worst, math.Abs(residual))
				d.a[i] = d.clip(i, a+residual/(d.norms[i]+d.rho))
				d.x.AddScaled(d.w, d.a[i]-a, i)
				sum += d.a[i] - a
			} else if math.Abs(residual) > slack {
				d.active[k] = shrunk
			}
		}
	}
	d.active = slices.DeleteFunc(d.active, func(i int) bool { return i == shrunk })
	d.updateIntercept(sum)
	return gap + math.Abs(sum), worst
}

// updateIntercept is the augmented Lagrangian's step. While Σ aᵢ stays on one
// side of 0 without shrinking, b has far to go, and ρ grows.
func (d *coordinateDescent) updateIntercept(sum float64) {
	const growth, mostGrowth = 2, 1e12
	d.b += d.rho * sum
	if sum/d.lastSum > 1.0/growth && d.rho*math.Abs(sum) < 0.1 {
		d.rho = min(growth*d.rho, mostGrowth*d.leastRho)
	} else {
		d.rho = max(d.rho/growth, d.leastRho)
	}
	d.lastSum = sum
}
