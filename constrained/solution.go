package constrained

import (
	"github.com/optmath/optmath"
	"github.com/optmath/optmath/inspect"
)

// Solution is a point of a [Problem] with the evidence for and against it.
type Solution struct {
	optmath.Outcome
	Method Method // the one that ran; empty after CheckKKT

	X        []float64
	F        float64
	Gradient []float64 // of f

	// Values, Active and Lambda have one entry for each constraint: g(x),
	// whether that is zero within the tolerance, and the multiplier.
	Values []float64
	Active []bool
	Lambda []float64
	// BoundLambda has one multiplier for each variable, positive where its
	// upper bound binds and negative where its lower does.
	BoundLambda []float64

	KKT KKT
	// LICQ reports whether the gradients of the active constraints and bounds
	// are linearly independent. If so, a minimum has exactly one set of
	// multipliers. If not, it may have many, or none.
	LICQ bool
	// Kind is the verdict of the second-order test on the critical cone. It is
	// empty where the KKT conditions fail.
	Kind inspect.PointKind
	// FirstOrderOnly says that LICQ and Kind were not examined, because the
	// run was canceled, or the problem is a QP that is large or has no solution.
	FirstOrderOnly bool

	// Vertex is the exact optimum with its ranges, if the simplex method found it.
	Vertex *Vertex
	// Kinks is nil unless the problem was typed, and its kinks were rewritten.
	Kinks *Kinks
	// Ray is, for an unbounded LP or QP, a feasible direction from X along which f falls.
	Ray []float64
}
