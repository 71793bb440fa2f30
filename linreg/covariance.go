package linreg

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/lsq"
	"github.com/optmath/optmath/model"
)

// Covariance returns the covariance matrix of [Model.Coefficients], which is
// σ²(XᵀX)⁻¹ unless the errors are robust. It is nil unless [Options.Covariance] or
// robust errors were asked of a fit that has standard errors, and NaN where those are.
func (m *Model) Covariance() *mat.SymDense {
	if m.root == nil {
		return nil
	}
	n, t := m.unknowns(), m.root.Unshifted()
	t = t.Slice(0, t.Rows, t.Cols-n, t.Cols)
	upper := kernel.NewMatrix(n, n)
	kernel.AddUpperTransProduct(upper, 1, t, t)
	covariance := mat.NewSymDense(n, upper.Data)
	for i, standardError := range m.StandardErrors {
		for j := 0; j < n && math.IsNaN(standardError); j++ {
			covariance.SetSym(i, j, standardError)
		}
	}
	return covariance
}

// Intervals returns the prediction for each row of x, with the interval of the
// mean response and that of a new observation of weight 1. It needs a model that
// has a [Model.Covariance], and no dependent terms but constant ones.
func (m *Model) Intervals(ctx context.Context, x mat.Matrix, confidence float64) ([]model.Interval, error) {
	critical, err := model.CriticalValue(confidence, m.testFreedom())
	if err != nil {
		return nil, err
	}
	if !m.hasIntervals() {
		return nil, check.BadInput("the model has no intervals: they need a direct fit with no penalty, " +
			"no dependent terms and more rows than terms, made with Options.Covariance")
	}
	predicted, err := m.Predict(ctx, x)
	if err != nil {
		return nil, err
	}
	data, _ := samplesOf(x, 0) // which Predict has checked
	intervals := make([]model.Interval, len(predicted))
	err = m.root.EachRow(m.terms(), data.ByRows(), func(first int, u kernel.Matrix) error {
		for k := range u.Rows {
			value, meanError := predicted[first+k], kernel.Norm(u.Row(k))
			mean, single := critical*meanError, critical*math.Hypot(meanError, m.ResidualSD)
			intervals[first+k] = model.Interval{Value: value, MeanLow: value - mean, MeanHigh: value + mean, Low: value - single, High: value + single}
		}
		return model.Canceled(ctx)
	})
	return intervals, err
}

func (m *Model) hasIntervals() bool { return m.root != nil && len(m.Dependent) == len(m.Constant) }

// savedCovariance is what intervals need of a fit.
type savedCovariance struct {
	Errors           Errors    `json:"errors,omitempty"`
	DegreesOfFreedom int       `json:"degrees_of_freedom"`
	ResidualSD       *float64  `json:"residual_sd"`
	Shift            []float64 `json:"shift"`
	Root             []float64 `json:"root"` // by rows, each with an entry for the intercept and one for each term
}

func (m *Model) saveCovariance() *savedCovariance {
	if !m.hasIntervals() || !kernel.AllFinite(m.root.T.Data) {
		return nil
	}
	return &savedCovariance{m.Errors, m.DegreesOfFreedom, &m.ResidualSD, m.root.Shift, m.root.T.Data}
}

// UnmarshalJSON refuses null, which in a list would load as 0.
func (s *savedCovariance) UnmarshalJSON(text []byte) error {
	if bytes.Contains(text, []byte("null")) {
		return errors.New("the model's covariance has null in place of a number")
	}
	type fields savedCovariance
	return json.Unmarshal(text, (*fields)(s))
}

func (s *savedCovariance) restore(m *Model) error {
	if s == nil {
		return nil
	}
	cols := 1 + len(m.Coef)
	if s.DegreesOfFreedom < 1 || s.ResidualSD == nil || *s.ResidualSD < 0 || len(s.Shift) != len(m.Coef) ||
		len(s.Root) == 0 || len(s.Root)%cols != 0 || s.Errors != Classical && !slices.Contains(RobustErrors(), s.Errors) {
		return check.BadInput("the model's covariance does not fit its %d terms", len(m.Coef))
	}
	m.Errors, m.DegreesOfFreedom, m.ResidualSD = s.Errors, s.DegreesOfFreedom, *s.ResidualSD
	m.root = &lsq.Root{Shift: s.Shift, T: kernel.Matrix{Rows: len(s.Root) / cols, Cols: cols, Stride: cols, Data: s.Root}}
	return nil
}
