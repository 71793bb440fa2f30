package judge

import (
	"context"
	"math"

	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/sparse"
)

// ConicSet is the set of x with Lower ≤ (Ax, x) ≤ Upper: the rows are numbered
// first, and then the variables. For the rows of a cone, Ax − Lower lies in it instead.
type ConicSet struct {
	A            *sparse.CSR
	Lower, Upper []float64
	Cones        []SecondOrderCone
}

// SecondOrderCone is the rows from First up to End. It holds the vectors whose
// first entry is at least the norm of the others.
type SecondOrderCone struct{ First, End int }

// Farkas tries to turn rough weights y of the rows into a proof that the set is
// empty. The proof has a weight for each row and each variable, positive for an
// upper side, and they add the constraints up to 0 ≤ a negative number. That
// number must be clear of the data's rounding, so 0.1 + 0.2 = 0.3 is no conflict.
func Farkas(ctx context.Context, set ConicSet, y []float64) (weights []float64, proof Proof) {
	m, n := set.A.Dims()
	// The sums are Aᵀy, which is minus the variables' weights.
	system := homogeneous{matrix: supportOf(set.A, y).Transpose(), entries: make([]signs, m), sums: make([]signs, n)}
	for i := range m {
		system.entries[i] = signsWith(!math.IsInf(set.Lower[i], 0), !math.IsInf(set.Upper[i], 0))
	}
	for j := range n {
		system.sums[j] = signsWith(!math.IsInf(set.Upper[m+j], 0), !math.IsInf(set.Lower[m+j], 0))
	}
	sides := make([]float64, m)
	copy(sides, set.Upper)
	for _, cone := range set.Cones {
		for i := cone.First; i < cone.End; i++ {
			system.entries[i], sides[i] = eitherSign, set.Lower[i]
		}
	}
	found, proof := system.certify(ctx, y, func(c *certificate) bool {
		for _, cone := range set.Cones {
			if !inCone(-1, c.entries[cone.First:cone.End], c.zeroBelow) {
				return false
			}
		}
		var total marginedSum
		for i, weight := range c.entries {
			if weight.Hi > 0 {
				total.add(weight, sides[i], weight.Hi)
			} else if weight.Hi < 0 {
				total.add(weight, set.Lower[i], weight.Hi)
			}
		}
		for j, sum := range c.sums {
			if sum.Hi < 0 {
				total.add(sum.Neg(), set.Upper[m+j], c.terms[j])
			} else if sum.Hi > 0 {
				total.add(sum.Neg(), set.Lower[m+j], c.terms[j])
			}
		}
		return total.negative(c.margin())
	})
	if proof == NoProof {
		return nil, NoProof
	}
	weights = make([]float64, m+n)
	unit := found.largestEntry()
	for i, weight := range found.entries {
		weights[i] = weight.Div(unit).Round()
	}
	for j, sum := range found.sums {
		weights[m+j] = 0 - sum.Div(unit).Round()
	}
	return weights, proof
}

// supportOf returns a with only the rows that have a weight.
func supportOf(a *sparse.CSR, weights []float64) *sparse.CSR {
	support := &sparse.CSR{Rows: a.Rows, Cols: a.Cols, Start: make([]int, a.Rows+1)}
	for i, weight := range weights {
		if weight != 0 {
			index, value := a.Row(i)
			support.Index, support.Value = append(support.Index, index...), append(support.Value, value...)
		}
		support.Start[i+1] = len(support.Index)
	}
	return support
}

// marginedSum is a weighted sum of data, with the size of its terms.
type marginedSum struct {
	sum  dd.Float
	size float64
}

func (s *marginedSum) add(weight dd.Float, datum, weightSize float64) {
	s.sum, s.size = s.sum.Add(weight.Mul(dd.Of(datum))), s.size+math.Abs(weightSize*datum)
}

// negative reports whether the sum is below 0 by a share of its terms.
func (s *marginedSum) negative(margin float64) bool { return s.sum.Hi < -margin*s.size }

// inCone reports whether sign·v is in the second-order cone, to a relative slack.
func inCone(sign float64, v []dd.Float, slack float64) bool {
	largest := 0.0
	for _, entry := range v {
		largest = max(largest, math.Abs(entry.Hi))
	}
	_, exponent := math.Frexp(largest) // keeps the squares in range
	head := v[0].Ldexp(-exponent)
	spare := head.Mul(head)
	for _, entry := range v[1:] {
		entry = entry.Ldexp(-exponent)
		spare = spare.Sub(entry.Mul(entry))
	}
	return sign*head.Hi >= 0 && spare.Hi >= -slack
}
