package curvefit

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nls"
	"github.com/optmath/optmath/model"
)

// UnknownRank is the rank of a large sparse problem, or of a fit that was interrupted.
const UnknownRank = -1

// Model is a fitted curve, with the evidence for it. Sums of squares are weighted, and a
// figure that is not defined for the fit is NaN.
type Model struct {
	optmath.Outcome
	// Parameters holds their names, values, standard errors and covariance. Its Table
	// method adds intervals and tests. The errors are those of the curve's linearization.
	model.Parameters

	// Columns names those of the X from which a typed model predicts.
	Columns []string

	Rows                    int     // without those of weight 0
	Objective               float64 // the sum of squares, or of Huber's loss
	ResidualSD              float64 // the root of the sum of squares over the degrees of freedom
	RSquared                float64 // 1 − Σ(y − ŷ)²/Σ(y − ȳ)²
	LogLikelihood, AIC, BIC float64
	Outliers                int // the rows beyond Huber's threshold

	// Rank counts the combinations of parameters that the data determine. Undetermined lists
	// the parameters that can move without changing the fit, and Held those that constraints fix.
	Rank               int
	Undetermined, Held []int
	// Runaways lists the parameters that run away to a limit, in a fit that has diverged.
	Runaways []int
	// Active names the constraints, other than bounds, that hold with equality.
	Active []string

	// Starts counts the descents of a search, and Reached those that ended at this fit.
	Starts, Reached int
	Method          Method
	// Evaluations counts passes over the rows: in Func all, and in Grad those with derivatives.
	Evaluations optmath.Evaluations

	bind     func(x kernel.Matrix) (boundCurve, error)
	features int
	root     kernel.Matrix // rootᵀ·root is the covariance
	squares  float64
	typed    *formula.Model // nil for a model written in Go
}

// Value returns the parameter with a name, or NaN if there is none.
func (m *Model) Value(name string) float64 {
	for j, own := range m.Names {
		if own == name {
			return m.Values[j]
		}
	}
	return math.NaN()
}

// Predict returns the curve's value for each row of x. That is NaN outside its domain.
func (m *Model) Predict(ctx context.Context, x mat.Matrix) ([]float64, error) {
	curve, rows, err := m.at(x)
	if err != nil {
		return nil, err
	}
	const block = 4096
	predicted := make([]float64, rows)
	for from := 0; from < rows && ctx.Err() == nil; from += block {
		curve.evaluate(predicted[from:min(from+block, rows)], nil, m.Values, from)
	}
	return predicted, model.Canceled(ctx)
}

// Intervals returns the curve's value for each row of x, with its confidence band and the
// interval of a new observation. Where the rows had weights, that is one of weight 1. Where they had
// known deviations, the new observation's is not known, and its interval is NaN.
func (m *Model) Intervals(ctx context.Context, x mat.Matrix, confidence float64) ([]model.Interval, error) {
	reach, err := model.CriticalValue(confidence, m.DegreesOfFreedom)
	if err != nil {
		return nil, err
	}
	curve, rows, err := m.at(x)
	if err != nil {
		return nil, err
	}
	noise := m.ResidualSD
	if m.DegreesOfFreedom == model.Normal {
		noise = math.NaN()
	}
	p := &nls.Problem{Rows: rows, Parameters: len(m.Values), Evaluate: curve.evaluate}
	curve.describe(p)
	intervals, along := make([]model.Interval, rows), make([]float64, m.root.Rows)
	p.EachSlope(ctx, m.Values, m.StandardErrors, func(row int, value float64, slope []float64) {
		deviation := math.NaN()
		if m.StandardErrors != nil {
			kernel.MulVec(along, m.root, slope)
			deviation = kernel.Norm(along)
		}
		band, scatter := reach*deviation, reach*math.Hypot(deviation, noise)
		intervals[row] = model.Interval{Value: value, MeanLow: value - band, MeanHigh: value + band, Low: value - scatter, High: value + scatter}
	})
	return intervals, model.Canceled(ctx)
}

func (m *Model) at(x mat.Matrix) (curve boundCurve, rows int, err error) {
	if m.bind == nil {
		return nil, 0, check.BadInput("only a fitted curve can predict")
	}
	data, err := denseRows(x, 0)
	if err != nil {
		return nil, 0, err
	}
	if data.Cols != m.features {
		return nil, 0, check.BadInput("X has %d columns, but the curve was fitted to %d", data.Cols, m.features)
	}
	curve, err = m.bind(data)
	return curve, data.Rows, err
}
