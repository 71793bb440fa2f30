package linreg

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/lsq"
	"github.com/optmath/optmath/model"
)

// Model is a fitted function b + Σ βⱼ·termⱼ(x), with the evidence for it. Its
// JSON form holds only the function, and what [Model.Intervals] needs.
type Model struct {
	Intercept float64
	// Coef has one for each term: a feature, then its powers, then the next feature.
	Coef []float64

	// Features is the number of columns of X. The other three are the options'.
	Features    int
	Degree      int
	Indicators  []bool
	NoIntercept bool

	optmath.Outcome
	Statistics
	// Method is the one asked for, or CG where the automatic method chose it.
	Method Method
	// Lasso is the weight of ‖β‖₁ that it was fitted with.
	Lasso float64
	// Passes counts the readings of the data.
	Passes int
	// Rate is the first learning rate of a descent.
	Rate float64
	// Note says where the fit departs from what is usually promised, if anywhere.
	Note string

	root *lsq.Root // of the covariance matrix, or nil
}

// Signature implements [model.Model].
func (m *Model) Signature() model.Signature {
	return model.Signature{Kind: "linreg", Features: m.Features}
}

func (m *Model) terms() lsq.Terms { return lsq.NewTerms(m.Features, m.Degree, m.Indicators) }

func (m *Model) unknowns() int {
	if m.NoIntercept {
		return len(m.Coef)
	}
	return 1 + len(m.Coef)
}

// Coefficients returns the intercept, if there is one, and then Coef.
func (m *Model) Coefficients() []float64 {
	all := slices.Concat([]float64{m.Intercept}, m.Coef)
	return all[len(all)-m.unknowns():]
}

// Names returns the name of each entry of Coef, given those of the features.
func (m *Model) Names(features []string) []string {
	terms, names := m.terms(), make([]string, 0, len(m.Coef))
	for j, name := range features[:min(len(features), m.Features)] {
		from, to := terms.Of(j)
		names = append(names, name)
		for power := 2; power <= to-from; power++ {
			names = append(names, fmt.Sprintf("%s^%d", name, power))
		}
	}
	return names
}

// Predict returns the model's value for each row of x, which has the columns
// that the model was fitted to. It adds their powers itself.
func (m *Model) Predict(ctx context.Context, x mat.Matrix) ([]float64, error) {
	if err := cmp.Or(m.validate(), model.Canceled(ctx)); err != nil {
		return nil, err
	}
	data, err := samplesOf(x, 0)
	if err != nil {
		return nil, err
	}
	return m.predict(data)
}

func (m *Model) predict(data lsq.Block) ([]float64, error) {
	samples, features := data.Dims()
	if features != m.Features {
		return nil, check.BadInput("X has %d columns, but the model has %d features", features, m.Features)
	}
	predicted := make([]float64, samples)
	switch {
	case len(m.Coef) > m.Features:
		m.terms().Polynomials(predicted, data.ByRows(), m.Coef)
	case data.Transposed:
		data.X.MulTransVec(predicted, m.Coef)
	default:
		data.X.MulVec(predicted, m.Coef)
	}
	for i := range predicted {
		predicted[i] += m.Intercept
	}
	if !kernel.AllFinite(predicted) {
		if err := data.ByRows().CheckFinite(); err != nil {
			return nil, err
		}
	}
	return predicted, nil
}

// Distance returns ‖θ − θ′‖/‖θ′‖, where θ holds the model's coefficients and θ′
// those of a reference with the same terms. It is NaN if their terms differ.
func (m *Model) Distance(reference *Model) float64 {
	difference, want := m.Coefficients(), reference.Coefficients()
	if len(difference) != len(want) {
		return math.NaN()
	}
	kernel.Sub(difference, difference, want)
	if length := kernel.Norm(difference); length != 0 {
		return length / kernel.Norm(want)
	}
	return 0
}

type savedModel struct {
	Features     int        `json:"features"`
	Degree       int        `json:"degree"`
	Indicators   []bool     `json:"indicators,omitempty"`
	NoIntercept  bool       `json:"no_intercept,omitempty"`
	Intercept    *float64   `json:"intercept"` // pointers, or null would load as 0
	Coefficients []*float64 `json:"coefficients"`

	Covariance *savedCovariance `json:"covariance,omitempty"`
}

// MarshalJSON implements [json.Marshaler].
func (m Model) MarshalJSON() ([]byte, error) {
	saved := savedModel{
		Features: m.Features, Degree: m.Degree, NoIntercept: m.NoIntercept,
		Intercept: &m.Intercept, Coefficients: make([]*float64, len(m.Coef)), Covariance: m.saveCovariance(),
	}
	for j := range m.Coef {
		saved.Coefficients[j] = &m.Coef[j]
	}
	if m.Degree > 1 {
		saved.Indicators = m.Indicators
	}
	return json.Marshal(saved)
}

// UnmarshalJSON implements [json.Unmarshaler]. It refuses a model whose parts
// do not agree, and then leaves m as it was.
func (m *Model) UnmarshalJSON(text []byte) error {
	var saved savedModel
	if err := json.Unmarshal(text, &saved); err != nil {
		return check.BadInput("%w", err)
	}
	if saved.Intercept == nil || saved.Coefficients == nil || slices.Contains(saved.Coefficients, nil) || saved.Degree < 1 {
		return check.BadInput("the model lacks its degree, its intercept or some of its coefficients")
	}
	loaded := Model{
		Features: saved.Features, Degree: saved.Degree, Indicators: saved.Indicators,
		NoIntercept: saved.NoIntercept, Intercept: *saved.Intercept, Statistics: unknownStatistics(),
	}
	for _, coefficient := range saved.Coefficients {
		loaded.Coef = append(loaded.Coef, *coefficient)
	}
	if err := cmp.Or(loaded.validate(), saved.Covariance.restore(&loaded)); err != nil {
		return err
	}
	*m = loaded
	return nil
}

func (m *Model) validate() error {
	if err := checkTerms(m.Features, m.Degree, m.Indicators); err != nil {
		return err
	}
	if m.Features < 0 || m.Features > len(m.Coef) || m.terms().Count != len(m.Coef) {
		return check.BadInput("the model has %d coefficients, which does not suit %d features of degree %d", len(m.Coef), m.Features, m.Degree)
	}
	return nil
}
