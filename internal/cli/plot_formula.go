package cli

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/chart"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/newton"
)

// title states the problem, and counts the constraints if they would not fit.
func (p *problem) title() string {
	const longest = 85
	text := strings.Join(strings.Fields(p.describe()), " ")
	if objective, _, found := strings.Cut(text, " subject to "); found && utf8.RuneCountInString(text) > longest {
		text = objective + " subject to " + report.Count(len(p.Constraints), "constraint")
	}
	return p.subscripted(text)
}

var numberedName = regexp.MustCompile(`\pL+[0-9]+`)

// subscripted writes the variable x2 as x₂, since 2x2 on a slide is a product.
func (p *problem) subscripted(text string) string {
	return numberedName.ReplaceAllStringFunc(text, func(name string) string {
		if !slices.Contains(p.Variables, name) {
			return name
		}
		letters := strings.TrimRight(name, "0123456789")
		return letters + strings.Map(func(digit rune) rune { return digit - '0' + '₀' }, name[len(letters):])
	})
}

// pictureOf describes a problem to a chart, in the user's own sense.
func (inv *invocation) pictureOf(p *problem) chart.Problem {
	picture := chart.Problem{Title: p.title(), Variables: p.Variables, Objective: p.typed.Function().Func,
		Maximize: p.maximize, Linear: p.typed.Affine(), View: inv.picture.view()}
	if len(p.Variables) > 2 {
		return picture
	}
	picture.Variables = nil
	for _, name := range p.Variables {
		picture.Variables = append(picture.Variables, p.subscripted(name))
	}
	for _, c := range p.Constraints {
		picture.Constraints = append(picture.Constraints, chart.Constraint{Name: p.subscripted(c.Name()), G: c.G.Function().Func, Equality: c.Equality, Linear: c.G.Affine()})
	}
	return picture
}

// plotDescent draws runs on the problem's curve or contours.
func (inv *invocation) plotDescent(p *problem, histories ...*history) error {
	return inv.plot(func() (*chart.Figure, error) {
		picture, paths := inv.pictureOf(p), pathsOf(histories)
		picture.Optimum = inv.optimumNear(p, paths)
		return chart.Descent(picture, paths...), nil
	})
}

// optimumNear returns the optimum that Newton's method finds from the best end of
// the paths, or nil if it finds none.
func (inv *invocation) optimumNear(p *problem, paths []*chart.Path) *chart.Optimum {
	const mostForNewton = 300
	best := optmath.Iteration{F: p.sign() * math.Inf(1)}
	for _, path := range paths {
		if end := path.End(); end.X != nil && p.sign()*end.F < p.sign()*best.F {
			best = end
		}
	}
	method := optmath.Method(newton.Guarded{})
	if len(best.X) > mostForNewton {
		method = newton.CG{}
	}
	settings := inv.settings(nil)
	result, err := method.Minimize(inv.ctx, p.Objective.Function(), best.X, &settings)
	if err != nil {
		return nil
	}
	return &chart.Optimum{X: result.X, F: p.inUserSense(result.F)}
}

func (inv *invocation) plotAttempts(p *problem, attempts []*attempt) error {
	var histories []*history
	for _, a := range attempts {
		histories = append(histories, a.history)
	}
	return inv.plotDescent(p, histories...)
}

// The race of six rules. Each rule has a rate that suits both the valley and the saddle.
const raceSteps = 150

var raceMethods = []string{"sgd:lr=0.02", "momentum:lr=0.005", "nag:lr=0.005", "adagrad:lr=0.3", "rmsprop:lr=0.03,alpha=0.9", "adadelta:lr=5"}

// stageRace makes the race the default of an animation on its own two examples.
func (c *compareCommand) stageRace() {
	flags := c.problem.flags
	example := flags.Lookup("example").Value.String()
	if flags.Changed("method") || flags.Changed("dim") || !slices.Contains([]string{"", "valley", "saddle"}, example) {
		return
	}
	c.problem.fallback, c.methods = "valley", raceMethods
	if !flags.Changed("steps") {
		c.steps = raceSteps
	}
}

// plotNewton is plotDescent with, in one variable, the parabola of each step.
func (inv *invocation) plotNewton(p *problem, h *history) error {
	return inv.plot(func() (*chart.Figure, error) {
		picture, f := inv.pictureOf(p), p.typed.Function()
		picture.Optimum = inv.optimumNear(p, []*chart.Path{h.path})
		picture.Derivatives = func(x float64) (slope, curvature float64) {
			at, product := []float64{x}, []float64{0}
			f.HessVec(product, at, []float64{1})
			return gradientAt(p.typed, at)[0], product[0]
		}
		return chart.Descent(picture, h.path), nil
	})
}

// plotGradient draws the gradient at the problem's point.
func (inv *invocation) plotGradient(p *problem) error {
	return inv.plot(func() (*chart.Figure, error) {
		picture := inv.pictureOf(p)
		picture.Title = "f = " + shorten(p.typed.String())
		return chart.Balance(picture, chart.Forces{At: p.start, Gradient: gradientAt(p.typed, p.start)}), nil
	})
}

func gradientAt(e *formula.Expr, x []float64) []float64 {
	gradient := make([]float64, len(x))
	e.Function().Grad(gradient, x)
	return gradient
}

// plotDual draws d along the line from 0 through λ.
func (inv *invocation) plotDual(r *dualReport) error {
	return inv.plot(func() (*chart.Figure, error) {
		if dual := r.problem.linearDual(); dual != nil {
			if figure := inv.drawLinearDual(r, dual); figure != nil {
				return figure, nil
			}
		}
		const intervals = 64
		factors := floats.Span(make([]float64, intervals+1), 0, r.pastThePeak(inv))
		// An interrupted sweep still gives its first values.
		values, _ := r.sweep(inv, factors)

		sign, lambda := r.problem.sign(), r.Dual.Lambda
		d := chart.Dual{Title: r.problem.title(), Primal: sign * r.Primal, Value: sign * r.Dual.D, Closed: r.Closed}
		switch {
		case len(lambda) == 1:
			d.Axis, d.Lambda = "λ", lambda[0]
		case kernel.MaxAbs(lambda) == 0:
			d.Axis = "the value of every λ"
		default:
			d.Axis, d.Lambda = "t, where λ = t · "+report.Vector(lambda), 1
		}
		for i, v := range values {
			if len(lambda) == 1 {
				factors[i] = v.Lambda[0]
			}
			d.Lambdas, d.Values = append(d.Lambdas, factors[i]), append(d.Values, sign*v.D)
		}
		return chart.Duality(d), nil
	})
}

// pastThePeak returns a multiple of λ at which d has stopped rising, if one is near.
func (r *dualReport) pastThePeak(inv *invocation) float64 {
	const nearest, farthest = 2, 64
	for multiple := float64(nearest); multiple <= farthest; multiple *= 2 {
		if ends, err := r.sweep(inv, []float64{multiple / 2, multiple}); err == nil && ends[1].D <= ends[0].D {
			return multiple
		}
	}
	return nearest
}
