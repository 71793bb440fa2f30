package qp

import (
	"context"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/judge"
)

// Refute reports the problem infeasible if rough weights of the rows lead to a certificate.
func (p *Problem) Refute(ctx context.Context, x, y []float64) (r Result) {
	weights, proof := judge.Farkas(ctx, p.Set(), y)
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
