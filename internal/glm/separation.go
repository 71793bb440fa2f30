package glm

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/internal/rows"
)

// Separation is a direction along which no row's true class loses against
// another, and some gain. The likelihood then rises for ever (A. Albert and
// J. Anderson, Biometrika 71, 1984).
type Separation struct {
	// Direction has the layout of [Fit.Coefficients].
	Direction kernel.Matrix
	// Rows counts those that gain.
	Rows int
	// Apart marks each class that gains against all others in its own rows, and loses in all of theirs.
	Apart []bool
}

// margin returns how far the true class of sample i is ahead of class k in eta.
func (c *classLoss) margin(b *block, i, k int) float64 {
	truth := int(c.class[b.from+i])
	if c.binary() {
		return float64(truth-k) * b.eta.Data[i]
	}
	return b.eta.At(truth, i) - b.eta.At(k, i)
}

// separates checks a direction against every row. A margin counts as 0 only
// within the rounding of its own terms.
func (p *Problem) separates(direction []float64) *Separation {
	const roundings = 32 * deriv.Epsilon
	c, f := p.loss.(*classLoss), p.predictor(direction)
	found, refuted := &Separation{Apart: slices.Repeat([]bool{true}, len(c.totals))}, !kernel.AllFinite(direction)
	p.eachPiece(1, func(_ int, b *block) {
		sizes := make([]float64, len(c.totals))
		for !refuted && b.next() {
			b.predict(f)
			for i, w := range b.weights {
				if w == 0 {
					continue
				}
				index, value := b.row(i)
				for k := range p.outputs {
					sizes[k] = termSizes(index, value, f.theta.Row(k))
				}
				truth, gains := int(c.class[b.from+i]), false
				for k := range c.totals {
					switch margin, rounding := c.margin(b, i, k), roundings*(sizes[k]+sizes[truth]); {
					case k == truth:
					case margin > 1e3*rounding:
						gains = true
					case margin >= -rounding:
						found.Apart[k], found.Apart[truth] = false, false
					default:
						refuted = true
					}
				}
				if gains {
					found.Rows++
				}
			}
		}
	})
	if refuted || found.Rows == 0 {
		return nil
	}
	found.Direction = p.coefficients(direction)
	return found
}

// findSeparation tries θ, which separates if every row is on its right side, and
// then Newton's step. Where only a group is separated, the step tends to a
// direction that moves that group alone, and is made into one here.
func (n *newton) findSeparation(theta, step []float64) *Separation {
	if found := n.separates(theta); found != nil {
		return found
	}
	tied := n.tiesOf(step)
	if tied == nil {
		return nil
	}
	// Newton's method on the squares of the tied margins removes the part of the step that moves them.
	const rounds, negligible = 4, 1e-9
	direction, grad := slices.Clone(step), make([]float64, n.size())
	var cholesky ldl.Cholesky
	cholesky.Proceed = n.proceed
	h := new(hessian).choose(n.Problem, n.free)
	if n.pass(tied, direction, grad, h); !factorizeDamped(&cholesky, h.Matrix) {
		return nil
	}
	for range rounds {
		correction := n.free.of(grad)
		cholesky.Solve(correction)
		for k, c := range n.free {
			size := 1.0
			if j := c % n.width(); j > 0 {
				size = n.largest[j-1]
			}
			if direction[c] -= correction[k]; math.Abs(direction[c])*size < negligible {
				direction[c] = 0
			}
		}
		if found := n.separates(direction); found != nil {
			return found
		}
		n.pass(tied, direction, grad, nil)
	}
	return nil
}

// ties is the loss ½Σ(ηₖ − mean)² over the classes that are tied with a row's true class.
type ties struct {
	*classLoss
	tied []bool // for each row, one for each class
}

// tiesOf marks the margins that a step hardly moves. It returns nil if the step
// is not yet near a direction of separation, which raises some by about 1 and lowers none.
func (p *Problem) tiesOf(step []float64) *ties {
	const hardly = 0.02
	c, f := p.loss.(*classLoss), p.predictor(step)
	classes := len(c.totals)
	t, least, most := &ties{c, make([]bool, classes*p.x.Rows)}, 0.0, 0.0
	p.eachPiece(1, func(_ int, b *block) {
		for least > -hardly && b.next() {
			b.predict(f)
			for i, w := range b.weights {
				for k := 0; k < classes && w > 0; k++ {
					margin := c.margin(b, i, k)
					t.tied[(b.from+i)*classes+k], least, most = margin < hardly, min(least, margin), max(most, margin)
				}
			}
		}
	})
	if least > -hardly && most > 0.5 {
		return t
	}
	return nil
}

func (t *ties) terms(b *block) {
	classes := len(t.totals)
	clear(b.slope.Data)
	clear(b.own.Data)
	clear(b.cross.Data)
	for i := range b.rows {
		tied := t.tied[(b.from+i)*classes:][:classes]
		if t.binary() {
			if tied[0] && tied[1] {
				b.slope.Data[i], b.own.Data[i] = b.eta.Data[i], 1
			}
			continue
		}
		count, sum := 0.0, 0.0
		for k, is := range tied {
			if is {
				count, sum = count+1, sum+b.eta.At(k, i)
			}
		}
		for k, is := range tied {
			if is {
				b.slope.Row(k)[i], b.own.Row(k)[i], b.cross.Row(k)[i] = b.eta.At(k, i)-sum/count, 1-1/count, 1/math.Sqrt(count)
			}
		}
	}
}

// quickSeparation looks for the separation that data with very many columns
// nearly always have, without their Hessian: complete, or by one column.
func (p *Problem) quickSeparation() *Separation {
	const slightRidge, roughly, littleWork = 1e-3, 1e-2, 1 << 20
	byColumn := p.separatingColumn()
	if byColumn != nil && (p.x.Rows > p.x.Cols || p.x.Entries()*p.outputs > littleWork) {
		return byColumn
	}
	theta := p.regularized(p.penalty(0), false, slightRidge, roughly).theta
	p.rebase(theta)
	if complete := p.separates(theta); complete != nil {
		return complete
	}
	return byColumn
}

// separatingColumn looks for a column that is never negative, and is 0 throughout some class.
func (p *Problem) separatingColumn() *Separation {
	c := p.loss.(*classLoss)
	classes := len(c.totals)
	seen, negative := make([]bool, classes*p.x.Cols), make([]bool, p.x.Cols)
	p.eachPiece(1, func(_ int, b *block) {
		for b.next() {
			for i, w := range b.weights {
				index, value := b.row(i)
				for e, z := range value {
					if j := rows.Column(index, e); w > 0 && z != 0 {
						seen[j*classes+int(c.class[b.from+i])], negative[j] = true, negative[j] || z < 0
					}
				}
			}
		}
	})
	for j := range p.x.Cols {
		if absent := slices.Index(seen[j*classes:][:classes], false); absent >= 0 && !negative[j] && p.used(1+j) {
			direction := make([]float64, p.size())
			if c.binary() {
				direction[1+j] = float64(1 - 2*absent)
			} else {
				direction[absent*p.width()+1+j] = -1
			}
			p.rebase(direction)
			return p.separates(direction)
		}
	}
	return nil
}
