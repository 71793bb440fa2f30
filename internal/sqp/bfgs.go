package sqp

import (
	"cmp"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nlp"
)

// dampedBFGS keeps a positive definite approximation B of the Lagrangian's
// Hessian, by Powell's damped update (Nocedal and Wright, procedure 18.2).
type dampedBFGS struct {
	b        kernel.Matrix
	s, y, bs []float64
	guessed  bool // whether B has yet to see a step
}

func newDampedBFGS(b kernel.Matrix) *dampedBFGS {
	return &dampedBFGS{b: b, s: make([]float64, b.Rows), y: make([]float64, b.Rows), bs: make([]float64, b.Rows)}
}

// reset makes B the diagonal matrix with which the first step is one unit long.
func (q *dampedBFGS) reset(m *nlp.Model, at *nlp.Point) {
	for j := range q.s {
		q.s[j] = m.Unit(at.X, j)
	}
	kernel.Mul(q.y, at.Grad, q.s)
	slope := cmp.Or(kernel.MaxAbs(q.y), 1)
	clear(q.b.Data)
	q.guessed = true
	for j, unit := range q.s {
		q.b.Row(j)[j] = slope / (unit * unit)
	}
}

func (q *dampedBFGS) update(from, to *nlp.Point, lambda []float64) {
	const leastCurvature = 0.2 // as a share of what B had along the step
	to.LagrangianGradient(q.y, lambda)
	from.LagrangianGradient(q.s, lambda)
	kernel.AddScaled(q.y, -1, q.s)
	kernel.Sub(q.s, to.X, from.X)
	kernel.MulVec(q.bs, q.b, q.s)
	sBs, sy := kernel.Dot(q.s, q.bs), kernel.Dot(q.s, q.y)
	if !(sBs > 0) {
		return
	}
	// A guess that is too flat in every direction would take n updates to mend.
	if q.guessed && sy > sBs {
		kernel.Scale(q.b.Data, sy/sBs, q.b.Data)
		kernel.Scale(q.bs, sy/sBs, q.bs)
		sBs = sy
	}
	q.guessed = false
	if sy < leastCurvature*sBs {
		theta := (1 - leastCurvature) * sBs / (sBs - sy)
		kernel.Scale(q.y, theta, q.y)
		kernel.AddScaled(q.y, 1-theta, q.bs)
		sy = leastCurvature * sBs
	}
	for j := range q.s {
		kernel.AddScaled(q.b.Row(j), q.y[j]/sy, q.y)
		kernel.AddScaled(q.b.Row(j), -q.bs[j]/sBs, q.bs)
	}
}
