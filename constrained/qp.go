package constrained

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/activeset"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/interior"
	"github.com/optmath/optmath/internal/qp"
	"github.com/optmath/optmath/internal/run"
)

// QP is the convex quadratic program
//
//	minimize    ½xᵀPx + qᵀx + Constant
//	subject to  Rows.Lower ≤ Ax ≤ Rows.Upper
//	            Vars.Lower ≤  x ≤ Vars.Upper,
//
// and to any second-order cones.
// Equal bounds make an equality. A *sparse.CSR is never made dense unless the
// whole problem is small or full.
type QP struct {
	P        mat.Matrix // symmetric, with both triangles; nil for a linear program
	Q        []float64  // nil for zeros
	Constant float64
	A        mat.Matrix // nil if there are no rows
	Rows     optmath.Bounds
	Vars     optmath.Bounds
	Cones    Cones

	// RowNames and VarNames are for messages, and may be nil.
	RowNames, VarNames []string
}

// Cones are constraints on norms. The entries of Ax + B fall into consecutive
// groups of the given sizes, and each group (t, u₁, u₂, …) must have ‖u‖ ≤ t.
type Cones struct {
	A     mat.Matrix
	B     []float64 // nil for zeros
	Sizes []int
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
	// dense, takes no cones, and is at its best with a positive definite P.
	ActiveSet QPMethod = "active-set"
	// InteriorPoint is a proximal primal-dual method. It takes any convex QP.
	InteriorPoint QPMethod = "interior-point"
)

// QPOptions controls [SolveQP]. The tolerance, 1e-6 by default, applies to
// each relative KKT residual and to [QPSolution.Gap].
type QPOptions struct {
	optmath.Settings
	Method QPMethod
	// WarmStart is the solution of a similar problem of the same shape. Its
	// active constraints are tried first, and the message says if that was in vain.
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
	// ConeValues is Cones.A·x + Cones.B. ConeY has a multiplier for each of its
	// entries, which adds Cones.Aᵀ·ConeY to the sum above. −ConeY lies in the cones.
	ConeValues, ConeY []float64

	KKT KKT
	// Dual is the dual objective at the multipliers.
	Dual float64
	// Gap is the duality gap relative to the objective. Its terms are added by
	// magnitude, so that errors of opposite sign cannot hide each other.
	Gap float64

	// Conflict lists constraints that no point satisfies together, if the status
	// is infeasible: i for row i, len(Y) + j for the bounds of variable j, and
	// len(Y) + len(Z) + c for cone c.
	// Unless it is one whose own bounds cross, Y and Z are then Farkas's proof:
	// Aᵀy + z = 0, yet the sides that they weight add up to less than 0.
	Conflict []int
	// Ray is, if the status is unbounded, a direction from the feasible point X
	// that keeps every constraint and lowers the objective at a constant rate.
	// A stalled solution has a Conflict or a Ray if only rounding stands in its way.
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
	w := qpWorkspaces.Get().(*qpWorkspace)
	defer qpWorkspaces.Put(w)
	if err := w.load(&problem, options.MaxMemory); err != nil {
		return nil, err
	}
	if err := w.checkOptions(options); err != nil {
		return nil, err
	}
	if k, crossed := w.crossedBounds(); crossed {
		return w.crossedSolution(k)
	}
	if len(w.problem.Cones) == 0 && (options.WarmStart == nil || options.Method == Simplex) {
		if solution, err := w.solveBySimplex(ctx, options); (solution != nil || err != nil) && (options.Method == Simplex || !w.owesToRounding(solution)) {
			return solution, err
		}
	}
	if options.Method == ActiveSet || options.Method == "" && w.suitsActiveSet(options) {
		if solution, err := w.solveByActiveSet(ctx, options); solution != nil || err != nil {
			return solution, err
		}
	}
	return w.solveByInteriorPoint(ctx, options)
}

// owesToRounding reports whether an exact optimum of rounded numbers is so far out that it may be their doing.
func (d *qpData) owesToRounding(s *QPSolution) bool {
	if s == nil || s.Vertex == nil || !s.Vertex.Rounded {
		return false
	}
	point := d.warmPoint(s)
	d.problem.Examine(point)
	return point.Error() > DefaultTolerance || d.problem.Swamped(point)
}

// qpWorkspace is a problem with what the active-set method needs for it.
type qpWorkspace struct {
	qpData
	activeSet activeset.Method
	monitor   run.Monitor
}

// Allocating a workspace would take longer than a small problem does.
var qpWorkspaces = sync.Pool{New: func() any { return new(qpWorkspace) }}

// suitsActiveSet reports whether the active-set method is likely to be the
// faster: if the problem is warm, or small or dense with a P that may be definite.
func (d *qpData) suitsActiveSet(options *QPOptions) bool {
	const (
		smallEntries, denseShare = 4000, 0.25
		largestCold, largestWarm = 600, 2000
	)
	entries, warm := float64(d.n)*float64(d.m+d.n), options.WarmStart != nil
	switch {
	case len(d.problem.Cones) > 0:
		return false
	case entries <= smallEntries:
	case warm && entries <= largestWarm*largestWarm:
	case d.n <= largestCold && float64(d.p.Entries()+d.a.Entries()) >= denseShare*entries:
	default:
		return false
	}
	return (warm || slices.Min(d.problem.Curvature) > 0) && d.activeSetFits(options.MaxMemory) == nil
}

func (d *qpData) activeSetFits(maxMemory int64) error {
	return check.Fits(maxMemory, d.m+d.n, d.n, "the interior-point method needs no such matrix")
}

func (w *qpWorkspace) startMonitor(ctx context.Context, options *QPOptions, maxIterations int) (err error) {
	w.monitor, err = run.NewMonitor(ctx, &options.Settings, optmath.Settings{Tolerance: DefaultTolerance, MaxIterations: maxIterations})
	return err
}

// solveByActiveSet returns neither a solution nor an error if the other method should take over.
func (w *qpWorkspace) solveByActiveSet(ctx context.Context, options *QPOptions) (*QPSolution, error) {
	if err := cmp.Or(w.startMonitor(ctx, options, math.MaxInt), w.activeSetFits(options.MaxMemory)); err != nil {
		return nil, err
	}
	asked, warm := options.Method == ActiveSet, w.warmPoint(options.WarmStart)
	if !w.activeSet.Prepare(&w.problem, &w.monitor, asked || warm != nil) && !w.monitor.Canceled() {
		return nil, nil
	}
	r := w.activeSet.Solve(ctx, w.problem.NewPoint(), warm)
	if !activeset.Final(&r, &w.monitor, asked) {
		return nil, nil
	}
	return w.solution(new(QPSolution), &r, ActiveSet, &w.monitor)
}

func (w *qpWorkspace) solveByInteriorPoint(ctx context.Context, options *QPOptions) (*QPSolution, error) {
	r, err := w.runInteriorPoint(ctx, options, w.warmPoint(options.WarmStart))
	if err != nil {
		return nil, err
	}
	return w.solution(new(QPSolution), &r, InteriorPoint, &w.monitor)
}

func (w *qpWorkspace) runInteriorPoint(ctx context.Context, options *QPOptions, warm *qp.Point) (r qp.Result, err error) {
	const maxIterations = 400
	if err = w.startMonitor(ctx, options, maxIterations); err != nil {
		return r, err
	}
	if r, err = interior.Solve(ctx, &w.problem, warm, &w.monitor); err != nil {
		err = check.BadInput("%w", err)
	}
	return r, err
}
