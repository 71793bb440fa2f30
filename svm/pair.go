package svm

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/feature"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/internal/run"
)

// pairSolver separates two of the classes, on their samples and on the columns that those use.
type pairSolver struct {
	*trainer
	members   []int
	x         *rows.Matrix
	y         []float64 // ±1
	centering rows.Standardization
}

// Copies of their rows would be most of the garbage of many small pairs.
var spareRows = sync.Pool{New: func() any { return new(rows.Matrix) }}

func (t *trainer) trainPair(ctx context.Context, classes pair, monitor run.Monitor) (m Machine, err error) {
	m.Negative, m.Positive = t.Labels[classes.negative], t.Labels[classes.positive]
	room := spareRows.Get().(*rows.Matrix)
	defer spareRows.Put(room)
	s, columns := t.newPairSolver(classes, room)
	var best *proof
	if math.IsInf(t.C, 1) {
		best, err = s.hardMargin(ctx, &m, monitor)
	} else {
		p := newProblem(s.y, t.cost(m.Negative), t.cost(m.Positive), !t.NoIntercept)
		best, m.Outcome, err = s.softMargin(ctx, p, &monitor)
	}
	if m.Intercept = best.b; t.linear() {
		m.Terms, m.Coefficients = columns, best.w
		s.unscale(&m)
	} else {
		for i, coefficient := range best.w {
			if coefficient != 0 {
				m.Terms, m.Coefficients = append(m.Terms, int32(s.members[i])), append(m.Coefficients, coefficient)
			}
		}
	}
	if m.record(best, s.members); math.IsInf(t.C, 1) {
		m.OnMargin, m.InsideMargin = len(m.Support), 0
	}
	return m, err
}

func (t *trainer) cost(label float64) float64 { return t.C * cmp.Or(t.ClassWeights[label], 1) }

func (t *trainer) newPairSolver(classes pair, room *rows.Matrix) (s *pairSolver, columns []int32) {
	s = &pairSolver{trainer: t, x: t.x, members: merge(t.Members[classes.negative], t.Members[classes.positive])}
	if len(t.Labels) > 2 {
		s.x = room.SetSubset(s.x, s.members)
	}
	s.x, columns = s.x.Compact()
	s.y = make([]float64, len(s.members))
	for k, i := range s.members {
		if s.y[k] = -1; t.y[i] == t.Labels[classes.positive] {
			s.y[k] = 1
		}
	}
	// An intercept absorbs any move of the origin, so centring the data leaves
	// the problem as it is, and makes it far better conditioned.
	if t.linear() && !t.NoIntercept {
		if s.centering = s.x.Centering(); s.x == room && room.Sparse == nil {
			for i := range room.Rows {
				kernel.Sub(room.Dense.Row(i), room.Dense.Row(i), s.centering.Shift)
			}
		} else {
			s.x = s.x.Standardized(s.centering)
		}
	}
	return s, columns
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

// softMargin solves a problem by the method that suits its kernel.
func (s *pairSolver) softMargin(ctx context.Context, p *problem, monitor *run.Monitor) (*proof, optmath.Outcome, error) {
	var exact *solver
	var first method
	if s.linear() {
		space := feature.NewLinear(s.x, p.intercept, s.largestOrder(s.x))
		if space.Graded = s.expanded; s.Method == SGD {
			return s.descend(ctx, p, space, monitor)
		}
		// Two classes keep the method whose rounds can be watched.
		if exact = s.newSolver(p, space, monitor); len(s.Labels) > 2 && suitsActiveSet(space) {
			method := spareActiveSets.Get().(*activeSet).reset(exact, space)
			defer method.release()
			first = method
		} else {
			first = newCoordinateDescent(exact, space, s.Seed)
		}
	} else {
		space := feature.NewKernel(s.function(), s.x, p.intercept, s.largestOrder(s.x))
		cache := space.NewCache(min(s.CacheBytes, monitor.MaxMemory/2) / int64(s.workers)) // the data need room too
		defer cache.Release()
		exact = s.newSolver(p, space, monitor)
		first = newSMO(exact, space, cache)
	}
	outcome, err := exact.solve(first)
	return exact.best, outcome, err
}

// largestOrder bounds the matrices of Newton's method, so that memory stays in
// proportion to the data and the cache.
func (t *trainer) largestOrder(x *rows.Matrix) int {
	const bytesPerEntry, dataMultiple = 8, 4
	bytes := max(t.CacheBytes, dataMultiple*bytesPerEntry*int64(x.Entries()))
	return int(math.Sqrt(float64(min(bytes, t.monitor.MaxMemory) / bytesPerEntry)))
}

// unscale rewrites a linear machine for samples that are neither centred nor standardized.
func (s *pairSolver) unscale(m *Machine) {
	if !s.NoIntercept {
		m.Intercept = s.centering.Unscale(m.Coefficients, m.Intercept)
	}
	if s.scaling == nil || s.expanded {
		return
	}
	var used rows.Standardization
	for _, j := range m.Terms {
		used.Shift, used.Scale = append(used.Shift, s.scaling.Shift[j]), append(used.Scale, s.scaling.Scale[j])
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
