package constrained

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/activeset"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/qp"
)

// QPSolver solves one problem again and again with new linear terms and bounds,
// as a control loop does. It factorizes P once, starts each solve from the last
// answer, and checks each answer as [SolveQP] does. P may be singular.
//
// After the first, a solve by the active-set method that converges allocates
// nothing, unless a collection has emptied a pool of buffers or P is slightly
// indefinite. A problem that is too large for dense matrices, or has cones, goes
// to the interior-point method, which does allocate.
// A QPSolver is not safe for concurrent use.
type QPSolver struct {
	qpWorkspace
	options QPOptions
	dense   bool // whether the active-set method is to go first
	loaded  bool // whether it has factorized P

	point    qp.Point
	warm     *qp.Point
	solution QPSolution
}

// QPUpdate is new data for a [QPSolver]. What is nil stays as it was, so a side
// is opened by an infinite bound.
type QPUpdate struct {
	Q          []float64
	Rows, Vars optmath.Bounds
}

// NewQPSolver checks a problem. It copies Q and the bounds, and keeps the
// matrices, which must not change. The options may be nil.
func NewQPSolver(problem QP, options *QPOptions) (*QPSolver, error) {
	s := &QPSolver{options: *cmp.Or(options, &QPOptions{})}
	if err := s.load(&problem, s.options.MaxMemory); err != nil {
		return nil, err
	}
	if s.options.Method == Simplex {
		return nil, check.BadInput("a QPSolver uses %s or %s", ActiveSet, InteriorPoint)
	}
	if err := cmp.Or(s.checkOptions(&s.options), s.startMonitor(context.Background(), &s.options, 1)); err != nil {
		return nil, err
	}
	p := &s.problem
	p.Q = slices.Clone(p.Q)
	p.Rows, p.Vars = optmath.Bounds{Lower: p.Lower[:p.M], Upper: p.Upper[:p.M]}, optmath.Bounds{Lower: p.Lower[p.M:], Upper: p.Upper[p.M:]}
	s.terse, s.point, s.warm = true, p.NewPoint(), s.warmPoint(s.options.WarmStart)
	asIfWarm := s.options
	asIfWarm.WarmStart = &s.solution
	if s.dense = s.options.Method == ActiveSet || s.options.Method == "" && s.suitsActiveSet(&asIfWarm); s.dense {
		if err := s.activeSetFits(s.options.MaxMemory); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Solve takes in an update and solves. The solution and its vectors belong to
// the solver, and the next call overwrites them. Bad input changes nothing.
func (s *QPSolver) Solve(ctx context.Context, update QPUpdate) (*QPSolution, error) {
	if err := s.update(&update); err != nil {
		return nil, err
	}
	if k, crossed := s.crossedBounds(); crossed {
		return s.crossedSolution(k)
	}
	_ = s.startMonitor(ctx, &s.options, math.MaxInt) // NewQPSolver has checked the settings
	if s.dense && !s.loaded {
		if s.loaded = s.activeSet.Prepare(&s.problem, &s.monitor, true); s.loaded {
			s.activeSet.Reserve()
		}
		s.dense = s.loaded || s.monitor.Canceled()
	}
	if s.dense {
		if r := s.activeSet.Solve(ctx, s.point, s.warm); activeset.Final(&r, &s.monitor, s.options.Method == ActiveSet) {
			return s.conclude(&r, ActiveSet)
		}
	}
	r, err := s.runInteriorPoint(ctx, &s.options, s.warm)
	if err != nil {
		return nil, err
	}
	copy(s.point.Values, r.Values)
	copy(s.point.Multipliers, r.Multipliers)
	return s.conclude(&r, InteriorPoint)
}

func (s *QPSolver) conclude(r *qp.Result, method QPMethod) (*QPSolution, error) {
	if s.warm = &s.point; r.Status != optmath.Converged {
		s.warm = nil
	}
	return s.qpData.solution(&s.solution, r, method, &s.monitor)
}

func (s *QPSolver) update(u *QPUpdate) error {
	if u.Q != nil {
		if err := check.Vector("Q", u.Q, s.n); err != nil {
			return err
		}
	}
	if err := cmp.Or(check.Bounds("Rows", u.Rows, s.m), check.Bounds("Vars", u.Vars, s.n)); err != nil {
		return err
	}
	p := &s.problem
	copy(p.Q, u.Q)
	copy(p.Rows.Lower, u.Rows.Lower)
	copy(p.Rows.Upper, u.Rows.Upper)
	copy(p.Vars.Lower, u.Vars.Lower)
	copy(p.Vars.Upper, u.Vars.Upper)
	p.Renew()
	return nil
}
