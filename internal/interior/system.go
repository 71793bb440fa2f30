package interior

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath/internal/arena"
	"github.com/optmath/optmath/internal/kernel"
)

// system is the Newton system (K + diagonal)·step = rhs.
//
// What is factorized has the proximal terms +ρ and −δ on its diagonal too.
// They make it quasi-definite, so that any order of pivots will do, however
// singular P is or redundant the rows. Refinement then takes out as much of
// their effect as matters.
type system struct {
	backend
	n          int
	diagonal   []float64
	rho, delta float64
	// share of each pivot's terms is added to it too, if a factorization lately failed without.
	share   float64
	problem *reduced

	shifted, residual []float64
	directions        []refinement
}

// refinement is a correction to a solution, and what it does to the residual.
type refinement struct{ step, effect []float64 }

// accuracy is the largest residual allowed in the equations of the variables,
// which is an error in dual feasibility, and in those of the rows.
type accuracy struct{ dual, primal float64 }

const (
	firstProximal, leastProximal, mostProximal = 1e-9, 1e-16, 1e-8
	leastShare                                 = 1e-16
	mostRefinements                            = 20
)

func newSystem(b backend, r *reduced) *system {
	s := &system{backend: b, problem: r, n: r.n, rho: firstProximal, delta: firstProximal}
	r.carve(r.size(), &s.diagonal, &s.shifted, &s.residual)
	return s
}

// prepare factorizes the system, with larger proximal terms if rounding needs them.
func (s *system) prepare() bool {
	const hopeless = 1e-4
	for s.share < hopeless {
		copy(s.shifted, s.diagonal)
		floats.AddConst(s.rho, s.shifted[:s.n])
		floats.AddConst(-s.delta, s.shifted[s.n:])
		if s.share > 0 {
			s.outweighRounding()
		}
		if s.factorize(s.shifted) {
			return true
		}
		s.stiffen()
	}
	return false
}

func (s *system) stiffen() {
	const growth = 30
	s.share = max(growth*s.share, leastShare)
}

// outweighRounding adds to each pivot a share of what the elimination may subtract from it.
func (s *system) outweighRounding() {
	inverse := s.residual[:s.n]
	for j := range inverse {
		curvature := s.problem.curvature(j)
		s.shifted[j] += s.share * curvature
		inverse[j] = s.share / s.shifted[j]
	}
	for i := s.n; i < len(s.shifted)-len(s.problem.cones); i++ {
		index, value := s.problem.row(i)
		sum := 0.0
		for k, j := range index {
			sum += value[k] * value[k] * inverse[j]
		}
		s.shifted[i] -= sum
	}
	for _, c := range s.problem.cones {
		for k, u := range s.problem.part(c, s.problem.u) {
			s.shifted[c.first+k] -= u * u * inverse[c.stretch]
		}
	}
}

// spoilt reports whether the last refined solution is so far off that rounding
// must have ruined a pivot, though it kept its sign.
func (s *system) spoilt() bool {
	const farOff = 1e5
	return !(kernel.MaxAbs(s.residual) < farOff)
}

// adapt sets the proximal terms as large as would not have mattered in the
// last step, whose errors they made ρ·dx and δ·dy. Larger terms make a stable
// factorization, and smaller ones a step that needs no refinement.
func (s *system) adapt(step []float64, want, rounding accuracy) {
	const share, forgetting = 0.03, 0.5
	harmless := func(allowed float64, part []float64) float64 {
		return min(max(allowed/kernel.MaxAbs(part), leastProximal), mostProximal)
	}
	s.rho = harmless(max(share*want.dual, rounding.dual), step[:s.n])
	s.delta = harmless(max(share*want.primal, rounding.primal), step[s.n:])
	if s.share > leastShare {
		s.share = max(forgetting*s.share, leastShare)
	}
}

// apply sets dst = (K + diagonal)·v.
func (s *system) apply(dst, v []float64) {
	s.multiply(dst, v)
	dst, v = dst[:len(s.diagonal)], v[:len(s.diagonal)]
	for i, d := range s.diagonal {
		dst[i] += d * v[i]
	}
}

// refine improves a solution by generalized conjugate residuals, with the
// factorization as the preconditioner. Plain iterative refinement would crawl
// along each direction in which K is smaller than the proximal terms; this
// takes about one step for each.
func (s *system) refine(step, rhs []float64, want accuracy) (needed bool) {
	const leastGain, patience = 0.1, 2
	s.apply(s.residual, step)
	kernel.Sub(s.residual, rhs, s.residual)
	s.weigh(s.residual, 1/want.dual, 1/want.primal)
	for k, slow := 0, 0; k < mostRefinements && kernel.MaxAbs(s.residual) > 1; k++ {
		needed = true
		next := s.nextDirection(k, want)
		length := kernel.Dot(next.effect, s.residual)
		if length*length < leastGain*kernel.Dot(s.residual, s.residual) {
			slow++
		}
		if slow == patience || !s.trusts(next, length, want) {
			break
		}
		kernel.AddScaled(step, length, next.step)
		kernel.AddScaled(s.residual, -length, next.effect)
	}
	return needed
}

// trusts reports whether a correction is small enough for its own rounding not
// to undo it. Where the system is singular, a vast one can seem to help.
func (s *system) trusts(r refinement, length float64, want accuracy) bool {
	const rounding = 0x1p-53
	size := max(kernel.MaxAbs(r.step[:s.n])/want.primal, kernel.MaxAbs(r.step[s.n:])/want.dual)
	return rounding*math.Abs(length)*size <= kernel.MaxAbs(s.residual)
}

// nextDirection solves for the residual, and makes the effect of that
// orthonormal to those of the k directions before it.
func (s *system) nextDirection(k int, want accuracy) refinement {
	if k == len(s.directions) {
		s.directions = append(s.directions, refinement{arena.Make[float64](s.problem.memory, len(s.residual)), arena.Make[float64](s.problem.memory, len(s.residual))})
	}
	next := s.directions[k]
	copy(next.step, s.residual)
	s.weigh(next.step, want.dual, want.primal)
	s.solve(next.step)
	s.apply(next.effect, next.step)
	s.weigh(next.effect, 1/want.dual, 1/want.primal)
	for _, earlier := range s.directions[:k] {
		overlap := kernel.Dot(earlier.effect, next.effect)
		kernel.AddScaled(next.effect, -overlap, earlier.effect)
		kernel.AddScaled(next.step, -overlap, earlier.step)
	}
	normalizer := 1 / kernel.Norm(next.effect)
	kernel.Scale(next.effect, normalizer, next.effect)
	kernel.Scale(next.step, normalizer, next.step)
	return next
}

func (s *system) weigh(v []float64, variables, rows float64) {
	kernel.Scale(v[:s.n], variables, v[:s.n])
	kernel.Scale(v[s.n:], rows, v[s.n:])
}
