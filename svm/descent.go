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
// SVM", 2008). Momentum between the passes carries it along the flat valleys
// that similar samples make.
//
// A single multiplier cannot move under Σ aᵢ = 0, so that equality goes into an
// augmented Lagrangian, dual(a) − bΣaᵢ − ½ρ(Σaᵢ)². Its multiplier b is the
// intercept, which therefore is never penalized.
type coordinateDescent struct {
	*solver
	x        *feature.Linear
	norms    []float64 // ‖xᵢ‖²
	active   []int
	estimate float64 // of the gap, by the latest pass
	random   *rand.Rand

	rho, leastRho float64
	lastSum       float64 // Σ aᵢ after the previous pass

	last, moved point // at the latest extrapolation, and since then
}

const (
	// penaltyFraction is ρ over a typical ‖xᵢ‖². A larger ρ shortens every step.
	penaltyFraction = 0.05
	// A round does the work of at least this many passes over all the data, so
	// that computing the gap after it costs little by comparison.
	passesPerRound = 3
	// visitCost is the work of reaching a random row, beside that of its entries.
	visitCost = 80
	// A problem that is still open in this round is searched for contradictions.
	contradictionsRound = 3
)

func newCoordinateDescent(s *solver, x *feature.Linear, seed uint64) *coordinateDescent {
	d := &coordinateDescent{
		solver: s, x: x, norms: x.SquaredNorms(), random: rand.New(rand.NewPCG(seed, 0)),
		last: newPoint(x.Rows, x.Cols), moved: newPoint(x.Rows, x.Cols),
	}
	if s.intercept {
		// Where the rows are tiny, the second term still lets b move by about 1.
		d.leastRho = penaltyFraction*kernel.Sum(d.norms)/float64(x.Rows) + 1/s.totalCost()
		d.rho = d.leastRho
	}
	return d
}

func (d *coordinateDescent) round() {
	rowCost := visitCost + 2*d.x.RowCost()
	fullPass := rowCost * float64(d.x.Rows)
	end := min(d.spent+max(passesPerRound*fullPass, d.spent/2), d.newtonCost())
	if d.monitor.Iterations == contradictionsRound && kernel.MaxAbs(d.upper)*kernel.MaxAbs(d.norms) > passesPerRound {
		d.cancelContradictions()
	}
	d.active = d.unsettled(d.all, d.worstViolation(d.all))
	// A pass overestimates the gap, by about as much as in the previous round.
	calibration := min(1, (d.best.primal-d.best.dual)/d.estimate)
	gap, slack := math.Inf(1), math.Inf(1)
	for d.spent <= end && !d.seemsSolved(calibration*gap, d.best.primal) && !d.monitor.Canceled() {
		d.spent += rowCost*float64(len(d.active)) + float64(d.x.Rows+d.x.Cols)
		d.extrapolate()
		gap, slack = d.pass(slack)
	}
	d.estimate = gap
	d.spent += fullPass / 2 // for the gap
}

// pass visits each active sample once, and shrinks away those that are settled
// by more than slack. It returns the gap and the worst violation that it met.
func (d *coordinateDescent) pass(slack float64) (gap, worst float64) {
	// Many samples are shuffled in short runs of neighbours, which spares the cache.
	const runsWanted, longestRun, shrunk = 2000, 32, -1
	length := min(1+len(d.active)/runsWanted, longestRun)
	sum := kernel.Sum(d.a)
	for _, run := range d.random.Perm((len(d.active) + length - 1) / length) {
		for k := run * length; k < min((run+1)*length, len(d.active)); k++ {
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
	if d.intercept {
		d.updateIntercept(sum)
		gap += math.Abs(sum)
	}
	return gap, worst
}

// updateIntercept is the augmented Lagrangian's step. While b creeps, and Σ aᵢ
// stays on one side of 0 without shrinking, ρ grows.
func (d *coordinateDescent) updateIntercept(sum float64) {
	const growth, mostGrowth, creep = 2.0, 1e12, 0.1
	d.b += d.rho * sum
	if sum/d.lastSum > 1/growth && d.rho*math.Abs(sum) < creep {
		d.rho = min(growth*d.rho, mostGrowth*d.leastRho)
	} else {
		d.rho = max(d.rho/growth, d.leastRho)
	}
	d.lastSum = sum
}

// extrapolate goes on in the direction that the point moved since the last call,
// as far as raises the dual most. Like conjugate gradients, it needs no rate.
func (d *coordinateDescent) extrapolate() {
	dw, da := d.moved.w, d.moved.a
	kernel.Sub(dw, d.w, d.last.w)
	kernel.Sub(da, d.a, d.last.a)
	d.last.set(&d.point)
	sum := kernel.Sum(da)
	slope := kernel.Dot(da, d.y) - kernel.Dot(dw, d.w) - d.b*sum
	if !(slope > 0) {
		return
	}
	momentum := min(slope/(kernel.Dot(dw, dw)+d.rho*sum*sum), 1)
	kernel.AddScaled(d.w, momentum, dw)
	kernel.AddScaled(d.a, momentum, da)
	for i, ahead := range d.a {
		if ahead < d.lower[i] || ahead > d.upper[i] {
			d.a[i] = d.clip(i, ahead)
			d.x.AddScaled(d.w, d.a[i]-ahead, i)
		}
	}
}

// cancelContradictions finds equal samples with opposite labels. Their
// multipliers can grow together without changing w, so one of them ends at its
// cost; single steps would take about C‖x‖² passes to get there.
func (d *coordinateDescent) cancelContradictions() {
	type fingerprint struct{ norm, score float64 }
	positives := map[fingerprint][]int{}
	for i, a := range d.a {
		if key := (fingerprint{d.norms[i], d.scores[i]}); d.y[i] > 0 && a != 0 {
			positives[key] = append(positives[key], i)
		}
	}
	for j := range d.a {
		key := fingerprint{d.norms[j], d.scores[j]}
		twins := positives[key]
		if d.y[j] > 0 || len(twins) == 0 || !d.x.Equal(twins[0], j) {
			continue
		}
		i := twins[0]
		positives[key] = twins[1:]
		step := min(d.upper[i]-d.a[i], d.a[j]-d.lower[j])
		d.a[i], d.a[j] = d.clip(i, d.a[i]+step), d.clip(j, d.a[j]-step)
		d.last.a[i], d.last.a[j] = d.last.a[i]+step, d.last.a[j]-step
	}
}
