package svm

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/feature"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/internal/run"
)

// trainPair separates two of the classes, on their samples and on the columns
// that those use.
func (t *trainer) trainPair(ctx context.Context, classes pair, monitor run.Monitor) (m Machine, err error) {
	m.Negative, m.Positive = t.Labels[classes.negative], t.Labels[classes.positive]
	x, members := t.x, merge(t.Members[classes.negative], t.Members[classes.positive])
	if len(t.Labels) > 2 {
		x = x.Subset(members)
	}
	x, columns := x.Compact()
	p := t.problem(members, m.Negative, m.Positive)

	var best *proof
	if t.Kernel == Linear {
		best, err = t.trainLinear(ctx, &m, p, x, &monitor)
		m.Terms = columns
		t.unscale(&m)
	} else {
		best, err = t.trainKernel(&m, p, x, &monitor)
		for i, coefficient := range best.w {
			if coefficient != 0 {
				m.Terms, m.Coefficients = append(m.Terms, int32(members[i])), append(m.Coefficients, coefficient)
			}
		}
	}
	m.record(best, members)
	return m, err
}

// merge joins two ascending lists into one.
func merge(a, b []int) []int {
	merged := make([]int, 0, len(a)+len(b))
	for len(a) > 0 {
		if len(b) > 0 && b[0] < a[0] {
			a, b = b, a
		}
		merged, a = append(merged, a[0]), a[1:]
	}
	return append(merged, b...)
}

func (t *trainer) problem(members []int, negative, positive float64) *problem {
	y := make([]float64, len(members))
	for k, i := range members {
		y[k] = -1
		if t.y[i] == positive {
			y[k] = 1
		}
	}
	return newProblem(y, t.C*cmp.Or(t.ClassWeights[negative], 1), t.C*cmp.Or(t.ClassWeights[positive], 1), !t.NoIntercept)
}

func (t *trainer) trainLinear(ctx context.Context, m *Machine, p *problem, x *rows.Matrix, monitor *run.Monitor) (best *proof, err error) {
	// An intercept absorbs any move of the origin, so centring the data leaves
	// the problem as it is, and makes it far better conditioned.
	var centering rows.Standardization
	if p.intercept {
		centering = x.Centering()
		x = x.Standardized(centering)
	}
	space := feature.NewLinear(x, p.intercept, t.largestOrder(x))
	if t.Method == SGD {
		best, m.Outcome, err = t.descend(ctx, p, space, monitor)
	} else {
		s := t.newSolver(p, space, monitor)
		m.Outcome, err = s.solve(newCoordinateDescent(s, space, t.Seed))
		best = s.best
	}
	m.Coefficients, m.Intercept = best.w, best.b
	if p.intercept {
		m.Intercept = centering.Unscale(best.w, best.b)
	}
	return best, err
}

func (t *trainer) trainKernel(m *Machine, p *problem, x *rows.Matrix, monitor *run.Monitor) (best *proof, err error) {
	function := feature.Function{Gamma: t.Gamma, Coef0: t.Coef0, Degree: t.Degree}
	space := feature.NewKernel(function, x, p.intercept, t.largestOrder(x))
	s := t.newSolver(p, space, monitor)
	cache := space.NewCache(min(t.CacheBytes, monitor.MaxMemory) / int64(t.workers))
	defer cache.Release()
	m.Outcome, err = s.solve(newSMO(s, space, cache))
	m.Intercept = s.best.b
	return s.best, err
}

// largestOrder bounds the matrices of Newton's method, so that memory stays in
// proportion to the data and the cache.
func (t *trainer) largestOrder(x *rows.Matrix) int {
	const bytesPerEntry, dataMultiple = 8, 4
	bytes := max(t.CacheBytes, dataMultiple*bytesPerEntry*int64(x.Entries()))
	return int(math.Sqrt(float64(min(bytes, t.monitor.MaxMemory) / bytesPerEntry)))
}

// unscale rewrites a linear machine for samples that are not standardized.
func (t *trainer) unscale(m *Machine) {
	if t.scaling == nil {
		return
	}
	var used rows.Standardization
	for _, j := range m.Terms {
		used.Shift, used.Scale = append(used.Shift, t.scaling.Shift[j]), append(used.Scale, t.scaling.Scale[j])
	}
	m.Intercept = used.Unscale(m.Coefficients, m.Intercept)
}

// record copies a proof's values and support vectors.
func (m *Machine) record(best *proof, members []int) {
	m.Evidence = Evidence{Primal: best.primal, Dual: min(best.dual, best.primal), RelativeGap: best.relativeGap()}
	m.WeightNorm = math.Sqrt(best.squaredNorm)
	m.OnMargin, m.InsideMargin = best.countSupport(best.a)
	m.Support, m.Alpha = slices.Grow(m.Support, m.OnMargin+m.InsideMargin), slices.Grow(m.Alpha, m.OnMargin+m.InsideMargin)
	for i, a := range best.a {
		if a != 0 {
			m.Support, m.Alpha = append(m.Support, members[i]), append(m.Alpha, math.Abs(a))
		}
	}
}
