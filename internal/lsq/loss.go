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
	Passes            int // the readings of all samples by its own methods

	x              *rows.Matrix
	y, weights     []float64
	shift, inverse []float64 // z = (x − shift)·inverse for a dense x; a sparse one is already z
	columns        rows.Standardization
	spreads        []float64 // of z
	penalty        []float64 // nil with no ridge

	yShift, yScale float64
	totalWeight    float64
	totalNorm      float64
	all            []int
	lanes          []lossLane
}

// lossRows is how many rows are standardized before they join the gradient.
const lossRows = 16

// lossLane is one thread's workspace.
type lossLane struct {
	z       kernel.Matrix     // with no columns if x is sparse
	pulls   [lossRows]float64 // each row's multiple in the gradient
	grad    []float64
	squares float64
}

// NewLoss prepares the loss of the rows in b. Unless scaled is set, θ is in the
// units of the columns.
func (p Problem) NewLoss(b Block, scaled bool) (*Loss, error) {
	x := p.Terms.Expand(b.ByRows())
	l := &Loss{Samples: x.Rows, Unknowns: x.Cols, x: x, columns: x.Standardization(p.Intercept), Passes: 2}
	if !kernel.AllFinite(l.columns.Scale) || !kernel.AllFinite(l.columns.Shift) || !kernel.AllFinite(b.Y) {
		return nil, b.notFinite()
	}
	if p.Intercept {
		l.Unknowns++
	}
	if err := l.setTarget(b, p.Intercept, scaled); err != nil {
		return nil, err
	}
	l.setColumns(p.Ridge, scaled)
	l.lanes = make([]lossLane, kernel.Workers())
	for i := range l.lanes {
		l.lanes[i] = lossLane{z: kernel.NewMatrix(lossRows, x.Dense.Cols), grad: make([]float64, l.Unknowns)}
	}
	return l, nil
}

func (l *Loss) setTarget(b Block, intercept, scaled bool) error {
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
	if scaled {
		l.yShift = mean
	}
	for i, y := range b.Y {
		l.y[i] = (y - l.yShift) / l.yScale
	}
	return checkTotalWeight(b.Counted(), l.totalWeight)
}

// setColumns counts the ridge in each column's spread, so that the penalty of a
// small column does not make the problem stiff.
func (l *Loss) setColumns(ridge float64, scaled bool) {
	root, scale := math.Sqrt(ridge/l.totalWeight), l.columns.Scale
	l.spreads, l.inverse = slices.Repeat([]float64{1}, l.Unknowns), make([]float64, len(scale))
	for j := range scale {
		scale[j] = math.Hypot(scale[j], root)
		if !scaled {
			l.spreads[j], scale[j], l.columns.Shift[j] = scale[j], 1, 0
		}
		l.inverse[j] = 1 / scale[j]
		if ridge > 0 {
			l.penalty = append(l.penalty, (root/scale[j])*(root/scale[j]))
		}
	}
	l.shift = l.columns.Shift
	if l.x.Sparse != nil && scaled {
		l.x = l.x.Standardized(l.columns)
	}
}

// Batch returns the mean loss of some samples at θ, and stores its gradient.
func (l *Loss) Batch(grad, theta []float64, batch []int) float64 {
	return l.mean(grad, theta, batch, 1)
}

// Full is Batch for all samples.
func (l *Loss) Full(grad, theta []float64) float64 { return l.mean(grad, theta, l.pass(), 1) }

// Curve stores the Hessian's product with v, which is the gradient at v for y = 0.
func (l *Loss) Curve(dst, v []float64) { l.mean(dst, v, l.pass(), 0) }

func (l *Loss) pass() []int {
	for l.all = slices.Grow(l.all, l.Samples-len(l.all)); len(l.all) < l.Samples; {
		l.all = append(l.all, len(l.all))
	}
	l.Passes++
	return l.all
}

// Prefetch starts to bring a sample into the cache.
func (l *Loss) Prefetch(i int) {
	_, row := l.x.Row(i)
	kernel.Prefetch(row)
	kernel.Prefetch(l.y[i : i+1])
}

// mean is Batch for the targets yShare·y.
func (l *Loss) mean(grad, theta []float64, batch []int, yShare float64) float64 {
	const sharedEntries = 1 << 16
	share := 1 / float64(len(batch))
	var squares float64
	if len(batch) > 1 && len(batch)*(l.x.Entries()/l.Samples+1) >= sharedEntries {
		squares = l.sumInLanes(grad, theta, batch, yShare, share)
	} else {
		squares = l.sum(grad, &l.lanes[0], theta, batch, yShare, share)
	}
	for j, penalty := range l.penalty {
		grad[j] += penalty * theta[j]
		squares += penalty * theta[j] * theta[j]
	}
	return squares / 2
}

func (l *Loss) sumInLanes(grad, theta []float64, batch []int, yShare, share float64) (squares float64) {
	kernel.Parallel(len(l.lanes), func(piece int) {
		from, to := kernel.Span(piece, len(l.lanes), len(batch))
		lane := &l.lanes[piece]
		lane.squares = l.sum(lane.grad, lane, theta, batch[from:to], yShare, share)
	})
	clear(grad)
	for i := range l.lanes {
		kernel.Add(grad, grad, l.lanes[i].grad)
		squares += l.lanes[i].squares
	}
	return squares
}

// sum returns share·Σwr² and stores share·Σwrz, where r = z·θ − yShare·y.
func (l *Loss) sum(grad []float64, lane *lossLane, theta []float64, batch []int, yShare, share float64) (squares float64) {
	terms := l.x.Cols
	var intercept, interceptSlope float64
	if l.Unknowns > terms {
		intercept = theta[terms]
	}
	if l.x.Sparse != nil || len(batch) != 1 {
		clear(grad)
	}
	for rest := batch; len(rest) > 0; rest = rest[min(len(rest), lossRows):] {
		pulls := lane.pulls[:min(len(rest), lossRows)]
		for k := range pulls {
			i := rest[k]
			r := l.dot(lane.z.Row(k), i, theta[:terms]) + intercept - yShare*l.y[i]
			pulls[k] = share * l.weight(i) * r
			squares += pulls[k] * r
			interceptSlope += pulls[k]
		}
		switch {
		case l.x.Sparse != nil:
			for k, pull := range pulls {
				l.x.AddScaled(grad, pull, rest[k])
			}
		case len(batch) == 1:
			kernel.Scale(grad[:terms], pulls[0], lane.z.Row(0))
		default:
			kernel.AddTransVec(grad[:terms], 1, lane.z.Slice(0, len(pulls), 0, terms), pulls)
		}
	}
	if l.Unknowns > terms {
		grad[terms] = interceptSlope
	}
	return squares
}

// dot returns zᵢ·v. If x is dense, it leaves zᵢ in z.
func (l *Loss) dot(z []float64, i int, v []float64) float64 {
	if l.x.Sparse != nil {
		return l.x.Dot(i, v)
	}
	return kernel.StandardizeDot(z, l.x.Dense.Row(i), l.shift, l.inverse, v)
}

func (l *Loss) weight(i int) float64 {
	if l.weights == nil {
		return 1
	}
	return l.weights[i]
}

// SteepestSample returns the largest curvature of any one sample's loss.
func (l *Loss) SteepestSample() (largest float64) {
	l.Passes++
	z, ones := l.lanes[0].z.Row(0), float64(l.Unknowns-l.x.Cols)
	for i := range l.Samples {
		var squares float64
		if _, row := l.x.Row(i); l.x.Sparse != nil {
			squares = kernel.Dot(row, row)
		} else {
			squares = l.dot(z, i, z)
		}
		largest = max(largest, l.weight(i)*(squares+ones))
	}
	return largest + kernel.MaxAbs(l.penalty)
}

// Slope returns the norm that a gradient would have with columns of spread 1,
// which does not depend on their units.
func (l *Loss) Slope(grad []float64) float64 {
	squares := 0.0
	for j, g := range grad {
		squares += (g / l.spreads[j]) * (g / l.spreads[j])
	}
	return math.Sqrt(squares)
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
		intercept = l.yShift + l.yScale*theta[len(coef)]
	}
	return l.columns.Unscale(coef, intercept)
}

// Length returns the norm that θ would have with columns of spread 1.
func (l *Loss) Length(theta []float64) float64 {
	scaled := make([]float64, len(theta))
	kernel.Mul(scaled, theta, l.spreads)
	return kernel.Norm(scaled)
}
