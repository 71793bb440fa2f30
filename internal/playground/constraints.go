package playground

import (
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/inspect"
	"github.com/optmath/optmath/internal/plane"
	"github.com/optmath/optmath/internal/report"
)

const mostConstraints = 16

// Constraints returns the view that shows the KKT conditions, duality and the simplex method at a point.
func Constraints() *View {
	return &View{
		name: "constraints",
		// The multipliers, which count only while fit is off, are in the keys lambda1, lambda2, ….
		defaults: withMultipliers(State{"sense": "minimize", "f": "", "st": "", "point": "", "fit": "yes", "along": "", "step": "", "frame": ""}),
		examples: constraintsExamples, subject: "f", controls: constraintsControls, draw: drawConstraints,
	}
}

func withMultipliers(s State) State {
	for i := range mostConstraints {
		s[multiplierKey(i)] = ""
	}
	return s
}

func multiplierKey(i int) string { return "lambda" + strconv.Itoa(i+1) }

func constraintsControls(*drawing) []Control {
	anew := State{"frame": "", "fit": "yes", "along": "", "step": ""}
	return []Control{
		{Kind: "choice", Key: "sense", Label: "Goal", Group: "problem", Options: options("minimize", "Minimize", "maximize", "Maximize"), Sets: anew},
		{Kind: "formula", Key: "f", Label: "Objective", Group: "problem", Sets: anew},
		{Kind: "editor", Key: "st", Label: "Subject to, one a line", Group: "problem", Sets: anew},
		{Kind: "text", Key: "point", Label: "Point", Sets: State{"frame": ""}},
	}
}

// program is a constrained problem in one or two variables. Its Objective is the one
// to minimize, and sign times that is the user's own.
type program struct {
	*formula.Problem
	typed  *formula.Expr
	sign   float64
	region plane.Region
	// args state the problem to the command.
	args []string
}

func (d *drawing) readProgram() (*program, error) {
	if _, err := formula.Parse(d.State["f"]); err != nil {
		return nil, keyError{"f", err}
	}
	args := []string{operand(d.State["f"])}
	var lines []string
	for line := range strings.Lines(d.State["st"]) {
		if line = strings.TrimSpace(line); line != "" {
			lines, args = append(lines, line), append(args, "--st", line)
		}
	}
	parsed, err := formula.ParseProblem(d.State["f"], lines...)
	if err != nil {
		return nil, keyError{"st", err}
	}
	if m := len(parsed.Constraints); m == 0 || m > mostConstraints {
		return nil, mistakeIn("st", "expected from 1 to %d constraints, such as x >= 1, and there are %d", mostConstraints, m)
	}
	maximize := d.State["sense"] == "maximize"
	if maximize {
		parsed.Objective, args = parsed.Objective.Negate(), append(args, "--maximize")
	}
	p := newProgram(parsed, maximize)
	p.args = args
	return p, checkVariables("f", p.Variables)
}

func newProgram(minimized *formula.Problem, negated bool) *program {
	p := &program{Problem: minimized, typed: minimized.Objective, sign: 1}
	if negated {
		p.typed, p.sign = p.Objective.Negate(), -1
	}
	for _, c := range p.Constraints {
		p.region = append(p.region, plane.Constraint{Name: c.Name(), G: c.G.Function().Func, Equality: c.Equality, Linear: c.G.Affine()})
	}
	return p
}

func (p *program) linear() bool {
	return p.typed.Affine() && !slices.ContainsFunc(p.region, func(c plane.Constraint) bool { return !c.Linear })
}

func (p *program) commandLine(name string, flags ...string) []string {
	return slices.Concat([]string{name}, p.args, flags)
}

// subscript tells the multipliers apart, if there are several.
func (p *program) subscript(i int) string {
	if len(p.Constraints) == 1 {
		return ""
	}
	return strings.Map(func(digit rune) rune { return digit - '0' + '₀' }, strconv.Itoa(i+1))
}

func drawConstraints(d *drawing) error {
	p, err := d.readProgram()
	if err != nil {
		return err
	}
	x, err := d.point("point", p.Variables)
	if err != nil {
		return err
	}
	best := remember(d, "solution", func() *solution { return p.solve(d, x) }, p.args)
	l := d.landscape(p.Variables, p.typed.Function().Func, func() [][]float64 { return p.worthFraming(x, best) })
	if d.Dragged && d.Moved == "point" {
		x = p.snap(d, x, l.X.length())
		d.State["point"] = exactly(x...)
	}
	lambda, err := d.multipliers(p, best)
	if err != nil {
		return err
	}

	d.scene.Understood, d.scene.Panels = p.describe(), []*Panel{l.Panel}
	l.Title = "Drag the point"
	d.backdrop(l.Panel, func() []Mark { return p.backdrop(l) }, p.args)
	p.explainBackdrop(l)
	if best.found() {
		l.add("dots", "optimum", l.at(best.X))
		l.explain("optimum", map[bool]string{true: "optimum", false: "best point found"}[p.ConvexWithinBounds()])
		d.scene.Controls = append(d.scene.Controls, Control{Kind: "button", Label: "Go to the optimum", Sets: State{"point": exactly(best.X...), "fit": "yes", "step": ""}})
	}
	l.handle("point", "the point", x)
	d.showSimplex(p, best, l)

	conditions := Card{Name: "kkt", Title: "The four KKT conditions", Beside: true}
	s, err := constrained.CheckFormulaKKT(d.ctx, p.Problem, x, lambda, nil)
	if s == nil {
		conditions.note("fails", err.Error())
		d.scene.Cards = append(d.scene.Cards, conditions)
		return nil
	}
	p.judge(&conditions, s)
	d.scene.Cards = append(d.scene.Cards, conditions, p.constraintCard(s))
	p.drawBalance(l, s)
	flags := []string{"--x", exactly(x...)}
	if lambda != nil {
		flags = append(flags, "--lambda", exactly(lambda...))
	}
	d.command(p.commandLine("kkt", flags...)...)
	d.addSliders(p, best, s.Lambda)
	d.showDual(p, best, l, s)
	return nil
}

func (p *program) describe() string {
	var constraints []string
	for _, c := range p.Constraints {
		constraints = append(constraints, c.Name())
	}
	sense := map[float64]string{1: "minimize ", -1: "maximize "}[p.sign]
	return sense + p.typed.String() + "  subject to  " + strings.Join(constraints, ",  ")
}

func (p *program) worthFraming(x []float64, best *solution) [][]float64 {
	const arrowRoom = 0.2
	centre := x
	if best.found() {
		centre = best.X
	}
	points, size := p.region.WithLandmarks([][]float64{x, centre, make([]float64, len(x))}, centre), 0.0
	for _, other := range points {
		size = max(size, plane.Distance(other, centre))
	}
	for _, side := range []float64{-1, 1} {
		near := slices.Clone(centre)
		floats.AddConst(side*arrowRoom*size, near)
		points = append(points, near)
	}
	return points
}

func borderStyle(i int) string { return series(i + 2) }

// backdrop draws the objective, the region and its borders. One variable is
// treated as a plane that is the same at every height.
func (p *program) backdrop(l landscape) (marks []Mark) {
	region := Mark{Kind: "region", Style: "feasible"}
	var borders []Mark
	for i, c := range p.region {
		size := fineGrid
		if c.Linear {
			size = flatGrid
		}
		area, line := l.sample(size, func(x []float64) float64 { return c.G(x[:l.dimension]) }).contour(0, "", "border "+borderStyle(i))
		if borders = append(borders, line); !c.Equality {
			region.Areas = append(region.Areas, area)
		}
	}
	if region.Areas != nil {
		marks = append(marks, region)
	}
	if l.dimension == 1 {
		xs, ys := l.along(l.f)
		return append(append(marks, borders...), l.curve("objective", xs, ys))
	}
	const levels = 10
	return slices.Concat(marks, l.contours(fineGrid, levels, l.f, p.sign, p.typed.Affine(), ""), borders)
}

func (p *program) explainBackdrop(l landscape) {
	if !p.NoObjective {
		l.explainObjective()
	}
	for i, c := range p.Constraints {
		l.explain(borderStyle(i), c.Name())
	}
	if len(p.region) > 0 && !slices.ContainsFunc(p.region, func(c plane.Constraint) bool { return c.Equality }) {
		l.explain("feasible", "feasible region")
	}
}

func (p *program) judge(c *Card, s *constrained.Solution) {
	stationary := map[float64]string{1: "∇f + λ∇g = 0", -1: "∇f − λ∇g = 0"}[p.sign]
	feasible, signed := "g ≤ 0", "λ ≥ 0"
	if slices.ContainsFunc(p.region, func(c plane.Constraint) bool { return c.Equality }) {
		feasible, signed = "g ≤ 0 or g = 0", "λ ≥ 0 for ≤"
	}
	c.Head = []string{"condition", "", "residual"}
	add := func(name constrained.Condition, equation string, r constrained.Residual) {
		c.row(holdsIf(r.Within(constrained.DefaultTolerance)), string(name), equation, report.Digits(r.Absolute, 3))
	}
	add(constrained.Stationarity, stationary, s.KKT.Stationarity)
	add(constrained.PrimalFeasibility, feasible, s.KKT.PrimalFeasibility)
	add(constrained.DualFeasibility, signed, s.KKT.DualFeasibility)
	add(constrained.Complementarity, "λg = 0", s.KKT.Complementarity)
	if s.Err() != nil {
		c.verdict(s.Outcome)
		return
	}
	kind, wanted := s.Kind, inspect.Minimum
	if p.sign < 0 {
		kind, wanted = kind.Negated(), inspect.Maximum
	}
	switch {
	case p.ConvexWithinBounds():
		c.note("holds", "all four hold and the problem is convex, so this is a global "+string(wanted))
	case kind == inspect.Minimum || kind == inspect.Maximum:
		c.note(holdsIf(kind == wanted), "all four hold, and the second-order test shows a local "+string(kind))
	case kind == inspect.Saddle:
		c.note("fails", "all four hold, but the second-order test shows a saddle point")
	default:
		c.note("", "all four hold, but the second-order test cannot tell whether this is a "+string(wanted))
	}
}

func (p *program) constraintCard(s *constrained.Solution) Card {
	var point string
	for j, value := range numbers(s.X...) {
		point += p.Variables[j] + " = " + value + ", "
	}
	c := Card{Name: "constraints", Title: "At " + point + "f = " + report.Number(p.sign*s.F+0), Head: []string{"constraint", "", "g", "λ"}}
	for i, constraint := range p.Constraints {
		state := "slack"
		if s.Active[i] {
			state = "active"
		} else if constraint.Equality || s.Values[i] > 0 {
			state = "violated"
		}
		c.row(borderStyle(i), append([]string{constraint.Name(), state}, numbers(s.Values[i], s.Lambda[i])...)...)
	}
	return c
}

// drawBalance draws the terms of the Lagrangian's gradient, and what is left of their sum.
func (p *program) drawBalance(l landscape, s *constrained.Solution) {
	type arrow struct {
		style, label string
		vector       []float64
	}
	gradient := func(e *formula.Expr, factor float64) []float64 {
		g := make([]float64, 2)
		e.Function().Grad(g[:l.dimension], s.X)
		floats.Scale(factor, g)
		return g
	}
	arrows, sum := []arrow{{"gradient", "∇f", gradient(p.typed, 1)}}, gradient(p.typed, 1)
	for i, lambda := range s.Lambda {
		if lambda != 0 {
			label := map[float64]string{1: "λ", -1: "−λ"}[p.sign] + p.subscript(i) + "∇g" + p.subscript(i)
			arrows = append(arrows, arrow{borderStyle(i), label, gradient(p.Constraints[i].G, p.sign*lambda)})
			floats.Add(sum, arrows[len(arrows)-1].vector)
		}
	}
	if len(arrows) > 1 && !s.KKT.Stationarity.Within(constrained.DefaultTolerance) {
		arrows = append(arrows, arrow{"fails", "sum", sum})
	}
	const usual, longest, shortest = 0.16, 0.32, 0.004 // as shares of the panel
	unit := floats.Norm(arrows[0].vector, 2) / usual
	for _, a := range arrows {
		unit = max(unit, floats.Norm(a.vector, 2)/longest)
	}
	from, scale := l.at(s.X), l.X.length()/unit
	for _, a := range arrows {
		if floats.Norm(a.vector, 2) > shortest*unit {
			l.write("arrow", a.style, a.label, from, xy(from.X+scale*a.vector[0], from.Y+scale*a.vector[1]))
		}
	}
}
