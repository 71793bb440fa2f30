package nlp

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// Examiner puts the points of a model to the judge.
type Examiner struct {
	judge.Judge
	job Job
	// Curvature, if it has rows, stands in for ∇²L. It is good enough for the residuals alone.
	Curvature kernel.Matrix

	at, scratch *Point
	given       judge.Point
	row, errors []float64
}

// NewExaminer returns an examiner of a run that began at start. The tolerance is relative
// to each variable, up to 1, or to a thousandth of its start if that is more.
func (j Job) NewExaminer(start *Point) *Examiner {
	x0 := slices.Clone(start.X)
	e := &Examiner{job: j, Judge: judge.Judge{
		Constraints: make([]judge.Constraint, len(j.Constraints)), Bounds: j.Bounds, Convex: j.Convex,
		Differenced: !hasGradient(&j.Objective), Names: j.Model, Tolerance: j.Tolerance, Start: x0, StartF: start.F, MaxMemory: j.MaxMemory,
		Length: lengthsFrom(x0),
	}}
	e.Functions = functions{e}
	j.Origin.share(&e.Judge)
	for i := range j.Constraints {
		c := &j.Constraints[i]
		e.Constraints[i] = judge.Constraint{Equality: c.Equality, Linear: c.Linear}
		e.Differenced = e.Differenced || !hasGradient(&c.Function)
	}
	return e
}

// Origin is where a run began. A method that takes over goes on with the same run, so that
// its judge still knows how far x has come and f has fallen.
type Origin struct {
	x []float64
	f float64
}

// share gives every judge the start of the first.
func (o *Origin) share(j *judge.Judge) {
	if o == nil {
		return
	}
	if o.x == nil {
		o.x, o.f = j.Start, j.StartF
	}
	j.Start, j.StartF = o.x, o.f
}

func lengthsFrom(x0 []float64) func(x []float64, j int) float64 {
	const zeroShare = 1e-3
	return func(x []float64, j int) float64 { return judge.Length(max(math.Abs(x[j]), zeroShare*math.Abs(x0[j]))) }
}

// Assess is [judge.Judge.Assess] at a point of the model. Slopes that come from differences
// are of fourth order from now on, since those are the ones whose error is estimated.
func (e *Examiner) Assess(at *Point, lambda []float64) judge.Verdict {
	if e.Differenced && !e.job.sharp {
		e.job.sharp = true
		if sharper, finite := e.job.PointAt(at.X); finite {
			*at = *sharper
		}
	}
	return e.Judge.Assess(e.job.Context(), e.present(at), lambda)
}

// Conditions is [judge.Judge.Conditions] at a point of the model.
func (e *Examiner) Conditions(at *Point, lambda []float64) judge.Verdict {
	return e.Judge.Conditions(e.job.Context(), e.present(at), lambda)
}

func (e *Examiner) present(at *Point) *judge.Point {
	e.at, e.given.Point, e.given.Values = at, at.Point, at.Values
	compress(&e.given.Jacobian, at.Jacobian)
	return &e.given
}

func compress(dst *sparse.CSR, a kernel.Matrix) {
	count := 0
	for _, entry := range a.Data {
		if entry != 0 {
			count++
		}
	}
	dst.Rows, dst.Cols = a.Rows, a.Cols
	dst.Start, dst.Index, dst.Value = append(slices.Grow(dst.Start[:0], a.Rows+1), 0), slices.Grow(dst.Index[:0], count), slices.Grow(dst.Value[:0], count)
	for i := range a.Rows {
		for j, entry := range a.Row(i) {
			if entry != 0 {
				dst.Index, dst.Value = append(dst.Index, int32(j)), append(dst.Value, entry)
			}
		}
		dst.Start = append(dst.Start, len(dst.Value))
	}
}

// functions implements [judge.Functions].
type functions struct{ *Examiner }

func (f functions) Evaluate(p *judge.Point) bool {
	m := f.job.Model
	if f.scratch == nil {
		f.scratch = &Point{Jacobian: kernel.NewMatrix(len(m.Constraints), m.N)}
	}
	f.scratch.Point, f.scratch.Values = p.Point, p.Values
	finite := m.Complete(f.scratch)
	if p.F = f.scratch.F; finite {
		compress(&p.Jacobian, f.scratch.Jacobian)
	}
	return finite
}

func (f functions) Hessian(dst kernel.Matrix, p *judge.Point, lambda []float64) {
	if f.Curvature.Rows > 0 {
		copy(dst.Data, f.Curvature.Data)
		return
	}
	at := f.at
	if !slices.Equal(p.X, at.X) {
		at, _ = f.job.PointAt(p.X)
	}
	f.job.LagrangianHessian(dst, at, 0, lambda)
	kernel.Add(dst.Data, dst.Data, f.job.ObjectiveHessian(at).Data)
}

func (f functions) Rounding(dst *judge.Errors, p *judge.Point, lambda []float64) {
	m := f.job.Model
	if f.row == nil {
		f.row, f.errors = make([]float64, m.N), make([]float64, m.N)
	}
	dst.F = m.errorsOf(&m.Objective, dst.Grad, &p.Point)
	for i := range m.Constraints {
		columns, slopes := p.Jacobian.Row(i)
		clear(f.row)
		kernel.SparseAddScaled(f.row, 1, columns, slopes)
		c := &m.Constraints[i]
		if dst.Values[i] = 0; !c.Linear || !hasGradient(&c.Function) { // the terms of a linear one all show
			dst.Values[i] = m.errorsOf(&c.Function, f.errors, &deriv.Point{X: p.X, F: p.Values[i], Grad: f.row})
			kernel.AddScaled(dst.Grad, math.Abs(lambda[i]), f.errors)
		}
	}
}

// errorsOf returns the error in the value of f at p, and stores those in its gradient.
func (m *Model) errorsOf(f *optmath.Function, gradient []float64, p *deriv.Point) float64 {
	clear(gradient)
	if f.Rounding != nil && hasGradient(f) && m.Proceed() {
		return deriv.OwnRounding(f, gradient, p.X)
	}
	if r := m.restrict(f, p.X, p.Grad); r != nil {
		return r.errors(gradient, p)
	}
	differencer := m.differencer(f, p.X)
	if differencer == nil {
		return 0
	}
	differencer.GradientNoise(gradient, p)
	return max(differencer.ValueNoise(p.X, p.F), differencer.Noise())
}

func (r *restriction) errors(gradient []float64, p *deriv.Point) float64 {
	if len(r.z) == 0 {
		return 0
	}
	r.gather(r.slopes, p.Grad)
	errors := r.curvature.Row(0)
	value := r.part.errorsOf(&r.part.Constraints[0].Function, errors, &deriv.Point{X: r.z, F: p.F, Grad: r.slopes})
	r.scatter(gradient, errors)
	return value
}
