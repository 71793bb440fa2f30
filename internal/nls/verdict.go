package nls

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
)

const (
	stopsShort  = "the descent stops short again and again, although there are better points"
	degenerated = "the model has degenerated here, as on a plateau or where two terms merge, and shows no minimum"
)

// judged is the cost as the judge sees it: in units in which it and each parameter's length are
// about 1, since the judge searches over such distances first. The units are powers of 2.
type judged struct {
	objective
	units []float64
	unit  float64 // of the cost
	x     []float64
}

// judge asks the one judge about the point, which was reached from x0, where the cost was
// startCost. The judge may know a lower point.
func (s *solver) judge(x0 []float64, startCost float64, spread Spread) (outcome optmath.Outcome, lower []float64) {
	if doubt := s.doubt(spread); doubt != "" {
		return optmath.Outcome{Status: optmath.Stalled, Message: doubt}, nil
	}
	if s.passes != nil && spread.Condition > illConditioned && s.judgeWhitened(spread) {
		return s.word(judge.Verdict{Status: optmath.Converged, Kind: optmath.Minimum}), nil
	}
	n := s.Parameters
	f := &judged{objective: objective{home: s}, units: s.room.take(n), x: s.room.take(n), unit: powerOfTwo(s.at.cost + s.costRounding())}
	for j := range f.units {
		f.units[j] = powerOfTwo(s.length(j))
	}
	at := &judge.Point{Point: deriv.Point{X: f.scaled(s.at.x), Grad: s.room.take(n)}}
	f.Evaluate(at)
	j := s.newJudge(f)
	j.Bounds, j.Start, j.StartF = optmath.Bounds{Lower: f.scaled(s.Bounds.Lower), Upper: f.scaled(s.Bounds.Upper)}, f.scaled(x0), startCost/f.unit
	ctx := s.ctx
	if s.passes == nil {
		var giveUp context.CancelFunc
		ctx, giveUp = context.WithCancel(ctx)
		defer giveUp()
		j.Product = f.limitedProduct(giveUp)
	}
	verdict := j.Assess(ctx, at, nil)
	if ctx.Err() != nil {
		return optmath.Outcome{Status: optmath.Stalled, Message: "the test of a minimum was cut short"}, nil
	}
	proved := verdict.Status == optmath.Converged && verdict.Kind == optmath.Minimum
	nothingLower := verdict.Better == nil || verdict.Better.F >= at.F-s.costRounding()/f.unit
	switch {
	case proved || !nothingLower:
	case s.exact(): // no sum of squares is less
		return optmath.Outcome{Status: optmath.Converged, Message: "every residual is 0 to within rounding"}, nil
	case s.degenerate(spread):
		return optmath.Outcome{Status: optmath.Stalled, Message: degenerated}, nil
	case verdict.Status != optmath.Converged:
		// Along a curved valley of equal fits, slopes are only noise. Nothing there was lower, so what is left to judge is across it.
		if across, some := s.holdRedundant(j.Bounds, at.X); some {
			j.Bounds = across
			verdict = j.Assess(s.ctx, at, nil)
		}
	}
	if verdict.Status == optmath.Stalled && verdict.Better != nil {
		lower = slices.Clone(f.unscaled(verdict.Better.X))
	}
	return s.word(verdict), lower
}

// noisy is the share of the data from which an error in the residuals is no longer negligible.
const noisy = 1e-7

// exact reports whether the residuals are only rounding. Huge terms that cancel can round by as
// much as a poor fit misses, so the residuals must be negligible beside the data too.
func (s *solver) exact() bool {
	return math.Sqrt(s.at.cost) <= min(clearly*epsilon*max(s.whole(), s.terms()), noisy*s.whole())
}

// doubt says why the slopes at the point cannot be shown to the judge, if so.
func (s *solver) doubt(spread Spread) string {
	const unresolved = 3e6 // differences have about 10 digits, and a slope along a valley needs some to spare
	switch {
	case s.passes == nil || s.exact():
	case s.second.noise > noisy*max(s.whole(), s.terms()) || s.NoJacobian && !s.differencesAgree():
		return "the model's values are too noisy here, or bend too sharply, for their slopes to show a minimum"
	case slices.Contains(spread.Undetermined, true) && s.residualRounding() > noisy*s.whole():
		return "the model's terms are so large, and cancel so nearly, that rounding may hide a better fit; " +
			"measure the columns from their middle, or use fewer parameters"
	case s.NoJacobian && spread.Condition > unresolved:
		return "the parameters have become so dependent that differences cannot resolve the slope; some may be running away, and exact derivatives would tell"
	}
	return ""
}

// differencesAgree reports whether differences of half the step give the same Jacobian.
func (s *solver) differencesAgree() bool {
	const agreement = 1e-6
	steps := s.passes.steps
	kernel.Scale(steps, 0.5, steps)
	copy(s.trial.x, s.at.x)
	s.trial.linearize(s.trial)
	kernel.Scale(steps, 2, steps)
	for j, norm := range s.at.norms {
		if !(math.Abs(s.trial.norms[j]-norm) <= agreement*max(norm, s.whole()/s.length(j))) {
			return false
		}
	}
	return true
}

func (s *solver) newJudge(f judge.Functions) *judge.Judge {
	return &judge.Judge{
		Functions: f, Differenced: s.NoJacobian, Tolerance: s.Tolerance, MaxMemory: s.MaxMemory,
		Length: func(x []float64, j int) float64 { return max(math.Abs(x[j]), 1) },
	}
}

// holdRedundant fixes each parameter that has an effect, but none that the others lack.
func (s *solver) holdRedundant(bounds optmath.Bounds, x []float64) (held optmath.Bounds, some bool) {
	if s.passes == nil {
		return bounds, false
	}
	s.findStep(0)
	held = optmath.Bounds{Lower: make([]float64, len(x)), Upper: make([]float64, len(x))}
	for j, v := range x {
		if held.Lower[j], held.Upper[j] = bounds.At(j); s.passes.idle[j] && !s.held[j] && s.at.norms[j]*s.length(j) > s.residualRounding() {
			held.Lower[j], held.Upper[j], some = v, v, true
		}
	}
	return held, some
}

// word puts a verdict in the terms of a fit.
func (s *solver) word(verdict judge.Verdict) optmath.Outcome {
	outcome := optmath.Outcome{Status: verdict.Status}
	switch {
	case verdict.Status == optmath.Converged && verdict.Kind == optmath.Minimum:
		outcome.Message = "a local minimum: the curvature is positive, and a Newton step changes " + s.describeStep()
	case verdict.Status == optmath.Converged:
		outcome.Message = "a local minimum: the slope vanishes, and no point along the flat directions is better"
	case verdict.Status != optmath.Stalled:
		outcome.Status, outcome.Message = optmath.Diverged, "the fit keeps improving as the parameters grow, and seems to have no best values"
	case verdict.Better != nil:
		outcome.Message = stopsShort
	default:
		outcome.Message = "no step improves the fit, but its slopes and curvature show no minimum: " +
			"the model may have a plateau, a kink or the edge of its domain here"
	}
	return outcome
}

func (s *solver) describeStep() string {
	change := 0.0
	for j, step := range s.full {
		change = max(change, math.Abs(step)/max(math.Abs(s.at.x[j]), s.length(j)))
	}
	if change <= s.Tolerance {
		return fmt.Sprintf("the parameters by a relative %.2g, within the tolerance %g", change, s.Tolerance)
	}
	return "the fit by no more than rounding"
}

func powerOfTwo(v float64) float64 {
	_, exponent := math.Frexp(v)
	return math.Ldexp(0.5, exponent)
}

func (f *judged) scaled(x []float64) []float64 {
	if x == nil {
		return nil
	}
	z := f.home.room.take(len(x))
	kernel.Div(z, x, f.units)
	return z
}

func (f *judged) unscaled(z []float64) []float64 {
	kernel.Mul(f.x, z, f.units)
	return f.x
}

func (f *judged) scaleGradient(grad []float64) {
	for j, unit := range f.units {
		grad[j] *= unit / f.unit
	}
}

// Evaluate implements [judge.Functions].
func (f *judged) Evaluate(p *judge.Point) bool {
	if p.F = math.NaN(); !f.home.Canceled() {
		p.F = f.valueAndGradient(p.Grad, f.unscaled(p.X)) / f.unit
		f.scaleGradient(p.Grad)
	}
	return p.Finite()
}

// Rounding implements [judge.Functions].
func (f *judged) Rounding(dst *judge.Errors, p *judge.Point, _ []float64) {
	dst.F = f.rounding(dst.Grad, f.unscaled(p.X)) / f.unit
	f.scaleGradient(dst.Grad)
}

// Hessian implements [judge.Functions].
func (f *judged) Hessian(dst kernel.Matrix, p *judge.Point, _ []float64) {
	if f.home.passes == nil {
		direction := make([]float64, dst.Cols)
		for j := range direction {
			direction[j] = 1
			f.product(dst.Row(j), p, direction)
			direction[j] = 0
		}
		return
	}
	f.hessian(dst, f.unscaled(p.X))
	for j, unit := range f.units {
		kernel.Scale(dst.Row(j), unit, dst.Row(j))
		f.scaleGradient(dst.Row(j))
	}
}

// product stores the Hessian of a sparse problem times v, by a difference of gradients.
func (f *judged) product(dst []float64, p *judge.Point, v []float64) {
	const shortStep = 0x1p-26
	step := shortStep / kernel.MaxAbs(v)
	for _, side := range []float64{step, -step} { // a bound may shut one
		beside := judge.Point{Point: deriv.Point{X: make([]float64, len(v)), Grad: dst}}
		kernel.AddScaledTo(beside.X, p.X, side, v)
		inside := slices.Clone(f.unscaled(beside.X))
		if f.home.Bounds.Project(inside); (side < 0 || slices.Equal(inside, f.x)) && f.Evaluate(&beside) {
			kernel.Sub(dst, dst, p.Grad)
			kernel.Scale(dst, 1/side, dst)
			return
		}
	}
	clear(dst)
}

// limitedProduct is product, which gives up once the solver's allowance is spent.
func (f *judged) limitedProduct(giveUp func()) func(dst []float64, p *judge.Point, v []float64) {
	taken := 0
	return func(dst []float64, p *judge.Point, v []float64) {
		if taken++; f.home.products > 0 && taken > f.home.products {
			giveUp()
			clear(dst)
			return
		}
		f.product(dst, p, v)
	}
}
