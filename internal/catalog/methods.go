package catalog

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
var minimizers = map[string]func() (optmath.Method, Keys){
	"newton":       keyless(newton.Guarded{}),
	"trust-region": keyless(newton.TrustRegion{}),
	"newton-cg":    keyless(newton.CG{}),
	"bfgs":         keyless(quasi.BFGS{}),
	"cg":           keyless(firstorder.CG{}),
	"golden":       keyless(univariate.Golden{}),
	"secant":       keyless(univariate.Secant{}),
	"gonum-bfgs":   keyless(peer.Gonum{}),
	"lbfgs": func() (optmath.Method, Keys) {
		m := &quasi.LBFGS{}
		return m, Keys{"memory": &m.Memory}
	},
	"gonum-lbfgs": func() (optmath.Method, Keys) {
		m := &peer.Gonum{Limited: true}
		return m, Keys{"memory": &m.Memory}
	},
}

func keyless(m optmath.Method) func() (optmath.Method, Keys) {
	return func() (optmath.Method, Keys) { return m, nil }
}

// MinimizerNames lists the methods that are not first-order rules.
func MinimizerNames() []string { return slices.Sorted(maps.Keys(minimizers)) }

// NewMethod returns the minimizer or the first-order rule of a spec. A rule runs
// at the given rate unless the spec has its own, and for steps if that is positive.
func NewMethod(s Spec, rate float64, steps int) (optmath.Method, error) {
	if create, known := minimizers[s.Name]; known {
		method, options := create()
		return method, s.Bind(options)
	}
	if rules[s.Name] == nil {
		return nil, names.Unknown("method", s.Name, append(MinimizerNames(), RuleNames()...))
	}
	rule, err := NewRule(s, rate)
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
