package judge

import (
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath/sparse"
)

// Ray tries to turn a rough direction into one that never leaves the set, and
// along which ½xᵀPx + qᵀx falls at a constant rate: Pd = 0 and qᵀd < 0. With a
// point of the set, that proves the objective unbounded.
func Ray(ctx context.Context, set ConicSet, p *sparse.CSR, q, direction []float64) (ray []float64, proof Proof) {
	m, n := set.A.Dims()
	open := make([]signs, m+n)
	for k := range open {
		open[k] = signsWith(math.IsInf(set.Lower[k], 0), math.IsInf(set.Upper[k], 0))
	}
	// The sums are Ad, and then Pd, which may have neither sign.
	system := homogeneous{matrix: Stack(set.A, p), entries: open[m:], sums: slices.Concat(open[:m], make([]signs, n))}
	for _, cone := range set.Cones {
		for i := cone.First; i < cone.End; i++ {
			system.sums[i] = eitherSign
		}
	}
	found, proof := system.certify(ctx, direction, func(c *certificate) bool {
		for _, cone := range set.Cones {
			if !inCone(1, c.sums[cone.First:cone.End], c.zeroBelow) {
				return false
			}
		}
		var slope marginedSum
		for j, rate := range c.entries {
			slope.add(rate, q[j], rate.Hi)
		}
		return slope.negative(c.margin())
	})
	if proof == NoProof {
		return nil, NoProof
	}
	ray, unit := make([]float64, n), found.largestEntry()
	for j, rate := range found.entries {
		ray[j] = rate.Div(unit).Round()
	}
	return ray, proof
}

// Stack returns the rows of a, and then those of b.
func Stack(a, b *sparse.CSR) *sparse.CSR {
	stacked := &sparse.CSR{
		Rows: a.Rows + b.Rows, Cols: a.Cols,
		Start: slices.Concat(a.Start, b.Start[1:]), Index: slices.Concat(a.Index, b.Index), Value: slices.Concat(a.Value, b.Value),
	}
	for i := a.Rows + 1; i <= stacked.Rows; i++ {
		stacked.Start[i] += len(a.Index)
	}
	return stacked
}
