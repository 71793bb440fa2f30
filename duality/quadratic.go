package duality

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/internal/run"
	"github.com/optmath/optmath/sparse"
)

var errOverflow = run.BadInput("λ is so large that the Lagrangian overflows")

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
	x, ray := b.minimize()
	if ray == nil {
		if v := a.valueAt(b.unscaled(x), lambda, ClosedForm); run.Finite(v.D) {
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

// bowl is a weighted sum of quadratics, in units that bring the terms of each
// diagonal entry of P near 1, so that one tolerance suits every variable.
type bowl struct {
	p        *mat.SymDense
	q, qSize []float64 // qSize sums the absolute values of q's terms
	units    []float64
}

func newBowl(forms []*quadratic, weights []float64) *bowl {
	n := len(forms[0].q)
	b := &bowl{p: mat.NewSymDense(n, nil), q: make([]float64, n), qSize: make([]float64, n), units: make([]float64, n)}
	diagonalSize, rowSize := make([]float64, n), make([]float64, n)
	for k, form := range forms {
		if weights[k] == 0 {
			continue
		}
		accumulate(b.q, b.qSize, weights[k], form.q)
		for i := range n {
			columns, row := form.p.Row(i)
			for l, column := range columns {
				j, entry := int(column), weights[k]*row[l]
				rowSize[i] += math.Abs(entry)
				if j == i {
					diagonalSize[i] += math.Abs(entry)
				}
				if j >= i {
					b.p.SetSym(i, j, b.p.At(i, j)+entry)
				}
			}
		}
	}
	for i := range n {
		_, exponent := math.Frexp(cmp.Or(diagonalSize[i], rowSize[i], b.qSize[i]*b.qSize[i]))
		b.units[i] = math.Ldexp(1, -exponent/2) // a power of two, so that nothing rounds
		b.q[i], b.qSize[i] = b.q[i]*b.units[i], b.qSize[i]*b.units[i]
		for j := range i + 1 {
			b.p.SetSym(j, i, b.p.At(j, i)*b.units[i]*b.units[j])
		}
	}
	return b
}

func (b *bowl) unscaled(x []float64) []float64 {
	kernel.Mul(x, x, b.units)
	return x
}

// minimize returns a minimizer, or else a ray along which the bowl falls
// without limit.
func (b *bowl) minimize() (x, ray []float64) {
	n := len(b.q)
	x = make([]float64, n)
	// In these units, a curvature this large is no accident of rounding.
	const clearlyDefinite = 1e-9
	var factor ldl.Cholesky
	if p := ldl.Symmetric(b.p.RawSymmetric()); factor.Factorize(p, -clearlyDefinite) && factor.Factorize(p, 0) {
		kernel.Scale(x, -1, b.q)
		factor.Solve(x)
		return x, nil
	}
	var eigen mat.EigenSym
	var vectors mat.Dense
	eigen.Factorize(b.p, true) // it converges for any finite matrix
	eigen.VectorsTo(&vectors)
	curvatures := eigen.Values(nil)
	flat := rounding * max(1, kernel.MaxAbs(curvatures))
	for k, curvature := range curvatures {
		axis := mat.Col(nil, k, &vectors)
		slope := kernel.Dot(axis, b.q)
		switch {
		case curvature > flat:
			kernel.AddScaled(x, -slope/curvature, axis)
		case curvature < -flat || dropRounding(slope, b.slopeSize(axis)) != 0:
			kernel.Scale(axis, -math.Copysign(1, slope), axis)
			return nil, axis
		}
	}
	return x, nil
}

// slopeSize sums the terms of the slope along an axis. Each counts in full,
// since a computed axis is no more exact in its small entries than in its large.
func (b *bowl) slopeSize(axis []float64) float64 {
	size := 0.0
	for j, entry := range axis {
		if entry != 0 {
			size += b.qSize[j]
		}
	}
	return size
}
