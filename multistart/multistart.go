// Package multistart looks for the best of a function's many local minima, by running a
// local method from many starts. It can miss a narrow valley, so its answer is the best that
// was found, and is never called global.
package multistart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"
	"gonum.org/v1/gonum/stat/samplemv"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/run"
)

// DefaultStarts is the number of starts unless the options have their own.
const DefaultStarts = 50

// Options controls a search. Each run gets the settings, and all share the budget of
// MaxEvaluations. The observer sees the end of each run, as one iteration.
type Options struct {
	optmath.Settings
	// Starts is the number of runs. The first is from x0.
	Starts int
	// Bounds is the region over which the others are spread. Where it is open, they lie
	// around x0. It does not confine the runs: give the bounds to the method too.
	Bounds optmath.Bounds
	Seed   uint64
}

// Minimum is a point at which some runs converged.
type Minimum struct {
	X      []float64 `json:"x"`
	F      float64   `json:"objective"`
	Starts int       `json:"starts"`
}

// Result is that of the best run, with the evaluations of all.
type Result struct {
	optmath.Result
	// Start is where the best run began.
	Start []float64
	// Minima lists the distinct ones, from the lowest up.
	Minima []Minimum
	// Starts counts the runs, and Failed those that found no minimum.
	Starts, Failed int
	// Summary says in words what the runs found. The message ends with it.
	Summary string
}

// Minimize runs a method from many starts. The options may be nil.
func Minimize(ctx context.Context, method optmath.Method, f optmath.Function, x0 []float64, options *Options) (*Result, error) {
	if method == nil {
		return nil, check.BadInput("the method is nil")
	}
	return Run(ctx, func(ctx context.Context, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
		return method.Minimize(ctx, f, x0, s)
	}, x0, options)
}

// Local finds a minimum from one start.
type Local func(ctx context.Context, x0 []float64, s *optmath.Settings) (*optmath.Result, error)

// Run is Minimize for any local solver, such as one that takes constraints. A start that the
// solver refuses, being outside the function's domain, counts as failed. A run that finds the
// problem unbounded ends the search.
func Run(ctx context.Context, local Local, x0 []float64, options *Options) (*Result, error) {
	o := *cmp.Or(options, &Options{})
	o.Starts = cmp.Or(o.Starts, DefaultStarts)
	monitor, err := run.NewMonitor(ctx, &o.Settings, optmath.Settings{})
	if err = cmp.Or(err, o.validate(x0)); err != nil {
		return nil, err
	}
	s := &search{Options: o, monitor: monitor, lowestFailed: math.Inf(1)}
	for start := range o.starts(x0) {
		settings := o.Settings
		if settings.Observer = nil; o.MaxEvaluations > 0 {
			settings.MaxEvaluations -= s.evaluations.Func
		}
		end, err := local(ctx, start, &settings)
		s.record(start, end, err)
		if s.cutShort() || end != nil && end.Status == optmath.Unbounded {
			break
		}
	}
	return s.conclude()
}

func (o *Options) validate(x0 []float64) error {
	if o.Starts < 1 || len(x0) == 0 {
		return check.BadInput("Options.Starts must be at least 1, and x0 must not be empty")
	}
	return cmp.Or(check.Vector("x0", x0, len(x0)), check.Bounds("x", o.Bounds, len(x0)))
}

// starts yields x0, and then points that fill the region more evenly than random ones would.
func (o *Options) starts(x0 []float64) func(yield func([]float64) bool) {
	const mostForHalton, batchEntries = 100, 1 << 16
	n, source := len(x0), rand.NewPCG(o.Seed, 0)
	cube := distmv.NewUnitUniform(n, source)
	var sampler samplemv.Sampler = samplemv.Halton{Kind: samplemv.Owen, Q: cube, Src: source}
	if n > mostForHalton {
		sampler = samplemv.LatinHypercube{Q: cube, Src: source}
	}
	return func(yield func([]float64) bool) {
		for left, more := o.Starts-1, yield(slices.Clone(x0)); more && left > 0; {
			batch := mat.NewDense(min(left, 1+batchEntries/n), n, nil)
			sampler.Sample(batch)
			for i := 0; more && i < batch.RawMatrix().Rows; i, left = i+1, left-1 {
				more = yield(o.place(batch.RawRowView(i), x0))
			}
		}
	}
}

// place turns a point of the unit cube into a start.
func (o *Options) place(shares, x0 []float64) []float64 {
	const reach = 2 // the deviation of a start from x0, in units of its size
	start := make([]float64, len(x0))
	for j, share := range shares {
		lower, upper := o.Bounds.At(j)
		if check.Finite(lower) && check.Finite(upper) {
			start[j] = (1-share)*lower + share*upper
			continue
		}
		around := distuv.Normal{Mu: min(max(x0[j], lower), upper)}
		around.Sigma = reach * max(math.Abs(around.Mu), 1)
		low, high := around.CDF(lower), around.CDF(upper)
		start[j] = around.Quantile(min(max(low+share*(high-low), 1e-9), 1-1e-9))
	}
	return start
}

// search gathers the ends of the runs.
type search struct {
	Options
	monitor      run.Monitor
	result       Result
	evaluations  optmath.Evaluations
	refusal      error   // of the first start
	lowestFailed float64 // where a run ended without a verdict
}

func (s *search) cutShort() bool {
	return s.monitor.Canceled() || s.MaxEvaluations > 0 && s.evaluations.Func >= s.MaxEvaluations
}

func (s *search) record(start []float64, end *optmath.Result, err error) {
	s.result.Starts++
	if end == nil {
		s.result.Failed++
		s.evaluations.Func++
		s.refusal = cmp.Or(s.refusal, err)
		return
	}
	s.evaluations.Func += end.Evaluations.Func
	s.evaluations.Grad += end.Evaluations.Grad
	s.evaluations.Hess += end.Evaluations.Hess
	s.evaluations.HessVec += end.Evaluations.HessVec
	s.monitor.Iterations = s.result.Starts - 1
	s.monitor.Observe(optmath.Iteration{X: end.X, F: end.F, Note: string(end.Status)})
	if end.Status == optmath.Converged {
		s.list(start, end)
	} else if s.result.Failed++; end.Status != optmath.Infeasible {
		s.lowestFailed = min(s.lowestFailed, end.F)
	}
	best := &s.result.Result
	if best.X == nil || rank(end) < rank(best) || rank(end) == rank(best) && end.F < best.F {
		*best, s.result.Start = *end, start
	}
}

// rank orders the ends of runs by what they say of the problem.
func rank(end *optmath.Result) int {
	switch end.Status {
	case optmath.Unbounded:
		return 0
	case optmath.Converged:
		return 1
	case optmath.Infeasible:
		return 3
	}
	return 2
}

// list counts a minimum as a known one if they are far closer than the run has travelled.
func (s *search) list(start []float64, end *optmath.Result) {
	near := max(1e-4, 10*s.Tolerance)
	for k := range s.result.Minima {
		known, same := &s.result.Minima[k], true
		for j, v := range end.X {
			same = same && math.Abs(v-known.X[j]) <= near*max(math.Abs(v-start[j]), math.Abs(v-s.result.Start[j]), min(math.Abs(v), 1))
		}
		if same {
			if known.Starts++; end.F < known.F {
				known.X, known.F = end.X, end.F
			}
			return
		}
	}
	s.result.Minima = append(s.result.Minima, Minimum{X: end.X, F: end.F, Starts: 1})
}

func (s *search) conclude() (*Result, error) {
	r := &s.result
	if r.X == nil {
		return nil, cmp.Or(s.refusal, errors.New("the solver returned no result"))
	}
	slices.SortStableFunc(r.Minima, func(a, b Minimum) int { return cmp.Compare(a.F, b.F) })
	r.Evaluations = s.evaluations
	r.Summary = s.summary()
	r.Message += "; " + r.Summary
	if r.Starts < s.Starts && s.monitor.Canceled() && r.Status != optmath.Unbounded {
		outcome, err := s.monitor.GiveUp("%s", r.Message)
		r.Status, r.Message = outcome.Status, fmt.Sprintf("stopped after %d of %d starts; %s", r.Starts, s.Starts, r.Message)
		return r, err
	}
	return r, r.Err()
}

func (s *search) summary() string {
	r := &s.result
	if r.Status != optmath.Converged {
		return fmt.Sprintf("this is the best end of %d starts", r.Starts)
	}
	text := fmt.Sprintf("%d of %d starts reached it, and it is the best of %d optima found", r.Minima[0].Starts, r.Starts, len(r.Minima))
	if len(r.Minima) == 1 {
		text = fmt.Sprintf("%d of %d starts reached it, and none found another optimum", r.Minima[0].Starts, r.Starts)
	}
	if s.lowestFailed < r.F-1e-6*math.Abs(r.F) {
		text += ", although a run that did not converge reached a better value"
	}
	if r.Starts < s.Starts && !s.monitor.Canceled() {
		text += fmt.Sprintf("; the evaluations ran out before the other %d starts", s.Starts-r.Starts)
	}
	return text
}
