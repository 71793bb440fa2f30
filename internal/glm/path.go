package glm

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/cd"
	"github.com/optmath/optmath/internal/check"
)

// PathLength is the number of lassos in a path that is chosen for the user.
const PathLength = 100

// Lassos returns weights that fall by a constant factor, from the least
// one at which every coefficient is 0. They end at a ten-thousandth of it, or at a
// hundredth if there are no more rows than columns, where the fit would soon be exact.
func (p *Problem) Lassos() ([]float64, error) {
	largest := 0.0
	for c, slope := range p.centred(p.nullPoint().grad) {
		if slope != 0 {
			largest = max(largest, math.Abs(slope)/p.factor[c%p.width()-1]/p.perWeight*p.yUnit)
		}
	}
	if !(largest > 0) || !check.Finite(largest) {
		return nil, check.BadInput("no path can be chosen: the lasso at which the first column enters is %g", largest)
	}
	span := 1e-4
	if p.x.Rows <= p.x.Cols {
		span = 1e-2
	}
	lassos := make([]float64, PathLength)
	for k := range lassos {
		lassos[k] = largest * math.Pow(span, float64(k)/(PathLength-1))
	}
	return lassos, nil
}

// lookahead is how many fits of a path share one pass over the data.
const lookahead = 8

// PathSolver fits one lasso after another, each from the fit before.
type PathSolver struct {
	solver
	lassos []float64
	done   int
	at     *point
	ahead  forecast
}

// Path returns a solver for the lassos up to the first that is not positive and finite.
func (p *Problem) Path(lassos []float64) *PathSolver {
	if end := slices.IndexFunc(lassos, func(lasso float64) bool { return !(lasso > 0) || !check.Finite(lasso) }); end >= 0 {
		lassos = lassos[:end]
	}
	return &PathSolver{solver: solver{Problem: p, sparse: true}, lassos: lassos, at: p.nullPoint()}
}

// Has reports whether the kth lasso is one of the solver's. A nil solver has none.
func (s *PathSolver) Has(k int) bool { return s != nil && k < len(s.lassos) }

// Next fits the next lasso. Each fit counts its own iterations.
func (s *PathSolver) Next() (fit *Fit, err error) {
	const attempts = 3
	m, coming := s.monitor, s.lassos[s.done:min(s.done+lookahead, len(s.lassos))]
	s.done, m.Iterations, *s.passes = s.done+1, 0, 0
	if len(s.ahead.points) > 0 {
		s.at, s.weights = s.ahead.points[0], s.ahead.weights[0]
	} else {
		s.weights = s.penalty(coming[0])
	}
	for s.quadratic() && m.Iterations < attempts && !m.Exhausted() && s.bound(s.at, s.weights).gap() > s.goal() {
		if s.ahead = s.forecast(s.at, s.ahead, coming); s.ahead.points == nil {
			break
		}
		s.at = s.ahead.points[0]
		m.Iterations++
	}
	if len(s.ahead.points) > 0 {
		s.ahead = forecast{s.ahead.points[1:], s.ahead.weights[1:]}
	}
	s.at, fit, err = s.solve(s.at)
	return fit, err
}

// forecast holds points that minimize over a working set for the coming lassos.
type forecast struct {
	points  []*point
	weights []cd.Penalty
}

// forecast follows the path of the squared loss on the Hessian of a working set
// alone, and then evaluates all its points in one pass. Where the last forecast
// left out a column that it should not have, this one takes it in. It is
// empty if that Hessian would be too large.
func (s *solver) forecast(at *point, last forecast, lassos []float64) forecast {
	next := forecast{weights: slices.Clone(last.weights)}
	for _, lasso := range lassos[len(next.weights):] {
		next.weights = append(next.weights, s.penalty(lasso))
	}
	// The latest point is the best guide to the lassos that have none yet.
	guides := slices.Clone(last.points)
	if len(guides) == 0 {
		guides = append(guides, at)
	}
	s.chooseSet(append(guides, guides[len(guides)-1]), append(slices.Clone(next.weights[:len(guides)]), next.weights[len(lassos)-1]))
	if !s.hessianPays(len(s.working)) {
		return forecast{}
	}
	s.prepareGram(at)

	size := s.size()
	thetas, grads := make([]float64, len(lassos)*size), make([]float64, len(lassos)*size)
	x, slopes := s.working.of(at.theta), s.working.of(at.grad)
	for k, weights := range next.weights {
		s.gram.Minimize(x, slopes, s.workingWeights(weights), s.proceed)
		s.working.put(thetas[k*size:], x)
	}
	if !s.proceed() {
		return forecast{}
	}
	for k, loss := range s.pass(s.loss, thetas, grads, nil) {
		next.points = append(next.points, &point{thetas[k*size:][:size], grads[k*size:][:size], loss})
	}
	return next
}
