package formula

import "github.com/optmath/optmath/formula/internal/graph"

// FlatAlong reports whether a quadratic formula has no curvature along a direction,
// as far as its own rounding can tell. It sees terms that are too small to show in
// the P of [Expr.Quadratic]. The direction's largest entry should be near 1.
func (e *Expr) FlatAlong(direction []float64) bool {
	return e.scope.fits(direction) && e.term.Degree() != graph.BeyondQuadratic &&
		(e.Affine() || e.program().CurvatureSign(direction, e.output) == 0)
}
