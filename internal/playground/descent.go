package playground

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/firstorder"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/catalog"
	"github.com/optmath/optmath/internal/plane"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/newton"
)

const mostSteps, mostMethods = 10_000, 16

// Descent returns the view that runs methods on a function of one or two variables.
func Descent() *View {
	return &View{
		name:     "descent",
		defaults: State{"f": "", "start": "", "methods": "sgd", "rate": "0.1", "momentum": "0.9", "steps": "50", "table": "", "step": "", "frame": ""},
		examples: descentExamples, subject: "f", controls: descentControls, draw: drawDescent,
	}
}

func descentMethods() []Option {
	return options("sgd", "gradient descent", "momentum", "momentum", "nag", "Nesterov", "adagrad", "AdaGrad",
		"rmsprop", "RMSProp", "adadelta", "AdaDelta", "adam", "Adam", "cg", "conjugate gradient", "bfgs", "BFGS", "newton", "Newton")
}

func descentControls(d *drawing) []Control {
	specs := strings.Fields(d.State["methods"])
	controls := []Control{
		{Kind: "formula", Key: "f", Label: "Minimize", Group: "problem", Sets: State{"frame": "", "step": ""}},
		slider("rate", "Rate", Range{Low: 1e-4, High: 10}),
		slider("momentum", "Momentum β", Range{High: 0.99, Step: 0.01}),
		slider("steps", "Steps", Range{Low: 1, High: 300, Step: 1}),
		chips("methods", "Methods", specs, descentMethods()),
		{Kind: "text", Key: "methods", Label: "Methods, as the command names them", Help: "An option, as in adam:lr=0.5, overrules a slider."},
		{Kind: "text", Key: "start", Label: "Start", Sets: State{"frame": ""}},
	}
	if len(specs) > 1 {
		table := Control{Kind: "menu", Key: "table", Label: "Table of"}
		for _, spec := range specs {
			table.Options = append(table.Options, options(spec, labelOf(spec, descentMethods()))...)
		}
		controls = append(controls, table)
	}
	return controls
}

// chips gives each method that is in use the colour of its path.
func chips(key, label string, specs []string, all []Option) Control {
	for i, o := range all {
		if k := slices.IndexFunc(specs, func(spec string) bool { return catalog.ParseSpec(spec).Name == o.Value }); k >= 0 {
			all[i].Style = series(k)
		}
	}
	return Control{Kind: "chips", Key: key, Label: label, Options: all}
}

// labelOf names a method as its chip does, and adds its options.
func labelOf(spec string, all []Option) string {
	name, own, _ := strings.Cut(spec, ":")
	if i := slices.IndexFunc(all, func(o Option) bool { return o.Value == name }); i >= 0 {
		name = all[i].Label
	}
	if own != "" {
		return name + " (" + own + ")"
	}
	return name
}

// methods reads a key's list of specs.
func (d *drawing) methods(key string) ([]string, error) {
	specs := strings.Fields(d.State[key])
	if len(specs) > mostMethods {
		return nil, mistakeIn(key, "a picture has room for %d methods, and there are %d", mostMethods, len(specs))
	}
	return specs, nil
}

// descent is one method's run.
type descent struct {
	*optmath.Result
	typed, spec string // before and after the sliders are applied
	label       string
	steps       []optmath.Iteration
	rule        catalog.UpdateRule // nil unless the method is one
	stableRate  float64
}

func drawDescent(d *drawing) error {
	e, err := formula.Parse(d.State["f"])
	if err != nil {
		return keyError{"f", err}
	}
	variables, f := e.Variables(), e.Function()
	if err := checkVariables("f", variables); err != nil {
		return err
	}
	start, badStart := d.point("start", variables)
	specs, badMethods := d.methods("methods")
	rate, momentum, steps := d.number("rate"), d.number("momentum"), d.count("steps", mostSteps)
	if err := cmp.Or(badStart, badMethods, d.invalid); err != nil {
		return err
	}
	summary := Card{Name: "summary", Title: "Where each method ends", Head: slices.Concat([]string{"method", "status", "steps"}, variables, []string{"f"})}
	var runs []*descent
	for _, typed := range specs {
		r := &descent{typed: typed, spec: withMomentum(typed, momentum), label: labelOf(typed, descentMethods())}
		method, err := catalog.NewMethod(catalog.ParseSpec(r.spec), rate, steps)
		if err != nil {
			return keyError{"methods", err}
		}
		// A start outside the domain leaves the map, on which to find a better one.
		if err := r.run(d, method, f, start, rate, steps); r.Result == nil {
			summary.note("fails", "by "+r.label+": "+err.Error())
			continue
		}
		runs = append(runs, r)
	}

	best := minimumNear(d, f, runs)
	for i, r := range runs {
		r.summarize(&summary, series(i), best != nil)
	}
	l := d.landscape(variables, f.Func, func() [][]float64 { return worthFraming(start, best, runs) })
	d.backdrop(l.Panel, func() []Mark {
		if l.dimension == 1 {
			xs, ys := l.along(f.Func)
			return []Mark{l.curve("objective", xs, ys)}
		}
		const levels = 14
		return l.contours(fineGrid, levels, f.Func, 1, e.Affine(), "band")
	}, d.State["f"])
	l.Title = "Drag the start"
	l.explainObjective()
	l.drawRuns(runs, best)
	l.handle("start", "the start", start)

	d.scene.Understood = "f(" + strings.Join(variables, ", ") + ") = " + e.String()
	d.scene.Panels, d.scene.Cards = []*Panel{l.Panel}, []Card{summary}
	if len(runs) > 0 {
		d.showSteps(runs, best, variables)
		d.descentCommand(runs, start, rate, steps)
	}
	return nil
}

// withMomentum gives the slider's β to a method that has momentum, and none of its own.
func withMomentum(spec string, beta float64) string {
	if !slices.Contains([]string{"momentum", "nag", "nesterov"}, catalog.ParseSpec(spec).Name) || strings.Contains(spec, "beta") {
		return spec
	}
	name, own, _ := strings.Cut(spec, ":")
	return strings.TrimSuffix(name+":beta="+exactly(beta)+","+own, ",")
}

func (r *descent) run(d *drawing, method optmath.Method, f optmath.Function, start []float64, rate float64, steps int) (err error) {
	var watcher firstorder.Watcher
	r.Result, err = method.Minimize(d.ctx, f, start, &optmath.Settings{MaxIterations: steps, Observer: func(it optmath.Iteration) {
		watcher.Observe(it)
		it.X, it.Gradient = slices.Clone(it.X), nil
		r.steps = append(r.steps, it)
	}})
	if rule, notRule := catalog.NewRule(catalog.ParseSpec(r.spec), rate); notRule == nil && r.Result != nil {
		diagnosis, failed := watcher.Diagnose(d.ctx, firstorder.Descent{Rule: rule}, f)
		if r.rule = rule; failed == nil {
			r.stableRate = diagnosis.StableRate
		}
	}
	if errors.Is(err, optmath.ErrIterationLimit) {
		r.Status, err = optmath.Stopped, nil
	}
	return err
}

func (r *descent) summarize(c *Card, style string, hasMinimum bool) {
	c.row(style, slices.Concat([]string{r.label, statusOf(r.Outcome), strconv.Itoa(r.Iterations)}, numbers(r.X...), numbers(r.F))...)
	if r.Err() != nil {
		c.verdictOf(r.label, r.Outcome)
	}
	if r.stableRate > 0 && hasMinimum { // beside a saddle point, no rate is stable
		c.note(holdsIf(r.rule.LearningRate() < r.stableRate), "At the curvature of its lowest point, "+r.label+" is stable for rates below "+report.Digits(r.stableRate, 4))
	}
}

func numbers(values ...float64) (cells []string) {
	for _, v := range values {
		cells = append(cells, report.Number(v+0))
	}
	return cells
}

// minimumNear returns the minimum that Newton's method finds from the lowest point
// of any run, or nil if it finds none.
func minimumNear(d *drawing, f optmath.Function, runs []*descent) *optmath.Result {
	lowest := optmath.Iteration{F: math.Inf(1)}
	for _, r := range runs {
		for _, it := range r.steps {
			if it.F < lowest.F {
				lowest = it
			}
		}
	}
	result, err := newton.Guarded{}.Minimize(d.ctx, f, lowest.X, &optmath.Settings{MaxIterations: 200})
	if err != nil {
		return nil
	}
	return result
}

// worthFraming returns the start, the minimum with room beyond it, and as much of the
// paths as stays near those.
func worthFraming(start []float64, best *optmath.Result, runs []*descent) [][]float64 {
	centre, beyond := make([]float64, len(start)), make([]float64, len(start))
	if best != nil {
		centre = best.X
	}
	for j := range beyond {
		beyond[j] = centre[j] + (centre[j]-start[j])/2
	}
	points, sight := [][]float64{start, beyond}, 2*plane.Distance(start, centre)
	for _, r := range runs {
		for _, it := range r.steps {
			if plane.Distance(it.X, centre) <= sight {
				points = append(points, it.X)
			}
		}
	}
	return points
}

func (l landscape) drawRuns(runs []*descent, best *optmath.Result) {
	for i, r := range runs {
		points := make([]plane.Point, len(r.steps))
		for k, it := range r.steps {
			points[k] = l.at(it.X)
		}
		// A run that blows up would scribble over the frame on its way.
		if left := slices.IndexFunc(points, l.excludes); left >= 0 && l.excludes(l.at(r.X)) && !(r.F <= r.steps[0].F) {
			const stepsOutside = 2
			points = points[:min(len(points), left+stepsOutside)]
		}
		l.add("path", "dotted "+series(i), points...)
		l.explain(series(i), r.label)
	}
	if best != nil {
		l.add("dots", "optimum", l.at(best.X))
		l.explain("optimum", "minimum")
	}
}

// showSteps adds the curves of convergence, and the table of one run.
func (d *drawing) showSteps(runs []*descent, best *optmath.Result, variables []string) {
	var styles []string
	excess, slopes := make([][]float64, len(runs)), make([][]float64, len(runs))
	d.scene.Timeline = &Timeline{}
	for i, r := range runs {
		styles, d.scene.Timeline.Last = append(styles, series(i)), max(d.scene.Timeline.Last, len(r.steps)-1)
		for _, it := range r.steps {
			if slopes[i] = append(slopes[i], it.GradNorm); best != nil {
				excess[i] = append(excess[i], it.F-best.F)
			}
		}
	}
	if best != nil {
		d.scene.Panels = append(d.scene.Panels, progressPanel("excess", "Height above the minimum, f − f*", "path", styles, excess))
	}
	d.scene.Panels = append(d.scene.Panels, progressPanel("slope", "Size of the gradient, ‖∇f‖", "path", styles, slopes))

	r := runs[max(0, slices.IndexFunc(runs, func(r *descent) bool { return r.typed == d.State["table"] }))]
	d.State["table"] = r.typed
	table := Card{Name: "steps", Title: "Steps of " + r.label, Timed: true, Beside: true, Head: slices.Concat([]string{"step"}, variables, []string{"f", "‖∇f‖"})}
	for _, it := range r.steps {
		table.Rows = append(table.Rows, slices.Concat([]string{strconv.Itoa(it.Index)}, numbers(it.X...), numbers(it.F, it.GradNorm)))
	}
	if r.rule != nil {
		table.Notes = []Note{{Text: catalog.DescribeUpdate(r.rule)}}
	}
	d.scene.Cards = slices.Insert(d.scene.Cards, 0, table)
}

func (d *drawing) descentCommand(runs []*descent, start []float64, rate float64, steps int) {
	args := []string{"compare", operand(d.State["f"]), "--x0", exactly(start...), "--lr", exactly(rate), "--steps", strconv.Itoa(steps)}
	if len(runs) == 1 && runs[0].rule != nil {
		args[0] = "gd"
	}
	for _, r := range runs {
		args = append(args, "--method", r.spec)
	}
	d.command(args...)
}
