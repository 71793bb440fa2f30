package lsq

import (
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// lossRows is how many rows are standardized before they join the gradient.
const lossRows = 16

// lossLane is one thread's workspace.
type lossLane struct {
	z         kernel.Matrix     // with no columns if x is sparse
	multiples [lossRows]float64 // each row's multiple in the gradient
	grad      []float64
	squares   float64
}

// Batch returns the mean loss of some samples at θ, and stores its gradient.
func (l *Loss) Batch(grad, theta []float64, batch []int) float64 {
	return l.mean(grad, theta, batch, 1)
}

// Full is Batch for all samples.
func (l *Loss) Full(grad, theta []float64) float64 { return l.mean(grad, theta, l.everySample(), 1) }

// HessianProduct stores the Hessian's product with v, which is the gradient at v for y = 0.
func (l *Loss) HessianProduct(dst, v []float64) { l.mean(dst, v, l.everySample(), 0) }

// BatchHessianProduct is HessianProduct for the loss of some samples.
func (l *Loss) BatchHessianProduct(dst, v []float64, batch []int) { l.mean(dst, v, batch, 0) }

func (l *Loss) everySample() []int {
	for l.all = slices.Grow(l.all, l.Samples-len(l.all)); len(l.all) < l.Samples; {
		l.all = append(l.all, len(l.all))
	}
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
	l.read += len(batch)
	var squares float64
	if size := len(batch); size*(l.x.Entries()/l.Samples+1) >= sharedEntries {
		squares = l.sumInLanes(grad, theta, batch, yShare, 1/float64(size))
	} else {
		squares = l.sum(grad, &l.lanes[0], theta, batch, yShare, 1/float64(size))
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
		intercept = theta[terms] - kernel.Dot(l.means, theta[:len(l.means)])
	}
	clear(grad)
	for rest := batch; len(rest) > 0; rest = rest[min(len(rest), lossRows):] {
		multiples := lane.multiples[:min(len(rest), lossRows)]
		for k := range multiples {
			i := rest[k]
			if len(batch) > lossRows*lossRows {
				l.x.Dense.ReadAhead(i)
			}
			r := l.dot(lane.z.Row(k), i, theta[:terms]) + intercept - yShare*l.y[i]
			multiples[k] = share * l.Weight(i) * r
			squares += multiples[k] * r
			interceptSlope += multiples[k]
		}
		if l.x.Sparse == nil {
			kernel.AddTransVec(grad[:terms], 1, lane.z.Slice(0, len(multiples), 0, terms), multiples)
			continue
		}
		for k, pull := range multiples {
			l.x.AddScaled(grad, pull, rest[k])
		}
	}
	if l.Unknowns > terms {
		grad[terms] = interceptSlope
		if l.means != nil {
			kernel.AddScaled(grad[:terms], -interceptSlope, l.means)
		}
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

// Target returns the standardized y of sample i.
func (l *Loss) Target(i int) float64 { return l.y[i] }

// Weight returns that of sample i, where the mean is 1.
func (l *Loss) Weight(i int) float64 {
	if l.weights == nil {
		return 1
	}
	return l.weights[i]
}

// LargestSampleCurvature returns the largest curvature of any one sample's loss.
func (l *Loss) LargestSampleCurvature() float64 {
	l.read += l.Samples
	largest := make([]float64, len(l.lanes))
	kernel.Parallel(len(largest), func(piece int) {
		from, to := kernel.Span(piece, len(largest), l.Samples)
		largest[piece] = l.largestCurvature(l.lanes[piece].z.Row(0), from, to)
	})
	return slices.Max(largest) + kernel.MaxAbs(l.samplePenalty())
}

func (l *Loss) largestCurvature(z []float64, from, to int) (largest float64) {
	ones, meanSquares := float64(l.Unknowns-l.x.Cols), kernel.Dot(l.means, l.means)
	for i := from; i < to; i++ {
		var squares float64
		if l.x.Sparse == nil {
			l.x.Dense.ReadAhead(i)
			squares = l.dot(z, i, z)
		} else {
			_, row := l.x.Row(i)
			squares = kernel.Dot(row, row)
		}
		if l.means != nil {
			squares += meanSquares - 2*l.x.Dot(i, l.means)
		}
		largest = max(largest, l.Weight(i)*(squares+ones))
	}
	return largest
}
