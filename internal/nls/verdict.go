package nls

import (
	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/run"
)

// judge asks the one judge about the point. It may know a lower one.
func (s *solver) judge(x0 []float64) (optmath.Outcome, []float64) {
	verdict, _ := run.Judge(s.ctx, s.objective(), x0, deriv.Point{X: s.at.x, F: s.at.cost, Grad: s.gradient()}, s.Settings)
	return optmath.Outcome{Status: verdict.Status, Message: verdict.Message}, nil
}
