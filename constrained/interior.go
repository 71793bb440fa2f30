package constrained

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/ipm"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/internal/nlp"
)

// sparseModel returns the problem with sparse derivatives. With keepAll, no constraint becomes a bound.
func (j job) sparseModel(x0 []float64, keepAll bool) (*nlp.Sparse, error) {
	const copies = 8
	curved := slices.DeleteFunc(slices.Clone(j.Constraints), func(c nlp.Constraint) bool { return c.Linear })
	if err := j.Fits(copies*len(curved), j.N, "give the constraints as one Vector, with a JacobianPattern"); err != nil {
		return nil, err
	}
	if f := &j.Objective; f.SparseHess != nil && f.HessPattern != nil {
		if err := checkTriangle("Objective.HessPattern", f.HessPattern(), j.N); err != nil {
			return nil, err
		}
	}
	return nlp.NewSparse(nlp.NewModel(j.Problem, j.N, j.Proceed), nlp.Vector(j.problem.Vector), x0, keepAll, j.MaxMemory), nil
}

// solveSparsely runs the interior-point method, warm if the start has multipliers.
func (j job) solveSparsely(from *Solution) (*Solution, error) {
	p, err := j.sparseModel(from.X, false)
	if err != nil {
		return nil, err
	}
	if first, second, found := p.Conflict(); found {
		return j.sparseContradiction(from.X, p.NameInAll(first), p.NameInAll(second))
	}
	start := ipm.Start{X: from.X}
	if from.Lambda != nil || from.BoundLambda != nil {
		start.Lambda, start.BoundLambda = p.ReduceMultipliers(from.Lambda, from.BoundLambda)
	}
	r, err := ipm.Solve(j.Monitor, p, start)
	switch {
	case errors.Is(err, ldl.ErrTooLarge):
		return nil, check.BadInput("%w", err)
	case r.Undefined && !j.Canceled():
		return nil, check.BadInput("%s %w", p.NotFinite(r.At), ErrOutsideDomain)
	}
	verdict, outcome, err := j.word(r.Verdict, ending{r.End, false, p.Infeasibility(r.At.Values), func() string { return j.sparseConflict(p, r.At) }}, p)
	if j.Canceled() && math.IsNaN(r.At.F) {
		outcome, err = j.GiveUp("the start has not been evaluated")
	}
	at := &nlp.Point{Point: r.At.Point, Values: r.At.Values}
	verdict, values := p.Expand(&j.Problem, verdict, at, j.Tolerance)
	solution := newSolution(at, values, verdict)
	solution.Outcome, solution.Method, solution.FirstOrderOnly = outcome, NonlinearInteriorPoint, r.End == nlp.Exhausted || j.Canceled()
	return solution, err
}

// sparseConflict returns the proof that the linear constraints alone cannot be met, if there is one.
func (j job) sparseConflict(p *nlp.Sparse, at *judge.Point) string {
	a, upper, rows := p.LinearPart(at)
	if len(rows) == 0 {
		return ""
	}
	lp := QP{Q: make([]float64, j.N), A: a, Rows: optmath.Bounds{Lower: slices.Clone(upper), Upper: upper}, Vars: p.Bounds, VarNames: j.Variables}
	for k, i := range rows {
		if lp.RowNames = append(lp.RowNames, p.ConstraintName(i)); !p.Rows[i].Equality {
			lp.Rows.Lower[k] = math.Inf(-1)
		}
	}
	return j.proveInfeasible(lp)
}

// sparseContradiction ends a run whose bounds leave no point to evaluate.
func (j job) sparseContradiction(x0 []float64, first, second string) (*Solution, error) {
	p, err := j.sparseModel(x0, true)
	if err != nil {
		return nil, err
	}
	at := p.NewPoint()
	copy(at.X, x0)
	p.Project(at.X)
	p.Evaluate(at)
	verdict := unjudged()
	verdict.KKT.PrimalFeasibility = Residual{Absolute: p.Infeasibility(at.Values), Relative: math.Inf(1)}
	solution := newSolution(&nlp.Point{Point: at.Point}, at.Values, verdict)
	solution.Outcome, err = j.Finish(optmath.Infeasible, "%s contradicts %s", first, second)
	solution.Method, solution.Proved, solution.FirstOrderOnly = NonlinearInteriorPoint, true, true
	return solution, err
}

// examineSparsely is the judge's part of [CheckKKT], for a large problem. Multipliers that
// are given are first tested as they are. The rest of the test treats bounds as such.
func (j job) examineSparsely(x, lambda []float64) (*Solution, judge.Verdict, judge.Names, error) {
	p, err := j.sparseModel(x, false)
	if err != nil {
		return nil, judge.Verdict{}, nil, err
	}
	var asGiven *Solution
	if inside := p.Contains(x); lambda != nil || !inside {
		all, _ := j.sparseModel(x, true) // it has passed the checks
		s, verdict, err := j.examine(all, x, lambda, inside)
		if asGiven = s; err != nil || !inside || !s.KKT.Holds(j.Tolerance) {
			return s, verdict, all, err
		}
		lambda, _ = p.ReduceMultipliers(lambda, s.BoundLambda)
	}
	s, verdict, err := j.examine(p, x, lambda, false)
	if err == nil && asGiven != nil {
		s.Lambda, s.BoundLambda = asGiven.Lambda, asGiven.BoundLambda
	} else if err == nil && !verdict.Stationary && !s.LICQ && s.KKT.PrimalFeasibility.Within(j.Tolerance) {
		// Where there are many sets of multipliers, a fit can miss them all.
		if other, second, err := j.examine(p, x, j.multipliersNear(p, x), false); err == nil && second.Stationary {
			return other, second, p, nil
		}
	}
	return s, verdict, p, err
}

// examine puts x to the judge, or measures its residuals alone.
func (j job) examine(p *nlp.Sparse, x, lambda []float64, residualsOnly bool) (*Solution, judge.Verdict, error) {
	at, verdict := p.NewPoint(), unjudged()
	copy(at.X, x)
	if p.Evaluate(at) {
		at = p.Sharpen(at)
		examiner := p.NewJudge(x, at.F, &j.Settings)
		examiner.Given, examiner.Length = lambda != nil, typedLengths(x, j.Tolerance)
		if residualsOnly {
			verdict = examiner.Conditions(j.Context(), at, lambda)
		} else {
			verdict = examiner.Assess(j.Context(), at, lambda)
		}
	} else if !j.Canceled() {
		return nil, verdict, check.BadInput("%s %w", p.NotFinite(at), ErrOutsideDomain)
	}
	whole := &nlp.Point{Point: at.Point, Values: at.Values}
	expanded, values := p.Expand(&j.Problem, verdict, whole, j.Tolerance)
	return newSolution(whole, values, expanded), verdict, nil
}

// multipliersNear returns those with which a short, unwatched run from x ends.
func (j job) multipliersNear(p *nlp.Sparse, x []float64) []float64 {
	const mostIterations = 100
	quiet := *j.Monitor
	quiet.Observer, quiet.MaxIterations = nil, mostIterations
	r, _ := ipm.Solve(&quiet, p, ipm.Start{X: x}) // if it fails, there are none
	return r.Verdict.Lambda
}

// warmStart returns x0 with the multipliers of an earlier solution, which may be nil.
func (j job) warmStart(x0 []float64, earlier *Solution) (*Solution, error) {
	start := &Solution{X: x0}
	if earlier == nil {
		return start, nil
	}
	start.Lambda, start.BoundLambda = earlier.Lambda, earlier.BoundLambda
	return start, cmp.Or(check.Vector("Options.Warm.Lambda", start.Lambda, j.problem.count()),
		check.Vector("Options.Warm.BoundLambda", start.BoundLambda, j.N))
}
