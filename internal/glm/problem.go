package glm

import (
	"cmp"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/internal/run"
)

// Data is what a model is fitted to. It is only read.
type Data struct {
	X       *rows.Matrix
	Weights []float64 // or nil

	// A regression has Y. A classifier has each row's Class, below Classes.
	Y       []float64
	Class   []uint16
	Classes int

	NoIntercept bool
	// Standardize makes the penalty refer to columns of deviation 1.
	Standardize bool
	Ridge       float64
}

// Problem is the data, made ready for any number of fits. It is not safe for concurrent use.
type Problem struct {
	design
	loss      loss
	outputs   int
	intercept bool
	monitor   *run.Monitor

	// The weights are read times perWeight, which brings them near 1, and then add up to total.
	weights          []float64
	perWeight, total float64
	// y is read as (y − yShift)/yUnit.
	yShift, yUnit float64

	// The penalty falls on θⱼ·factor[j].
	factor []float64
	ridge  float64
	// damping is added to the curvature of each sample while Newton's steps overshoot.
	damping float64

	// A sample of the rows is one block in every stride.
	blockRows, stride int
	blocks            []*block
	null              *point
	products          []float64 // scratch
	laidOut           predictor // for the pass that is under way
	passes            *float64  // over the data, where a sample counts as its share
}

// New checks the data, and surveys them. The monitor governs every fit.
func New(data Data, monitor *run.Monitor) (*Problem, error) {
	p := &Problem{
		design: design{x: data.X}, outputs: 1, intercept: !data.NoIntercept, monitor: monitor,
		weights: data.Weights, yUnit: 1, ridge: data.Ridge, stride: 1, passes: new(float64), blockRows: blockRows(data.X),
	}
	if data.Classes > 2 {
		p.outputs = data.Classes
	}
	const vectors = 12 // of unknowns, that a solver keeps
	if err := cmp.Or(p.sumWeights(), monitor.Fits(vectors*p.outputs, p.width(), "leave out the columns that are empty")); err != nil {
		return nil, err
	}
	leastScale := 0.0
	if !data.Standardize {
		leastScale = math.Sqrt(data.Ridge * p.perWeight)
	}
	if err := p.survey(leastScale); err != nil {
		return nil, err
	}
	if p.factor = reciprocals(p.Scale); data.Standardize {
		p.factor = p.deviation
	}
	var err error
	if data.Classes == 0 {
		p.loss, err = p.newSquares(data.Y)
	} else {
		p.loss = p.newClassLoss(data.Class, data.Classes)
	}
	return p, err
}

func (p *Problem) sumWeights() error {
	p.perWeight, p.total = 1, float64(p.x.Rows)
	if p.weights == nil {
		return nil
	}
	if err := check.Vector("Options.Weights", p.weights, p.x.Rows); err != nil {
		return err
	}
	if least := slices.Min(p.weights); least < 0 {
		return check.BadInput("a weight must not be negative, got %g", least)
	}
	largest := kernel.MaxAbs(p.weights)
	if largest == 0 {
		return check.BadInput("every weight is 0, so no row is left to fit")
	}
	p.perWeight, p.total = 1/powerOfTwo(largest), 0
	for _, w := range p.weights {
		p.total += w * p.perWeight
	}
	return nil
}

func (p *Problem) weight(row int) float64 {
	if p.weights == nil {
		return 1
	}
	return p.weights[row] * p.perWeight
}

// firstCounted returns the first of the heaviest rows.
func (p *Problem) firstCounted() int {
	if p.weights == nil {
		return 0
	}
	return slices.Index(p.weights, slices.Max(p.weights))
}

// width is the number of coordinates of one output, and size that of all.
func (p *Problem) width() int { return 1 + p.x.Cols }
func (p *Problem) size() int  { return p.outputs * p.width() }

// used reports whether place j of an output can be other than 0. A constant column adds nothing to an intercept.
func (p *Problem) used(j int) bool {
	if j == 0 {
		return p.intercept
	}
	return p.deviation[j-1] > 0
}

func (p *Problem) proceed() bool { return !p.monitor.Canceled() }

// inUserUnits converts a value of the objective.
func (p *Problem) inUserUnits(value float64) float64 { return value / p.perWeight * p.yUnit * p.yUnit }

// point is θ with the loss and its gradient there, without the penalty.
type point struct {
	theta, grad []float64
	loss        float64
}

func (p *Problem) newPoint() *point {
	return &point{theta: make([]float64, p.size()), grad: make([]float64, p.size())}
}

func (at *point) clone() *point {
	return &point{slices.Clone(at.theta), slices.Clone(at.grad), at.loss}
}

// nullTheta returns the best model that has only intercepts.
func (p *Problem) nullTheta() []float64 {
	theta := make([]float64, p.size())
	if p.intercept {
		for k := range p.outputs {
			theta[k*p.width()] = p.loss.nullIntercept(k)
		}
	}
	return theta
}

// nullPoint returns that model evaluated. It must not be changed.
func (p *Problem) nullPoint() *point {
	if p.null == nil {
		p.null = &point{theta: p.nullTheta(), grad: make([]float64, p.size())}
		p.evaluate(p.null, nil)
	}
	return p.null
}

// Fit is a model in the user's units.
type Fit struct {
	optmath.Outcome
	// Coefficients has a row for each output: its intercept, even if that is held at 0, and then β.
	Coefficients kernel.Matrix
	// Objective is Loss and the penalty. Dual is a lower bound on its minimum, or NaN.
	Objective, Loss, Dual, RelativeGap float64
	// NullLoss is that of the best model with no columns.
	NullLoss float64
	// Passes counts the readings of the data.
	Passes int
}

func (p *Problem) coefficients(theta []float64) kernel.Matrix {
	all := kernel.NewMatrix(p.outputs, p.width())
	for k := range p.outputs {
		row := all.Row(k)
		p.unscale(row, theta[k*p.width():][:p.width()], p.yShift/p.yUnit)
		kernel.Affine(row, p.yUnit, row, 0) // adding 0 leaves no −0
	}
	return all
}

// roundingCost bounds what the loss rises by at its minimum once the intercepts are
// rounded, which for data far from their origin are large.
func (p *Problem) roundingCost(at *point) (cost float64) {
	theta, curvature := at.theta, p.loss.mostCurvature()*p.total
	if !p.quadratic() { // p(1 − p) is below −ln p
		curvature = min(curvature, 2*at.loss)
	}
	p.products = append(p.products[:0], theta[:p.width()]...)
	for row := range slices.Chunk(theta, p.width()) {
		lost := p.unscale(p.products, row, p.yShift/p.yUnit)
		cost += curvature / 2 * lost * lost
	}
	return cost
}

func (p *Problem) fitAt(at *point, b bounds) *Fit {
	return &Fit{
		Coefficients: p.coefficients(at.theta), Loss: p.inUserUnits(at.loss), NullLoss: p.inUserUnits(p.loss.null()),
		Objective: p.inUserUnits(b.primal), Dual: p.inUserUnits(b.dual), RelativeGap: b.gap(), Passes: int(math.Ceil(*p.passes)),
	}
}

// observe shows an iteration, with the coefficients in the user's units.
func (p *Problem) observe(theta []float64, it optmath.Iteration) {
	if !p.monitor.Watched() {
		return
	}
	all := p.coefficients(theta)
	for k := range p.outputs {
		if row := all.Row(k); p.intercept {
			it.X = append(it.X, row...)
		} else {
			it.X = append(it.X, row[1:]...)
		}
	}
	it.F = p.inUserUnits(it.F)
	p.monitor.Observe(it)
}

// goal returns the accuracy to aim for. Where another step costs next to nothing
// it is taken, so that every printed digit of a small model is right.
func (p *Problem) goal() float64 {
	if tolerance := p.monitor.Tolerance; tolerance <= GapTolerance && p.small() {
		return tolerance * GapTolerance
	}
	return p.monitor.Tolerance
}

// small reports whether a step of Newton's method costs next to nothing.
func (p *Problem) small() bool {
	const smallWork = 2e7
	return float64(p.x.Entries())*float64(p.size()*p.outputs) <= smallWork
}
