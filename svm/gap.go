package svm

import (
	"cmp"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/feature"
	"github.com/optmath/optmath/internal/kernel"
)

// point is where a method stands: a hyperplane, and multipliers within their bounds.
type point struct {
	w []float64
	b float64
	a []float64

	scores      []float64 // w·xᵢ
	squaredNorm float64   // ‖w‖²
}

func newPoint(samples, size int) point {
	return point{w: make([]float64, size), a: make([]float64, samples), scores: make([]float64, samples)}
}

func (p *point) set(to *point) {
	copy(p.w, to.w)
	copy(p.a, to.a)
	copy(p.scores, to.scores)
	p.b, p.squaredNorm = to.b, to.squaredNorm
}

// proof holds the best hyperplane and the best feasible multipliers seen so
// far. By weak duality the optimum lies between their values.
type proof struct {
	*problem
	point
	space        feature.Space
	primal, dual float64

	feasible, combination []float64 // work space
}

// newProof starts from w = 0 and a = 0.
func newProof(p *problem, space feature.Space) *proof {
	n, d := len(p.y), space.Size()
	return &proof{
		problem: p, point: newPoint(n, d), space: space, primal: p.totalCost(),
		feasible: make([]float64, n), combination: make([]float64, d),
	}
}

// relativeGap counts a dual above the primal too, which only rounding can cause.
func (p *proof) relativeGap() float64 {
	if math.IsInf(p.primal, 1) {
		return 1
	}
	return math.Abs(p.primal-p.dual) / p.primal
}

// consider evaluates a point from the data alone, trusting none of a method's
// running sums, and keeps what improves the proof.
func (p *proof) consider(at *point) {
	at.squaredNorm, _ = p.space.Scores(at.scores, p.all, at.w, at.w)
	p.considerHyperplane(at, 1)
	p.considerHyperplane(at, p.marginScale(at))
	p.considerMultipliers(at)
}

// considerHyperplane evaluates the primal at scale·(w, b), and returns it.
func (p *proof) considerHyperplane(at *point, scale float64) float64 {
	squaredNorm := scale * scale * at.squaredNorm
	primal := squaredNorm/2 + p.loss(at.scores, at.b, scale)
	if primal <= p.primal {
		p.primal, p.b, p.squaredNorm = primal, scale*at.b, squaredNorm
		kernel.Scale(p.w, scale, at.w)
		kernel.Scale(p.scores, scale, at.scores)
	}
	return primal
}

// marginScale returns the factor that moves out of the margin every sample that
// should not be inside it. Where C is large, their tiny violations cost far
// more than a slightly longer w.
func (p *proof) marginScale(at *point) float64 {
	const smallestMargin = 0.5
	margin := 1.0
	for i, score := range at.scores {
		if m := p.y[i] * (score + at.b); m < margin && math.Abs(at.a[i]) < p.cost(i) {
			margin = m
		}
	}
	return (1 + rounding) / max(margin, smallestMargin)
}

// considerMultipliers evaluates the dual, at multipliers that it first makes feasible.
func (p *proof) considerMultipliers(at *point) {
	copy(p.feasible, at.a)
	if p.intercept {
		p.balance(p.feasible)
	}
	combine(p.combination, p.space, p.feasible)
	squaredNorm := at.squaredNorm
	if !slices.Equal(p.combination, at.w) {
		squaredNorm = p.space.SquaredNorm(p.combination)
	}
	if dual := kernel.Dot(p.feasible, p.y) - squaredNorm/2; dual >= p.dual {
		p.dual = dual
		copy(p.a, p.feasible)
	}
}

// combine sets dst to Σ aᵢxᵢ, which is w at the optimum.
func combine(dst []float64, space feature.Space, a []float64) {
	clear(dst)
	for i, multiplier := range a {
		if multiplier != 0 {
			space.AddSample(dst, multiplier, i)
		}
	}
}

// considerIntercept tries a point's w with the best b for it. That b also wins
// a tie, in which any method's own would be an accident of its path.
func (p *proof) considerIntercept(at point) {
	const tie = 1e-12
	before := p.primal
	at.b = p.bestIntercept(at.scores)
	p.primal *= 1 + tie
	p.considerHyperplane(&at, 1)
	p.primal = min(p.primal, before)
}

// bestIntercept returns the b that minimizes the loss for the given scores. The
// loss is piecewise linear in b, and its slope rises by Cᵢ at yᵢ − scoreᵢ. Where
// it is flat, the middle is taken, which is farthest from both classes.
func (p *problem) bestIntercept(scores []float64) float64 {
	const flat = 1e-7
	type corner struct{ at, rise float64 }
	corners := make([]corner, len(scores))
	for i, score := range scores {
		corners[i] = corner{p.y[i] - score, p.cost(i)}
	}
	slices.SortFunc(corners, func(c, d corner) int { return cmp.Compare(c.at, d.at) })
	slope := -kernel.Sum(p.upper)
	for k, c := range corners[:len(corners)-1] {
		if slope += c.rise; math.Abs(slope) <= flat*min(c.rise, corners[k+1].rise) {
			return (c.at + corners[k+1].at) / 2
		}
		if slope > 0 {
			return c.at
		}
	}
	return corners[len(corners)-1].at
}
