package cli

import (
	"fmt"
	"math"
	"strings"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/firstorder"
	"github.com/optmath/optmath/inspect"
	"github.com/optmath/optmath/internal/catalog"
	"github.com/optmath/optmath/internal/report"
)

// describe states the method, with the convention that it follows.
func (g *gdCommand) describe(r *gdRun) string {
	parts := []string{g.methods[0]}
	switch {
	case r.descent.LineSearch != firstorder.FixedRate:
		parts = append(parts, fmt.Sprintf("lr by %s line search", r.descent.LineSearch))
	case r.descent.Schedule != nil:
		parts = append(parts, "lr by "+g.schedule)
	default:
		parts = append(parts, "lr = "+report.Number(r.rule.LearningRate()))
	}
	if g.clip > 0 {
		parts = append(parts, "g clipped to "+report.Number(g.clip))
	}
	if state := r.descent.Resume; state != nil {
		parts = append(parts, fmt.Sprint("resumed at step ", state.Steps))
	}
	return "by " + strings.Join(parts, ", ") + ":  " + catalog.DescribeUpdate(r.rule) + wordIf(r.problem.maximize, ", where g is −∇f, so the steps go uphill", "")
}

// stabilityBound writes the largest stable rate, with its formula where that is short.
func (r *gdRun) stabilityBound() string {
	bound := report.Digits(r.diagnosis.StableRate, 4)
	if sgd, ok := r.rule.(*firstorder.SGD); ok && sgd.Momentum == 0 {
		return "2/λmax = " + bound
	}
	return fmt.Sprintf("%s, this rule's limit at λmax = %s", bound, report.Digits(r.diagnosis.Steepest, 4))
}

// explainDivergence adds the cause and the way out to the verdict.
func (r *gdRun) explainDivergence() {
	switch d := r.diagnosis; {
	case r.Status != optmath.Diverged:
	case d.Unstable():
		r.Message = fmt.Sprintf("rate %s is above %s; %s", report.Number(d.Rate), r.stabilityBound(), r.Message)
	case d.Flattest < 0 && r.F < r.problem.Objective.Function().Func(r.problem.start):
		r.Message += wordIf(r.problem.maximize, "; f was still rising, and may have no maximum", "; f was still falling, and may have no minimum")
	default:
		r.Message += "; try a lower --lr, --clip or --line-search backtracking"
	}
}

// printFindings shows the rule's state, and what is known of the diagnosis.
func (r *gdRun) printFindings(inv *invocation) {
	var table report.Table
	d := r.diagnosis
	if len(r.X) > mostShownVariables {
		table.Row("x", report.Vector(r.X))
	}
	if velocity := r.rule.Velocity(); velocity != nil {
		table.Row("velocity", report.Vector(velocity))
	}
	if rates := r.effectiveRates(); rates != nil {
		table.Row("effective rates", report.Vector(rates))
	}
	if !math.IsNaN(d.Condition) && len(r.X) > 1 {
		table.Row("curvature", fmt.Sprintf("λ from %.4g to %.4g, so κ = %.4g", d.Flattest, d.Steepest, d.Condition))
		table.Row("best plain descent", fmt.Sprintf("factor (κ − 1)/(κ + 1) = %s a step, at the fixed rate 2/(λmin + λmax)", factor(d.Best)))
	}
	if !math.IsNaN(d.StableRate) {
		table.Row("stable rates", "below "+r.stabilityBound()+wordIf(d.Unstable(), ", which this run exceeds", ""))
	}
	if !math.IsNaN(d.Measured) {
		table.Row("factor on ‖∇f‖", factor(d.Measured)+" a step"+wordIf(math.IsNaN(d.Predicted), "", "; predicted "+factor(d.Predicted)))
	}
	if d.Oscillates() {
		table.Row("oscillation", fmt.Sprintf("%s turned back %d times in %d steps", r.problem.Variables[d.Variable], d.Turns, d.Steps))
	}
	if wanted := inspect.Minimum; r.kind != inspect.Inconclusive {
		if r.problem.maximize {
			wanted = inspect.Maximum
		}
		table.Row("last point", wordIf(r.kind == wanted, fmt.Sprintf("a local %s", wanted), fmt.Sprintf("a %s, not a %s", r.kind, wanted)))
	}
	if table.String() != "" {
		inv.table(&table)
	}
}

// factor keeps enough digits to show how far a number is from 1.
func factor(v float64) string {
	const leastDigits, mostDigits = 4, 12
	return report.Digits(v, int(min(max(2-math.Log10(math.Abs(1-v)), leastDigits), mostDigits)))
}

// effectiveRates returns the rates of an adaptive rule in its last step, or nil.
func (r *gdRun) effectiveRates() []float64 {
	switch r.rule.(type) {
	case *firstorder.SGD, *firstorder.Momentum, *firstorder.NAG:
		return nil
	}
	if r.Iterations == 0 {
		return nil
	}
	if schedule := r.descent.Schedule; schedule != nil {
		defer r.rule.SetLearningRate(r.rule.LearningRate())
		r.rule.SetLearningRate(schedule.At(r.Iterations - 1))
	}
	rates := make([]float64, len(r.X))
	r.rule.EffectiveRates(rates)
	return rates
}

func (r *gdRun) json(method string) report.Object {
	o, d := outcomeJSON(r.Outcome, r.seconds), r.diagnosis
	o.Set("objective", r.problem.inUserSense(r.F))
	r.problem.setPointJSON(&o, r.X)
	o.Set("gradient", r.problem.allInUserSense(r.Gradient))
	o.Set("point", r.kind)
	o.Set("method", method)
	o.Set("update", catalog.DescribeUpdate(r.rule))
	if velocity := r.rule.Velocity(); velocity != nil {
		o.Set("velocity", velocity)
	}
	if rates := r.effectiveRates(); rates != nil {
		o.Set("effective_rates", rates)
	}
	var found report.Object
	found.Set("condition_number", d.Condition)
	found.Set("stable_rate", d.StableRate)
	found.Set("measured_factor", d.Measured)
	found.Set("predicted_factor", d.Predicted)
	found.Set("best_factor", d.Best)
	found.Set("oscillates", d.Oscillates())
	o.Set("diagnosis", found)
	return o
}
