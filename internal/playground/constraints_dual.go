package playground

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/duality"
	"github.com/optmath/optmath/internal/plane"
	"github.com/optmath/optmath/internal/report"
)

// multiplierRange reaches past the optimal multipliers, and below 0 to show what fails there.
func (p *program) multiplierRange(best *solution, i int) Range {
	const beyond, notches = 2, 100
	largest := 0.0
	if best.found() {
		largest = floats.Norm(best.Lambda, math.Inf(1))
	}
	high := plane.RoundStep(beyond * cmp.Or(largest, 1))
	if p.Constraints[i].Equality {
		return Range{Low: -high, High: high, Step: high / notches}
	}
	return Range{Low: -high / 5, High: high, Step: high / notches}
}

// multipliers returns those of the sliders, or nil if they are to be fitted to the
// point. One that was dragged to within a notch of its optimal value takes that value.
func (d *drawing) multipliers(p *program, best *solution) (lambda []float64, err error) {
	if d.on("fit") {
		return nil, nil
	}
	for i := range p.Constraints {
		key := multiplierKey(i)
		d.State[key] = cmp.Or(d.State[key], "0")
		lambda = append(lambda, d.number(key))
		if d.Dragged && d.Moved == key && best.found() && math.Abs(lambda[i]-best.Lambda[i]) < p.multiplierRange(best, i).Step/2 {
			lambda[i] = shortened(best.Lambda[i])
			d.State[key] = exactly(lambda[i])
		}
	}
	return lambda, d.invalid
}

// shortened drops the digits that are only a solver's rounding.
func shortened(v float64) float64 {
	const digits = 12
	return rounded(v, cmp.Or(math.Abs(v), 1), digits)
}

func (d *drawing) addSliders(p *program, best *solution, lambda []float64) {
	d.scene.Controls = append(d.scene.Controls, Control{Kind: "toggle", Key: "fit", Label: "Fit λ to the point"})
	for i, c := range p.Constraints {
		if d.on("fit") {
			lambda[i] = shortened(lambda[i])
			d.State[multiplierKey(i)] = exactly(lambda[i])
		}
		control := slider(multiplierKey(i), "λ"+p.subscript(i)+" for "+c.Name(), p.multiplierRange(best, i))
		control.Sets = State{"fit": "no", "along": strconv.Itoa(i + 1)}
		d.scene.Controls = append(d.scene.Controls, control)
	}
}

// showDual adds the Lagrangian at the multipliers of s, its least value d(λ), and the gap.
func (d *drawing) showDual(p *program, best *solution, l landscape, s *constrained.Solution) {
	primal := duality.FromFormula(p.Problem)
	primal.Start, primal.Negated = s.X, p.sign < 0
	if best.found() {
		primal.Start = best.X
	}
	type comparison struct {
		*duality.Result
		err error
	}
	r := remember(d, "comparison", func() (c comparison) {
		c.Result, c.err = duality.Compare(d.ctx, primal, s.Lambda, nil)
		return c
	}, p.args, primal.Start, s.Lambda)
	c := Card{Name: "duality", Title: "Duality", Beside: p.linear() || l.dimension == 1}
	if r.Result == nil {
		c.note("fails", r.err.Error())
		d.scene.Cards = append(d.scene.Cards, c)
		return
	}
	c.row("", "primal", "p*", numbers(p.sign * r.Primal)[0])
	c.row("", "dual", "d(λ)", numbers(p.sign * r.Dual.D)[0])
	if !math.IsNaN(r.Gap) {
		c.row("", "gap", "", numbers(r.Gap)[0])
	}
	if c.verdict(r.Outcome); r.Err() == nil && !r.Closed {
		c.Notes[0].Style = "" // an open gap is neither a proof nor a failure
	}
	d.scene.Cards = append(d.scene.Cards, c)
	d.command(p.commandLine("dual", "--x0", exactly(primal.Start...), "--lambda", exactly(s.Lambda...))...)
	if p.linear() {
		return // L is a plane, so d is infinite but for the λ that make it level
	}
	d.showDualCurve(p, best, primal, r.Result)
	d.showLagrangian(p, l, r.Dual)
}

// showDualCurve draws d along the multiplier that was moved last, or else the largest.
func (d *drawing) showDualCurve(p *program, best *solution, primal duality.Problem, r *duality.Result) {
	const samples, room = 37, 0.15
	i, err := strconv.Atoi(d.State["along"])
	if i--; err != nil || i < 0 || i >= len(p.Constraints) {
		i = floats.MaxIdx(r.Dual.Lambda)
	}
	reachOf, lambda := p.multiplierRange(best, i), slices.Clone(r.Dual.Lambda)
	lambda[i] = 0
	places := floats.Span(make([]float64, samples), reachOf.Low, reachOf.High)
	values := remember(d, "dual curve", func() (values []float64) {
		for _, lambda[i] = range places {
			height := math.NaN()
			if v, err := duality.Evaluate(d.ctx, primal, lambda, nil); err == nil {
				height = p.sign * v.D
			}
			values = append(values, height)
		}
		return values
	}, p.args, primal.Start, i, lambda)
	if !slices.ContainsFunc(values, plane.Drawable) {
		return
	}

	optimum, at := p.sign*r.Primal, xy(r.Dual.Lambda[i], p.sign*r.Dual.D)
	low, high := reach(append(bulk(values), optimum), room)
	panel := &Panel{Name: "dual", Title: "The dual function", X: linearAxis("λ"+p.subscript(i), reachOf.Low, reachOf.High, 7), Y: linearAxis("", low, high, 5)}
	panel.add("line", "level", xy(reachOf.Low, optimum), xy(reachOf.High, optimum))
	panel.Marks = append(panel.Marks, panel.curve("lagrangian", places, values))
	panel.explain("lagrangian", "d(λ) = "+report.Digits(at.Y+0, 4))
	panel.explain("level", "p* = "+report.Digits(optimum+0, 4))
	if !math.IsNaN(r.Gap) {
		panel.add("line", "gap", at, xy(at.X, optimum))
		panel.explain("gap", "gap = "+report.Digits(r.Gap, 4))
	}
	panel.add("dots", "lagrangian", at)
	d.scene.Panels = append(d.scene.Panels, panel)
}

// showLagrangian draws L and its optimum: over the objective's curve, or as contours of its own.
func (d *drawing) showLagrangian(p *program, l landscape, dual *duality.Value) {
	minimized := p.Lagrangian(dual.Lambda)
	value := minimized.Function().Func
	lagrangian := landscape{l.Panel, func(x []float64) float64 { return p.sign * value(x) }, l.dimension}
	if l.dimension == 1 {
		xs, ys := l.along(lagrangian.f)
		l.Marks = slices.Insert(l.Marks, 0, l.curve("lagrangian", xs, ys))
		l.explain("lagrangian", "Lagrangian")
	} else {
		const levels, wider = 9, 0.5
		extra := wider * l.X.length()
		lagrangian.Panel = &Panel{Name: "lagrangian", Title: "The Lagrangian at this λ",
			X: linearAxis(l.X.Label, l.X.Low-extra, l.X.High+extra, 7), Y: linearAxis(l.Y.Label, l.Y.Low, l.Y.High, 5)}
		d.backdrop(lagrangian.Panel, func() []Mark {
			return lagrangian.contours(coarseGrid, levels, lagrangian.f, p.sign, minimized.Affine(), "band")
		}, p.args, dual.Lambda)
		lagrangian.explain("sample lagrangian", "where L = d(λ)")
		d.scene.Panels = append(d.scene.Panels, lagrangian.Panel)
	}
	if dual.X != nil {
		lagrangian.add("dots", "lagrangian", lagrangian.at(dual.X))
	}
}
