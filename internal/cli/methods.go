package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/firstorder"
	"github.com/optmath/optmath/internal/names"
	"github.com/optmath/optmath/internal/peer"
	"github.com/optmath/optmath/newton"
	"github.com/optmath/optmath/newton/quasi"
	"github.com/optmath/optmath/univariate"
)

// minimizers makes each unconstrained method, and names its options.
var minimizers = map[string]func() (optmath.Method, keys){
	"newton":       keyless(newton.Guarded{}),
	"trust-region": keyless(newton.TrustRegion{}),
	"newton-cg":    keyless(newton.CG{}),
	"bfgs":         keyless(quasi.BFGS{}),
	"cg":           keyless(firstorder.CG{}),
	"golden":       keyless(univariate.Golden{}),
	"secant":       keyless(univariate.Secant{}),
	"gonum-bfgs":   keyless(peer.Gonum{}),
	"lbfgs": func() (optmath.Method, keys) {
		m := &quasi.LBFGS{}
		return m, keys{"memory": &m.Memory}
	},
	"gonum-lbfgs": func() (optmath.Method, keys) {
		m := &peer.Gonum{Limited: true}
		return m, keys{"memory": &m.Memory}
	},
}

func keyless(m optmath.Method) func() (optmath.Method, keys) {
	return func() (optmath.Method, keys) { return m, nil }
}

func minimizerNames() []string { return slices.Sorted(maps.Keys(minimizers)) }

// newMethod returns the minimizer or the first-order rule of a spec. A rule runs
// at the given rate unless the spec has its own, and for steps if that is positive.
func newMethod(s spec, rate float64, steps int) (optmath.Method, error) {
	if create, known := minimizers[s.name]; known {
		method, options := create()
		return method, s.bind(options)
	}
	if rules[s.name] == nil {
		return nil, names.Unknown("method", s.name, append(minimizerNames(), ruleNames()...))
	}
	rule, err := newRule(s, rate)
	if steps > 0 {
		return fixedSteps{firstorder.Descent{Rule: rule}, steps}, err
	}
	return firstorder.Descent{Rule: rule}, err
}

// fixedSteps runs a rule as gd does.
type fixedSteps struct {
	descent firstorder.Descent
	steps   int
}

func (m fixedSteps) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	return m.descent.Run(ctx, f, x0, m.steps, s)
}
