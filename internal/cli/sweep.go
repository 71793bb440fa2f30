package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/chart"
	"github.com/optmath/optmath/internal/report"
)

// sweepRun is the answer for one value of the constant.
type sweepRun struct {
	optmath.Outcome
	problem   *problem
	objective float64
	json      report.Object
}

func (s *solveCommand) runSweep(inv *invocation, args []string) error {
	name, text, found := strings.Cut(s.sweep, "=")
	var values vector
	if name = strings.TrimSpace(name); !found || name == "" {
		return fmt.Errorf("--sweep %q: expected a constant and its values, as in m=50,100,150", s.sweep)
	} else if err := values.Set(text); err != nil {
		return fmt.Errorf("--sweep: %w", err)
	}
	s.problem.lets = append(s.problem.lets, fmt.Sprintf("%s=%v", name, values[0]))
	p, err := s.problem.load(inv, args)
	if err != nil {
		return err
	}
	var runs []sweepRun
	seconds := timed(func() {
		for k := 0; k < len(values) && err == nil && (k == 0 || inv.ctx.Err() == nil); k++ {
			if k > 0 {
				p, err = s.problem.with(inv, runs[k-1], name, values[k])
			}
			if err == nil {
				runs, err = s.appendRun(inv, runs, p)
			}
			if err != nil {
				err = fmt.Errorf("with %s = %s: %w", name, report.Number(values[k]), err)
			}
		}
	})
	if err != nil {
		return err
	}
	inv.printf("%s\n", p.describe())
	inv.table(sweepTable(name, values, runs))
	if err := inv.plot(func() (*chart.Figure, error) { return sweepFigure(name, values[:len(runs)], runs), nil }); err != nil {
		return err
	}
	outcome := sweepOutcome(name, values, runs)
	o, objects := outcomeJSON(outcome, seconds), make([]report.Object, len(runs))
	for k, r := range runs {
		objects[k] = r.json
		objects[k].Set("value", values[k])
	}
	o.Set("sweep", name)
	o.Set("runs", objects)
	return inv.finish(outcome, o)
}

// appendRun solves a problem with no report of its own.
func (s *solveCommand) appendRun(inv *invocation, runs []sweepRun, p *problem) ([]sweepRun, error) {
	silent := *inv
	silent.json, silent.plotPath = true, ""
	silent.intercept = func(outcome optmath.Outcome, o report.Object) error {
		r := sweepRun{outcome, p, math.NaN(), o}
		if outcome.Err() == nil {
			r.objective = p.typed.Function().Func(p.answer)
		}
		runs = append(runs, r)
		return nil
	}
	err := s.solveOne(&silent, p)
	return runs, err
}

// with returns the problem for another value, which starts from the last answer if it can.
func (f *problemFlags) with(inv *invocation, last sweepRun, name string, value float64) (*problem, error) {
	changed, err := last.problem.With(name, value)
	if err != nil {
		return nil, err
	}
	p := *last.problem
	if p.adopt(changed); last.Err() == nil && slices.Equal(p.Variables, last.problem.Variables) && p.InDomain(last.problem.answer) {
		p.start = last.problem.answer
		return &p, nil
	}
	return &p, f.chooseStart(inv, &p, nil)
}

// sweptVariables names the entries that every run has, if they are few.
func sweptVariables(runs []sweepRun, most int) []string {
	names := runs[0].problem.Variables
	if len(names) > most || slices.ContainsFunc(runs, func(r sweepRun) bool { return !slices.Equal(r.problem.Variables, names) }) {
		return nil
	}
	return names
}

func (r sweepRun) point() []float64 {
	if r.Err() != nil {
		return slices.Repeat([]float64{math.NaN()}, len(r.problem.Variables))
	}
	return r.problem.withPlainZeros(r.problem.answer)
}

func sweepTable(name string, values []float64, runs []sweepRun) *report.Table {
	const mostColumns = 12
	var table report.Table
	variables := sweptVariables(runs, mostColumns)
	table.Header(append(append([]string{name, "optimum"}, variables...), "status")...)
	for k, r := range runs {
		cells := []any{values[k]}
		for _, entry := range append([]float64{r.objective}, r.point()[:len(variables)]...) {
			cells = append(cells, report.Numeral(wordIf(r.Err() == nil, report.Number(entry), "")))
		}
		table.Row(append(cells, r.Status)...)
	}
	return &table
}

func sweepFigure(name string, values []float64, runs []sweepRun) *chart.Figure {
	const mostPanels = 2
	names, optima := sweptVariables(runs, mostPanels), make([]float64, len(runs))
	variables := make([][]float64, len(names))
	for k, r := range runs {
		optima[k] = r.objective
		for j, entry := range r.point()[:len(names)] {
			variables[j] = append(variables[j], entry)
		}
	}
	return chart.Sweep("The answer as "+name+" varies", name, values, optima, names, variables)
}

// sweepOutcome is that of the first run that has no answer, if there is one.
func sweepOutcome(name string, values []float64, runs []sweepRun) optmath.Outcome {
	var failure optmath.Outcome
	iterations := 0
	for k, r := range runs {
		if iterations += r.Iterations; r.Err() != nil && failure.Status == "" {
			failure = r.Outcome
			failure.Message = fmt.Sprintf("with %s = %s, %s", name, report.Number(values[k]), r.Message)
		}
	}
	if failure.Status == "" && len(runs) < len(values) {
		failure = optmath.Outcome{Status: optmath.Canceled, Message: fmt.Sprintf("stopped after %d of %d values", len(runs), len(values))}
	}
	outcome := cmp.Or(failure, optmath.Outcome{Status: runs[0].Status, Message: fmt.Sprintf("solved for %s of %s", report.Count(len(runs), "value"), name)})
	outcome.Iterations = iterations
	return outcome
}
