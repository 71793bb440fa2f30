package constrained

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/names"
)

// QP is the convex quadratic program
//
//	minimize    ½xᵀPx + qᵀx + Constant
//	subject to  Rows.Lower ≤ Ax ≤ Rows.Upper
//	            Vars.Lower ≤  x ≤ Vars.Upper.
//
// Equal bounds make an equality. A *sparse.CSR is never made dense unless the
// whole problem is small or full.
type QP struct {
	P        mat.Matrix // symmetric, with both triangles; nil for a linear program
	Q        []float64  // nil for zeros
	Constant float64
	A        mat.Matrix // nil if there are no rows
	Rows     optmath.Bounds
	Vars     optmath.Bounds

	// RowNames and VarNames are for messages, and may be nil.
	RowNames, VarNames []string
}

// RowName returns the name of row i, or its number if it has none.
func (p QP) RowName(i int) string { return nameOr(p.RowNames, i, "row %d") }

// VarName returns the name of variable j, or its number if it has none.
func (p QP) VarName(j int) string { return nameOr(p.VarNames, j, "x[%d]") }

func nameOr(given []string, i int, format string) string {
	if i < len(given) && given[i] != "" {
		return given[i]
	}
	return fmt.Sprintf(format, i)
}

// QPMethod is a way to solve a [QP]. The zero value chooses by the problem.
type QPMethod string

const (
	// ActiveSet is the dual active-set method of Goldfarb and Idnani. It is
	// dense, needs a positive definite P, and can start from an earlier solution.
	ActiveSet QPMethod = "active-set"
	// InteriorPoint is a proximal primal-dual method. It takes any convex QP.
	InteriorPoint QPMethod = "interior-point"
)

// QPOptions controls [SolveQP]. The tolerance, 1e-6 by default, applies to
// each relative KKT residual and to [QPSolution.Gap].
type QPOptions struct {
	optmath.Settings
	Method QPMethod
	// WarmStart is the solution of a similar problem of the same shape. The
	// active-set method begins with its active constraints.
	WarmStart *QPSolution
	// OnTableau is called with each tableau of the [Simplex] method.
	OnTableau func(*Tableau)
}

// QPSolution is where [SolveQP] ended, with the evidence for it.
type QPSolution struct {
	optmath.Outcome
	Method QPMethod // the one that gave this answer

	X []float64
	F float64 // the objective at X
	// Y has a multiplier for each row, and Z for each variable's bounds. One is
	// positive where the upper side binds and negative where the lower does, so
	// Px + q + Aᵀy + z = 0, and raising that side by ε lowers the minimum by about
	// ε times the multiplier.
	Y, Z []float64
	// RowValues is Ax.
	RowValues []float64

	KKT KKT
	// Dual is the dual objective at the multipliers.
	Dual float64
	// Gap is the duality gap relative to the objective. Its terms are added by
	// magnitude, so that errors of opposite sign cannot hide each other.
	Gap float64

	// Conflict lists constraints that no point satisfies together, if the status
	// is infeasible: i for row i, and len(Y) + j for the bounds of variable j.
	// Unless it is one whose own bounds cross, Y and Z are then Farkas's proof:
	// Aᵀy + z = 0, yet the sides that they weight add up to less than 0.
	Conflict []int
	// Ray is, if the status is unbounded, a direction from the feasible point X
	// that keeps every constraint and lowers the objective at a constant rate.
	Ray []float64
	// Vertex is the exact optimum with its ranges, if the simplex method found it.
	Vertex *Vertex
}

// SolveQP solves a convex quadratic or linear program. The options may be nil.
//
// It reports convergence only if the KKT conditions hold on the problem as it
// was given, and infeasibility or unboundedness only with a certificate that it
// has checked. Unless the input is bad there is a solution, even with an error.
func SolveQP(ctx context.Context, problem QP, options *QPOptions) (*QPSolution, error) {
	if options == nil {
		options = &QPOptions{}
	}
	if m := options.Method; m != "" && m != ActiveSet && m != InteriorPoint && m != Simplex {
		return nil, check.BadInput("%w", names.Unknown("method", string(m), []string{string(ActiveSet), string(InteriorPoint), string(Simplex)}))
	}
	p := qpWorkspaces.Get().(*qpWorkspace)
	defer qpWorkspaces.Put(p)
	if err := p.load(&problem, options.MaxMemory); err != nil {
		return nil, err
	}
	if err := p.checkWarmStart(options.WarmStart); err != nil {
		return nil, err
	}
	if k, crossed := p.crossedBounds(); crossed {
		return p.crossedSolution(k)
	}
	if solution, err := p.solveBySimplex(ctx, options); solution != nil || err != nil {
		return solution, err
	}
	if options.Method == ActiveSet || options.Method == "" && p.suitsActiveSet(options) {
		solution, err := p.solveByActiveSet(ctx, options)
		if solution != nil || err != nil {
			return solution, err
		}
	}
	return p.solveByInteriorPoint(ctx, &options.Settings)
}
