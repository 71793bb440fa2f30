package interior

import "math"

// Convexity says how far P is from positive semidefinite.
type Convexity int

// P is judged with its diagonal scaled to 1, so its units do not matter.
const (
	Convex       Convexity = iota
	NearlyConvex           // as indefinite as entries written to a few digits can make it
	NotConvex
)

const (
	computedRounding = 1e-11
	writtenRounding  = 1e-4
	// rigid, on the diagonal of the Newton system, holds an entry still.
	rigid = 1e40
)

// Convexity tests P, without the fixed variables.
func (s *Solver) Convexity() Convexity {
	switch {
	case s.diagonallyDominant() || s.definiteWithin(computedRounding, nil):
		return Convex
	case s.definiteWithin(writtenRounding, nil):
		return NearlyConvex
	}
	return NotConvex
}

// ConvexOnFace reports whether P is convex in the variables that are not held
// at a bound, which makes a KKT point a local minimum.
func (s *Solver) ConvexOnFace() bool { return s.definiteWithin(computedRounding, s.activeSides()) }

func (s *Solver) diagonallyDominant() bool {
	others := s.scratch[:s.n]
	clear(others)
	for i := range others {
		index, value := s.matrix.Row(i)
		for k, j := range index {
			if int(j) != i {
				others[i] += math.Abs(value[k])
				others[j] += math.Abs(value[k])
			}
		}
	}
	for j, sum := range others {
		if s.curvature(j) < sum {
			return false
		}
	}
	return true
}

// definiteWithin reports whether P is positive definite once its diagonal has
// grown by a share. Rigid rows leave the Newton system's factorization that of P.
func (s *Solver) definiteWithin(share float64, held []bool) bool {
	diagonal := s.scratch
	for i := range diagonal {
		diagonal[i] = -rigid
		if i < s.n {
			diagonal[i] = max(share*s.curvature(i), 1/rigid)
		}
	}
	for k, isHeld := range held {
		if j := s.sides[k].entry; isHeld && j < s.n {
			diagonal[j] = rigid
		}
	}
	return s.system.factorize(diagonal)
}
