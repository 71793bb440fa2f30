package duality

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/eigen"
	"github.com/optmath/optmath/internal/judge"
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
	if !p.typed() {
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

// closedForm minimizes L = ½xᵀPx + qᵀx + c as a quadratic program without constraints. If P
// is positive semidefinite and q is in its range, the minimizer is −P⁺q. Otherwise L falls
// along a ray.
func (a *analysis) closedForm(lambda []float64) (*Value, error) {
	p, q := weightedForm(a.forms, append([]float64{1}, lambda...))
	if !judge.InRange(p.Value) || !judge.InRange(q) {
		return nil, errOverflow
	}
	s, err := constrained.SolveQP(a.ctx, constrained.QP{P: p, Q: q}, &constrained.QPOptions{Settings: a.innerOptions().Settings})
	if s == nil {
		return nil, err
	}
	var ray []float64
	switch s.Status {
	case optmath.Converged:
		if v := a.valueAt(s.X, lambda, ClosedForm); check.Finite(v.D) {
			return v, nil
		}
		return nil, errOverflow
	case optmath.Unbounded:
		ray = s.Ray
	case optmath.NotConvex:
		ray = a.curvingDown(p)
	}
	if ray == nil {
		return a.valueAt(s.X, lambda, LocalSearch), nil // nothing is proved, so it is no bound
	}
	v := a.newValue(lambda, ClosedForm)
	v.D = math.Inf(-1)
	if a.allQuadratic() {
		v.ascent = a.liftAlong(ray)
	}
	return v, nil
}

// weightedForm adds the forms. An entry whose terms cancel to within their rounding is 0.
func weightedForm(forms []*quadratic, weights []float64) (p *sparse.CSR, q []float64) {
	n := len(forms[0].q)
	var sums, sizes sparse.Builder
	q, qSizes := make([]float64, n), make([]float64, n)
	for k, form := range forms {
		if weights[k] == 0 {
			continue
		}
		kernel.AddWithSizes(q, qSizes, weights[k], form.q)
		form.p.DoNonZero(func(i, j int, entry float64) {
			sums.Add(i, j, weights[k]*entry)
			sizes.Add(i, j, math.Abs(weights[k]*entry))
		})
	}
	p = sums.Build(n, n)
	terms := sizes.Build(n, n)
	for i := range n {
		columns, row := p.Row(i)
		for k, j := range columns {
			row[k] = dropRounding(row[k], terms.At(i, int(j)))
		}
		q[i] = dropRounding(q[i], qSizes[i])
	}
	return p, q
}

// curvingDown returns the eigenvector of the least eigenvalue, in units that bring the rows
// of p to one size, or nil if the context ends.
func (a *analysis) curvingDown(p *sparse.CSR) []float64 {
	units, scaled := make([]float64, p.Rows), mat.NewSymDense(p.Rows, nil)
	for i := range units {
		_, row := p.Row(i)
		units[i] = 1 / math.Sqrt(cmp.Or(math.Abs(p.At(i, i)), kernel.MaxAbs(row), 1))
	}
	p.DoNonZero(func(i, j int, entry float64) { scaled.SetSym(i, j, entry*units[i]*units[j]) })
	_, vectors := eigen.Decompose(a.ctx, scaled)
	if vectors == nil {
		return nil
	}
	kernel.Mul(units, units, vectors.RawRowView(0))
	return units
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
