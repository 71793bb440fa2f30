package model

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/optmath/optmath/internal/check"
)

// Normal stands for the degrees of freedom where the variance is known or the
// sample counts as large. Tests then use z in place of Student's t.
const Normal = -1

// Parameters is what a fit knows of its parameters.
type Parameters struct {
	// Names may be nil, for b0, b1, …
	Names  []string
	Values []float64
	// StandardErrors is NaN for a parameter that the data do not determine. If it
	// is nil, the errors come from Covariance, which may be nil too.
	StandardErrors []float64
	Covariance     *mat.SymDense
	// DegreesOfFreedom is that of the residuals, or Normal.
	DegreesOfFreedom int
}

// Estimate is what the data say of one parameter. Without a standard error, all
// figures but Value are NaN.
type Estimate struct {
	Name                 string
	Value, StandardError float64
	T, P                 float64 // t or z, and the two-sided test that the parameter is 0
	Low, High            float64 // the confidence interval
}

// Table returns the estimates, with intervals at a confidence level such as 0.95.
func (p Parameters) Table(confidence float64) (*Table, error) {
	critical, err := CriticalValue(confidence, p.DegreesOfFreedom)
	if err != nil {
		return nil, err
	}
	standardErrors, n := p.standardErrors(), len(p.Values)
	if p.Names != nil && len(p.Names) != n || standardErrors != nil && len(standardErrors) != n {
		return nil, check.BadInput("there are %d values, but %d names and %d standard errors", n, len(p.Names), len(standardErrors))
	}
	t := &Table{Estimates: make([]Estimate, n), Confidence: confidence, DegreesOfFreedom: p.DegreesOfFreedom, hasErrors: standardErrors != nil}
	for j, value := range p.Values {
		e := Estimate{Value: value, StandardError: math.NaN()}
		if p.Names != nil {
			e.Name = p.Names[j]
		} else {
			e.Name = fmt.Sprint("b", j)
		}
		if standardErrors != nil {
			e.StandardError = standardErrors[j]
		}
		e.T, e.Low, e.High = value/e.StandardError, value-critical*e.StandardError, value+critical*e.StandardError
		e.P = twoSidedP(e.T, p.DegreesOfFreedom)
		t.Estimates[j] = e
	}
	return t, nil
}

func (p Parameters) standardErrors() []float64 {
	if p.StandardErrors != nil || p.Covariance == nil {
		return p.StandardErrors
	}
	roots := make([]float64, p.Covariance.SymmetricDim())
	for j := range roots {
		roots[j] = math.Sqrt(p.Covariance.At(j, j))
	}
	return roots
}

// Correlations scales a covariance matrix to a diagonal of ones. Of nil it returns nil.
func Correlations(covariance *mat.SymDense) *mat.SymDense {
	if covariance == nil {
		return nil
	}
	deviations := Parameters{Covariance: covariance}.standardErrors()
	correlations := mat.NewSymDense(len(deviations), nil)
	for i := range deviations {
		for j := i; j < len(deviations); j++ {
			correlations.SetSym(i, j, max(-1, min(covariance.At(i, j)/deviations[i]/deviations[j], 1)))
		}
	}
	return correlations
}

// CriticalValue returns how many standard errors an interval reaches to each
// side, such as 1.96 for 0.95 and [Normal]. With no degree of freedom it is NaN.
func CriticalValue(confidence float64, degreesOfFreedom int) (float64, error) {
	tail := (1 - confidence) / 2
	switch {
	case !(0 < confidence && confidence < 1):
		return 0, check.BadInput("the confidence level must lie between 0 and 1, got %g", confidence)
	case degreesOfFreedom == Normal:
		return -distuv.UnitNormal.Quantile(tail), nil
	case degreesOfFreedom <= 0:
		return math.NaN(), nil
	}
	return -distuv.StudentsT{Sigma: 1, Nu: float64(degreesOfFreedom)}.Quantile(tail), nil
}

func twoSidedP(t float64, degreesOfFreedom int) float64 {
	switch {
	case degreesOfFreedom == Normal:
		return math.Erfc(math.Abs(t) / math.Sqrt2)
	case degreesOfFreedom <= 0 || math.IsNaN(t):
		return math.NaN()
	}
	return 2 * distuv.StudentsT{Sigma: 1, Nu: float64(degreesOfFreedom)}.CDF(-math.Abs(t))
}

// InformationCriteria returns Akaike's, 2k − 2·ln L, and the Bayesian one,
// k·ln n − 2·ln L, for a fit of k parameters to n rows. Lower is better.
func InformationCriteria(logLikelihood float64, parameters, rows int) (aic, bic float64) {
	k := float64(parameters)
	return 2*k - 2*logLikelihood, k*math.Log(float64(rows)) - 2*logLikelihood
}

// GaussianLogLikelihood returns ln L of a least-squares fit whose noise has the
// variance that fits best. The weights are inverse variances up to a factor, and
// logWeights is Σ ln wᵢ, or 0 without them.
func GaussianLogLikelihood(residualNorm float64, rows int, logWeights float64) float64 {
	n := float64(rows)
	return logWeights/2 - n*math.Log(residualNorm) - n/2*(1+math.Log(2*math.Pi/n))
}
