package lsq

import (
	"cmp"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
)

// Loss is a problem as the iterative methods see it: the mean over the samples
// of ½wᵢ(zᵢ·θ − yᵢ)², plus the ridge's share. Here z holds the standardized terms
// and then a 1 for the intercept, y is standardized, and w has the mean 1. A
// dense X is standardized as it is read, so it is never copied.
type Loss struct {
	Samples, Unknowns int
	Scaling           Scaling // the one in use

	x              *rows.Matrix
	y, weights     []float64
	shift, inverse []float64 // z = (x − shift)·inverse for a dense x; a sparse one is already z
	columns        rows.Standardization
	means          []float64 // what is still to be taken from a sparse z to centre it, or nil
	spreads        []float64 // of z
	penalty        []float64 // nil with no ridge
	shared         []float64 // see samplePenalty

	yShift, yScale float64
	totalWeight    float64
	totalNorm      float64
	read           int // samples so far, from the two passes that standardize on
	all            []int
	lanes          []lossLane
}

// Scaling says what a Loss does to the columns.
type Scaling int

// Columns are centred only if there is an intercept.
const (
	Standardized Scaling = iota // centred, and each scaled to the spread 1
	Unscaled                    // left as they are
	// Uniform scales all centred columns alike, so that the least ‖θ‖ is the least
	// ‖β‖. Where their spreads differ too much to converge, it is Standardized.
	Uniform
)

// NewLoss prepares the loss of the rows in b.
func (p Problem) NewLoss(b Block, scaling Scaling) (*Loss, error) {
	x := p.Terms.Expand(b.ByRows())
	l := &Loss{Samples: x.Rows, Unknowns: x.Cols, x: x, columns: x.Standardization(p.Intercept), read: 2 * x.Rows}
	if !kernel.AllFinite(l.columns.Scale) || !kernel.AllFinite(l.columns.Shift) || !kernel.AllFinite(b.Y) {
		return nil, b.notFinite()
	}
	if p.Intercept {
		l.Unknowns++
	}
	if err := l.setTarget(b, p.Intercept, scaling != Unscaled); err != nil {
		return nil, err
	}
	l.setColumns(p.Ridge, scaling)
	if x.Sparse != nil && p.Intercept && scaling != Unscaled {
		l.setMeans()
	}
	l.lanes = make([]lossLane, kernel.Workers())
	for i := range l.lanes {
		l.lanes[i] = lossLane{z: kernel.NewMatrix(lossRows, x.Dense.Cols), grad: make([]float64, l.Unknowns)}
	}
	return l, nil
}

func (l *Loss) setTarget(b Block, intercept, centred bool) error {
	l.totalWeight = float64(l.Samples)
	if b.Weights != nil {
		l.totalWeight, l.weights = kernel.Sum(b.Weights), make([]float64, l.Samples)
		kernel.Scale(l.weights, float64(l.Samples)/l.totalWeight, b.Weights)
	}
	mean := 0.0
	if intercept {
		for i, y := range b.Y {
			mean += b.Weight(i) * (y - b.Y[0])
		}
		mean = b.Y[0] + mean/l.totalWeight
	}
	l.y = make([]float64, l.Samples)
	for i, y := range b.Y {
		l.y[i] = math.Sqrt(b.Weight(i)) * (y - mean)
	}
	l.totalNorm = kernel.Norm(l.y)
	l.yScale = cmp.Or(l.totalNorm/math.Sqrt(l.totalWeight), math.Abs(mean), 1)
	if centred {
		l.yShift = mean
	}
	for i, y := range b.Y {
		l.y[i] = (y - l.yShift) / l.yScale
	}
	return checkTotalWeight(b.Counted(), l.totalWeight)
}

// setColumns counts the ridge in each column's spread, so that the penalty of a
// small column does not make the problem stiff.
func (l *Loss) setColumns(ridge float64, scaling Scaling) {
	root, scale := math.Sqrt(ridge/l.totalWeight), l.columns.Scale
	for j := range scale {
		scale[j] = math.Hypot(scale[j], root)
	}
	common := 1.0
	if scaling == Uniform {
		common, scaling = l.commonScale(ridge)
	}
	l.Scaling, l.shift = scaling, l.columns.Shift
	l.spreads, l.inverse = slices.Repeat([]float64{1}, l.Unknowns), make([]float64, len(scale))
	for j := range scale {
		if scaling != Standardized {
			l.spreads[j], scale[j] = scale[j]/common, common
		}
		l.inverse[j] = 1 / scale[j]
		if ridge > 0 {
			l.penalty = append(l.penalty, (root/scale[j])*(root/scale[j]))
		}
	}
	if scaling == Unscaled {
		clear(l.shift)
	} else if l.x.Sparse != nil {
		l.x = l.x.Standardized(l.columns)
	}
}

// commonScale returns the one scale of Uniform, if that is the better choice.
// A tall design converges far sooner once standardized, and with a ridge it has
// only one solution. A wide one gains little.
func (l *Loss) commonScale(ridge float64) (float64, Scaling) {
	const tallRatio, wideRatio = 1e2, 1e4
	largest, wide := slices.Max(l.columns.Scale), l.x.Cols > l.x.Rows
	if ratio := largest / slices.Min(l.columns.Scale); wide && ratio <= wideRatio || ridge == 0 && ratio <= tallRatio {
		return largest, Uniform
	}
	return 1, Standardized
}

// setMeans centres a sparse x without filling it: (z − means)·θ = z·θ − means·θ.
func (l *Loss) setMeans() {
	l.means = make([]float64, l.x.Cols)
	for i := range l.Samples {
		l.x.AddScaled(l.means, l.Weight(i)/float64(l.Samples), i)
	}
}

// GradientNorm returns the norm that a gradient would have with columns of spread 1,
// which does not depend on their units.
func (l *Loss) GradientNorm(grad []float64) float64 {
	squares := 0.0
	for j, g := range grad {
		squares += (g / l.spreads[j]) * (g / l.spreads[j])
	}
	return math.Sqrt(squares)
}

// LeastCurvature returns what the ridge alone gives in every direction, in the
// units of GradientNorm. The distance to the solution is at most GradientNorm divided by it.
func (l *Loss) LeastCurvature() float64 {
	if l.penalty == nil {
		return 0
	}
	least := 1.0 // of the intercept
	for j, penalty := range l.penalty {
		least = min(least, penalty/(l.spreads[j]*l.spreads[j]))
	}
	return least
}

// Objective turns a value of the loss into the problem's objective.
func (l *Loss) Objective(loss float64) float64 { return 2 * loss * l.totalWeight * l.yScale * l.yScale }

// Norms returns the norm of the residuals at θ, where the loss has the given
// value, and that of the residuals with no terms.
func (l *Loss) Norms(theta []float64, loss float64) (residual, total float64) {
	squares := 2 * loss
	for j, penalty := range l.penalty {
		squares -= penalty * theta[j] * theta[j]
	}
	return l.yScale * math.Sqrt(max(squares, 0)*l.totalWeight), l.totalNorm
}

// Unscale stores θ in coef in the user's units, and returns the intercept.
func (l *Loss) Unscale(coef, theta []float64) (intercept float64) {
	kernel.Scale(coef, l.yScale, theta[:len(coef)])
	if l.Unknowns > len(coef) {
		intercept = l.yShift + l.yScale*(theta[len(coef)]-kernel.Dot(l.means, theta[:len(l.means)]))
	}
	return l.columns.Unscale(coef, intercept)
}

// Length returns the norm that θ would have with columns of spread 1.
func (l *Loss) Length(theta []float64) float64 {
	scaled := make([]float64, len(theta))
	kernel.Mul(scaled, theta, l.spreads)
	return kernel.Norm(scaled)
}

// Passes returns how many times the samples have been read.
func (l *Loss) Passes() int { return l.read / l.Samples }
