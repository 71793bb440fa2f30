package linreg

import (
	"errors"
	"fmt"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/lsq"
)

// normalEquation sets the gradient of ‖y − Xβ‖² + ridge·‖β‖² to 0, which gives
//
//	(XᵀX + ridge·I)β = Xᵀy
//
// and solves that by Cholesky in float64, as the textbook does.
func (f *fitter) normalEquation(scan lsq.Scan) (*lsq.Solution, error) {
	sums, err := f.problem(lsq.Normal).SumNormalEquation(f.ctx, scan) // XᵀX and Xᵀy
	defer sums.Release()
	if err != nil {
		return nil, err
	}
	cholesky, err := sums.CholeskyOfXtX(f.ctx) // XᵀX + ridge·I = RᵀR
	if err != nil {
		return nil, err
	}
	beta := cholesky.Solve(sums.Xty()) // Rᵀz = Xᵀy, and then Rβ = z
	return sums.Assess(f.ctx, &f.monitor, beta)
}

// judgeNormal says what the normal equation has cost. Forming XᵀX squares the
// condition number, so it can be singular even where the columns are independent.
// Only the automatic method can tell which.
func (f *fitter) judgeNormal(solve solver) (*Model, error) {
	s, err := solve(lsq.Normal)
	if err != nil && !errors.Is(err, lsq.ErrSingular) {
		return f.interrupted(s, err)
	}
	if s == nil || s.Unresolved {
		exact, err := solve(lsq.Automatic)
		switch {
		case err != nil:
			return f.interrupted(exact, err)
		case len(exact.Dependent) > 0:
			return f.judge(exact, "XᵀX is singular, so the default method took over: ")
		case s == nil:
			return f.finish(f.modelOf(exact), optmath.Stalled,
				"XᵀX is singular in float64 although the columns are independent, since it squares their condition number of about %.0e; "+
					"the coefficients are the default method's", exact.Condition)
		}
	}
	const noticeableError, noticeableCondition = 1e-12, 100
	if s.Error > noticeableError && s.Condition > noticeableCondition {
		return f.judge(s, fmt.Sprintf("XᵀX, with a condition number of about %.0e, has cost %d of 16 digits: ",
			s.Condition*s.Condition, allDigits-digits(s.Error)))
	}
	return f.judge(s, "")
}
