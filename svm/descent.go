package svm

import (
	"math"
	"math/bits"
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
	skip     float64 // skipFraction, or 0
	order    []int
	random   rand.PCG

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
	// It also does this multiple of all the work before it, unless the gap seems closed.
	roundGrowth = 2
	// A step on a sparse row costs as much as a visit, and is not worth it below this fraction of the mean violation.
	skipFraction = 0.5
	// visitCost is the work of reaching a random row, beside that of its entries.
	visitCost = 80
	// A problem that is still open in this round is searched for contradictions.
	contradictionsRound = 1
)

func newCoordinateDescent(s *solver, x *feature.Linear, seed uint64) *coordinateDescent {
	d := &coordinateDescent{
		solver: s, x: x, norms: x.SquaredNorms(), order: make([]int, x.Rows), random: *rand.NewPCG(seed, 0),
		last: newPoint(x.Rows, x.Cols), moved: newPoint(x.Rows, x.Cols),
	}
	if x.Sparse != nil {
		d.skip = skipFraction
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
	end := min(d.spent+max(passesPerRound*fullPass, roundGrowth*d.spent), d.newtonCost())
	if d.monitor.Iterations == contradictionsRound && kernel.MaxAbs(d.upper)*kernel.MaxAbs(d.norms) > passesPerRound {
		d.cancelContradictions()
	}
	d.active = d.unsettled(d.all, d.worstViolation(d.all))
	// A pass overestimates the gap, by about as much as in the previous round.
	calibration := min(1, (d.best.primal-d.best.dual)/d.estimate)
	last := sweep{gap: math.Inf(1), worst: math.Inf(1)}
	for d.spent <= end && !d.seemsSolved(calibration*last.gap, d.best.primal) && !d.monitor.Canceled() {
		d.spent += rowCost*float64(len(d.active)) + float64(d.x.Rows+d.x.Cols)
		d.extrapolate()
		last = d.pass(last.worst, d.skip*last.mean)
	}
	d.estimate = last.gap
	d.spent += fullPass / 2 // for the gap
}

// sweep is what a pass met: the gap, and the worst and the mean violation.
type sweep struct{ gap, worst, mean float64 }

// pass visits each active sample once. It shrinks away those that are settled by
// more than slack, and moves those whose violation is at least the threshold.
func (d *coordinateDescent) pass(slack, threshold float64) (met sweep) {
	// Many samples are shuffled in short runs of neighbours, which spares the cache.
	const runsWanted, longestRun, shrunk = 2000, 32, -1
	active, x, p := d.active, d.x.Matrix, d.problem
	length := min(1+len(active)/runsWanted, longestRun)
	sum, violators := kernel.Sum(d.a), 0.0
	for _, run := range d.shuffle((len(active) + length - 1) / length) {
		for k := run * length; k < min((run+1)*length, len(active)); k++ {
			i := active[k]
			a, residual := d.a[i], p.y[i]-d.b-d.rho*sum-x.Dot(i, d.w)
			slackness, violation := p.slackness(i, a, residual), math.Abs(residual)
			if slackness == 0 {
				if violation > slack {
					active[k] = shrunk
				}
				continue
			}
			met, violators = sweep{met.gap + slackness, max(met.worst, violation), met.mean + violation}, violators+1
			if violation >= threshold {
				d.a[i] = p.clip(i, a+residual/(d.norms[i]+d.rho))
				x.AddScaled(d.w, d.a[i]-a, i)
				sum += d.a[i] - a
			}
		}
	}
	d.active = slices.DeleteFunc(active, func(i int) bool { return i == shrunk })
	met.mean /= max(violators, 1)
	if d.intercept {
		d.updateIntercept(sum)
		met.gap += math.Abs(sum)
	}
	return met
}

// shuffle returns 0, 1, … n − 1 in random order.
func (d *coordinateDescent) shuffle(n int) []int {
	order := d.order[:n]
	for i := range order {
		j, _ := bits.Mul64(d.random.Uint64(), uint64(i+1))
		order[i] = order[j]
		order[j] = i
	}
	return order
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
	copy(d.last.w, d.w)
	copy(d.last.a, d.a)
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
