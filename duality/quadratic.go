package duality

import (
	"math"
	"slices"

	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

var errOverflow = check.BadInput("λ is so large that the Lagrangian overflows")

// quadratic is ½xᵀPx + qᵀx, plus a constant that moves no minimizer.
type quadratic struct {
	p *sparse.CSR
	q []float64
}

func quadraticOf(e *formula.Expr) *quadratic {
	p, q, _, ok := e.Quadratic()
	if !ok {
		return nil
	}
	return &quadratic{p, q}
}

// quadraticForms returns nil where no closed form can apply.
func (p *Problem) quadraticForms() []*quadratic {
	if p.source == nil || p.Lower != nil || p.Upper != nil {
		return nil
	}
	forms := []*quadratic{quadraticOf(p.source.Objective)}
	for _, c := range p.source.Constraints {
		forms = append(forms, quadraticOf(c.G))
	}
	return forms
}

// quadraticAt reports whether every function that enters L is quadratic.
func (a *analysis) quadraticAt(lambda []float64) bool {
	for i, form := range a.forms {
		if form == nil && (i == 0 || lambda[i-1] != 0) {
			return false
		}
	}
	return a.forms != nil
}

func (a *analysis) allQuadratic() bool { return a.forms != nil && !slices.Contains(a.forms, nil) }

// closedForm minimizes L = ½xᵀPx + qᵀx + c. If P is positive semidefinite and q
// is in its range, the minimizer is −P⁺q. Otherwise L falls along a ray.
func (a *analysis) closedForm(lambda []float64) (*Value, error) {
	b := newBowl(a.forms, append([]float64{1}, lambda...))
	if !kernel.AllFinite(b.p.RawSymmetric().Data) || !kernel.AllFinite(b.qSize) {
		return nil, errOverflow
	}
	x, ray := b.minimize(a.ctx)
	if x == nil && ray == nil {
		return a.valueAt(a.starts[0], lambda, LocalSearch), nil // canceled, so it is no bound
	}
	if ray == nil {
		if v := a.valueAt(b.unscaled(x), lambda, ClosedForm); check.Finite(v.D) {
			return v, nil
		}
		return nil, errOverflow
	}
	v := a.newValue(lambda, ClosedForm)
	v.D = math.Inf(-1)
	if a.allQuadratic() {
		v.ascent = a.liftAlong(b.unscaled(ray))
	}
	return v, nil
}

// liftAlong says how each multiplier lifts L far out on a ray: by its
// constraint's curvature there, or by its slope if none of them curves.
func (a *analysis) liftAlong(ray []float64) []float64 {
	curvatures, slopes := make([]float64, len(a.Constraints)), make([]float64, len(a.Constraints))
	bent := make([]float64, len(ray))
	curvatureOf := func(form *quadratic) float64 {
		form.p.MulVec(bent, ray)
		return dropRounding(kernel.Dot(ray, bent), kernel.MaxAbs(form.p.Value)*kernel.Dot(ray, ray))
	}
	for i, form := range a.forms[1:] {
		curvatures[i], slopes[i] = curvatureOf(form), kernel.Dot(ray, form.q)
	}
	if kernel.MaxAbs(curvatures) > 0 || curvatureOf(a.forms[0]) < 0 {
		return curvatures
	}
	return slopes
}
