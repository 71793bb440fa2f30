package linreg

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/lsq"
)

// Accumulator fits rows that are seen only once. It keeps XᵀX and Xᵀy to about
// 30 digits, which is enough for 13 correct digits up to a condition number
// near 1e7. Beyond that its fit says so, and [FitStream] does better.
//
// It is not safe for concurrent use: give each goroutine its own, and merge them.
type Accumulator struct {
	template fitter
	moments  *lsq.Moments
}

// NewAccumulator returns an accumulator with no rows. The options may be nil;
// their method must be the automatic one.
func NewAccumulator(features int, options *Options) (*Accumulator, error) {
	f, err := newStreamFitter(context.Background(), features, options)
	if err != nil {
		return nil, err
	}
	if f.Method != Automatic {
		return nil, check.BadInput("an accumulator has only the automatic method, not %s", f.Method)
	}
	if f.Errors != Classical {
		return nil, check.BadInput("Options.Errors needs a second pass over the rows: use FitStream")
	}
	if err := f.fitsSquare(f.terms.Count); err != nil {
		return nil, err
	}
	f.Indicators = slices.Clone(f.Indicators)
	f.survey = newSurvey(&f.Options)
	return &Accumulator{template: *f, moments: lsq.NewMoments(f.terms, !f.NoIntercept)}, nil
}

// Add takes in a block of rows. The weights may be nil. After an error, the
// accumulator is as it was.
func (a *Accumulator) Add(x mat.Matrix, y, weights []float64) error {
	block, err := a.template.nextBlock(x, y, weights)
	if err != nil {
		return err
	}
	if err := a.template.terms.CheckFinite(block); err != nil {
		return err
	}
	a.template.survey.add(block)
	return a.moments.Add(context.Background(), block.Scan)
}

// Merge takes in the rows that other has seen, and leaves other as it is.
func (a *Accumulator) Merge(other *Accumulator) error {
	if other == nil || !a.template.terms.Equal(other.template.terms) || a.template.NoIntercept != other.template.NoIntercept {
		return check.BadInput("accumulators can be merged only if they have the same terms and intercept")
	}
	a.moments.Merge(other.moments)
	a.template.survey.merge(other.template.survey)
	return nil
}

// Rows returns the number of rows so far, without those of weight 0.
func (a *Accumulator) Rows() int { return a.moments.Rows }

// Fit returns the fit to the rows so far. More can be added afterwards.
func (a *Accumulator) Fit(ctx context.Context) (*Model, error) {
	f, err := newFitter(ctx, a.template.terms.Features, a.template.Options)
	if err != nil {
		return nil, err
	}
	f.survey = a.template.survey
	return f.direct(func(route lsq.Route) (*lsq.Solution, error) {
		return f.problem(route).SolveMoments(ctx, &f.monitor, a.moments)
	})
}
