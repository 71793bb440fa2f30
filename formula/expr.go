package formula

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
)

// MaxLength is the length in bytes from which a formula is refused.
const MaxLength = 1_000_000

// maxDepth is the nesting from which a formula is refused.
const maxDepth = 1000

// Expr is a compiled formula. It is safe for concurrent use.
type Expr struct {
	variables []string
	tree      *node
	tape      *tape
	plan      func() *hessianPlan       // made on first use; nil where rows are cheaper
	spare     atomic.Pointer[workspace] // nil while a call is using it
}

// Parse compiles a formula. A mistake in it is a [*SyntaxError].
func Parse(text string) (*Expr, error) {
	problem, err := ParseProblem(text)
	if err != nil {
		return nil, err
	}
	return problem.Objective, nil
}

func newExpr(tree *node, variables []string) *Expr {
	t := compile(tree)
	return &Expr{variables: variables, tree: tree, tape: t, plan: sync.OnceValue(func() *hessianPlan {
		const sweepsPerRow = 4
		return planHessian(t, sweepsPerRow*len(t.inputs)*len(t.edges))
	})}
}

// Variables names the entries of a point, in order.
func (e *Expr) Variables() []string { return slices.Clone(e.variables) }

// String writes the formula as a textbook would: x^2+2*x is "x² + 2x".
func (e *Expr) String() string { return e.tree.String() }

// Negate returns −e, whose minimum is the maximum of e.
func (e *Expr) Negate() *Expr { return newExpr(negation(e.tree), e.variables) }

// Affine reports whether the formula is qᵀx + c as written.
func (e *Expr) Affine() bool { return len(e.tape.curved) == 0 }

// Function returns the formula with all of its exact derivatives. The value is
// NaN outside the formula's domain. Where the chain rule meets 0·∞, as for
// cos(sqrt(x)) at 0, a slope is the limit of the slopes nearby, and a second
// derivative is such a limit or is not finite.
//
// The callbacks allocate only at such a point, on first use, or while another
// goroutine is in one of them. They panic unless x has one entry for each
// variable.
func (e *Expr) Function() optmath.Function {
	return optmath.Function{
		Func:     e.value,
		Grad:     func(grad, x []float64) { e.valueAndGradient(grad, x) },
		FuncGrad: e.valueAndGradient,
		Hess:     e.hessian,
		HessVec:  e.hessianTimes,
		Rounding: e.rounding,
	}
}

func (e *Expr) value(x []float64) float64 {
	w := e.borrow(x)
	defer e.spare.Store(w)
	return w.evaluate(x)
}

func (e *Expr) valueAndGradient(grad, x []float64) float64 {
	w := e.borrow(x)
	defer e.spare.Store(w)
	value := w.differentiate(x)
	w.collect(grad, w.adjoints)
	return value
}

func (e *Expr) hessian(hess *mat.SymDense, x []float64) {
	hess.Zero()
	if e.Affine() {
		return
	}
	w := e.borrow(x)
	defer e.spare.Store(w)
	w.differentiate(x)
	if plan := e.plan(); plan != nil {
		w.addHessianByPlan(hess.RawSymmetric(), plan)
	} else {
		w.addHessianByRows(hess.RawSymmetric())
	}
	if doubtful := w.doubtful(); len(doubtful) > 0 {
		w.checkHessian(hess, x, doubtful)
	}
}

func (e *Expr) hessianTimes(dst, x, v []float64) {
	w := e.borrow(x)
	defer e.spare.Store(w)
	w.differentiate(x)
	w.hessianTimes(dst, v)
	if doubtful := w.doubtful(); len(doubtful) > 0 {
		w.checkProduct(dst, x, v, doubtful)
	}
}

func (e *Expr) rounding(grad, x []float64) float64 {
	w := e.borrow(x)
	defer e.spare.Store(w)
	w.differentiate(x)
	bound := w.boundRounding()
	w.collect(grad, w.adjointTangents)
	return bound
}

func (e *Expr) borrow(x []float64) *workspace {
	if len(x) != len(e.variables) {
		panic(fmt.Sprintf("formula: the point has %d entries, but the formula has %d variables", len(x), len(e.variables)))
	}
	if w := e.spare.Swap(nil); w != nil {
		return w
	}
	return newWorkspace(e.tape)
}
