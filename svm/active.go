package svm

import (
	"math"
	"slices"
	"sync"

	"github.com/optmath/optmath/internal/feature"
	"github.com/optmath/optmath/internal/kernel"
)

// activeSet solves a small linear problem in about one step for each support
// vector (Cauwenberghs and Poggio, "Incremental and decremental support vector
// machine learning", 2001). The worst violator's multiplier moves, while b and
// the free multipliers follow it so that the free samples stay on the margin and Σ aᵢ stays 0.
//
// It has one round. Whatever rounding or ties leave undone falls to Newton's method.
type activeSet struct {
	*solver
	x *feature.Linear

	// The unknowns are b, whose entry in free means nothing, and the free multipliers.
	free []int
	// Row k of effects is what a unit of unknown k adds to each decision value.
	// The moving multiplier's row comes after them.
	effects kernel.Matrix
	inverse kernel.Matrix // of the unknowns' system [0 1ᵀ; 1 K]

	residuals       []float64
	rising, falling []float64 // 0 if a multiplier on a bound can move that way, and +Inf otherwise
	column, follow  []float64 // an entry for each row of effects
	sample, storage []float64
}

// suitsActiveSet reports whether the steps, each a pass over x, will be fewer than coordinate descent needs.
func suitsActiveSet(x *feature.Linear) bool {
	const mostSamples, mostFree = 400, 100
	return x.Rows <= mostSamples && min(x.Rows, x.Cols) <= mostFree
}

var spareActiveSets = sync.Pool{New: func() any { return new(activeSet) }}

// reset readies m for a problem, in the memory that it has.
func (m *activeSet) reset(s *solver, x *feature.Linear) *activeSet {
	n, order := x.Rows, min(x.Rows, x.Cols+1)+2
	size := (order+3)*n + (order+2)*order + x.Cols
	m.solver, m.x, m.free, m.storage = s, x, append(m.free[:0], 0), slices.Grow(m.storage[:0], size)[:size]
	rest := m.storage
	take := func(length int) (part []float64) {
		part, rest = rest[:length:length], rest[length:]
		return part
	}
	m.effects = kernel.Matrix{Rows: order, Cols: n, Stride: n, Data: take(order * n)}
	m.inverse = kernel.Matrix{Rows: order, Cols: order, Stride: order, Data: take(order * order)}
	m.residuals, m.rising, m.falling, m.column, m.follow, m.sample = take(n), take(n), take(n), take(order), take(order), take(x.Cols)
	copy(m.residuals, s.y)
	for i := range n {
		m.effects.Data[i] = 1
		m.markBounds(i)
	}
	m.inverse.Data[0] = 0 // which holds b at 0 if there is no intercept
	return m
}

func (m *activeSet) release() {
	m.solver, m.x = nil, nil
	spareActiveSets.Put(m)
}

func (m *activeSet) round() {
	const stepsPerSample, negligible = 4, 1e-12
	for range stepsPerSample * len(m.a) {
		i, violation := kernel.ArgMaxLess(1, m.residuals, m.rising)
		if down, downward := kernel.ArgMaxLess(-1, m.residuals, m.falling); downward > violation {
			i, violation = down, downward
		}
		if !(violation > negligible) || m.monitor.Canceled() {
			break
		}
		m.x.CopyRow(m.sample, i)
		m.x.MulVec(m.effects.Row(len(m.free)), m.sample)
		for sign, done := math.Copysign(1, m.residuals[i]), false; !done; {
			done = m.step(i, sign)
		}
	}
	combine(m.w, m.x, m.a)
	m.spent = math.Inf(1)
}

// step moves multiplier i until its sample is on the margin, or it or a free one
// reaches a bound. It reports whether i has gone as far as it should.
func (m *activeSet) step(i int, sign float64) (done bool) {
	const dependent = 1e-11 // a share of ‖xᵢ‖² that the free samples' span may leave
	k := len(m.free)
	if k == 1 && m.intercept {
		m.startFrom(i)
		return true
	}
	column, follow, norm := m.column[:k], m.follow[:k+1], m.effects.At(k, i)
	for l := range column {
		column[l] = -m.effects.At(l, i)
	}
	kernel.MulVec(follow[:k], m.inverse.Slice(0, k, 0, k), column)
	curvature := norm - kernel.Dot(follow[:k], column)
	if follow[k] = 1; !kernel.AllFinite(follow) {
		m.residuals[i] = 0 // which ends its turns
		return true
	}

	length, blocking := m.distance(i, sign), k
	if toMargin := max(0, sign*m.residuals[i]) / curvature; curvature > dependent*norm && k+1 < m.effects.Rows && toMargin < length {
		length, blocking = toMargin, -1
	}
	for l := 1; l < k; l++ {
		if rate := sign * follow[l]; m.distance(m.free[l], rate) < length*math.Abs(rate) {
			length, blocking = m.distance(m.free[l], rate)/math.Abs(rate), l
		}
	}
	m.free = append(m.free, i)
	for l := 1; l <= k; l++ {
		j := m.free[l]
		if m.a[j] = m.clip(j, m.a[j]+sign*length*follow[l]); l == blocking {
			m.a[j] = m.clip(j, math.Copysign(math.Inf(1), sign*follow[l]))
			m.markBounds(j)
		}
	}
	m.b += sign * length * follow[0]
	kernel.AddTransVec(m.residuals, -sign*length, m.effects.Slice(0, k+1, 0, len(m.a)), follow)

	if blocking < 0 {
		m.join(i, follow, curvature)
		return true
	}
	if m.free = m.free[:k]; blocking < k {
		m.leave(blocking)
	}
	return blocking == k
}

// distance returns how far multiplier i can move in a direction.
func (m *activeSet) distance(i int, direction float64) float64 {
	if direction > 0 {
		return m.upper[i] - m.a[i]
	}
	return m.a[i] - m.lower[i]
}

// startFrom makes i the only free sample. No multiplier can move alone, so b puts it on the margin.
func (m *activeSet) startFrom(i int) {
	m.b += m.residuals[i]
	kernel.Affine(m.residuals, 1, m.residuals, -m.residuals[i])
	first, second := m.inverse.Row(0), m.inverse.Row(1)
	first[0], first[1], second[0], second[1] = -m.effects.At(1, i), 1, 1, 0
	m.free, m.rising[i], m.falling[i] = append(m.free, i), math.Inf(1), math.Inf(1)
}

// join borders the inverse for the last free sample, i.
func (m *activeSet) join(i int, follow []float64, curvature float64) {
	k := len(follow) - 1
	for l := range k {
		row := m.inverse.Row(l)[:k+1]
		row[k] = 0
		kernel.AddScaled(row, follow[l]/curvature, follow)
	}
	kernel.Scale(m.inverse.Row(k)[:k+1], 1/curvature, follow)
	m.rising[i], m.falling[i] = math.Inf(1), math.Inf(1)
}

// leave eliminates unknown l from the inverse, and gives its place to the last.
func (m *activeSet) leave(l int) {
	last := len(m.free) - 1
	pivot := m.column[:last+1]
	copy(pivot, m.inverse.Row(l))
	for k := 0; k <= last && last > 1; k++ {
		row := m.inverse.Row(k)[:last+1]
		kernel.AddScaled(row, -pivot[k]/pivot[l], pivot)
		row[l] = row[last]
	}
	copy(m.inverse.Row(l), m.inverse.Row(last))
	copy(m.effects.Row(l), m.effects.Row(last))
	copy(m.effects.Row(last), m.effects.Row(last+1))
	m.free[l], m.free = m.free[last], m.free[:last]
}

func (m *activeSet) markBounds(i int) {
	if m.rising[i], m.falling[i] = 0, math.Inf(1); m.a[i] == m.upper[i] {
		m.rising[i], m.falling[i] = math.Inf(1), 0
	}
}
