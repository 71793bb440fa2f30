package glm

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// loss is what a sample costs, as a function of its outputs.
type loss interface {
	// terms fills in a block's slope, own and cross from its eta, and adds to its losses.
	terms(b *block)
	// nullIntercept and null give the best model with no columns, and its loss.
	nullIntercept(output int) float64
	null() float64
	// mostCurvature bounds the curvature of a sample of weight 1.
	mostCurvature() float64
	// dual returns the dual point that the slopes at θ give. See gap.go.
	dual(p *Problem, at *point) dualPoint
}

// squares is the loss (y − η)².
type squares struct {
	y            []float64
	shift, scale float64
	total        float64 // Σ wy², after the shift and the scale
}

func (p *Problem) newSquares(y []float64) (*squares, error) {
	if err := check.Vector("y", y, p.x.Rows); err != nil {
		return nil, err
	}
	if p.intercept {
		first, sum := y[p.firstCounted()], 0.0
		for i, v := range y {
			sum += p.weight(i) / p.total * (v - first)
		}
		p.yShift = first + sum
	}
	if size := max(slices.Max(y)-p.yShift, p.yShift-slices.Min(y)); size > 0 {
		p.yUnit = powerOfTwo(size)
	}
	s := &squares{y: y, shift: p.yShift, scale: 1 / p.yUnit}
	for i, v := range y {
		v = (v - s.shift) * s.scale
		s.total += p.weight(i) * v * v
	}
	if !check.Finite(p.inUserUnits(s.total)) {
		return nil, check.BadInput("the sum of the squares of y overflows, so it must be scaled")
	}
	return s, nil
}

func (s *squares) terms(b *block) {
	y := b.scratch
	kernel.Affine(y, 1, s.y[b.from:][:b.rows], -s.shift)
	for k := range b.eta.Rows {
		residual, slope, own := b.cross.Row(k), b.slope.Row(k), b.own.Row(k)
		kernel.AddScaledTo(residual, b.eta.Row(k), -s.scale, y)
		kernel.Scale(own, 2, b.weights)
		kernel.Mul(slope, own, residual)
		b.losses[k] += kernel.Dot(slope, residual) / 2
	}
}

func (*squares) nullIntercept(int) float64 { return 0 }
func (s *squares) null() float64           { return s.total }
func (*squares) mostCurvature() float64    { return 2 }

// classLoss is −ln p(true class). Two classes have one output, the log-odds of
// the second. More have an output each, and p is their softmax.
type classLoss struct {
	class     []uint16
	totals    []float64 // the weight of each class
	intercept bool
}

func (p *Problem) newClassLoss(class []uint16, classes int) *classLoss {
	c := &classLoss{class: class, totals: make([]float64, classes), intercept: p.intercept}
	for i, k := range class {
		c.totals[k] += p.weight(i)
	}
	return c
}

func (c *classLoss) binary() bool { return len(c.totals) == 2 }

func (c *classLoss) terms(b *block) {
	if c.binary() {
		c.logistic(b)
	} else {
		c.softmax(b)
	}
}

func (c *classLoss) logistic(b *block) {
	against, value, slope, own := b.scratch, b.cross.Data, b.slope.Data, b.own.Data
	for i, k := range c.class[b.from:][:b.rows] {
		against[i] = float64(1 - 2*int(k))
	}
	kernel.Mul(value, against, b.eta.Data)
	kernel.Softplus(value, slope, own, value)
	kernel.Mul(against, against, b.weights)
	kernel.Mul(slope, slope, against)
	kernel.Mul(own, own, b.weights)
	b.losses[0] += kernel.Dot(value, b.weights)
}

// softmax keeps 1 − p for the likeliest class as the sum of the others, which
// has all its digits even where p rounds to 1.
func (c *classLoss) softmax(b *block) {
	top, classes := b.scratch, b.eta.Rows
	copy(top, b.eta.Row(0))
	for k := 1; k < classes; k++ {
		for i, v := range b.eta.Row(k) {
			top[i] = max(top[i], v)
		}
	}
	for k := range classes {
		kernel.Sub(b.cross.Row(k), b.eta.Row(k), top)
	}
	kernel.Decay(b.cross.Data)
	eta, odds, n, sum := b.eta.Data, b.cross.Data, b.rows, 0.0
	for i, w := range b.weights {
		likeliest, others := -1, 0.0
		for at := i; at < len(eta); at += n {
			if likeliest < 0 && eta[at] == top[i] {
				likeliest = at
			} else {
				others += odds[at]
			}
		}
		truth, share, root := int(c.class[b.from+i])*n+i, 1/(1+others), math.Sqrt(w)
		sum += w * (math.Log1p(others) + (top[i] - eta[truth]))
		for at := i; at < len(eta); at += n {
			p := odds[at] * share
			rest := 1 - p
			if at == likeliest {
				rest = others * share
			}
			if b.slope.Data[at] = w * p; at == truth {
				b.slope.Data[at] = -w * rest
			}
			b.own.Data[at], odds[at] = w*p*rest, root*p
		}
	}
	b.losses[0] += sum
}

func (c *classLoss) nullIntercept(output int) float64 {
	if c.binary() {
		output = 1
	}
	return math.Log(c.totals[output] / c.totals[0])
}

func (c *classLoss) null() (sum float64) {
	total := kernel.Sum(c.totals)
	if !c.intercept {
		return total * math.Log(float64(len(c.totals)))
	}
	for _, w := range c.totals {
		sum -= w * math.Log(w/total)
	}
	return sum
}

// mostCurvature is the bound of D. Böhning, Ann. Inst. Stat. Math. 44, 1992.
func (c *classLoss) mostCurvature() float64 {
	if c.binary() {
		return 0.25
	}
	return 0.5
}

// steepest is the quadratic whose curvature bounds that of a loss.
type steepest struct{ loss }

func (s steepest) terms(b *block) {
	clear(b.cross.Data)
	for k := range b.eta.Rows {
		kernel.Scale(b.own.Row(k), s.mostCurvature(), b.weights)
	}
	kernel.Mul(b.slope.Data, b.own.Data, b.eta.Data)
}
