package linreg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/model"
)

// UnknownRank is the rank reported by a method that does not find it.
const UnknownRank = -1

// Statistics describes a fit on the rows that it was made from. Sums of squares
// are weighted. A figure that is not defined for the fit is NaN.
type Statistics struct {
	Rows      int     // without those of weight 0
	Objective float64 // the residual sum of squares, and any penalty
	// With a lasso, Dual ≤ the least objective ≤ Objective, and RelativeGap is (Objective − Dual)/Objective.
	Dual, RelativeGap float64
	// RSquared is 1 − RSS/Σ(y − ȳ)² if Centred, and otherwise 1 − RSS/Σy².
	RSquared, AdjustedRSquared float64
	// Centred says that the fit has an intercept. That may be the caller's own: a
	// constant column, or a first group of indicators of which each row has one.
	Centred bool
	// DegreesOfFreedom is Rows less the rank. Where that is unknown, it rests on
	// [Model.Assumption], and so do AdjustedRSquared and ResidualSD.
	DegreesOfFreedom int
	ResidualSD       float64 // √(RSS/DegreesOfFreedom)

	// The rest comes from the direct methods only.

	// Rank counts the independent terms and the intercept, or is UnknownRank.
	Rank int
	// Dependent holds the places in Coef of the terms that the others span.
	Dependent []int
	// Constant holds those of them that only repeat the intercept. They are left out, with the coefficient 0.
	Constant []int
	// StandardErrors matches [Model.Coefficients]. It is NaN for a coefficient
	// that the data do not determine, and nil with a ridge.
	StandardErrors []float64
	// Errors is the kind of those standard errors.
	Errors Errors
	// FStatistic tests whether all coefficients but the intercept are 0, and FP is
	// its p-value. With robust errors it is Wald's. Like LogLikelihood, AIC and BIC,
	// it is defined as in statsmodels, and is NaN with a ridge.
	FStatistic, FP          float64
	LogLikelihood, AIC, BIC float64
	// Digits estimates how many digits of the coefficients are the exact solution's.
	Digits int
	// Condition estimates the condition number of the independent columns, each
	// scaled to length 1. With an intercept, a narrow column loses its offset first.
	Condition float64
	// SingularValues are those of the same columns, from the method SVD, unless
	// the design is wide. They include the ridge.
	SingularValues []float64
}

func unknownStatistics() Statistics {
	nan := math.NaN()
	return Statistics{
		Objective: nan, Dual: nan, RelativeGap: nan, RSquared: nan, AdjustedRSquared: nan, ResidualSD: nan, Rank: UnknownRank, Condition: nan,
		FStatistic: nan, FP: nan, LogLikelihood: nan, AIC: nan, BIC: nan,
	}
}

// summarize sets the statistics that follow from the norm of the residuals and
// from that of the residuals with no terms.
func (f *fitter) summarize(m *Model, rows, parameters int, residualNorm, totalNorm float64) {
	m.Rows, m.DegreesOfFreedom, m.Centred = rows, max(rows-parameters, 0), !f.NoIntercept
	if own := f.survey.own; own.possible() && own.constants != nil {
		m.Centred, totalNorm = true, math.Sqrt(own.variation)
	}
	m.Objective = residualNorm * residualNorm
	if f.Ridge > 0 {
		penalty := math.Sqrt(f.Ridge) * kernel.Norm(m.Coef)
		m.Objective += penalty * penalty
	}
	unexplained := (residualNorm / totalNorm) * (residualNorm / totalNorm)
	if totalNorm > 0 {
		m.RSquared = 1 - unexplained
	}
	freedom := float64(m.DegreesOfFreedom)
	if freedom == 0 {
		return
	}
	m.AdjustedRSquared = 1 - (1-m.RSquared)*float64(rows-m.intercepts())/freedom
	m.ResidualSD = residualNorm / math.Sqrt(freedom)
	if m.Rank == UnknownRank || f.Ridge > 0 {
		return
	}
	m.LogLikelihood = model.GaussianLogLikelihood(residualNorm, rows, f.survey.logWeights)
	m.AIC, m.BIC = model.InformationCriteria(m.LogLikelihood, m.Rank, rows)
	if tested := m.TestedTerms(); tested > 0 && totalNorm > 0 {
		m.setF(max(1/unexplained-1, 0) * freedom / float64(tested))
	}
}

// Assumption says what DegreesOfFreedom, AdjustedRSquared and ResidualSD take for
// granted. It is empty if the method found the rank.
func (m *Model) Assumption() string {
	switch {
	case m.Rank != UnknownRank || m.Rows == 0:
		return ""
	case m.Lasso > 0:
		return "the adjusted R², residual deviation and degrees of freedom assume that the non-zero terms are independent"
	default:
		return "the adjusted R², residual deviation and degrees of freedom assume independent terms, which this method does not check"
	}
}

func (s *Statistics) intercepts() int {
	if s.Centred {
		return 1
	}
	return 0
}

// TestedTerms returns the first degrees of freedom of FStatistic: the rank, less the intercept.
func (s *Statistics) TestedTerms() int { return s.Rank - s.intercepts() }

func (s *Statistics) setF(statistic float64) {
	s.FStatistic, s.FP = statistic, math.NaN()
	if tested, freedom := float64(s.TestedTerms()), float64(s.DegreesOfFreedom); statistic >= 0 {
		s.FP = mathext.RegIncBeta(freedom/2, tested/2, freedom/(freedom+tested*statistic))
	}
}

// Estimate is what the data say of one coefficient.
type Estimate = model.Estimate

// Estimates returns one for each of [Model.Coefficients], with intervals at a
// confidence level such as 0.95. All but Value are NaN without a standard error.
func (m *Model) Estimates(confidence float64) ([]Estimate, error) {
	table, err := m.Table(nil, confidence)
	if err != nil {
		return nil, err
	}
	return table.Estimates, nil
}

// Table returns the estimates as the command prints them. It takes the names of
// the features, or nil for x1, x2, …
func (m *Model) Table(features []string, confidence float64) (*model.Table, error) {
	if features == nil {
		features = model.FeatureNames(m.Features)
	}
	if len(features) != m.Features {
		return nil, check.BadInput("there are %d names for %d features", len(features), m.Features)
	}
	names := m.Names(features)
	if !m.NoIntercept {
		names = slices.Insert(names, 0, "intercept")
	}
	p := model.Parameters{Names: names, Values: m.Coefficients(), StandardErrors: m.StandardErrors, DegreesOfFreedom: m.testFreedom()}
	return p.Table(confidence)
}

// testFreedom follows statsmodels: robust errors hold only for large samples, so they are tested by z.
func (m *Model) testFreedom() int {
	if m.Errors != Classical {
		return model.Normal
	}
	return m.DegreesOfFreedom
}
