package cd

import (
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// Gram minimizes exactly, but for rounding. It keeps the factor of the support
// from one call to the next, which pays along a path of lasso weights.
type Gram struct {
	h      kernel.Matrix
	slopes []float64
	factor factor

	residual, step, start []float64
}

// Reset takes a new H, with both its triangles. The ridge may change only here.
func (g *Gram) Reset(h kernel.Matrix) {
	g.h = h
	g.factor.reset(h)
}

func (g *Gram) slope(j int) float64      { return g.slopes[j] }
func (g *Gram) curvature(j int) float64  { return g.h.At(j, j) }
func (g *Gram) move(j int, step float64) { kernel.AddScaled(g.slopes, step, g.h.Row(j)) }

// Minimize moves x to the minimum, and keeps slopes at the quadratic's gradient
// there. It gives up, with what it has gained, once proceed returns false.
func (g *Gram) Minimize(x, slopes []float64, p Penalty, proceed func() bool) {
	const mostRounds, rounding = 200, 1e-26
	g.slopes, g.factor.ridge, g.factor.cholesky.Proceed = slopes, p.Ridge, proceed
	total := 0.0
	for round := 0; round < mostRounds && proceed(); round++ {
		gain, changed := sweep(g, x, p)
		if total += gain; round > 0 && (!changed || gain <= rounding*total) {
			return
		}
		// While the support is still changing, sweeps are worth as much as Newton's step would cost.
		for spent := 1; changed && spent < g.sweepsPerStep(x, p) && proceed(); spent++ {
			_, changed = sweep(g, x, p)
		}
		if !g.factor.follow(x, p) {
			return
		}
		g.newton(x, p, proceed)
	}
}

// sweepsPerStep estimates the cost of bringing the factor to the support of x.
func (g *Gram) sweepsPerStep(x []float64, p Penalty) int {
	size, changes := g.factor.distance(x, p)
	return min(changes, size/changesPerFactorization) * size / (4 * len(x))
}

// newton moves to the minimum over the support, with its signs held. Where a
// coordinate reaches 0 on the way, it leaves the support and the rest go on
// (M. Osborne, B. Presnell and B. Turlach, IMA J. Numer. Anal. 20, 2000).
func (g *Gram) newton(x []float64, p Penalty, proceed func() bool) {
	g.start, g.residual = append(g.start[:0], x...), g.residual[:0]
	for _, j := range g.factor.members {
		g.residual = append(g.residual, -g.slopes[j]-p.slope(j, x[j]))
	}
	for proceed() {
		g.step = append(g.step[:0], g.residual...)
		if g.factor.solve(g.step); !kernel.AllFinite(g.step) {
			break
		}
		share, blocking := 1.0, -1
		for k, j := range g.factor.members {
			if p.Lasso[j] > 0 && !sameSign(x[j], x[j]+share*g.step[k]) {
				share, blocking = 0, k
				if x[j] != 0 {
					share = max(0, -x[j]/g.step[k])
				}
			}
		}
		for k, j := range g.factor.members {
			x[j] += share * g.step[k]
		}
		if blocking < 0 {
			break
		}
		x[g.factor.members[blocking]] = 0
		g.factor.remove(blocking)
		g.residual = slices.Delete(g.residual, blocking, blocking+1)
		kernel.Scale(g.residual, 1-share, g.residual)
	}
	for j, old := range g.start {
		if x[j] != old {
			g.move(j, x[j]-old)
		}
	}
}
