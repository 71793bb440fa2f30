package svm

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/optmath/optmath/internal/feature"
	"github.com/optmath/optmath/internal/kernel"
)

// shrinking keeps the samples that a pass visits. One that sits on a bound, pushed
// outward by more than the last pass's worst violation, is left out until the next round.
type shrinking struct {
	active, order, runs []int
	shrunk              []bool
	random              rand.PCG
	skipFraction        float64

	slack, threshold float64 // from the previous pass
	// What this pass has met: its share of the gap, and the KKT violations.
	gap, worst, total, violators float64
}

func newShrinking(x *feature.Linear, seed uint64) shrinking {
	s := shrinking{order: make([]int, 0, x.Rows), shrunk: make([]bool, x.Rows), random: *rand.NewPCG(seed, 0)}
	if x.Sparse != nil {
		// A step on a sparse row costs as much as a visit, and is not worth it below this share of the mean violation.
		s.skipFraction = 0.5
	}
	return s
}

func (s *shrinking) restart(active []int) {
	s.active, s.slack, s.threshold = active, math.Inf(1), 0
	clear(s.shrunk)
}

// beginPass returns the active samples in random order. Many are shuffled in
// short runs of neighbours, which spares the cache.
func (s *shrinking) beginPass() []int {
	const runsWanted, longestRun = 2000, 32
	s.gap, s.worst, s.total, s.violators = 0, 0, 0, 0
	length := min(1+len(s.active)/runsWanted, longestRun)
	count := (len(s.active) + length - 1) / length
	s.runs, s.order = slices.Grow(s.runs[:0], count)[:count], s.order[:0]
	for i := range s.runs {
		j, _ := bits.Mul64(s.random.Uint64(), uint64(i+1))
		s.runs[i] = s.runs[j]
		s.runs[j] = i
	}
	for _, run := range s.runs {
		for k := run * length; k < min((run+1)*length, len(s.active)); k++ {
			s.order = append(s.order, s.active[k])
		}
	}
	return s.order
}

// worthStep takes note of a sample, given the dual's slope in its multiplier and its share of the gap.
func (s *shrinking) worthStep(i int, slope, slackness float64) bool {
	violation := math.Abs(slope)
	if slackness == 0 {
		s.shrunk[i] = violation > s.slack
		return false
	}
	s.gap, s.worst, s.total, s.violators = s.gap+slackness, max(s.worst, violation), s.total+violation, s.violators+1
	return violation >= s.threshold
}

// endPass drops the samples that were shrunk, and returns the pass's estimate of the gap.
func (s *shrinking) endPass() float64 {
	s.active = slices.DeleteFunc(s.active, func(i int) bool { return s.shrunk[i] })
	s.slack, s.threshold = s.worst, s.skipFraction*(s.total/max(s.violators, 1))
	return s.gap
}

// momentum carries the descent along the flat valleys that similar samples make.
type momentum struct {
	last, moved point // at the latest extrapolation, and since then
}

func newMomentum(x *feature.Linear) momentum {
	return momentum{newPoint(x.Rows, x.Cols), newPoint(x.Rows, x.Cols)}
}

// extrapolate goes on in the direction that the point moved since the last call,
// as far as raises the dual most. Like conjugate gradients, it needs no rate.
func (m *momentum) extrapolate(d *coordinateDescent) {
	dw, da := m.moved.w, m.moved.a
	kernel.Sub(dw, d.w, m.last.w)
	kernel.Sub(da, d.a, m.last.a)
	copy(m.last.w, d.w)
	copy(m.last.a, d.a)
	sum := kernel.Sum(da)
	slope := kernel.Dot(da, d.y) - kernel.Dot(dw, d.w) - d.b*sum
	if !(slope > 0) {
		return
	}
	length := min(slope/(kernel.Dot(dw, dw)+d.rho*sum*sum), 1)
	kernel.AddScaled(d.w, length, dw)
	kernel.AddScaled(d.a, length, da)
	for i, ahead := range d.a {
		if ahead < d.lower[i] || ahead > d.upper[i] {
			d.a[i] = d.clip(i, ahead)
			d.x.AddScaled(d.w, d.a[i]-ahead, i)
		}
	}
}

// raiseOpposedTwins finds equal samples with opposite labels. Their
// multipliers can grow together without changing w, so one of them ends at its
// cost; single steps would take about C‖x‖² passes to get there.
func (d *coordinateDescent) raiseOpposedTwins() {
	type fingerprint struct{ norm, score float64 }
	positives, last := map[fingerprint][]int{}, d.momentum.last.a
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
		last[i], last[j] = last[i]+step, last[j]-step // which is no direction to go on in
	}
}
