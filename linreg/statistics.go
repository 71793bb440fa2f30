package linreg

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// UnknownRank is the rank reported by a method that does not find it.
const UnknownRank = -1

// Statistics describes a fit on the rows that it was made from. Sums of squares
// are weighted. A figure that is not defined for the fit is NaN.
type Statistics struct {
	Rows      int     // without those of weight 0
	Objective float64 // the residual sum of squares, and the ridge's penalty
	// RSquared is 1 − RSS/Σ(y − ȳ)², or 1 − RSS/Σy² with no intercept.
	RSquared, AdjustedRSquared float64
	// DegreesOfFreedom is Rows less the rank. Where that is unknown, every
	// coefficient counts.
	DegreesOfFreedom int
	ResidualSD       float64 // √(RSS/DegreesOfFreedom)

	// The rest comes from the direct methods only.

	// Rank counts the independent terms and the intercept, or is UnknownRank.
	Rank int
	// Dependent holds the places in Coef of the terms that the others span.
	Dependent []int
	// StandardErrors matches [Model.Coefficients]. It is NaN for a coefficient
	// that the data do not determine, and nil with a ridge.
	StandardErrors []float64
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
	return Statistics{Objective: nan, RSquared: nan, AdjustedRSquared: nan, ResidualSD: nan, Rank: UnknownRank, Condition: nan}
}

// summarize sets the statistics that follow from the norm of the residuals and
// from that of the residuals with no terms.
func (m *Model) summarize(rows, parameters int, residualNorm, totalNorm, ridge float64) {
	m.Rows, m.DegreesOfFreedom = rows, max(rows-parameters, 0)
	m.Objective = residualNorm * residualNorm
	if ridge > 0 {
		penalty := math.Sqrt(ridge) * kernel.Norm(m.Coef)
		m.Objective += penalty * penalty
	}
	unexplained := (residualNorm / totalNorm) * (residualNorm / totalNorm)
	if totalNorm > 0 {
		m.RSquared = 1 - unexplained
	}
	if freedom := float64(m.DegreesOfFreedom); freedom > 0 {
		totalFreedom := float64(rows - (m.unknowns() - len(m.Coef)))
		m.AdjustedRSquared = 1 - (1-m.RSquared)*totalFreedom/freedom
		m.ResidualSD = residualNorm / math.Sqrt(freedom)
	}
}

// Estimate is what the data say of one coefficient, if the errors are
// independent and normal, with variances in inverse proportion to the weights.
type Estimate struct {
	Value, StandardError float64
	T, P                 float64 // Student's two-sided test of a zero coefficient
	Low, High            float64 // the confidence interval
}

// Estimates returns one for each of [Model.Coefficients], with intervals at a
// confidence level such as 0.95. All but Value are NaN without a standard error.
func (m *Model) Estimates(confidence float64) ([]Estimate, error) {
	if !(0 < confidence && confidence < 1) {
		return nil, check.BadInput("the confidence level must lie between 0 and 1, got %g", confidence)
	}
	student := distuv.StudentsT{Sigma: 1, Nu: float64(max(m.DegreesOfFreedom, 1))}
	reach := -student.Quantile((1 - confidence) / 2)
	var estimates []Estimate
	for j, value := range m.Coefficients() {
		e := Estimate{Value: value, StandardError: math.NaN(), P: math.NaN()}
		if j < len(m.StandardErrors) {
			e.StandardError = m.StandardErrors[j]
		}
		e.T, e.Low, e.High = value/e.StandardError, value-reach*e.StandardError, value+reach*e.StandardError
		if !math.IsNaN(e.T) {
			e.P = 2 * student.CDF(-math.Abs(e.T))
		}
		estimates = append(estimates, e)
	}
	return estimates, nil
}
