package judge

import (
	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
)

// system is the linear algebra of Newton's method on the working set,
//
//	K = ⎡ ∇²L  Aᵀ ⎤
//	    ⎣ A    0  ⎦
//
// where A holds the gradients of the tight constraints, and held variables are left out.
type system interface {
	// stiffness returns the size of ∇²L in one variable, and spread stores |∇²L|·|v|.
	stiffness(j int) float64
	spread(dst, v []float64)
	// forget says that the multipliers have changed.
	forget()

	// factor prepares the methods below. It reports false if it has nothing to offer at
	// this effort, which leaves them as they were.
	factor(effort) bool
	// solve stores K⁻¹·rhs in dst, which may be rhs, leaving out the flat directions. If
	// downhill is set, it leaves out those of negative curvature too.
	solve(dst, rhs []float64, downhill bool)
	// restore stores a move of x that changes the tight constraints by their part of rhs.
	restore(dst, rhs []float64)
	// respond answers a load on each equation that is at least the needed one.
	respond(needed func(k int) float64) response

	// independent reports whether the gradients of all that is active are.
	independent() bool
	// kind is the second-order test, on the understanding that the Hessian is to be trusted.
	kind() optmath.PointKind
	// doubtful returns the directions whose curvature is not clearly positive.
	doubtful() []direction
	// admit turns a direction into the nearest one that keeps to the loose constraints,
	// or that leans away from them.
	admit(v []float64, lean bool)
}

// response is a load with the step that answers it, both to be multiplied by factor.
type response struct {
	step   []float64
	load   func(k int) float64
	factor float64
	// error is that of any entry of the step, as a share of the largest.
	error float64
}

// effort is how much a system may spend.
type effort int

const (
	rough    effort = iota // enough for a step, but not for a verdict
	usual                  // enough if the curvature is positive
	thorough               // enough to tell the directions apart
)

// direction is a line to walk along. While the other directions are corrected, the
// point is kept on a plane with the given normal.
type direction struct {
	along, normal []float64
	negative      bool // whether the curvature is
	mixed         bool // whether it mixes others, whose own walks have shown where f begins to change
	newton        bool // whether it is the Newton step, which leads to the floor of a valley
}

// A matrix is used up to alwaysDense variables, and up to denseIfNeeded where products
// leave a doubt.
const alwaysDense, denseIfNeeded = 24, 400

func (e *examination) matrixFree() bool {
	return e.Product != nil && e.m == 0 && e.n > alwaysDense && e.dense.lent == nil
}

// MatrixIsCheap reports whether the judge would take a Hessian of n variables if need be.
func MatrixIsCheap(n int, maxMemory int64) bool {
	const matrices = 4
	return n <= denseIfNeeded && check.Fits(maxMemory, matrices*n, n, "") == nil
}

func (e *examination) firstEffort() effort {
	hurried := e.hurried || !e.Exacting && e.here.F == e.StartF // a start is seldom the answer
	if e.hurried = false; hurried {
		return rough
	}
	return usual
}
