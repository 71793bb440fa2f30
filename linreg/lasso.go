package linreg

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/glm"
	"github.com/optmath/optmath/internal/lsq"
)

// The textbook's methods for a lasso, to watch beside the default, which is
// coordinate descent. They iterate on standardized columns.
const (
	ISTA  Method = "ista"  // a gradient step, and then the soft threshold
	FISTA Method = "fista" // the same with Nesterov's momentum
	ADMM  Method = "admm"  // a ridge fit and the soft threshold by turns
)

// LassoMethods lists them.
func LassoMethods() []Method { return []Method{ISTA, FISTA, ADMM} }

func (m Method) proximal() bool { return slices.Contains(LassoMethods(), m) }

var (
	lassoLimits    = optmath.Settings{Tolerance: glm.GapTolerance, MaxIterations: glm.MostIterations}
	proximalLimits = optmath.Settings{Tolerance: glm.GapTolerance, MaxIterations: 100_000}
)

func (o *Options) checkLasso() error {
	switch {
	case o.Lasso == 0 && o.Method.proximal():
		return check.BadInput("the method %s needs a positive Options.Lasso", o.Method)
	case o.Lasso > 0 && o.Method != Automatic && !o.Method.proximal():
		return check.BadInput("the method %s cannot fit a lasso; use the default, ista, fista or admm", o.Method)
	}
	return notNegative("the lasso", o.Lasso)
}

func (f *fitter) lassoProblem(data lsq.Block) (*glm.Problem, error) {
	if f.Degree > 1 {
		if err := cmp.Or(f.terms.CheckFinite(data), f.fitsTerms(data)); err != nil {
			return nil, err
		}
	}
	return glm.New(glm.Data{
		X: f.terms.Expand(data.ByRows()), Y: data.Y, Weights: data.Weights,
		NoIntercept: f.NoIntercept, Standardize: f.Standardize, Ridge: f.Ridge,
	}, &f.monitor)
}

func (f *fitter) lasso(data lsq.Block) (*Model, error) {
	problem, err := f.lassoProblem(data)
	if err != nil {
		return nil, err
	}
	if f.Method == Automatic {
		fit, err := problem.Penalized(f.Lasso)
		return f.lassoModel(fit, f.Lasso, data), err
	}
	var fit *glm.Fit
	lesson := problem.NewLesson(f.Lasso, !f.NoScaling, nil)
	if f.Method == ADMM {
		fit, err = lesson.ADMM(f.ctx, f.Rate, f.Epochs)
	} else {
		fit, err = lesson.Proximal(f.ctx, f.Method == FISTA, f.Rate, f.Epochs)
	}
	if fit == nil {
		return nil, err
	}
	m := f.lassoModel(fit, f.Lasso, data)
	m.Rate = lesson.Rate
	return m, err
}

// lassoModel counts a degree of freedom for each coefficient that is not 0
// (H. Zou, T. Hastie and R. Tibshirani, Ann. Stat. 35, 2007).
func (f *fitter) lassoModel(fit *glm.Fit, lasso float64, data lsq.Block) *Model {
	m := f.modelWith(fit.Coefficients.Data[1:])
	m.Outcome, m.Intercept, m.Lasso, m.Passes = fit.Outcome, fit.Coefficients.Data[0], lasso, fit.Passes
	f.summarize(m, data.Counted(), m.unknowns()-len(m.Coef)+m.NonZero(), math.Sqrt(fit.Loss), math.Sqrt(fit.NullLoss))
	m.Objective, m.Dual, m.RelativeGap = fit.Objective, fit.Dual, fit.RelativeGap
	return m
}

// NonZero counts the entries of Coef that are not 0.
func (m *Model) NonZero() (count int) {
	for _, v := range m.Coef {
		if v != 0 {
			count++
		}
	}
	return count
}

// PathLength is the number of lassos that [Path] chooses.
const PathLength = glm.PathLength

// Lassos returns [PathLength] values for [Path]. They fall by a constant factor,
// from the least lasso at which every coefficient is 0 to a ten-thousandth of
// that, or to a hundredth if there are no more rows than terms.
func Lassos(ctx context.Context, x mat.Matrix, y []float64, options *Options) ([]float64, error) {
	_, _, problem, err := startPath(ctx, x, y, options)
	if err != nil {
		return nil, err
	}
	return problem.Lassos()
}

func startPath(ctx context.Context, x mat.Matrix, y []float64, options *Options) (*fitter, lsq.Block, *glm.Problem, error) {
	o := *cmp.Or(options, &Options{})
	o.Lasso = 1 // for the limits and checks of a lasso
	f, data, err := startFit(ctx, x, y, o)
	if err != nil {
		return nil, data, nil, err
	}
	problem, err := f.lassoProblem(data)
	return f, data, problem, err
}

// Path yields the fit for each of the lassos in turn, or for those of [Lassos] if
// they are nil. The default method starts each from the one before, which is
// fastest if they fall. Each model comes with its own gap and error, as from [Fit].
// Bad input, which has no model, and the end of the context end the path.
func Path(ctx context.Context, x mat.Matrix, y, lassos []float64, options *Options) iter.Seq2[*Model, error] {
	return func(yield func(*Model, error) bool) {
		f, data, problem, err := startPath(ctx, x, y, options)
		lassos := slices.Clone(lassos)
		if err == nil && lassos == nil {
			lassos, err = problem.Lassos()
		}
		if err != nil {
			yield(nil, err)
			return
		}
		var warm *glm.PathSolver
		if f.Method == Automatic {
			warm = problem.Path(lassos)
		}
		for k, lasso := range lassos {
			var m *Model
			if warm.Has(k) {
				var fit *glm.Fit
				fit, err = warm.Next()
				m = f.lassoModel(fit, lasso, data)
			} else {
				o := f.Options
				o.Lasso = lasso
				m, err = Fit(ctx, x, y, &o)
			}
			if !yield(m, err) || m == nil || m.Status == optmath.Canceled {
				return
			}
		}
	}
}
