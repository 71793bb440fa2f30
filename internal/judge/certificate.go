package judge

import (
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/sparse"
)

// Proof says how well a certificate holds.
type Proof int

const (
	// NoProof means that no certificate was found near the rough one.
	NoProof Proof = iota
	// ButForRounding means that it would hold if the coefficients' last digits
	// were other than they are. That proves nothing, but float64 cannot settle more.
	ButForRounding
	// Proved means that it holds in double-double arithmetic.
	Proved
)

const (
	// A datum may have been rounded a few times, by 2⁻⁵³ each.
	dataRounding = 0x1p-51
	// A sum of such data may be 0 but for this share of its terms.
	roundedSum = 16 * dataRounding
	// Double-double arithmetic rounds by 2⁻¹⁰⁴, and long sums add that up.
	extendedRounding = 0x1p-88
	// A sum in a rough certificate may be meant as 0 if it is this share of its terms.
	roughZero = 1e-6
)

// signs says which signs a number may have. It may always be 0.
type signs uint8

const (
	negativeSign signs = 1 << iota
	positiveSign
	eitherSign = negativeSign | positiveSign
)

func signsWith(negative, positive bool) (s signs) {
	if negative {
		s |= negativeSign
	}
	if positive {
		s |= positiveSign
	}
	return s
}

func (s signs) allow(v float64) bool { return signsWith(v < 0, v > 0)&^s == 0 }

// homogeneous asks for a vector whose entries, and whose sums with the rows of
// a matrix, have given signs. Farkas's weights and a ray are both such vectors.
type homogeneous struct {
	matrix        *sparse.CSR
	entries, sums []signs
}

// certificate is a solution of a homogeneous system.
type certificate struct {
	entries, sums []dd.Float
	terms         []float64 // the magnitudes in each sum, added up
	zeroBelow     float64   // a sum within this share of its terms is stored as 0
}

// margin is the share of its terms by which the deciding sum must be clear of 0.
func (c *certificate) margin() float64 {
	if c.zeroBelow == roundedSum {
		return 0x1p10 * roundedSum
	}
	return dataRounding
}

func (c *certificate) largestEntry() (largest dd.Float) {
	for _, entry := range c.entries {
		if entry.Hi < 0 {
			entry = entry.Neg()
		}
		if entry.Hi > largest.Hi {
			largest = entry
		}
	}
	return largest
}

// certify looks near a rough vector for an exact solution that settles the question.
//
// The matrix is read as it was written, and failing that as it is stored: the
// rows (0.1, 0.7) and (0.3, 2.1) are parallel, though their float64 values are not.
func (h homogeneous) certify(ctx context.Context, rough []float64, settles func(*certificate) bool) (*certificate, Proof) {
	start := make([]dd.Float, len(rough))
	for i, v := range rough {
		if h.entries[i].allow(v) {
			start[i] = dd.Of(v)
		}
	}
	stored := make([]float64, len(h.matrix.Value)) // a reading holds what to add to each entry
	if !h.promising(start, stored, settles) {
		return nil, NoProof
	}
	written := make([]float64, len(stored))
	for k, v := range h.matrix.Value {
		written[k] = dd.AsWritten(v).Lo
	}
	readings := slices.CompactFunc([][]float64{written, stored}, slices.Equal)
	// Clearing every small sum names the fewest constraints, but some may be real.
	const smallSum = 1e-9
	for _, small := range [...]float64{smallSum, 0} {
		for _, reading := range readings {
			if c := h.sharpen(ctx, start, reading, small, extendedRounding); c != nil && settles(c) {
				return c, Proved
			}
		}
	}
	if c := h.sharpen(ctx, start, stored, 0, roundedSum); c != nil && settles(c) {
		return c, ButForRounding
	}
	return nil, NoProof
}

// promising reports whether a vector would settle the question if its small errors were gone.
func (h homogeneous) promising(v []dd.Float, reading []float64, settles func(*certificate) bool) bool {
	c := h.evaluate(v, reading, 0)
	for j, sum := range c.sums {
		if !h.sums[j].allow(sum.Hi) {
			if !(math.Abs(sum.Hi) <= roughZero*c.terms[j]) {
				return false
			}
			c.sums[j] = dd.Float{}
		}
	}
	c.zeroBelow = roughZero
	if settles(c) {
		return true
	}
	c = h.evaluate(v, reading, roughZero) // a small sum may be weighing a huge bound
	return settles(c)
}

func (h homogeneous) evaluate(v []dd.Float, reading []float64, zeroBelow float64) *certificate {
	c := &certificate{entries: v, sums: make([]dd.Float, h.matrix.Rows), terms: make([]float64, h.matrix.Rows), zeroBelow: zeroBelow}
	for j := range c.sums {
		var sum dd.Float
		for k := h.matrix.Start[j]; k < h.matrix.Start[j+1]; k++ {
			if entry := v[h.matrix.Index[k]]; entry.Hi != 0 {
				term := entry.Mul(dd.Float{Hi: h.matrix.Value[k], Lo: reading[k]})
				sum, c.terms[j] = sum.Add(term), c.terms[j]+math.Abs(term.Hi)
			}
		}
		if !(math.Abs(sum.Hi) <= zeroBelow*c.terms[j]) {
			c.sums[j] = sum
		}
	}
	return c
}

// sharpen solves for the sums that are small or of the wrong sign to be 0,
// until none has the wrong sign. It returns nil if that does not end soon.
func (h homogeneous) sharpen(ctx context.Context, start []dd.Float, reading []float64, small, zeroBelow float64) *certificate {
	const mostRounds = 8
	v, cleared := slices.Clone(start), make([]bool, h.matrix.Rows)
	for round := range mostRounds {
		c, holds := h.evaluate(v, reading, zeroBelow), true
		var equations []int
		for j, sum := range c.sums {
			size := math.Abs(sum.Hi)
			wrong := !h.sums[j].allow(sum.Hi) || round == 0 && size != 0 && size <= small*c.terms[j]
			holds, cleared[j] = holds && !wrong, cleared[j] || wrong || size == 0
			if cleared[j] && c.terms[j] != 0 {
				equations = append(equations, j)
			}
		}
		if holds {
			return c
		}
		if !solveHomogeneous(ctx, h.matrix, reading, equations, v, zeroBelow) {
			return nil
		}
		for i, entry := range v {
			if !h.entries[i].allow(entry.Hi) {
				v[i] = dd.Float{}
			}
		}
	}
	return nil
}
