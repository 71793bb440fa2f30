package formula

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula/internal/graph"
	"github.com/optmath/optmath/formula/internal/syntax"
	"github.com/optmath/optmath/sparse"
)

// Expr is a compiled formula. It is safe for concurrent use.
type Expr struct {
	*group
	output int
}

// group is formulas that are lanes of one term, and so share a program.
type group struct {
	scope *scope
	tree  *syntax.Node
	term  graph.Term
	lanes int
	block *block // if they are typed constraints

	compiled sync.Once
	shared   *graph.Program
}

// program compiles the formulas on first use.
func (g *group) program() *graph.Program {
	g.compiled.Do(func() {
		g.shared = graph.NewProgram(graph.NewSum(g.lanes, graph.Part{Term: g.term, Lanes: g.lanes, To: graph.Identity}), len(g.scope.entries))
	})
	return g.shared
}

func (c *scope) expr(tree *syntax.Node, term graph.Term) *Expr {
	return &Expr{group: &group{scope: c, tree: tree, term: term, lanes: 1}}
}

// own returns the term of this formula alone.
func (e *Expr) own() graph.Term {
	if e.lanes == 1 {
		return e.term
	}
	return graph.NewBuilder().Gather(e.term, graph.Indices{First: int32(e.output)}, 1)
}

// Variables names the entries of a point, in order.
func (e *Expr) Variables() []string { return slices.Clone(e.scope.entries) }

// String writes the formula as a textbook would: x^2+2*x is "x² + 2x".
func (e *Expr) String() string { return e.tree.String() }

// Negate returns −e, whose minimum is the maximum of e.
func (e *Expr) Negate() *Expr { return e.scope.expr(syntax.Negate(e.tree), e.own().Negated()) }

// Affine reports whether the formula is qᵀx + c as written.
func (e *Expr) Affine() bool { return e.term.Degree() <= 1 }

// Quadratic returns the formula as ½xᵀPx + qᵀx + c, with both triangles of P.
// It reports false unless the formula is written as a polynomial of degree two
// or less, with finite coefficients and at most some 30 million of them.
func (e *Expr) Quadratic() (p *sparse.CSR, q []float64, c float64, ok bool) {
	if e.term.Degree() == graph.BeyondQuadratic {
		return nil, nil, 0, false
	}
	return e.program().Quadratic(e.output)
}

// Convex reports whether the formula is proved convex on its domain. The proof
// uses the composition rules (Boyd and Vandenberghe, Convex Optimization, §3.2)
// and the Hessian of the quadratic terms. False means only that it found none.
func (e *Expr) Convex() bool { return graph.NewProver(len(e.scope.entries)).Convex(e.own()) }

// Function returns the formula with all of its exact derivatives. The value is
// NaN outside the formula's domain, and unless x has one entry for each variable.
// Where the chain rule meets 0·∞, as for cos(sqrt(x)) at 0, a slope is the limit of
// the slopes nearby, and a second derivative is such a limit or is not finite.
//
// The callbacks allocate only at such a point, on first use, or while another
// goroutine is in one of them.
func (e *Expr) Function() optmath.Function {
	return optmath.Function{
		Variables:   len(e.scope.entries),
		Func:        e.value,
		Grad:        func(grad, x []float64) { e.valueAndGradient(grad, x) },
		FuncGrad:    e.valueAndGradient,
		Hess:        e.hessian,
		HessVec:     e.hessianTimes,
		SparseHess:  e.sparseHessian,
		HessPattern: func() *sparse.CSR { return e.program().HessianPattern() },
		Rounding:    e.rounding,
	}
}

// fits reports whether x is a point of the scope. If not, it fills the results with NaN.
func (c *scope) fits(x []float64, results ...[]float64) bool {
	if len(x) == len(c.entries) {
		return true
	}
	for _, result := range results {
		for i := range result {
			result[i] = math.NaN()
		}
	}
	return false
}

func (e *Expr) value(x []float64) float64 {
	if !e.scope.fits(x) {
		return math.NaN()
	}
	return e.program().Value(x, e.output)
}

func (e *Expr) valueAndGradient(grad, x []float64) float64 {
	if !e.scope.fits(x, grad) {
		return math.NaN()
	}
	return e.program().Gradient(grad, x, e.output)
}

func (e *Expr) hessian(hess *mat.SymDense, x []float64) {
	if hess.Zero(); e.scope.fits(x, hess.RawSymmetric().Data) && !e.Affine() {
		e.program().Hessian(hess.RawSymmetric(), x, e.output)
	}
}

func (e *Expr) sparseHessian(entries, x []float64) {
	if e.scope.fits(x, entries) {
		e.program().SparseHessian(entries, x, e.output)
	}
}

func (e *Expr) hessianTimes(dst, x, v []float64) {
	if e.scope.fits(x, dst) {
		e.program().HessianTimes(dst, x, v, e.output)
	}
}

func (e *Expr) rounding(grad, x []float64) float64 {
	if !e.scope.fits(x, grad) {
		return math.NaN()
	}
	return e.program().Rounding(grad, x, e.output)
}

// vectorFunction returns the outputs of a program.
func (c *scope) vectorFunction(p *graph.Program, outputs int) optmath.VectorFunction {
	return optmath.VectorFunction{
		Outputs: outputs, JacobianPattern: p.JacobianPattern(), HessPattern: p.HessianPattern,
		Func: func(dst, x []float64) {
			if c.fits(x, dst) {
				p.Values(dst, x)
			}
		},
		Jacobian: func(entries, x []float64) {
			if c.fits(x, entries) {
				p.Jacobian(entries, x)
			}
		},
		Hess: func(entries, x, weights []float64) {
			if c.fits(x, entries) {
				p.WeightedHessian(entries, x, weights)
			}
		},
		Rounding: func(values, entries, x []float64) {
			if c.fits(x, values, entries) {
				p.Roundings(values, entries, x)
			}
		},
	}
}
