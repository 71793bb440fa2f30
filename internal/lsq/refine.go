package lsq

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

const (
	// Refinement aims below the last digit of a float64.
	goal = 1e-16
	// A coefficient that explains less than this share of y is held to the
	// absolute error of one that explains just that much.
	faint = 1e-10
	// One double-double operation is off by this share of its operands.
	extendedRounding = 1e-32
)

// estimate is a solution in the frame, with bounds on its errors.
type estimate struct {
	beta      dd.Vector
	objective dd.Float

	distance       float64   // bounds ‖A(β − β*)‖, where β* is exact
	objectiveError float64   // bounds the error of the objective
	sensitivity    []float64 // turns distance into a bound for each coefficient
}

// solve is iterative refinement from β = 0, whose residuals the moments
// already hold. Each round solves AᵀA·step = Aᵀr, which would land on the
// solution if the factor were exact. A nil scan allows the first round only.
func (s *system) solve(ctx context.Context, monitor *run.Monitor, scan Scan) (*Solution, error) {
	e := s.start(monitor)
	previous := s.correct(e, s.rightSide(), s.sizes[s.last])
	monitor.Iterations++
	s.observe(monitor, e)

	for scan != nil && !s.settled(e) && monitor.Iterations < monitor.MaxIterations {
		slope, err := s.measure(ctx, scan, e)
		if err != nil {
			return s.solution(e), err
		}
		length := s.correct(e, slope, 0)
		monitor.Iterations++
		s.observe(monitor, e)
		if monitor.Iterations > 2 && length > previous/2 { // only rounding is left to correct
			e.distance = max(e.distance, length)
			break
		}
		previous = length
	}
	return s.solution(e), nil
}

func (s *system) start(monitor *run.Monitor) *estimate {
	e := &estimate{beta: s.arena.Vector(s.last), objective: s.gram.At(s.last, s.last), sensitivity: s.sensitivities(s.penalized)}
	s.observe(monitor, e)
	return e
}

// rightSide returns Aᵀy, which is minus half the gradient at β = 0.
func (s *system) rightSide() dd.Vector {
	slope := s.arena.Vector(s.last)
	for j := range s.last {
		slope.Set(j, s.gram.At(j, s.last))
	}
	return slope
}

// measure sets the objective at β from the data, and returns minus half its gradient.
func (s *system) measure(ctx context.Context, scan Scan, e *estimate) (dd.Vector, error) {
	squares, slope, err := s.residuals(ctx, scan, e.beta)
	if err != nil {
		return slope, err
	}
	e.objective = squares.Add(s.penaltyAt(e.beta, slope))
	return slope, nil
}

// residualSquares returns the objective without the ridge's part.
func (s *system) residualSquares(e *estimate) float64 {
	return e.objective.Sub(s.penaltyAt(e.beta, dd.Vector{})).Hi
}

// step returns the correction for a slope, and ‖A·step‖².
func (s *system) step(slope dd.Vector) (step dd.Vector, drop dd.Float) {
	step = s.penalized.solve(s.unknowns(slope))
	return step, step.Dot(s.unknowns(slope))
}

// correct takes a step, which lowers the objective by its squared length, and
// bounds the errors that remain: the factor's share of the step, and the
// rounding of the residuals and of their products with A. A slope that comes
// from the moments has their errors too, relative to yNorm.
func (s *system) correct(e *estimate, slope dd.Vector, yNorm float64) (length float64) {
	step, drop := s.step(slope)
	return s.take(e, step, drop, yNorm)
}

func (s *system) take(e *estimate, step dd.Vector, drop dd.Float, yNorm float64) (length float64) {
	s.unknowns(e.beta).AddScaled(dd.Of(1), step)
	e.objective, length = e.objective.Sub(drop), math.Sqrt(math.Abs(drop.Hi))

	rounded := s.extent(s.unknowns(e.beta)) + math.Sqrt(s.penalized.inflation*math.Abs(e.objective.Hi))
	e.distance = s.penalized.leftBy(max(length, yNorm), s.extent(step)+yNorm) + extendedRounding*rounded
	e.objectiveError = e.distance * max(length, yNorm, e.distance)
	return length
}

// extent returns Σ‖aⱼ‖|vⱼ| over the unknowns.
func (s *system) extent(v dd.Vector) (total float64) {
	for k, entry := range v.Hi {
		total += math.Abs(entry) * s.sizes[s.first+k]
	}
	return total
}

// settled reports whether another pass would change nothing that is reported.
func (s *system) settled(e *estimate) bool {
	const objectiveGoal, perfectFit = 1e-14, 1e-28
	total := s.sizes[s.last] * s.sizes[s.last]
	squares := s.residualSquares(e)
	if s.Route == Normal {
		return s.keepsItsDigits(e, squares)
	}
	return s.relativeError(e, faint) <= goal && e.objectiveError <= objectiveGoal*max(squares, perfectFit*total)
}

// relativeError bounds the relative error of every coefficient. One that
// explains less than the given share of y counts as explaining that much.
func (s *system) relativeError(e *estimate, share float64) (worst float64) {
	for j := s.first; j < s.last; j++ {
		value, scale := s.coefficient(e, j)
		if bound := e.distance * e.sensitivity[j]; bound != 0 {
			worst = max(worst, bound/max(math.Abs(value), share*scale))
		}
	}
	return worst
}

// coefficient returns coefficient j, and the size at which it would explain all of y.
func (s *system) coefficient(e *estimate, j int) (value, scale float64) {
	if j > 0 {
		return e.beta.Hi[j], s.sizes[s.last] / cmp.Or(s.spreads[j], 1)
	}
	origin := s.frame.origin(s.last)
	return s.intercept(e.beta).Add(origin).Hi, s.sizes[s.last]/s.sizes[0] + math.Abs(origin.Hi)
}

func (s *system) observe(monitor *run.Monitor, e *estimate) {
	if monitor.Watched() {
		objective := max(0, e.objective.Ldexp(-2*s.frame.exponent[s.last]).Hi)
		monitor.Observe(optmath.Iteration{X: s.unframe(e.beta).Hi[s.first:], F: objective})
	}
}

// solution reports an estimate in the user's units.
func (s *system) solution(e *estimate) *Solution {
	yExponent := s.frame.exponent[s.last]
	squares := s.residualSquares(e)
	if squares <= e.objectiveError && s.settled(e) || s.Ridge == 0 && s.Rows == s.plain.Rank && s.Route != Normal {
		squares = 0
	}
	result := &Solution{
		Rows: s.Rows, Rank: s.plain.Rank, SingularValues: s.singularValues,
		ResidualNorm: math.Ldexp(math.Sqrt(max(0, squares)), -yExponent),
		TotalNorm:    math.Ldexp(s.spreads[s.last], -yExponent),
		Error:        max(goal, s.relativeError(e, 1)), // a coefficient near 0 has no digits of its own to get right
		Condition:    math.Sqrt(s.plain.inflation),
		Unresolved:   s.arithmetic == rounded && s.plain.slow(),
	}
	for _, k := range s.plain.Dependent() {
		result.Dependent = append(result.Dependent, s.first+k-1)
	}
	user := s.unframe(e.beta)
	if s.Ridge == 0 {
		result.Sensitivity = make([]float64, s.last)
		for j, moves := range e.sensitivity {
			result.Sensitivity[j] = math.Ldexp(moves, s.frame.exponent[j])
			if s.null != nil && s.null.moves[j] {
				result.Sensitivity[j] = math.NaN()
			}
		}
		if s.clearRounding(user, e); s.WantRoot && s.plain.Rank > 0 {
			result.Root = s.root(e.beta)
		}
	}
	if s.null != nil {
		result.Constant = slices.Sorted(slices.Values(s.null.constant))
		result.Error = max(result.Error, s.shorten(user, e))
	}
	result.Intercept, result.Coef = user.Hi[0], user.Hi[1:]
	kernel.Add(result.Coef, result.Coef, user.Lo[1:])
	return result
}

// clearRounding turns a coefficient into 0 if it is only rounding, far below
// what a float64 could add to y. So y = 2x has the intercept 0, not 1e-32.
func (s *system) clearRounding(user dd.Vector, e *estimate) {
	const invisible = 1e-22
	for j := s.first; j < s.last; j++ {
		value, scale := s.coefficient(e, j)
		if math.Abs(value) <= min(e.distance*e.sensitivity[j], invisible*scale) {
			user.Set(j, dd.Float{})
		}
	}
}
