package linreg

import (
	"errors"
	"fmt"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/lsq"
)

const (
	// Up to this many terms, a matrix with a row for each is cheap however few
	// the samples are, and it tells which coefficients the data determine.
	fewTerms = 256
	// A direct method keeps about this many square matrices.
	squareMatrices = 8
)

var routes = map[Method]lsq.Route{Automatic: lsq.Automatic, Normal: lsq.Normal, QR: lsq.QR, SVD: lsq.SVD}

// solver solves the least-squares problem on some data by a route.
type solver func(lsq.Route) (*lsq.Solution, error)

func (f *fitter) problem(route lsq.Route) lsq.Problem {
	return lsq.Problem{Terms: f.terms, Intercept: !f.NoIntercept, Ridge: f.Ridge, Route: route, WantRoot: f.Covariance || f.Errors != Classical}
}

func (f *fitter) fitsSquare(size int) error {
	if f.monitor.Fits(squareMatrices*size, size, "") == nil {
		return nil
	}
	return f.monitor.Fits(squareMatrices*size, size,
		fmt.Sprintf("that is the room to factorize %d × %d, and Options.Method cg needs none", size, size))
}

func (f *fitter) wide(samples int) bool { return f.terms.Count > max(samples, fewTerms) }

func (f *fitter) inMemory(data lsq.Block) solver {
	samples, _ := data.Dims()
	if !f.wide(samples) {
		return f.scanning(data.Scan, false)
	}
	return func(route lsq.Route) (*lsq.Solution, error) {
		if err := errors.Join(f.fitsSquare(samples), f.fitsTerms(data)); err != nil {
			return nil, err
		}
		if route == lsq.Normal && f.Ridge == 0 {
			return nil, lsq.ErrSingular
		}
		if route == lsq.Normal { // XXᵀ + ridge·I stands in for the larger XᵀX + ridge·I
			route = lsq.Automatic
		}
		return f.problem(route).SolveWide(f.ctx, &f.monitor, data)
	}
}

// fitsTerms refuses powers that would not fit in memory once written out.
func (f *fitter) fitsTerms(data lsq.Block) error {
	if f.terms.Count == f.terms.Features {
		return nil
	}
	samples, _ := data.Dims()
	perRow := f.terms.Count
	if data.X.Sparse != nil {
		perRow = f.Degree * (data.X.Entries()/samples + 1)
	}
	return f.monitor.Fits(samples, perRow, "lower the degree")
}

func (f *fitter) scanning(scan lsq.Scan, slowScan bool) solver {
	f.scan = scan
	return func(route lsq.Route) (*lsq.Solution, error) {
		if err := f.fitsSquare(f.terms.Count); err != nil {
			return nil, err
		}
		if route == lsq.Normal {
			return f.normalEquation(scan)
		}
		return f.problem(route).Solve(f.ctx, &f.monitor, scan, slowScan)
	}
}

// direct fits by a factorization.
func (f *fitter) direct(solve solver) (*Model, error) {
	if f.Method == Normal {
		return f.judgeNormal(solve)
	}
	s, err := solve(routes[f.Method])
	if err != nil {
		return f.interrupted(s, err)
	}
	return f.judge(s, "")
}

// judge calls a solution converged if its error is within the tolerance.
func (f *fitter) judge(s *lsq.Solution, preamble string) (*Model, error) {
	m := f.modelOf(s)
	if !kernel.AllFinite(m.Coef) || !check.Finite(m.Intercept) {
		return nil, check.BadInput("a coefficient is too large for float64: rescale the target or the features")
	}
	if f.Errors != Classical && m.root != nil && m.ResidualSD > 0 {
		if err := f.sandwich(m, s.Root); err != nil {
			return f.interrupted(s, err)
		}
	}
	subject := "the coefficients"
	if len(s.Dependent) > len(s.Constant) && f.Ridge == 0 {
		subject = fmt.Sprintf("the rank is %d of %d, and the coefficients of least norm", s.Rank, s.Rank+len(s.Dependent))
	}
	const evidence = "%s%s have an estimated relative error of %.1g, %s %g"
	if s.Error <= f.monitor.Tolerance {
		return f.finish(m, optmath.Converged, evidence, preamble, subject, s.Error, "within", f.monitor.Tolerance)
	}
	if f.monitor.Exhausted() {
		return f.giveUp(m, evidence, preamble, subject, s.Error, "above", f.monitor.Tolerance)
	}
	return f.finish(m, optmath.Stalled, evidence, preamble, subject, s.Error, "above", f.monitor.Tolerance)
}

// interrupted reports the best solution so far, if it was the context that
// caused err. Any other error leaves no model.
func (f *fitter) interrupted(s *lsq.Solution, err error) (*Model, error) {
	if !f.monitor.Canceled() {
		return nil, err
	}
	if s == nil {
		return f.giveUp(f.newModel(), "there is no fit yet")
	}
	return f.giveUp(f.modelOf(s), "the fit was still being refined")
}

func (f *fitter) finish(m *Model, status optmath.Status, format string, args ...any) (_ *Model, err error) {
	m.Outcome, err = f.monitor.Finish(status, format, args...)
	return m, err
}

func (f *fitter) giveUp(m *Model, format string, args ...any) (_ *Model, err error) {
	m.Outcome, err = f.monitor.GiveUp(format, args...)
	return m, err
}

func (f *fitter) modelOf(s *lsq.Solution) *Model {
	m := f.modelWith(s.Coef)
	m.Intercept, m.Passes = s.Intercept, s.Passes
	m.Rank, m.Dependent, m.Condition, m.SingularValues = s.Rank, s.Dependent, s.Condition, s.SingularValues
	m.Constant, m.Digits = s.Constant, digits(s.Error)
	f.summarize(m, s.Rows, s.Rank, s.ResidualNorm, s.TotalNorm)
	if s.Sensitivity != nil {
		kernel.Scale(s.Sensitivity, m.ResidualSD, s.Sensitivity)
		m.StandardErrors = s.Sensitivity[len(s.Sensitivity)-m.unknowns():]
	}
	if s.Root != nil && m.DegreesOfFreedom > 0 {
		m.root = &lsq.Root{Shift: s.Root.Shift, T: kernel.NewMatrix(s.Root.T.Rows, s.Root.T.Cols)}
		kernel.Scale(m.root.T.Data, m.ResidualSD, s.Root.T.Data)
	}
	if s.Rescaled {
		m.Note = "the columns differ too much in size for a least norm in their own units, so it is that of columns scaled to one size"
	}
	return m
}

// allDigits is how many decimal digits a float64 holds.
const allDigits = 16

func digits(relativeError float64) int {
	if !(relativeError < 1) {
		return 0
	}
	return int(min(math.Round(-10*math.Log10(relativeError))/10, allDigits))
}
