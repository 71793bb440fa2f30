package glm

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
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

	// ahead holds points for the coming lassos, in the rows of thetas and grads.
	ahead         []*point
	thetas, grads kernel.Matrix
}

// Path returns a solver for the lassos up to the first that is not positive and finite.
func (p *Problem) Path(lassos []float64) *PathSolver {
	if end := slices.IndexFunc(lassos, func(lasso float64) bool { return !(lasso > 0) || !check.Finite(lasso) }); end >= 0 {
		lassos = lassos[:end]
	}
	return &PathSolver{solver: solver{Problem: p, weights: p.penalty(0), sparse: true}, lassos: lassos, at: p.nullPoint()}
}

// Has reports whether the kth lasso is one of the solver's. A nil solver has none.
func (s *PathSolver) Has(k int) bool { return s != nil && k < len(s.lassos) }

// Next fits the next lasso. Each fit counts its own iterations.
func (s *PathSolver) Next() (fit *Fit, err error) {
	const attempts = 3
	m, coming := s.monitor, s.lassos[s.done:min(s.done+lookahead, len(s.lassos))]
	s.done, m.Iterations, *s.passes = s.done+1, 0, 0
	if s.setLasso(s.weights, coming[0]); len(s.ahead) > 0 {
		s.at = s.ahead[0]
	}
	for s.quadratic() && m.Iterations < attempts && !m.Exhausted() && s.bound(s.at, s.weights).gap() > s.goal() && s.forecast(coming) {
		s.at = s.ahead[0]
		m.Iterations++
	}
	s.ahead = s.ahead[min(1, len(s.ahead)):]
	s.at, fit, err = s.solve(s.at)
	return fit, err
}

// forecast follows the path of the squared loss on the Hessian of a working set
// alone, and then evaluates all its points in one pass. Where the last forecast
// left out a column that it should not have, this one takes it in. It reports
// false if that Hessian would be too large.
func (s *PathSolver) forecast(lassos []float64) bool {
	guides, shares := slices.Clone(s.ahead), make([]float64, len(lassos))
	if len(guides) == 0 {
		guides = append(guides, s.at)
	}
	for k, lasso := range lassos {
		shares[k] = lasso / lassos[0]
	}
	shares[len(guides)-1] = shares[len(shares)-1] // the latest point is the best guide to the lassos that have none
	if s.chooseSet(guides, shares); !s.hessianPays(len(s.working)) {
		return false
	}
	s.prepareGram(s.at)

	var found [][]float64
	x, slopes, weights := s.working.of(s.at.theta), s.working.of(s.at.grad), s.workingWeights(s.weights)
	first := slices.Clone(weights.Lasso)
	for _, lasso := range lassos {
		kernel.Scale(weights.Lasso, lasso/lassos[0], first)
		s.gram.Minimize(x, slopes, weights, s.proceed)
		found = append(found, slices.Clone(x))
	}
	if !s.proceed() {
		return false
	}
	resize(&s.thetas, len(lassos), s.size())
	resize(&s.grads, len(lassos), s.size())
	clear(s.thetas.Data)
	for k, x := range found {
		s.working.put(s.thetas.Row(k), x)
	}
	s.ahead = nil
	for k, loss := range s.pass(s.loss, s.thetas.Data, s.grads.Data, nil) {
		s.ahead = append(s.ahead, &point{s.thetas.Row(k), s.grads.Row(k), loss})
	}
	return true
}
