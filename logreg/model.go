package logreg

import (
	"encoding/json"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/model"
)

// Model is a fitted classifier, with the evidence for it. Its JSON form holds only
// the function, and for up to 200 coefficients what [Model.Intervals] needs.
type Model struct {
	// Classes holds the labels, ascending.
	Classes []float64
	// With two classes, Intercept[0] + x·Coef[0] is the log-odds of the second.
	// With more there is an entry for each class, and p is their softmax.
	Intercept []float64
	Coef      [][]float64
	// Baseline says that the first of several entries is held at 0, as it is with no
	// penalty. The others are then log-odds against the first class.
	Baseline bool

	// Features is the number of columns of X.
	Features    int
	NoIntercept bool

	optmath.Outcome
	Statistics
	// Separation is not nil if the fit diverged because the classes are separated.
	Separation *Separation
	Method     Method
	// Lasso is the weight of ‖β‖₁ that it was fitted with.
	Lasso float64
	// Passes counts the readings of the data.
	Passes int
	// Rate is the first learning rate of a method that has one.
	Rate float64

	// root has a column for each intercept and coefficient, and rootᵀroot is their covariance. It may be empty.
	root kernel.Matrix
}

// Signature implements [model.Model].
func (m *Model) Signature() model.Signature {
	return model.Signature{Kind: "logreg", Features: m.Features, Classes: m.Classes}
}

// places returns those of the fitted values, among each class's intercept and coefficients in turn.
func (m *Model) places() (places []int) {
	width := 1 + m.Features
	for c := range len(m.Coef) * width {
		if held := m.Baseline && c < width || m.NoIntercept && c%width == 0; !held {
			places = append(places, c)
		}
	}
	return places
}

// Coefficients returns the intercept, if there is one, and then Coef, for each class but a baseline.
func (m *Model) Coefficients() (all []float64) {
	for k, coef := range m.Coef {
		if m.Baseline && k == 0 {
			continue
		}
		if !m.NoIntercept {
			all = append(all, m.Intercept[k])
		}
		all = append(all, coef...)
	}
	return all
}

// NonZero counts the entries of Coef that are not 0.
func (m *Model) NonZero() (count int) {
	for _, coef := range m.Coef {
		for _, v := range coef {
			if v != 0 {
				count++
			}
		}
	}
	return count
}

const mostSavedCovariances = 200

// number is a float64 that does not load from null.
type number float64

func (n *number) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return check.BadInput("the model has null in the place of a number")
	}
	return json.Unmarshal(text, (*float64)(n))
}

type savedModel[Number ~float64] struct {
	Features       int        `json:"features"`
	Classes        []Number   `json:"classes"`
	NoIntercept    bool       `json:"no_intercept,omitempty"`
	Baseline       bool       `json:"baseline,omitempty"`
	Intercepts     []Number   `json:"intercepts"`
	Coefficients   [][]Number `json:"coefficients"`
	CovarianceRoot []Number   `json:"covariance_root,omitempty"`
}

func floatsOf(numbers []number) []float64 {
	values := make([]float64, len(numbers))
	for k, n := range numbers {
		values[k] = float64(n)
	}
	return values
}

// MarshalJSON implements [json.Marshaler]. It refuses the model of separated classes, which is no fit.
func (m Model) MarshalJSON() ([]byte, error) {
	if m.Separation != nil {
		return nil, m.Err()
	}
	saved := savedModel[float64]{m.Features, m.Classes, m.NoIntercept, m.Baseline, m.Intercept, m.Coef, nil}
	if m.root.Rows <= mostSavedCovariances {
		saved.CovarianceRoot = m.root.Data
	}
	return json.Marshal(saved)
}

// UnmarshalJSON implements [json.Unmarshaler]. It refuses a model whose parts
// do not agree, and then leaves m as it was.
func (m *Model) UnmarshalJSON(text []byte) error {
	var saved savedModel[number]
	if err := json.Unmarshal(text, &saved); err != nil {
		return check.BadInput("%w", err)
	}
	loaded := Model{
		Features: saved.Features, Classes: floatsOf(saved.Classes), NoIntercept: saved.NoIntercept, Baseline: saved.Baseline,
		Intercept: floatsOf(saved.Intercepts), Statistics: unknownStatistics(),
	}
	for _, coef := range saved.Coefficients {
		loaded.Coef = append(loaded.Coef, floatsOf(coef))
	}
	if err := loaded.validate(); err != nil {
		return err
	}
	cols := len(loaded.Coef) * (1 + loaded.Features)
	if len(saved.CovarianceRoot)%cols != 0 {
		return check.BadInput("the model's covariance has %d entries, which does not suit %d coefficients", len(saved.CovarianceRoot), cols)
	}
	loaded.root = kernel.Matrix{Rows: len(saved.CovarianceRoot) / cols, Cols: cols, Stride: cols, Data: floatsOf(saved.CovarianceRoot)}
	*m = loaded
	return nil
}

func (m *Model) validate() error {
	vectors := len(m.Classes)
	if vectors == 2 {
		vectors = 1
	}
	switch {
	case len(m.Classes) < 2 || !slices.IsSorted(m.Classes) || len(slices.Compact(slices.Clone(m.Classes))) < len(m.Classes):
		return check.BadInput("the model needs at least two classes, in ascending order")
	case len(m.Intercept) != vectors || len(m.Coef) != vectors || m.Baseline && vectors == 1:
		return check.BadInput("the model has %d intercepts and %d vectors of coefficients, which does not suit %d classes", len(m.Intercept), len(m.Coef), len(m.Classes))
	case slices.ContainsFunc(m.Coef, func(coef []float64) bool { return len(coef) != m.Features }):
		return check.BadInput("the model needs a coefficient for each of its %d features", m.Features)
	}
	return nil
}
