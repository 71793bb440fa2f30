package interior

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// cone is a second-order cone on some rows. Its s and z are treated as one
// side is, in the algebra of Alizadeh and Goldfarb (Math. Prog. 95, 2003).
//
// Where a side has s/z in the Newton system, a cone has the dense matrix
// W² = η²I + uuᵀ − vvᵀ. An added variable with the column u, and an added row
// v, give it that effect and keep it sparse and quasi-definite.
type cone struct {
	first, end      int // the entries of its rows
	stretch, shrink int // the entries of u and of v
	eta             float64
}

// nesterovTodd holds the scaling of every cone: W with Wz = W⁻¹s = λ (SIAM J. Optim. 8, 1998).
// It is η times the hyperbolic rotation that takes (1, 0, …) to w.
type nesterovTodd struct{ w, lambda []float64 }

// coneRows returns the part of a vector of entries that belongs to the cones' rows.
func (r *reduced) coneRows(v []float64) []float64 { return v[r.linearEnd() : r.size()-len(r.cones)] }

// part returns one cone's share of what coneRows returns.
func (r *reduced) part(c cone, v []float64) []float64 {
	return v[c.first-r.cones[0].first : c.end-r.cones[0].first]
}

// hyperbolicNorm returns √(v₀² − ‖v₁‖²).
func hyperbolicNorm(v []float64) float64 {
	tail := math.Sqrt(kernel.Dot(v[1:], v[1:]))
	return math.Sqrt((v[0] - tail) * (v[0] + tail))
}

// rotate sets dst to factor times v turned by the rotation of w: forward if sense is 1, and back if −1.
func rotate(dst []float64, factor float64, w []float64, sense float64, v []float64) {
	along := sense * kernel.Dot(w[1:], v[1:])
	head, lean := w[0]*v[0]+along, sense*(v[0]+along/(1+w[0]))
	dst[0] = factor * head
	for i := 1; i < len(v); i++ {
		dst[i] = factor * (v[i] + lean*w[i])
	}
}

// linearizeCones finds each cone's scaling, and writes W² into the Newton system.
func (s *Solver) linearizeCones() {
	for k := range s.cones {
		c := &s.cones[k]
		slack, y, w := s.part(*c, s.coneS), s.point[c.first:c.end], s.part(*c, s.scaling.w)
		sNorm, zNorm := hyperbolicNorm(slack), hyperbolicNorm(y)
		twiceGamma := math.Sqrt(2 * (1 - kernel.Dot(slack, y)/(sNorm*zNorm)))
		for i := range w {
			w[i] = (slack[i]/sNorm + y[i]/zNorm) / twiceGamma
		}
		tail := math.Sqrt(kernel.Dot(w[1:], w[1:]))
		w[0], c.eta = math.Sqrt(1+tail*tail), math.Sqrt(sNorm/zNorm)
		rotate(s.part(*c, s.scaling.lambda), -c.eta, w, 1, y)

		// W/η stretches (1, w₁/‖w₁‖) by w₀ + ‖w₁‖, and shrinks (1, −w₁/‖w₁‖) by as much.
		u, v := c.eta*math.Sqrt(tail*(w[0]+tail)), c.eta*math.Sqrt(tail/(w[0]+tail))
		unit := max(u, 1)
		s.system.diagonal[c.stretch], s.system.diagonal[c.shrink] = 1/(unit*unit), -1
		stretching, shrinking := s.part(*c, s.u), s.part(*c, s.v)
		for i := range w {
			direction, sense := 1.0, 1.0
			if i > 0 {
				direction, sense = w[i]/max(tail, math.SmallestNonzeroFloat64), -1
			}
			s.system.diagonal[c.first+i] = -c.eta * c.eta
			stretching[i], shrinking[i] = u/unit*direction, sense*v*direction
		}
	}
	s.system.reload()
}

// stepCones completes a step with ds = target + W²dy.
func (s *Solver) stepCones(step *variables) {
	for _, c := range s.cones {
		ds, target := s.part(c, step.coneS), s.part(c, s.coneTarget)
		stretching, shrinking := s.part(c, s.u), s.part(c, s.v)
		for i := range ds {
			ds[i] = target[i] + c.eta*c.eta*step.point[c.first+i] - stretching[i]*step.point[c.stretch] - shrinking[i]*step.point[c.shrink]
		}
	}
}

// coneProductAfter returns the cones' sᵀz after a share of the step.
func (s *Solver) coneProductAfter(l lengths) float64 {
	kernel.AddScaledTo(s.trial.coneS, s.coneS, min(l.primal, 1), s.step.coneS)
	kernel.AddScaledTo(s.coneScratch, s.coneRows(s.point), min(l.dual, 1), s.coneRows(s.step.point))
	return -kernel.Dot(s.trial.coneS, s.coneScratch)
}

// correctCones is Mehrotra's corrector: it adds W(λ \ (goal·e − W⁻¹ds ∘ W·dz)) to the target.
func (s *Solver) correctCones(goal float64) {
	for _, c := range s.cones {
		w, lambda := s.part(c, s.scaling.w), s.part(c, s.scaling.lambda)
		ds, dz := s.part(c, s.trial.coneS), s.part(c, s.coneScratch)
		rotate(ds, 1/c.eta, w, -1, s.part(c, s.step.coneS))
		rotate(dz, -c.eta, w, 1, s.step.point[c.first:c.end])
		change := ds
		head := goal - kernel.Dot(ds, dz)
		for i := 1; i < len(change); i++ {
			change[i] = -ds[0]*dz[i] - dz[0]*ds[i]
		}
		norm := hyperbolicNorm(lambda)
		change[0] = (lambda[0]*head - kernel.Dot(lambda[1:], change[1:])) / (norm * norm)
		for i := 1; i < len(change); i++ {
			change[i] = (change[i] - change[0]*lambda[i]) / lambda[0]
		}
		rotate(change, c.eta, w, 1, change)
		kernel.AddScaled(s.part(c, s.coneTarget), 1, change)
	}
}

// toConeBoundary is toBoundary for v inside the cone, or inside its mirror image.
// It turns v onto the axis, where the answer is plain.
func toConeBoundary(v, change []float64) float64 {
	norm := math.Copysign(hyperbolicNorm(v), v[0])
	head := (v[0]*change[0] - kernel.Dot(v[1:], change[1:])) / norm
	lean, squares := (head+change[0])/(v[0]+norm), 0.0
	for i := 1; i < len(v); i++ {
		turned := change[i] - lean*v[i]
		squares += turned * turned
	}
	const beyondFull = 2
	return 1 / max(math.Sqrt(squares)/math.Abs(norm)-head/norm, 1.0/beyondFull)
}
