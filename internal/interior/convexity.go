package interior

import (
	"cmp"
	"math"

	"github.com/optmath/optmath/internal/qp"
)

// Convexity says how far P is from positive semidefinite.
type Convexity int

// P is judged with its diagonal scaled to 1, so its units do not matter.
const (
	Convex       Convexity = iota
	NearlyConvex           // as indefinite as entries written to a few digits can make it
	NotConvex
)

const (
	// Entries that are written to a few digits may be off by this share.
	writtenRounding = 1e-4
	// rigid, on the diagonal of the Newton system, holds an entry still.
	rigid = 1e40
)

// Convexity tests P, without the fixed variables.
func (s *Solver) Convexity() Convexity {
	switch dominant, hopeless := s.testDiagonal(); {
	case hopeless:
	case dominant || s.definiteWithin(qp.CurvatureRounding(s.n), nil):
		return Convex
	case s.definiteWithin(writtenRounding, nil):
		return NearlyConvex
	}
	return NotConvex
}

// ConvexOnFace reports whether P is convex in the variables that no multiplier
// clearly holds at a bound, which makes a KKT point a local minimum.
func (s *Solver) ConvexOnFace(point *qp.Point) bool {
	const firm = 1e-8 // of the gradient's size
	held := make([]bool, s.n)
	for e, j := range s.origin[:s.n-len(s.cones)] {
		held[e] = (point.X[j] == s.problem.Side(s.problem.M+int(j), point.Z[j])) && math.Abs(point.Z[j])*s.scale[e] > firm*s.gradientUnit
	}
	return s.definiteWithin(qp.CurvatureRounding(s.n), held)
}

// Coercive reports whether P curves clearly upward in the variables that have
// room to run off, so that there is no ray.
func (s *Solver) Coercive() bool {
	held := make([]bool, s.n)
	for e := range held {
		if held[e] = s.origin[e] == added || s.upper[e]-s.lower[e] < math.Inf(1); !held[e] && s.curvature(e) <= 0 {
			return false
		}
	}
	return s.definiteWithin(-4*qp.CurvatureRounding(s.n), held)
}

// testDiagonal reports whether the diagonal of P dominates it, or rules out convexity.
func (s *Solver) testDiagonal() (dominant, hopeless bool) {
	others := s.scratch[:s.n]
	clear(others)
	for i := range others {
		index, value := s.hessian.Row(i)
		for k, j := range index {
			if int(j) != i {
				others[i] += math.Abs(value[k])
				others[j] += math.Abs(value[k])
			}
		}
	}
	dominant = true
	for j, sum := range others {
		diagonal := s.curvature(j)
		dominant, hopeless = dominant && diagonal >= sum, hopeless || diagonal < 0 || diagonal == 0 && sum > 0
	}
	return dominant, hopeless
}

// definiteWithin reports whether P is positive definite once its diagonal has
// grown by a share. Rigid rows leave the Newton system's factorization that of P.
func (s *Solver) definiteWithin(share float64, held []bool) bool {
	diagonal := s.scratch
	for i := range diagonal {
		diagonal[i] = -rigid
		if i < s.n {
			diagonal[i] = cmp.Or(share*s.curvature(i), 1)
		}
	}
	for j, isHeld := range held {
		if isHeld {
			diagonal[j] = rigid
		}
	}
	return s.system.factorize(diagonal)
}
