package constrained

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/nlp"
)

// simpleSet is a box, cut by at most one constraint whose variables do not mix:
//
//	g(x) = value + Σ slopeⱼ·dⱼ + ½·curvatureⱼ·dⱼ²,  d = x − centre.
//
// That takes in a ball, an ellipsoid along the axes, a half-space and a simplex.
type simpleSet struct {
	optmath.Bounds
	centre, slope, curvature []float64
	value                    float64
	equality                 bool
}

// newSimpleSet reads the set from the derivatives of its constraint at a point.
func (j job) newSimpleSet(at *nlp.Point) (*simpleSet, error) {
	set := &simpleSet{Bounds: j.Bounds, centre: at.X, slope: make([]float64, j.N), curvature: make([]float64, j.N)}
	if len(j.Constraints) == 0 {
		return set, nil
	}
	refuse := func(i int) (*simpleSet, error) {
		return nil, check.BadInput("%s takes bounds on single variables and one ball or linear constraint, and cannot project on %s; try %s",
			ProjectedGradient, j.ConstraintName(i), AugmentedLagrangian)
	}
	c := &j.Constraints[0]
	if len(j.Constraints) > 1 {
		return refuse(1)
	}
	set.value, set.slope, set.equality = at.Values[0], at.Jacobian.Row(0), c.Equality
	if c.Linear {
		return set, nil
	} else if c.Equality || c.Hess == nil {
		return refuse(0)
	}
	here, there, elsewhere := mat.NewSymDense(j.N, nil), mat.NewSymDense(j.N, nil), make([]float64, j.N)
	c.Hess(here, at.X)
	for k := range set.curvature {
		if set.curvature[k] = here.At(k, k); !(set.curvature[k] >= 0) {
			return refuse(0)
		}
		elsewhere[k] = at.X[k] + j.Unit(at.X, k)/math.Pi
	}
	j.Project(elsewhere)
	if c.Hess(there, elsewhere); !mat.Equal(here, there) || !mat.Equal(here, mat.NewDiagDense(j.N, set.curvature)) {
		return refuse(0)
	}
	return set, nil
}

// project sets x to the point of the set that is nearest to y, and reports whether there
// is one. That minimizes ½‖x − y‖² + μ·g(x) over the box, for the μ at which g = 0, and
// g falls as μ grows.
func (s *simpleSet) project(x, y []float64) (found bool) {
	at := func(mu float64) (g float64) {
		g = s.value
		for k, centre := range s.centre {
			lower, upper := s.At(k)
			x[k] = min(max(y[k]-mu*(s.slope[k]+s.curvature[k]*(y[k]-centre))/(1+mu*s.curvature[k]), lower), upper)
			d := x[k] - centre
			g += d * (s.slope[k] + s.curvature[k]*d/2)
		}
		return g
	}
	excess := at(0)
	if excess == 0 || excess < 0 && !s.equality {
		return true
	}
	// Positive floats are ordered as their bits, so halving those finds μ at any scale.
	const largest = 1e150
	sign := math.Copysign(1, excess)
	low, high := uint64(0), math.Float64bits(largest)
	for low+1 < high {
		if middle := low + (high-low)/2; sign*at(sign*math.Float64frombits(middle)) > 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return sign*at(sign*math.Float64frombits(high)) <= 0
}
