package svm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/feature"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/model"
)

// Evidence brackets the optimum: Dual ≤ optimum ≤ Primal.
type Evidence struct {
	Primal      float64 `json:"primal"`       // the objective of the model
	Dual        float64 `json:"dual"`         // the dual objective at feasible multipliers
	RelativeGap float64 `json:"relative_gap"` // (Primal − Dual)/Primal
}

// add sums the objectives and keeps the worst gap.
func (e *Evidence) add(other Evidence) {
	e.Primal += other.Primal
	e.Dual += other.Dual
	e.RelativeGap = max(e.RelativeGap, other.RelativeGap)
}

// Machine separates two classes by the sign of its decision value.
type Machine struct {
	optmath.Outcome
	Evidence
	// Negative and Positive are the labels of the classes −1 and +1.
	Negative float64 `json:"negative"`
	Positive float64 `json:"positive"`

	// The decision value of x is Intercept + Σ Coefficients[k]·(term Terms[k] of x).
	// A linear model's terms are the columns of x, and a kernel model's are the
	// kernel of x with each of the model's support vectors, unless it is Expanded.
	Intercept    float64   `json:"intercept"`
	Terms        []int32   `json:"terms"`
	Coefficients []float64 `json:"coefficients"`
	WeightNorm   float64   `json:"weight_norm"` // ‖w‖, in the space where training took place

	// Support lists the training rows whose multiplier is not 0, and Alpha those
	// multipliers. They are not saved, and SGD has none.
	Support []int     `json:"-"`
	Alpha   []float64 `json:"-"`
	// Conflict lists training rows that no boundary separates, if a hard margin is infeasible.
	Conflict []int `json:"-"`
	// By complementary slackness, a support vector with α < C lies on the
	// margin, and only one with α = C can lie inside it or beyond.
	OnMargin     int `json:"on_margin"`
	InsideMargin int `json:"inside_margin"`
}

// Margin returns 1/‖w‖, the distance from the boundary to either margin.
func (m *Machine) Margin() float64 { return 1 / m.WeightNorm }

// Model is a trained classifier. It can be saved with encoding/json, is checked
// when it is loaded, and is safe for concurrent use. Its first prediction copies
// the kernel and the coefficients, so only an intercept may be changed after that.
type Model struct {
	optmath.Outcome
	// With more than two classes, Evidence has the sums of the objectives and the worst gap.
	Evidence
	Classes  []float64 `json:"classes"`  // the labels, ascending
	Features int       `json:"features"` // the number of columns
	// Machines has one entry for each pair of classes: (0, 1), (0, 2), … (1, 2), …
	Machines []Machine `json:"machines"`

	C      float64 `json:"c"`
	Kernel Kernel  `json:"kernel"`
	Gamma  float64 `json:"gamma,omitempty"`
	Coef0  float64 `json:"coef0,omitempty"`
	Degree int     `json:"degree,omitempty"`
	// Expanded says that a polynomial model's terms are the monomials of its feature map.
	Expanded bool `json:"expanded,omitempty"`

	// A kernel model's support vectors, and the scaling that they have had.
	vectors *rows.Matrix
	scaling *rows.Standardization

	prepared *decider
}

// Signature implements [model.Model].
func (m *Model) Signature() model.Signature {
	return model.Signature{Kind: "svm", Features: m.Features, Classes: m.Classes}
}

// Weights returns w, with an entry for each feature, for a linear model of two
// classes. For any other model it returns nil.
func (m *Model) Weights() []float64 {
	if m.Kernel != Linear || len(m.Machines) != 1 {
		return nil
	}
	w := make([]float64, m.Features)
	for k, j := range m.Machines[0].Terms {
		w[j] = m.Machines[0].Coefficients[k]
	}
	return w
}

// Intercept returns b for a model of two classes. With more, each machine has its own.
func (m *Model) Intercept() float64 { return m.Machines[0].Intercept }

// Support returns the training rows that are a support vector of any machine, ascending.
func (m *Model) Support() (support []int) {
	var used []bool
	for k := range m.Machines {
		for _, i := range m.Machines[k].Support {
			if i >= len(used) {
				used = append(used, make([]bool, i+1-len(used))...)
			}
			used[i] = true
		}
	}
	for i, isSupport := range used {
		if isSupport {
			support = append(support, i)
		}
	}
	return support
}

// summarize gives the model the outcome of its worst machine, whose place it
// returns: the one with the widest gap, among those that failed if any did.
func (m *Model) summarize(errs []error) (worst int) {
	iterations := 0
	for k := range m.Machines {
		machine := &m.Machines[k]
		m.add(machine.Evidence)
		iterations += machine.Iterations
		failed, worstFailed := errs[k] != nil, errs[worst] != nil
		if m.Machines[worst].Status == optmath.Infeasible {
			continue
		}
		if machine.Status == optmath.Infeasible || failed && !worstFailed || failed == worstFailed && machine.RelativeGap > m.Machines[worst].RelativeGap {
			worst = k
		}
	}
	m.Outcome = m.Machines[worst].Outcome
	switch m.Iterations = iterations; {
	case len(m.Machines) == 1:
	case m.Status == optmath.Canceled:
		reason, _, _ := strings.Cut(m.Message, " after ")
		unfinished := len(slices.DeleteFunc(slices.Clone(errs), func(err error) bool { return err == nil }))
		m.Message = fmt.Sprintf("%s with %d of %d pairs of classes unfinished", reason, unfinished, len(m.Machines))
	default:
		m.Message += fmt.Sprintf(", in the worst of %d pairs of classes", len(m.Machines))
	}
	return worst
}

// keepSupportVectors copies the rows of x that the machines' terms name, and
// renumbers the terms to match.
func (m *Model) keepSupportVectors(x *rows.Matrix) {
	var kept []int
	place := make([]int32, x.Rows) // from 1
	for k := range m.Machines {
		terms := m.Machines[k].Terms
		for t, i := range terms {
			if place[i] == 0 {
				kept = append(kept, int(i))
				place[i] = int32(len(kept))
			}
			terms[t] = place[i] - 1
		}
	}
	m.vectors = x.Subset(kept)
}

func (m *Model) terms() int {
	switch {
	case m.Kernel == Linear:
		return m.Features
	case m.Expanded:
		return int(m.function().Monomials(m.Features))
	}
	return m.vectors.Rows
}

func (m *Model) function() feature.Function {
	return feature.Function{Gamma: m.Gamma, Coef0: m.Coef0, Degree: m.Degree}
}
