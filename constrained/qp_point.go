package constrained

import (
	"fmt"
	"math"
	"strconv"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/run"
)

// qpPoint is a candidate solution. Its vectors are laid out by constraint.
type qpPoint struct {
	QPSolution
	values      []float64 // RowValues, then X
	multipliers []float64 // Y, then Z
}

func (d *qpData) newPoint(method QPMethod) *qpPoint {
	m, n := d.m, d.n
	block := make([]float64, 2*(m+n))
	p := &qpPoint{values: block[: m+n : m+n], multipliers: block[m+n:]}
	p.Method, p.RowValues, p.X, p.Y, p.Z = method, p.values[:m:m], p.values[m:], p.multipliers[:m:m], p.multipliers[m:]
	return p
}

// origin is the point to report when there is no other: 0, moved within the bounds.
func (d *qpData) origin(method QPMethod) *qpPoint {
	p := d.newPoint(method)
	d.examine(p)
	return p
}

// err is the largest relative error in the evidence.
func (p *qpPoint) err() float64 {
	_, worst := p.KKT.Worst()
	if math.IsNaN(p.Gap) || !check.Finite(p.F) {
		return math.Inf(1)
	}
	return max(worst.Relative, p.Gap)
}

func (p *qpPoint) finish(monitor *run.Monitor, status optmath.Status, message string) (*QPSolution, error) {
	p.Outcome = optmath.Outcome{Status: status, Message: message, Iterations: monitor.Iterations}
	return &p.QPSolution, p.Err()
}

var defaultToleranceText = fmt.Sprint(DefaultTolerance)

func (p *qpPoint) converged(monitor *run.Monitor, caveat string) (*QPSolution, error) {
	// Sprintf would take a tenth of a small problem's time.
	text := append(make([]byte, 0, 128), "the KKT conditions hold and the duality gap is closed, to a relative "...)
	text = append(strconv.AppendFloat(text, p.err(), 'g', 2, 64), " (tolerance "...)
	if monitor.Tolerance == DefaultTolerance {
		text = append(text, defaultToleranceText...)
	} else {
		text = strconv.AppendFloat(text, monitor.Tolerance, 'g', -1, 64)
	}
	text = append(text, ')')
	return p.finish(monitor, optmath.Converged, string(append(text, caveat...)))
}

// giveUp ends a run that has no answer, naming the worst of the evidence.
func (p *qpPoint) giveUp(monitor *run.Monitor) (solution *QPSolution, err error) {
	condition, worst := p.KKT.Worst()
	measure := "residual of " + string(condition)
	if p.Gap > worst.Relative {
		measure = "duality gap"
	}
	shortfall := fmt.Sprintf("the relative %s is %.2g (tolerance %g)", measure, p.err(), monitor.Tolerance)
	if !monitor.Exhausted() {
		return p.finish(monitor, optmath.Stalled, "rounding allows no more progress; "+shortfall)
	}
	p.Outcome, err = monitor.GiveUp("%s", shortfall)
	return &p.QPSolution, err
}

// iteration describes the point last examined.
func (d *qpData) iteration(p *qpPoint) optmath.Iteration {
	return optmath.Iteration{
		X: p.X, F: p.F, Gradient: d.gradient, Gap: p.Gap, Method: string(p.Method),
		GradNorm: p.KKT.Stationarity.Absolute, Infeasibility: p.KKT.PrimalFeasibility.Absolute,
	}
}
