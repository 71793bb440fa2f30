package constrained

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/qp"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/internal/run"
)

// solution fills s from where a method ended, and words the verdict.
func (d *qpData) solution(s *QPSolution, r *qp.Result, method QPMethod, monitor *run.Monitor) (_ *QPSolution, err error) {
	m, all := d.m, d.problem.M
	*s = QPSolution{
		Outcome: optmath.Outcome{Status: r.Status, Iterations: monitor.Iterations, Proved: r.Proof == judge.Proved},
		Method:  method, X: r.X, F: r.F, Y: r.Y[:m:m], Z: r.Z, RowValues: r.Values[:m:m], KKT: r.KKT, Dual: r.Dual, Gap: r.Gap, Ray: r.Ray,
	}
	if all > m {
		s.ConeValues, s.ConeY = r.Values[m:all:all], r.Y[m:]
		kernel.Sub(s.ConeValues, s.ConeValues, d.problem.Lower[m:all])
	}
	switch r.Status {
	case optmath.Converged:
		if s.Message = "the KKT conditions hold and the duality gap is closed"; !d.terse || r.Local {
			s.Message = describeConvergence(r, monitor.Tolerance)
		}
	case optmath.NotConvex:
		s.Message = "the objective curves the wrong way along some direction, so a KKT point need not be the optimum"
	case optmath.Infeasible:
		s.Conflict = d.conflict(r)
		s.Message = d.describeConflict(s.Conflict)
	case optmath.Unbounded:
		s.Message = "the objective improves without limit along a feasible ray that moves " + listNames(support(r.Ray), d.VarName)
	default:
		s.Outcome, err = giveUp(r, monitor)
		return s, err
	}
	if r.Proof == judge.ButForRounding {
		s.Status = optmath.Stalled
		s.Message = unproved(s.Message)
	}
	return s, s.Err()
}

func unproved(claim string) string {
	return "it seems that " + claim + ", but that depends on the last digits of the coefficients, so it is not proved"
}

var defaultToleranceText = fmt.Sprint(DefaultTolerance)

func describeConvergence(r *qp.Result, tolerance float64) string {
	// Sprintf would take a tenth of a small problem's time.
	text := append(make([]byte, 0, 128), "the KKT conditions hold and the duality gap is closed, to a relative "...)
	text = append(strconv.AppendFloat(text, r.Error(), 'g', 2, 64), " (tolerance "...)
	if tolerance == DefaultTolerance {
		text = append(text, defaultToleranceText...)
	} else {
		text = strconv.AppendFloat(text, tolerance, 'g', -1, 64)
	}
	text = append(text, ')')
	if r.Local {
		text = append(text, "; P is slightly indefinite, so the minimum is proved only to be local"...)
	}
	if r.Cold {
		text = append(text, "; the warm start did not lead to it, so the method began afresh"...)
	}
	return string(text)
}

// giveUp ends a run that has no answer, naming the worst of the evidence.
func giveUp(r *qp.Result, monitor *run.Monitor) (optmath.Outcome, error) {
	condition, worst := r.KKT.Worst()
	measure := "residual of " + string(condition)
	if r.Gap > worst.Relative {
		measure = "duality gap"
	}
	shortfall := fmt.Sprintf("the relative %s is %.2g (tolerance %g)", measure, r.Error(), monitor.Tolerance)
	if r.Error() <= monitor.Tolerance {
		shortfall = "the point meets the tolerance, but the problem may only just have no solution"
	}
	if monitor.Exhausted() {
		return monitor.GiveUp("%s", shortfall)
	}
	return monitor.Finish(optmath.Stalled, "rounding allows no more progress; %s", shortfall)
}

func (d *qpData) crossedSolution(k int) (*QPSolution, error) {
	s, _ := d.solution(new(QPSolution), &qp.Result{Point: d.problem.Origin(), Status: optmath.NotConvex}, "", &run.Monitor{})
	lower, upper := d.interval(k)
	s.Conflict = []int{k}
	s.Outcome = optmath.Outcome{Status: optmath.Infeasible, Proved: true, Message: fmt.Sprintf("%s, from %g to %g", d.describeConflict(s.Conflict), lower, upper)}
	return s, s.Err()
}

// support lists the entries that are not 0.
func support(v []float64) (indices []int) {
	for i, entry := range v {
		if entry != 0 {
			indices = append(indices, i)
		}
	}
	return indices
}

func (d *qpData) conflict(r *qp.Result) []int {
	weights := slices.Concat(r.Y[:d.m], r.Z)
	for _, cone := range d.problem.Cones {
		weights = append(weights, r.Y[cone.First])
	}
	return support(weights)
}

func (d *qpData) describeConflict(conflict []int) string {
	return describeConflict(conflict, d.constraintName)
}

func describeConflict(conflict []int, name func(int) string) string {
	if len(conflict) == 1 {
		return "no point satisfies " + name(conflict[0])
	}
	return "no point satisfies " + listNames(conflict, name) + " together"
}

// listNames writes "a, b and c", and counts what is too many to write.
func listNames(indices []int, name func(int) string) string {
	const most = 6
	var words []string
	for _, k := range indices[:min(len(indices), most)] {
		words = append(words, name(k))
	}
	if len(indices) > most {
		words = append(words, fmt.Sprintf("%d more", len(indices)-most))
	}
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

// Active reports which constraints are at a bound in a solution of p: first
// the rows, then each variable's bounds. It returns nil if s is not one.
func (p QP) Active(s *QPSolution) []bool {
	d := qpWorkspaces.Get().(*qpWorkspace) // most likely the one that found s, which has the room
	defer qpWorkspaces.Put(d)
	p.Cones = Cones{}
	if d.load(&p, math.MaxInt64) != nil || len(s.X) != d.n || len(s.RowValues) != d.m {
		return nil
	}
	return d.problem.Active(slices.Concat(s.RowValues, s.X), DefaultTolerance)
}

// MarshalJSON implements [json.Marshaler]. A number that is not finite, such as
// the Dual of an unbounded problem, is written as "inf", "-inf" or "nan".
func (s QPSolution) MarshalJSON() ([]byte, error) {
	var o, kkt report.Object
	set := func(o *report.Object, value any) {
		for field, v := range reflect.ValueOf(value).Fields() {
			if !field.Anonymous {
				o.Set(cmp.Or(field.Tag.Get("json"), field.Name), v.Interface())
			}
		}
	}
	for field, v := range reflect.ValueOf(s.KKT).Fields() {
		var residual report.Object
		set(&residual, v.Interface())
		kkt.Set(field.Name, residual)
	}
	set(&o, s.Outcome)
	set(&o, s)
	o.Set("KKT", kkt)
	return o.MarshalJSON()
}
