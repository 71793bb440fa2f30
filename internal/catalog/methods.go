package catalog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/firstorder"
	"github.com/optmath/optmath/internal/linesearch"
	"github.com/optmath/optmath/internal/names"
	"github.com/optmath/optmath/internal/peer"
	"github.com/optmath/optmath/internal/run"
	"github.com/optmath/optmath/neldermead"
	"github.com/optmath/optmath/newton"
	"github.com/optmath/optmath/newton/quasi"
	"github.com/optmath/optmath/univariate"
)

// The keys under which a method takes what [Options] gives to all.
const stepsKey, searchKey = "steps", "line-search"

// minimizers makes each unconstrained method, and names its options.
var minimizers = map[string]func() (optmath.Method, Keys){
	"newton": func() (optmath.Method, Keys) {
		m := &newton.Guarded{}
		return m, Keys{stepsKey: &m.Steps, searchKey: &m.LineSearch}
	},
	"newton-cg": func() (optmath.Method, Keys) {
		m := &newton.CG{}
		return m, Keys{stepsKey: &m.Steps, searchKey: &m.LineSearch}
	},
	"trust-region": func() (optmath.Method, Keys) {
		m := &newton.TrustRegion{}
		return m, Keys{stepsKey: &m.Steps}
	},
	"dogleg": func() (optmath.Method, Keys) {
		m := &newton.Dogleg{}
		return m, Keys{stepsKey: &m.Steps, "radius": Positive{&m.Radius}}
	},
	"bfgs": func() (optmath.Method, Keys) {
		m := &quasi.BFGS{}
		return m, Keys{stepsKey: &m.Steps, searchKey: &m.LineSearch, "h0": firstMatrix(&m.Identity)}
	},
	"dfp": func() (optmath.Method, Keys) {
		m := &quasi.DFP{}
		return m, Keys{stepsKey: &m.Steps, searchKey: &m.LineSearch, "h0": firstMatrix(&m.Identity)}
	},
	"sr1": func() (optmath.Method, Keys) {
		m := &quasi.SR1{}
		return m, Keys{stepsKey: &m.Steps, searchKey: &m.LineSearch, "h0": firstMatrix(&m.Identity)}
	},
	"lbfgs": func() (optmath.Method, Keys) {
		m := &quasi.LBFGS{}
		return m, Keys{stepsKey: &m.Steps, searchKey: &m.LineSearch, "memory": &m.Memory}
	},
	"steepest": func() (optmath.Method, Keys) {
		m := &firstorder.Steepest{}
		return m, Keys{stepsKey: &m.Steps, searchKey: &m.LineSearch}
	},
	"cg": func() (optmath.Method, Keys) {
		m := &firstorder.CG{}
		return m, Keys{stepsKey: &m.Steps, searchKey: &m.LineSearch, "beta": (*string)(&m.Beta)}
	},
	"linear-cg": func() (optmath.Method, Keys) {
		m := &firstorder.LinearCG{}
		return m, Keys{stepsKey: &m.Steps}
	},
	"subgradient": func() (optmath.Method, Keys) {
		m := &firstorder.Subgradient{}
		return m, Keys{stepsKey: &m.Steps, "lr": Positive{&m.Rate}, "decay": &m.Decay, "normalize": &m.Normalize}
	},
	"golden": func() (optmath.Method, Keys) {
		m := &univariate.Golden{}
		return m, Keys{stepsKey: &m.Steps, "from": &m.From, "to": &m.To}
	},
	"secant": func() (optmath.Method, Keys) {
		m := &univariate.Secant{}
		return m, Keys{stepsKey: &m.Steps, searchKey: &m.LineSearch}
	},
	"nelder-mead": func() (optmath.Method, Keys) {
		m := &neldermead.Method{}
		return m, Keys{stepsKey: &m.Steps, "size": Positive{&m.Size}}
	},
	"gonum-bfgs": func() (optmath.Method, Keys) { return peer.Gonum{}, nil },
	"gonum-lbfgs": func() (optmath.Method, Keys) {
		m := &peer.Gonum{Limited: true}
		return m, Keys{"memory": &m.Memory}
	},
}

func firstMatrix(identity *bool) Either { return Either{identity, "identity", "scaled"} }

// MinimizerNames lists the methods that are not first-order rules.
func MinimizerNames() []string { return slices.Sorted(maps.Keys(minimizers)) }

// Options is what a command asks of every method that it runs. A spec's own keys come first.
type Options struct {
	// Rate, if not 0, is that of the rules, and the first step of a line search.
	Rate float64
	// Steps, if positive, stops a method after so many steps of its own.
	Steps      int
	LineSearch optmath.LineSearch
}

// NewMethod is [Options.Method] with no line search.
func NewMethod(s Spec, rate float64, steps int) (optmath.Method, error) {
	return Options{Rate: rate, Steps: steps}.Method(s)
}

// Method returns the minimizer or the first-order rule of a spec.
func (o Options) Method(s Spec) (optmath.Method, error) {
	create, known := minimizers[s.Name]
	if !known {
		return newDescent(s, o)
	}
	method, keys := create()
	if search, searches := keys[searchKey].(*optmath.LineSearch); searches {
		if *search = o.LineSearch; search.Rule != "" {
			search.First = o.Rate
		}
	} else if o.LineSearch.Rule != "" {
		return nil, fmt.Errorf("%s takes no line search: it chooses its steps in another way", s.Name)
	}
	if rate, has := keys["lr"].(Positive); has {
		*rate.Place = o.Rate
	}
	if steps, counts := keys[stepsKey].(*int); counts {
		*steps = o.Steps
	} else if o.Steps > 0 {
		method = limited{method, o.Steps}
	}
	return method, s.Bind(keys)
}

// HasRate reports whether a method steps at a rate that can be set.
func HasRate(s Spec) bool {
	create, known := minimizers[s.Name]
	if !known {
		return true
	}
	_, keys := create()
	return keys["lr"] != nil
}

// conjugateGradients are the names under which books know the variants of cg.
var conjugateGradients = map[string]firstorder.Beta{
	"fletcher-reeves": firstorder.FletcherReeves, "polak-ribiere": firstorder.PolakRibiere, "polak-ribière": firstorder.PolakRibiere,
}

func newDescent(s Spec, o Options) (optmath.Method, error) {
	if beta, known := conjugateGradients[s.Name]; known {
		return nil, fmt.Errorf("unknown method %q; did you mean cg:beta=%s?", s.Name, beta)
	}
	if rules[s.Name] == nil {
		return nil, names.Unknown("method", s.Name, append(MinimizerNames(), RuleNames()...))
	}
	rate := cmp.Or(o.Rate, DefaultRate)
	if o.LineSearch.Rule != "" {
		rate = cmp.Or(o.Rate, 1)
	}
	rule, err := NewRule(s, rate)
	descent := WithSearch(firstorder.Descent{Rule: rule}, o.LineSearch)
	if o.Steps > 0 {
		return fixedSteps{descent, o.Steps}, err
	}
	return descent, err
}

// WithSearch gives a descent a line search.
func WithSearch(d firstorder.Descent, search optmath.LineSearch) firstorder.Descent {
	d.LineSearch, d.C1, d.C2, d.Rho = search.Rule, search.C1, search.C2, search.Rho
	return d
}

// NewLineSearch reads a spec such as backtracking:c=0.1,rho=0.7. An empty one is none.
func NewLineSearch(s Spec) (search optmath.LineSearch, err error) {
	if s.Name == "" || s.Name == "fixed" {
		return search, s.Bind(nil)
	}
	search.Rule = optmath.SearchRule(strings.Replace(s.Name, "armijo", string(optmath.Backtracking), 1))
	keys := map[optmath.SearchRule]Keys{
		optmath.Backtracking: {"c": Positive{&search.C1}, "c1": Positive{&search.C1}, "rho": Positive{&search.Rho}},
		optmath.Wolfe:        {"c1": Positive{&search.C1}, "c2": Positive{&search.C2}},
	}[search.Rule]
	if err = cmp.Or(linesearch.Check(search), s.Bind(keys)); err != nil {
		return search, err
	}
	return search, linesearch.Check(search)
}

// fixedSteps runs a rule as gd does.
type fixedSteps struct {
	descent firstorder.Descent
	steps   int
}

func (m fixedSteps) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	return m.descent.Run(ctx, f, x0, m.steps, s)
}

// limited stops a method that has no count of steps by its limit on iterations.
type limited struct {
	method optmath.Method
	steps  int
}

func (m limited) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	settings := *cmp.Or(s, &optmath.Settings{})
	settings.MaxIterations = min(cmp.Or(settings.MaxIterations, m.steps), m.steps)
	result, err := m.method.Minimize(ctx, f, x0, &settings)
	if result != nil && result.Status == optmath.IterationLimit && result.Iterations >= m.steps {
		result.Status, result.Message, err = optmath.Stopped, run.TookSteps(m.steps), nil
	}
	return result, err
}
