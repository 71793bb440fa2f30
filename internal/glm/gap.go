package glm

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/cd"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
)

// GapTolerance is the default bound on the relative duality gap.
const GapTolerance = 1e-6

// penalty returns the weights of each coordinate, for a lasso in the user's units.
func (p *Problem) penalty(lasso float64) cd.Penalty {
	weights := cd.Penalty{Lasso: make([]float64, p.size()), Ridge: make([]float64, p.size())}
	root := math.Sqrt(p.ridge * p.perWeight)
	for row := range slices.Chunk(weights.Ridge, p.width()) {
		for j, factor := range p.factor {
			row[1+j] = min(root*factor*root*factor, math.MaxFloat64/4)
		}
	}
	p.setLasso(weights, lasso)
	return weights
}

func (p *Problem) setLasso(weights cd.Penalty, lasso float64) {
	for row := range slices.Chunk(weights.Lasso, p.width()) {
		if kernel.Scale(row[1:], min(lasso*p.perWeight/p.yUnit, math.MaxFloat64), p.factor); !kernel.AllFinite(row) {
			for j, weight := range row {
				row[j] = min(weight, math.MaxFloat64)
			}
		}
	}
}

func penaltyAt(theta []float64, weights cd.Penalty) (sum float64) {
	for c, v := range theta {
		if v != 0 {
			sum += (weights.Lasso[c] + weights.Ridge[c]*math.Abs(v)) * math.Abs(v)
		}
	}
	return sum
}

// bounds brackets the minimum.
type bounds struct{ primal, dual float64 }

func (b bounds) gap() float64 {
	if b.primal == b.dual {
		return 0
	}
	return (b.primal - b.dual) / b.primal
}

// dualPoint stands for multipliers u, one for each output of each sample, that
// sum to 0 where there is an intercept. For any s from 0 to 1, the minimum is at least
//
//	linear·s − quadratic·s² − Σ penalty*(s·products[c])
//
// where penalty* is the convex conjugate of a coordinate's penalty.
type dualPoint struct {
	products          []float64 // Zᵀu
	linear, quadratic float64
}

// centred returns Zᵀu for the slopes u less their mean, and 0 for what is not a
// column. The result lasts until the next call.
func (p *Problem) centred(grad []float64) []float64 {
	p.products = append(p.products[:0], grad...)
	for row := range slices.Chunk(p.products, p.width()) {
		kernel.AddScaled(row[1:], -row[0], p.mean)
		row[0] = 0
		for _, j := range p.unused {
			row[1+j] = 0
		}
	}
	return p.products
}

// dual takes the residuals of the best intercept for these coefficients.
func (*squares) dual(p *Problem, at *point) dualPoint {
	d := dualPoint{products: p.centred(at.grad), quadratic: at.loss}
	if p.intercept {
		d.quadratic -= at.grad[0] * at.grad[0] / (4 * p.total)
	}
	d.linear = 2*d.quadratic - kernel.Dot(at.theta, d.products)
	return d
}

// dual takes the model's probabilities, mixed with as little of one fixed
// distribution as makes each class's total right. The dual objective is their
// entropy, which is concave and never negative, so mixing costs at most its share.
func (c *classLoss) dual(p *Problem, at *point) dualPoint {
	entropy, mixed := at.loss-kernel.Dot(at.theta, at.grad), 0.0
	if !p.intercept {
		return dualPoint{products: p.centred(at.grad), linear: entropy}
	}
	for k, total := range c.totals {
		var excess float64
		if c.binary() {
			excess = float64(2*k-1) * at.grad[0]
		} else {
			excess = at.grad[k*p.width()]
		}
		if excess > 0 {
			mixed = max(mixed, excess/(total+excess))
		}
	}
	null := p.nullPoint()
	p.products = append(p.products[:0], at.grad...)
	kernel.Scale(p.products, 1-mixed, p.products)
	kernel.AddScaled(p.products, mixed, null.grad)
	return dualPoint{products: p.centred(p.products), linear: (1 - mixed) * entropy}
}

// bound returns the objective at a point, and a lower bound on its minimum.
// Both come from a pass over the data at that point, and from nothing that the method has kept.
func (p *Problem) bound(at *point, weights cd.Penalty) bounds {
	d := p.loss.dual(p, at)
	// At the scale inside, no product passes its lasso weight. Up to the scale allowed, a ridge pays for those that do.
	inside, allowed, price := 1.0, 1.0, 0.0
	for c, v := range d.products {
		if excess := math.Abs(v) - weights.Lasso[c]; excess > 0 {
			scale := weights.Lasso[c] / math.Abs(v)
			if inside = min(inside, scale); weights.Ridge[c] == 0 {
				allowed = min(allowed, scale)
			} else {
				price += excess / weights.Ridge[c] * excess / 4
			}
		}
	}
	value := func(s float64) float64 { return (d.linear - d.quadratic*s) * s }
	primal := at.loss + penaltyAt(at.theta, weights)
	return bounds{primal, min(primal, max(0, value(inside), value(allowed)-price))}
}

// forgiven returns the point with each entry of its gradient moved towards the
// value that optimality asks for, by no more than its rounding error. That
// matters where a penalty is so slight that no float64 θ could do better.
func (p *Problem) forgiven(at *point, weights cd.Penalty) *point {
	const roundings = 4 * deriv.Epsilon
	pieces := p.pieces(p.size())
	sizes := kernel.NewMatrix(pieces, p.size())
	p.eachTerms(at.theta, pieces, func(piece int, b *block) {
		for i := range b.rows {
			index, value := b.row(i)
			terms := 0.0
			for theta := range slices.Chunk(at.theta, p.width()) {
				terms = max(terms, termSizes(index, value, theta))
			}
			for k := range p.outputs {
				sum, size := sizes.Row(piece)[k*p.width():], math.Abs(b.slope.At(k, i))+b.own.At(k, i)*terms
				sum[0] += size
				for e, z := range value {
					sum[1+rows.Column(index, e)] += size * math.Abs(z)
				}
			}
		}
	})
	moved := at.clone()
	for c, g := range at.grad {
		rounding := 0.0
		for piece := range pieces {
			rounding += roundings * sizes.At(piece, c)
		}
		if p.used(c % p.width()) {
			moved.grad[c] -= max(-rounding, min(subgradient(at.theta[c], g, weights, c), rounding))
		}
	}
	return moved
}

// termSizes returns the sum of the magnitudes that make up one output of a sample.
func termSizes(index []int32, value, theta []float64) float64 {
	sum := math.Abs(theta[0])
	for e, z := range value {
		sum += math.Abs(z * theta[1+rows.Column(index, e)])
	}
	return sum
}

// subgradient returns the objective's least one in coordinate c, where the loss has the given slope.
func subgradient(theta, slope float64, weights cd.Penalty, c int) float64 {
	if theta == 0 {
		return math.Copysign(max(0, math.Abs(slope)-weights.Lasso[c]), slope)
	}
	return slope + math.Copysign(weights.Lasso[c], theta) + 2*weights.Ridge[c]*theta
}
