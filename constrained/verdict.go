package constrained

import (
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nlp"
	"github.com/optmath/optmath/sparse"
)

// conclude has the judge's verdict on where a method ended, and words the outcome.
func (j job) conclude(c nlp.Candidate, examiner *nlp.Examiner) (verdict judge.Verdict, outcome optmath.Outcome, err error) {
	switch {
	case j.Canceled():
	case c.End == nlp.Settled && c.Verdict != nil:
		verdict = *c.Verdict
	case c.End == nlp.Exhausted:
		verdict = examiner.Conditions(c.At, c.Lambda)
	default:
		verdict = examiner.Assess(c.At, c.Lambda)
	}
	strict := c.Verdict != nil && c.Verdict.Kind == optmath.Minimum
	return j.word(verdict, ending{c.End, strict, j.Infeasibility(c.At), j.linearConflict}, j.Model)
}

// ending is how a method ended.
type ending struct {
	nlp.Ending
	strict    bool    // whether a minimum of the violation is a strict one
	violation float64 // the largest
	// conflict returns the proof that the linear constraints alone cannot be met, if there is one.
	conflict func() string
}

// word turns a verdict into the outcome of a run.
func (j job) word(verdict judge.Verdict, end ending, names judge.Names) (_ judge.Verdict, outcome optmath.Outcome, err error) {
	if j.Canceled() {
		outcome, err = j.GiveUp("the largest violation is %.3g", end.violation)
		return unjudged(), outcome, err
	}
	violated := verdict.KKT.PrimalFeasibility
	conflict := ""
	if !violated.Within(j.Tolerance) {
		conflict = end.conflict()
	}
	switch {
	case conflict != "":
		outcome, err = j.Finish(optmath.Infeasible, "%s", conflict)
		outcome.Proved = true
	case end.Ending == nlp.Exhausted && verdict.KKT.Holds(j.Tolerance):
		outcome, err = j.GiveUp("the point is still moving")
	case end.Ending == nlp.Exhausted:
		outcome, err = j.GiveUp("%s", judge.Describe(verdict.KKT, j.Tolerance, names))
	case end.Ending == nlp.Infeasible && !violated.Within(j.Tolerance):
		// The violation of a convex problem is convex, so a strict minimum of it is the least.
		scope, proved := "no point near this one is feasible, though another start may find one", false
		if proved = j.Convex && end.strict; proved {
			scope = "no point is feasible"
		} else if j.Convex {
			scope = "no point near this one is feasible, and in a convex problem another start does no better"
		}
		outcome, err = j.Finish(optmath.Infeasible, "%s; where the constraints are violated least, %s is off by %.3g",
			scope, names.ConstraintName(violated.Index), violated.Absolute)
		outcome.Proved = proved
	default:
		outcome, err = j.Finish(verdict.Status, "%s", verdict.Message)
	}
	return verdict, outcome, err
}

// unjudged stands for the verdict on a canceled run: no condition is known to hold.
func unjudged() judge.Verdict {
	unknown := Residual{Absolute: math.NaN(), Relative: math.Inf(1)}
	return judge.Verdict{KKT: KKT{Stationarity: unknown}}
}

// linearConflict returns the proof that the linear constraints alone cannot be met, if there is one.
func (j job) linearConflict() string {
	var rows sparse.Builder
	lp := QP{Q: make([]float64, j.N), Vars: j.Bounds, VarNames: j.Variables}
	origin, slopes := make([]float64, j.N), make([]float64, j.N)
	for i := range j.Constraints {
		c := &j.Constraints[i]
		if !c.Linear || c.Grad == nil && c.FuncGrad == nil || j.Canceled() {
			continue
		}
		j.Project(origin)
		j.GradientOf(&c.Function, slopes, origin)
		for k, slope := range slopes {
			if slope != 0 {
				rows.Add(len(lp.RowNames), k, slope)
			}
		}
		lower, upper := math.Inf(-1), kernel.Dot(slopes, origin)-c.Func(origin)
		if c.Equality {
			lower = upper
		}
		lp.Rows.Lower, lp.Rows.Upper, lp.RowNames = append(lp.Rows.Lower, lower), append(lp.Rows.Upper, upper), append(lp.RowNames, j.ConstraintName(i))
	}
	if len(lp.RowNames) == 0 {
		return ""
	}
	lp.A = rows.Build(len(lp.RowNames), j.N)
	return j.proveInfeasible(lp)
}

func (j job) proveInfeasible(lp QP) string {
	answer, _ := SolveQP(j.Context(), lp, &QPOptions{Settings: optmath.Settings{MaxMemory: j.MaxMemory}}) // its Status tells how it ended
	if answer == nil || answer.Status != optmath.Infeasible {
		return ""
	}
	return answer.Message
}

// contradiction ends a run whose bounds leave no point to evaluate.
func (j job) contradiction(method Method, x0 []float64, first, second int) (solution *Solution, err error) {
	at := j.NewPoint()
	copy(at.X, x0)
	j.Project(at.X)
	j.Evaluate(at)
	j.Differentiate(at)
	examiner := j.NewExaminer(at)
	examiner.Given = true
	solution = newSolution(at, at.Values, examiner.Conditions(at, make([]float64, len(j.Constraints))))
	solution.Outcome, err = j.Finish(optmath.Infeasible, "%s contradicts %s", j.ConstraintName(first), j.ConstraintName(second))
	solution.Method, solution.Proved, solution.FirstOrderOnly = method, true, true
	return solution, err
}

// newSolution gathers the evidence, all but the outcome.
func newSolution(at *nlp.Point, values []float64, v judge.Verdict) *Solution {
	s := &Solution{
		X: at.X, F: at.F, Gradient: at.Grad, Values: values,
		Active: v.Active, Lambda: v.Lambda, BoundLambda: v.BoundLambda, KKT: v.KKT, LICQ: v.LICQ,
	}
	if v.Active == nil {
		s.Active, s.Lambda, s.BoundLambda = make([]bool, len(values)), make([]float64, len(values)), make([]float64, len(at.X))
	}
	if v.Stationary {
		s.Kind = v.Kind
	}
	return s
}
