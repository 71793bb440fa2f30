package nls

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/run"
)

// Defaults are the settings of a descent that has none of its own.
var Defaults = optmath.Settings{Tolerance: 1e-10, MaxIterations: 2000}

// Solution is where a descent ended.
type Solution struct {
	optmath.Result
	// Spread is zero for a sparse problem.
	Spread
	Runaways []Runaway
}

// NotFiniteError is the bad input of a residual, or a derivative, that is not finite at the start.
type NotFiniteError struct {
	Row       int // or −1, where only the sum of squares overflows
	Parameter int // whose derivative it is, or −1
	Value     float64
}

func (e *NotFiniteError) Error() string {
	switch {
	case e.Row < 0:
		return "bad input: the squares of the residuals, or of their derivatives, overflow at the start"
	case e.Parameter < 0:
		return fmt.Sprintf("bad input: output %d is %g at the start", e.Row, e.Value)
	}
	return fmt.Sprintf("bad input: the derivative of output %d in x[%d] is %g at the start", e.Row, e.Parameter, e.Value)
}

func (e *NotFiniteError) Unwrap() error { return optmath.ErrBadInput }

// Solve descends from x0 by the Levenberg–Marquardt method, or that of Gauss and Newton.
func Solve(ctx context.Context, p *Problem, x0 []float64, gaussNewton bool, settings *optmath.Settings) (*Solution, error) {
	room := slabs.Get().(*pooledSlab)
	defer slabs.Put(room)
	s, err := begin(ctx, p, x0, settings, room[:])
	if err != nil {
		return nil, err
	}
	s.gaussNewton, x0 = gaussNewton, slices.Clone(s.at.x)
	s.observe(0, "")
	solution, err := s.minimize(x0)
	if err == nil || s.Exhausted() || gaussNewton || !slices.Contains(s.affine, true) || s.at.cost <= clearly*s.costRounding() {
		return solution, err
	}
	// Solving for the linear parameters can leap into another valley than the start's own.
	const longestDetour = 500
	s.affine, s.MaxIterations = make([]bool, p.Parameters), min(s.MaxIterations, s.Iterations+longestDetour)
	s.jump(x0, "that led to no minimum, so back to the start, to damp every parameter")
	if second, err := s.minimize(x0); second.F <= solution.F+s.costRounding() && (err == nil || solution.Runaways == nil) {
		return second, err
	}
	s.jump(solution.X, "that was no better, so back to the first end")
	solution.Iterations, solution.Evaluations = s.Iterations, *s.counts
	return solution, err
}

// jump moves to a point that no step has led to, as an iteration of its own.
func (s *solver) jump(x []float64, note string) {
	copy(s.trial.x, s.at.x)
	s.moveTo(x)
	s.Iterations++
	s.observe(0, note)
}

// begin checks the input, and returns a solver at the start.
func begin(ctx context.Context, p *Problem, x0 []float64, settings *optmath.Settings, room slab) (*solver, error) {
	defaults := Defaults
	if p.NoJacobian {
		defaults.Tolerance = 1e-7
	}
	monitor, err := run.NewMonitor(ctx, settings, defaults)
	if err != nil {
		return nil, err
	}
	if err := check.Vector("the start", x0, p.Parameters); err != nil {
		return nil, err
	}
	if err := p.CheckBounds(); err != nil {
		return nil, err
	}
	counts := p.newBudget(&monitor)
	s, err := newSolver(ctx, p, monitor, counts, room)
	if err != nil {
		return nil, err
	}
	if !s.start(x0) && !s.Canceled() {
		return nil, s.notFinite()
	}
	return s, nil
}

// CheckBounds refuses bounds of the wrong length, and those that leave a parameter no value.
func (p *Problem) CheckBounds() error {
	if err := check.Bounds("x", p.Bounds, p.Parameters); err != nil {
		return err
	}
	for j := range p.Parameters {
		if lower, upper := p.Bounds.At(j); check.Crossed(lower, upper) {
			return check.BadInput("no value of %s lies between its bounds %g and %g", p.name(j), lower, upper)
		}
	}
	return nil
}

func (s *solver) notFinite() error {
	worst := &NotFiniteError{Row: -1}
	note := func(row, parameter int, value float64) {
		if !check.Finite(value) && (worst.Row < 0 || parameter < 0 && worst.Parameter >= 0) {
			*worst = NotFiniteError{row, parameter, value}
		}
	}
	s.eachRow(s.at.x, func(row int, r float64) { note(row, -1, r) }, note)
	return worst
}

// eachRow visits every residual at x, and every derivative that can be non-zero.
func (s *solver) eachRow(x []float64, residual func(row int, r float64), derivative func(row, parameter int, value float64)) {
	if j, isSparse := s.trial.jacobian.(*sparseJacobian); isSparse {
		s.Sparse.Func(j.r, x)
		s.Sparse.Jacobian(j.matrix.Value, x)
		for i, r := range j.r {
			residual(i, r)
		}
		j.matrix.DoNonZero(derivative)
		return
	}
	ps, l := s.passes, &s.passes.lanes[0]
	for from := 0; from < s.Rows; from += ps.blockSize() {
		block := ps.load(l, l.block, x, from, min(ps.blockSize(), s.Rows-from))
		for i, r := range block.Row(len(x)) {
			residual(from+i, r)
			for j := range x {
				derivative(from+i, j, block.At(j, i))
			}
		}
	}
}

// minimize descends, asks for a verdict, and goes on from any lower point that this turns up.
func (s *solver) minimize(x0 []float64) (*Solution, error) {
	const mostRounds = 40
	solution, startCost := &Solution{}, s.at.cost
	for round := 0; ; round++ {
		settled := s.descend()
		if solution.Runaways = nil; settled && s.passes != nil && s.turnSigns(x0, s.costRounding()) {
			s.Iterations++
			s.observe(0, "the same fit, with the signs of the start")
			settled = s.descend()
		}
		if s.Canceled() {
			break
		}
		if j := s.outOfRange(); j >= 0 {
			solution.Spread = Spread{}
			solution.Outcome, _ = s.Finish(optmath.Stalled, outOfRange, s.name(j), s.at.x[j])
			break
		}
		var lower []float64
		if s.passes != nil {
			if !s.curvatureIsFresh() {
				s.measureCurvature(nil)
			}
			solution.Spread = s.spread(s.boundNormals())
			solution.Runaways, lower = s.runaways(s.suspects(solution.Spread, x0, settled))
			if lower == nil && solution.Runaways == nil {
				lower = s.leaveBounds()
			}
		}
		if lower == nil && solution.Runaways == nil {
			solution.Outcome, lower = s.judge(x0, startCost, solution.Spread)
		}
		if lower == nil || round == mostRounds || s.Exhausted() {
			break
		}
		solution.Outcome = optmath.Outcome{}
		s.jump(lower, "the stopping test found a lower point")
	}
	err := s.conclude(solution)
	solution.X, solution.F, solution.Gradient, solution.Evaluations = slices.Clone(s.at.x), s.at.cost, s.gradient(), *s.counts
	return solution, err
}

func (s *solver) conclude(solution *Solution) (err error) {
	switch status := solution.Status; {
	case solution.Runaways != nil && !s.Canceled():
		solution.Outcome, err = s.Finish(optmath.Diverged, "%s, with no loss of fit: there is no best fit along this path",
			s.describeRunaways(solution.Runaways))
	case math.IsInf(s.at.cost, 1):
		s.at.cost = math.NaN()
		solution.Outcome, err = s.GiveUp("the sum of squares at this point is not yet known")
	case s.Canceled() || status != optmath.Converged && s.Exhausted():
		solution.Outcome, err = s.GiveUp("the sum of squares is %.6g", s.at.cost)
	case status == "":
		solution.Outcome, err = s.Finish(optmath.Stalled, stopsShort)
	default:
		solution.Outcome, err = s.Finish(status, "%s%s", solution.Message, s.describeUndetermined(solution.Spread))
	}
	return err
}

func (s *solver) describeUndetermined(spread Spread) string {
	var names []string
	for j, undetermined := range spread.Undetermined {
		if undetermined {
			names = append(names, s.name(j))
		}
	}
	switch last := len(names) - 1; {
	case last < 0:
		return ""
	case last == 0:
		return "; the data do not determine " + names[0]
	default:
		return "; the data cannot tell " + strings.Join(names[:last], ", ") + " and " + names[last] + " apart"
	}
}

// Objective returns the cost as a function, for a solver that takes constraints, and the running count of its evaluations.
func (p *Problem) Objective(ctx context.Context, x0 []float64, settings *optmath.Settings) (optmath.Function, *optmath.Evaluations, error) {
	s, err := begin(ctx, p, x0, settings, nil)
	if err != nil {
		return optmath.Function{}, nil, err
	}
	return s.function(), s.counts, nil
}

// SpreadAt returns the spread at x, within the bounds that it is on and the constraints that have these normals.
func (p *Problem) SpreadAt(ctx context.Context, x []float64, normals [][]float64) Spread {
	s, err := begin(ctx, p, x, &optmath.Settings{MaxMemory: math.MaxInt64}, nil)
	if err != nil || s.passes == nil || s.Canceled() {
		return Spread{}
	}
	return s.spread(append(s.boundNormals(), normals...))
}

// EachResidual visits the residuals at x in order, a block at a time.
func (p *Problem) EachResidual(x []float64, visit func(r []float64, from int)) {
	size := min(blockRows, p.Rows)
	if p.Whole {
		size = p.Rows
	}
	block := make([]float64, size)
	for from := 0; from < p.Rows; from += size {
		r := block[:min(size, p.Rows-from)]
		if p.Sparse != nil {
			p.Sparse.Func(r, x)
		} else {
			p.Evaluate(r, nil, x, from)
		}
		visit(r, from)
	}
}

// EachSlope visits each output of a dense problem at x, with its derivatives. If those must come from
// differences, the steps follow the parameters' errors, which may be nil.
func (p *Problem) EachSlope(ctx context.Context, x, errors []float64, visit func(row int, value float64, slope []float64)) {
	ps := newPasses(ctx, p, new(optmath.Evaluations), new(slab))
	for j := range ps.steps {
		if ps.steps[j] = centralStep * math.Abs(x[j]); errors != nil && errors[j] > 0 {
			ps.steps[j] = max(1e-3*errors[j], 1e-3*ps.steps[j])
		}
	}
	l := &ps.lanes[0]
	for from := 0; from < p.Rows && ctx.Err() == nil; from += ps.blockSize() {
		block := ps.load(l, l.block, x, from, min(ps.blockSize(), p.Rows-from))
		for i := range block.Cols {
			block.CopyColumn(l.dots, i)
			visit(from+i, l.dots[len(x)], l.dots[:len(x)])
		}
	}
}
