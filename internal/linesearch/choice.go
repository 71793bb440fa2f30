package linesearch

import (
	"cmp"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/names"
)

// Rules lists the line searches that can be asked for.
func Rules() []string {
	return []string{string(optmath.Backtracking), string(optmath.Exact), string(optmath.Wolfe)}
}

// Check refuses a line search that is unknown, or whose constants allow no step.
func Check(choice optmath.LineSearch) error {
	const slowestShrink = 0.999 // so that a search ends within a million trials
	switch rule := choice.Rule; {
	case rule == "" && choice != optmath.LineSearch{}:
		return check.BadInput("the constants of a line search need its Rule")
	case rule != "" && rule != optmath.Backtracking && rule != optmath.Wolfe && rule != optmath.Exact:
		return check.BadInput("%w", names.Unknown("line search", string(rule), Rules()))
	case !(choice.C1 >= 0 && choice.C1 < 1):
		return check.BadInput("the line search's constant c1 must lie between 0 and 1, got %g", choice.C1)
	case choice.C2 != 0 && !(choice.C2 > cmp.Or(choice.C1, sufficientDecrease) && choice.C2 < 1):
		return check.BadInput("the line search's constant c2 must lie between c1 = %g and 1, got %g", cmp.Or(choice.C1, sufficientDecrease), choice.C2)
	case !(choice.Rho >= 0 && choice.Rho <= slowestShrink):
		return check.BadInput("the line search's factor rho must lie between 0 and %g, got %g", slowestShrink, choice.Rho)
	case !(choice.First >= 0) || math.IsInf(choice.First, 1):
		return check.BadInput("the line search's first step must be positive and finite, got %g", choice.First)
	}
	return nil
}

// By runs the search that was chosen. The step and the curvature are the method's
// own, for what the choice leaves open.
func (l *Search) By(choice optmath.LineSearch, to, from *deriv.Point, direction []float64, step, curvature float64) (taken float64, ok bool) {
	l.decrease, l.shrink = choice.C1, choice.Rho
	switch choice.Rule {
	case optmath.Backtracking:
		return l.Backtrack(to, from, direction, cmp.Or(choice.First, 1))
	case optmath.Wolfe:
		if curvature <= choice.C1 {
			curvature = (1 + choice.C1) / 2
		}
		return l.Wolfe(to, from, direction, cmp.Or(choice.First, step), cmp.Or(choice.C2, curvature))
	}
	return l.Exact(to, from, direction, cmp.Or(choice.First, step))
}
