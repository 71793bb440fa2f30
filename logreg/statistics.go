package logreg

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/glm"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/model"
)

// Statistics describes a fit on the rows that it was made from. A figure that is
// not defined for the fit is NaN.
type Statistics struct {
	Rows      int     // without those of weight 0
	Objective float64 // −LogLikelihood, and any penalty
	// With a penalty, Dual ≤ the least objective ≤ Objective, and RelativeGap is
	// (Objective − Dual)/Objective. A textbook method with no penalty has the
	// objective of Newton's method in the place of Dual in that formula.
	Dual, RelativeGap float64
	// NullLogLikelihood is that of the intercepts alone, or without them that of equal odds.
	LogLikelihood, NullLogLikelihood float64
	// PseudoRSquared is McFadden's, 1 − LogLikelihood/NullLogLikelihood.
	PseudoRSquared float64

	// The rest is for a fit with no penalty.

	// Rank counts the coefficients that were free to be fitted, the intercepts among them.
	Rank int
	// Dependent lists the features that the others and the intercept span. They are
	// left out, with the coefficient 0.
	Dependent []int
	// AIC and BIC are as in statsmodels. BIC takes the sum of the weights for the number of rows.
	AIC, BIC float64
	// LikelihoodRatio is 2·(LogLikelihood − NullLogLikelihood). It tests whether
	// the Tested coefficients other than the intercepts are all 0, with the p-value LikelihoodRatioP.
	LikelihoodRatio, LikelihoodRatioP float64
	Tested                            int
	// StandardErrors matches [Model.Coefficients]. It is NaN for a feature that is left
	// out, and nil unless Newton's method converged.
	StandardErrors []float64
}

func unknownStatistics() Statistics {
	nan := math.NaN()
	return Statistics{
		Objective: nan, Dual: nan, RelativeGap: nan, LogLikelihood: nan, NullLogLikelihood: nan, PseudoRSquared: nan,
		AIC: nan, BIC: nan, LikelihoodRatio: nan, LikelihoodRatioP: nan,
	}
}

func (f *fitter) model(fit *glm.Fit, lasso float64) *Model {
	m := &Model{
		Classes: slices.Clone(f.labels), Features: f.features, NoIntercept: f.NoIntercept,
		Baseline: len(f.labels) > 2 && f.Ridge == 0 && lasso == 0,
		Outcome:  fit.Outcome, Statistics: unknownStatistics(), Method: f.Method, Lasso: lasso, Passes: fit.Passes,
	}
	m.Intercept, m.Coef = split(fit.Coefficients)
	m.Rows, m.Objective, m.Dual, m.RelativeGap = f.rows, fit.Objective, fit.Dual, fit.RelativeGap
	m.LogLikelihood, m.NullLogLikelihood, m.PseudoRSquared = -fit.Loss, -fit.NullLoss, 1-fit.Loss/fit.NullLoss
	return m
}

func split(all kernel.Matrix) (intercept []float64, coef [][]float64) {
	for k := range all.Rows {
		intercept, coef = append(intercept, all.At(k, 0)), append(coef, slices.Clip(all.Row(k)[1:]))
	}
	return intercept, coef
}

func (f *fitter) likelihoodModel(best *glm.Likelihood, err error) (*Model, error) {
	if best == nil {
		return nil, err
	}
	m := f.model(&best.Fit, 0)
	if best.Separation != nil {
		m.Separation = f.separation(best.Separation)
		m.Message = m.Separation.Describe(nil, nil)
		return m, m.Err()
	}
	if f.summarize(m, best.Dependent); err != nil {
		return m, err
	}
	m.root = best.Root
	column := make([]float64, m.root.Rows)
	for _, c := range m.places() {
		m.root.CopyColumn(column, c)
		standardError := kernel.Norm(column)
		if standardError == 0 {
			standardError = math.NaN()
		}
		m.StandardErrors = append(m.StandardErrors, standardError)
	}
	return m, nil
}

// summarize sets the statistics of a fit with no penalty.
func (f *fitter) summarize(m *Model, dependent []int) {
	vectors := len(m.Classes) - 1
	m.Dependent, m.Tested = dependent, vectors*(m.Features-len(dependent))
	if m.Rank = m.Tested; !m.NoIntercept {
		m.Rank += vectors
	}
	m.AIC, _ = model.InformationCriteria(m.LogLikelihood, m.Rank, m.Rows)
	m.BIC = float64(m.Rank)*math.Log(f.weight) - 2*m.LogLikelihood
	if m.Tested > 0 {
		m.LikelihoodRatio = max(0, 2*(m.LogLikelihood-m.NullLogLikelihood))
		m.LikelihoodRatioP = distuv.ChiSquared{K: float64(m.Tested)}.Survival(m.LikelihoodRatio)
	}
}

// Covariance returns that of [Model.Coefficients], or nil if they have no standard errors.
func (m *Model) Covariance() *mat.SymDense {
	if m.root.Rows == 0 {
		return nil
	}
	all, places := kernel.NewMatrix(m.root.Cols, m.root.Cols), m.places()
	kernel.AddUpperTransProduct(all, 1, m.root, m.root)
	covariance := mat.NewSymDense(len(places), nil)
	for i, c := range places {
		for j := i; j < len(places); j++ {
			covariance.SetSym(i, j, all.At(c, places[j]))
		}
	}
	return covariance
}

// Table returns the estimates and their odds ratios, with intervals at a confidence
// level such as 0.95. It takes the names of the features and of the classes. Either
// may be nil. With more than two classes, a term's name begins with its class.
func (m *Model) Table(features, classes []string, confidence float64) (*model.Table, error) {
	features, classes = namesOr(features, classes, m.Features, m.Classes)
	if len(features) != m.Features || len(classes) != len(m.Classes) {
		return nil, check.BadInput("there are %d and %d names for %d features and %d classes", len(features), len(classes), m.Features, len(m.Classes))
	}
	terms := slices.Concat([]string{"intercept"}, features)
	p := model.Parameters{Values: m.Coefficients(), StandardErrors: m.StandardErrors, DegreesOfFreedom: model.Normal}
	odds := model.Column{Title: "odds ratio", Key: "odds_ratios"}
	for k, c := range m.places() {
		name := terms[c%len(terms)]
		if len(m.Coef) > 1 {
			name = classes[c/len(terms)] + ": " + name
		}
		p.Names, odds.Values = append(p.Names, name), append(odds.Values, math.Exp(p.Values[k]))
	}
	table, err := p.Table(confidence)
	if err == nil && (len(m.Coef) == 1 || m.Baseline) { // otherwise there is no class that they are odds against
		table.Extra = append(table.Extra, odds)
	}
	return table, err
}

func namesOr(features, classes []string, count int, labels []float64) (_, _ []string) {
	if features == nil {
		features = model.FeatureNames(count)
	}
	if classes == nil {
		for _, label := range labels {
			classes = append(classes, strconv.FormatFloat(label, 'g', -1, 64))
		}
	}
	return features, classes
}
