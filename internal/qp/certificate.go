package qp

import (
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/judge"
)

// Refute reports the problem infeasible if rough weights of the rows lead to a certificate.
func (p *Problem) Refute(ctx context.Context, x, y []float64) (r Result) {
	return p.RefuteWithout(ctx, x, y, nil)
}

// RefuteWithout is Refute for a certificate that gives no weight to the bounds of some variables.
func (p *Problem) RefuteWithout(ctx context.Context, x, y []float64, spared []int) (r Result) {
	set := p.Set()
	if spared != nil {
		set.Lower, set.Upper = slices.Clone(set.Lower), slices.Clone(set.Upper)
	}
	for _, j := range spared {
		set.Lower[p.M+j], set.Upper[p.M+j] = math.Inf(-1), math.Inf(1)
	}
	weights, proof := judge.Farkas(ctx, set, y)
	if proof == judge.NoProof {
		return r
	}
	r = Result{Point: p.NewPoint(), Status: optmath.Infeasible, Proof: proof}
	copy(r.X, x)
	p.Examine(&r.Point)
	copy(r.Multipliers, weights)
	return r
}

// Escape reports the problem unbounded if a rough direction leads to a ray. The point x must be feasible.
func (p *Problem) Escape(ctx context.Context, x, direction []float64) (r Result) {
	ray, proof := judge.Ray(ctx, p.Set(), Compressed(&p.P), p.Q, direction)
	if proof == judge.NoProof {
		return r
	}
	r = Result{Point: p.NewPoint(), Status: optmath.Unbounded, Proof: proof, Ray: ray}
	copy(r.X, x)
	p.Examine(&r.Point)
	r.Dual = math.Inf(-1)
	return r
}
