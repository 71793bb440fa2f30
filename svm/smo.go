package svm

import (
	"math"

	"github.com/optmath/optmath/internal/feature"
	"github.com/optmath/optmath/internal/kernel"
)

// smo is sequential minimal optimization. Each step raises one multiplier and
// lowers another by as much, which keeps Σ aᵢ = 0. The first has the largest
// slope of the dual, and the second promises the largest gain beside it (Fan,
// Chen and Lin, "Working set selection using second order information for
// training support vector machines", 2005). With no intercept there is no
// equality, and a step moves one multiplier.
//
// It works on the active samples, which shrink as multipliers settle. The
// slices below follow cache.Active.
type smo struct {
	*solver
	cache     *feature.Cache
	entryCost float64

	slope           []float64 // of the dual: yᵢ − w·xᵢ
	rising, falling []float64 // 0 if the multiplier can move that way, and +Inf if not
	dual            float64
}

const (
	// The gap is estimated, and shrinking considered, after this many steps.
	stepsPerBurst = 200
	// Shrinking moves the cache, so it waits until no more than this fraction would stay.
	worthShrinking = 0.7
	// selectionCost is the work of a step for each active sample.
	selectionCost = 1.0
	// flatCurvature stands in for the curvature between two equal samples.
	flatCurvature = 1e-200
)

func newSMO(s *solver, space *feature.Kernel, cache *feature.Cache) *smo {
	return &smo{solver: s, cache: cache, entryCost: space.EntryCost()}
}

func (m *smo) round() {
	m.activate(m.unsettled(m.all, m.worstViolation(m.all)))
	for {
		moved := m.burst()
		if !moved || m.seemsSolved(m.estimateGap(), m.dual) || m.spent > m.newtonCost() || m.monitor.Canceled() {
			break
		}
		if kept := m.unsettled(m.cache.Active, m.worstViolation(m.cache.Active)); float64(len(kept)) <= worthShrinking*float64(len(m.slope)) {
			m.activate(kept)
		}
	}
	copy(m.w, m.a)
}

func (m *smo) activate(samples []int) {
	m.cache.Activate(samples)
	n := len(samples)
	m.slope, m.rising, m.falling = make([]float64, n), make([]float64, n), make([]float64, n)
	for k, i := range samples {
		m.slope[k] = m.y[i] - m.scores[i]
		m.markBounds(k)
	}
}

func (m *smo) markBounds(k int) {
	i := m.cache.Active[k]
	m.rising[k], m.falling[k] = 0, 0
	if m.a[i] == m.upper[i] {
		m.rising[k] = math.Inf(1)
	}
	if m.a[i] == m.lower[i] {
		m.falling[k] = math.Inf(1)
	}
}

// burst takes some steps, brings the scores and b up to date, and reports
// whether it could take them all.
func (m *smo) burst() (moved bool) {
	step, computed := m.stepOne, m.cache.Computed
	if m.intercept {
		step = m.stepPair
	}
	steps := 0
	for steps < stepsPerBurst && step() {
		steps++
	}
	m.spent += selectionCost*stepsPerBurst*(float64(len(m.slope))+visitCost) + m.entryCost*(m.cache.Computed-computed)
	for k, i := range m.cache.Active {
		m.scores[i] = m.y[i] - m.slope[k]
	}
	// At the optimum, b lies between the slopes of those that can rise and those that can fall.
	_, highest := kernel.ArgMaxLess(1, m.slope, m.rising)
	_, minusLowest := kernel.ArgMaxLess(-1, m.slope, m.falling)
	if middle := (highest - minusLowest) / 2; m.intercept && math.Abs(middle) < math.Inf(1) {
		m.b = middle
	}
	return steps == stepsPerBurst
}

func (m *smo) estimateGap() (gap float64) {
	for _, i := range m.cache.Active {
		gap += m.slackness(i, m.a[i], m.residual(i))
	}
	return gap
}

func (m *smo) stepPair() bool {
	up, highest := kernel.ArgMaxLess(1, m.slope, m.rising)
	if up < 0 {
		return false
	}
	rowUp, diagonal := m.row(up), m.cache.Diagonal
	down := kernel.ArgMaxGain(highest, m.slope, m.falling, diagonal[up], diagonal, rowUp, flatCurvature)
	if down < 0 || highest-m.slope[down] <= rounding {
		return false
	}
	i, j := m.cache.Active[up], m.cache.Active[down]
	curvature := max(diagonal[up]+diagonal[down]-2*rowUp[down], flatCurvature)
	step := min((highest-m.slope[down])/curvature, m.upper[i]-m.a[i], m.a[j]-m.lower[j])
	m.move(up, step)
	m.move(down, -step)
	return true
}

func (m *smo) stepOne() bool {
	k, steepest := kernel.ArgMaxLess(1, m.slope, m.rising)
	if down, steepestDown := kernel.ArgMaxLess(-1, m.slope, m.falling); steepestDown > steepest {
		k, steepest = down, steepestDown
	}
	if steepest <= rounding {
		return false
	}
	m.move(k, m.slope[k]/max(m.cache.Diagonal[k], flatCurvature))
	return true
}

// move adds step to an active multiplier. One that uses up its room lands
// exactly on its bound.
func (m *smo) move(k int, step float64) {
	i := m.cache.Active[k]
	old := m.a[i]
	switch {
	case step >= m.upper[i]-old:
		m.a[i] = m.upper[i]
	case step <= m.lower[i]-old:
		m.a[i] = m.lower[i]
	default:
		m.a[i] = m.clip(i, old+step)
	}
	step = m.a[i] - old
	m.dual += step * (m.slope[k] - step*m.cache.Diagonal[k]/2)
	kernel.AddScaled(m.slope, -step, m.row(k))
	m.markBounds(k)
}
