package ipm

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// firstThreshold is the factorization's, until a solve shows that it is too lax.
const firstThreshold = 1e-6

// factorize factorizes the matrix of (13), without the slacks, which are eliminated:
//
//	⎡ W + Σ + δw   Jᵀ                            ⎤
//	⎣ J            −δc − 1/Σ of the row's slacks ⎦
//
// The inertia leaves out that of the limited-memory border.
func (s *phase) factorize(deltaW, deltaC float64) (ldl.Inertia, error) {
	diagonal := s.matrix.Diagonal
	kernel.Affine(s.shifted, 1, s.sigma, deltaW)
	copy(diagonal, s.shifted[:s.n])
	fill(diagonal[s.n:][:s.m], -deltaC)
	for j, fixed := range s.fixed {
		if fixed {
			diagonal[j] = 1
		}
	}
	for k, slack := range s.slacks {
		diagonal[s.n+int(slack.row)] -= 1 / s.shifted[s.n+k]
	}
	inertia, err := s.matrix.Factorize(diagonal)
	inertia.Positive -= s.matrix.Border.Rows / 2
	inertia.Negative -= s.matrix.Border.Rows / 2
	return inertia, err
}

// solve finds the step that cancels a gradient of the Lagrangian and a residual
// of the constraints. It returns the backward error.
func (s *phase) solve(d direction, gradient, residual []float64) float64 {
	right, solution := s.right, s.solution
	kernel.Scale(right[:s.n], -1, gradient[:s.n])
	kernel.Scale(right[s.n:][:s.m], -1, residual)
	for k, slack := range s.slacks {
		right[s.n+int(slack.row)] += slack.sign * gradient[s.n+k] / s.shifted[s.n+k]
	}
	backwardError := s.matrix.SolveRefined(solution, right)
	copy(d.v, solution[:s.n])
	copy(d.y, solution[s.n:])
	for k, slack := range s.slacks {
		d.v[s.n+k] = -(gradient[s.n+k] + slack.sign*d.y[slack.row]) / s.shifted[s.n+k]
	}
	return backwardError
}

// findDirection computes the Newton step of the barrier problem. Where rounding
// spoils it, the pivots are chosen with more care (§3.10).
func (s *phase) findDirection() error {
	const spoilt, strictest = 1e-9, 0.1
	if clear(s.sigma); s.restoring() {
		kernel.Affine(s.sigma[:s.n], math.Sqrt(s.mu), s.weight, s.curve(s.v, 0, s.y))
	} else {
		fill(s.sigma[:s.n], s.curve(s.v, 1, s.y))
	}
	for k, z := range s.z {
		s.sigma[s.bounds[k].index] += z / s.bounds[k].distance(s.v)
	}
	s.objectiveGradient(s.slope, s.v)
	s.addBarrierGradient(s.slope, s.v)
	kernel.Add(s.pull, s.pull, s.slope)
	for factor := s.matrix; ; factor.Threshold = min(strictest, 100*factor.Threshold) {
		if err := s.correctInertia(); err != nil {
			return err
		}
		if s.solve(s.step, s.pull, s.residual) <= spoilt || factor.Threshold == strictest {
			return nil
		}
	}
}

// estimateMultipliers sets y by least squares (36), unless that passes a limit. It
// reports whether it did.
func (s *phase) estimateMultipliers(limit float64) bool {
	const deltaC = 1e-10 // picks the least of many solutions
	if s.m == 0 {
		return false
	}
	kernel.AddScaled(s.work, -1, s.pull) // what is left is ∇f − z
	clear(s.matrix.Hessian.Value)
	clear(s.sigma)
	if _, err := s.factorize(1, deltaC); err != nil {
		return false
	}
	clear(s.step.y)
	if s.solve(s.step, s.work, s.step.y); !(kernel.MaxAbs(s.step.y) <= limit) {
		return false
	}
	copy(s.y, s.step.y)
	return true
}

// reviewMultipliers replaces multipliers that have grown far beyond their least-squares
// values, as they can where constraints are dependent. The false curvature that they lend
// the Lagrangian calls for shifts, and those keep every step short.
func (s *phase) reviewMultipliers() {
	const patience, excess = 10, 100
	if s.shiftedFor < patience || s.saved != nil {
		return
	}
	if s.shiftedFor = 0; s.estimateMultipliers(kernel.MaxAbs(s.y) / excess) {
		s.note("multipliers estimated afresh")
		s.lastW, s.residuals = 0, s.measureResiduals(&s.iterate)
	}
}
