package curvefit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nls"
	"github.com/optmath/optmath/internal/run"
)

// boundCurve is a curve together with the rows at which it is taken.
type boundCurve interface {
	// evaluate is [nls.Problem.Evaluate], for the curve's values.
	evaluate(values, jacobian, p []float64, from int)
	// describe says what kind of function evaluate is.
	describe(p *nls.Problem)
	// subset returns the curve at some of the rows, or nil if that would be another curve.
	subset(rows []int) boundCurve
	guesser(y []float64) nls.Guesser
}

// fitter is one fit in progress.
type fitter struct {
	Options
	ctx      context.Context
	names    []string
	factors  []float64 // of the residuals, or nil
	fallback []float64 // the best point of a search that meets the constraints, or nil
	rows     int       // without those of weight 0
}

func newFitter(ctx context.Context, o Options, names []string, rows, parameters int) (*fitter, error) {
	if err := o.validate(rows, parameters); err != nil {
		return nil, err
	}
	factors, err := o.factors()
	if err != nil {
		return nil, err
	}
	for _, factor := range factors {
		if factor == 0 {
			rows--
		}
	}
	for j := len(names); j < parameters; j++ {
		names = append(names, fmt.Sprintf("p[%d]", j))
	}
	o.Method = cmp.Or(o.Method, LevenbergMarquardt)
	return &fitter{Options: o, ctx: run.Punctual(ctx), names: slices.Clone(names), factors: factors, rows: rows}, nil
}

func (f *fitter) fitCurve(curve boundCurve, y []float64) (*Model, error) {
	if err := f.checkResponse(y); err != nil {
		return nil, err
	}
	p := f.problem(curve, y, f.factors)
	if err := p.CheckBounds(); err != nil {
		return nil, err
	}
	found := nls.Found{X: f.Start}
	if f.Start == nil || slices.ContainsFunc(f.Start, math.IsNaN) || f.Starts > 1 {
		var err error
		if found, err = f.search(curve, y, p); err != nil {
			return nil, err
		}
	}
	p.KnownRank, p.Spent, f.fallback = found.Rank, found.Evaluations, found.Allowed
	m, err := f.descend(p, found.X)
	if m == nil {
		return nil, err
	}
	m.compareWithMean(y, f.factors)
	if len(m.Active) == 0 { // the search does not keep to such constraints
		m.Starts, m.Reached = found.Starts, found.Reached
	}
	return m, err
}

func (f *fitter) checkResponse(y []float64) error {
	const largest = 1e140 // whose squares can still be summed
	if f.rows < len(f.names) {
		return check.BadInput("the model has %d parameters, but there are only %d rows to fit them to", len(f.names), f.rows)
	}
	size := kernel.MaxAbs(y)
	if !check.Finite(size) {
		row := slices.IndexFunc(y, func(v float64) bool { return !check.Finite(v) })
		return rowError(row, "the response is not finite (%g)", y[row])
	}
	if f.factors != nil {
		size *= kernel.MaxAbs(f.factors)
	}
	if size > largest || size > 0 && size < 1/largest {
		return check.BadInput("the response has a size of %.3g, whose square float64 cannot hold; change its units", size)
	}
	return nil
}

// problem returns the weighted residuals of a curve.
func (f *fitter) problem(curve boundCurve, y, factors []float64) *nls.Problem {
	p := &nls.Problem{Rows: len(y), Parameters: len(f.names), Bounds: f.Bounds, Huber: f.Huber, Names: f.names}
	curve.describe(p)
	p.Evaluate = func(r, jacobian, x []float64, from int) {
		curve.evaluate(r, jacobian, x, from)
		kernel.Sub(r, r, y[from:][:len(r)])
		if factors != nil {
			nls.ScaleRows(r, jacobian, factors[from:][:len(r)])
		}
	}
	if factors == nil {
		p.DataNorm = kernel.Norm(y)
	}
	for i, factor := range factors {
		p.DataNorm = math.Hypot(p.DataNorm, factor*y[i])
	}
	return p
}

// search looks for a start, on a sample of the rows if there are many.
func (f *fitter) search(curve boundCurve, y []float64, whole *nls.Problem) (nls.Found, error) {
	const sampleSize = 1024
	p, given, guesser := whole, f.Start, curve.guesser(y)
	if len(y) > 2*sampleSize {
		rows := f.sample(len(y), sampleSize)
		if part := curve.subset(rows); part != nil {
			p = f.problem(part, pick(y, rows), pick(f.factors, rows))
		}
	}
	if given == nil {
		given = slices.Repeat([]float64{math.NaN()}, len(f.names))
	}
	if len(f.Constraints) > 0 {
		guesser.Allowed = f.allowed
	}
	settings := f.Settings
	settings.MaxEvaluations -= settings.MaxEvaluations / 4 // which leaves some for the last descent
	found, err := nls.Search(f.ctx, p, given, guesser, f.Starts, f.Seed, settings)
	if found.X == nil { // the descent will name a row at which a plausible start fails
		found.X = slices.Clone(given)
		guesser.Draw(found.X, rand.New(rand.NewPCG(f.Seed, 0)))
	}
	return found, err
}

// sample picks a row at random from each of many equal stretches of those that have a
// weight. Evenly spaced rows would confuse one frequency with another.
func (f *fitter) sample(rows, size int) []int {
	random, picked := rand.New(rand.NewPCG(f.Seed, 2)), make([]int, 0, size)
	stretch := max(1, f.rows/size)
	for row, seen, next := 0, 0, random.IntN(stretch); row < rows; row++ {
		if f.factors != nil && f.factors[row] == 0 {
			continue
		}
		if seen == next {
			picked = append(picked, row)
			next = len(picked)*stretch + random.IntN(stretch)
		}
		seen++
	}
	return picked
}

func pick(v []float64, rows []int) (picked []float64) {
	for _, row := range rows {
		if v != nil {
			picked = append(picked, v[row])
		}
	}
	return picked
}

func (f *fitter) descend(p *nls.Problem, start []float64) (*Model, error) {
	settings := f.Settings
	if len(f.Constraints) > 0 {
		settings.Observer = nil
	}
	solution, err := nls.Solve(f.ctx, p, start, f.Method == GaussNewton, &settings)
	if solution == nil {
		where := "at the start"
		if f.Start == nil {
			where = "at a start that was searched for"
		}
		return nil, f.explain(err, where)
	}
	if len(f.Constraints) > 0 {
		return f.descendWithin(p, start, solution)
	}
	m := f.summarize(p, solution.Result, solution.Spread, nil)
	for _, r := range solution.Runaways {
		m.Runaways = append(m.Runaways, r.Parameter)
	}
	return m, err
}
