// Package neldermead minimizes a function by comparing its values alone, which suits a black
// box of a few variables whose values are rough. On a smooth function, quasi.BFGS needs far
// fewer of them, even with no gradient.
package neldermead

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// Method is the simplex search of Nelder and Mead (Computer Journal 7, 1965). It keeps n + 1
// points, and replaces the worst by reflecting it through the centre of the others. Beyond two
// variables its factors are those of Gao and Han (Comput. Optim. Appl. 51, 2012).
//
// A simplex can collapse where there is no minimum, so its best point is then put to the same
// test as any other method's, and the search goes on from any better one that the test finds.
// An observer sees the best point, the simplex's width as the step length, and the move as its StepKind.
type Method struct {
	// Size is the length of the first simplex's edges. By default each is a twentieth of its variable.
	Size float64
	// Bounds confines the points.
	Bounds optmath.Bounds
	// Steps, if positive, stops the run after so many moves.
	Steps int
}

// Minimize implements [optmath.Method].
func (m Method) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	if m.Size < 0 || !check.Finite(m.Size) {
		return nil, check.BadInput("the size of the simplex must be finite and not negative, got %g", m.Size)
	}
	d, err := run.NewDescent(ctx, f, x0, s, run.Plan{Bounds: m.Bounds, Matrices: 1, Steps: m.Steps})
	if err != nil {
		return nil, err
	}
	for size := m.Size; d.Continue(); size = 0 {
		search := newSimplex(d, m.Bounds, size)
		for !search.spent() && !d.Exhausted() && (m.Steps == 0 || d.Iterations < m.Steps) {
			search.observe(search.step())
		}
		best := search.vertices[0]
		copy(d.X, best.x)
		if d.Objective.Evaluate(&d.Point); d.Exhausted() && (m.Steps == 0 || d.Iterations < m.Steps || d.Canceled()) {
			outcome, err := d.GiveUp("the simplex has a width of %.3g", search.width())
			return &optmath.Result{Outcome: outcome, X: best.x, F: best.f, Gradient: unknownIfCanceled(d), Evaluations: d.Objective.Evaluations}, err
		}
	}
	return d.Result()
}

func unknownIfCanceled(d *run.Descent) []float64 {
	if d.Canceled() {
		return slices.Repeat([]float64{math.NaN()}, len(d.X))
	}
	return d.Grad
}

type vertex struct {
	x []float64
	f float64
}

// simplex holds its vertices from the best to the worst.
type simplex struct {
	*run.Descent
	bounds             optmath.Bounds
	vertices           []vertex
	centre             []float64 // of all but the worst
	edges              []float64 // of the first simplex
	reflected, further vertex
	farOut             float64 // the size of x beyond which its start is rounding
}

func newSimplex(d *run.Descent, bounds optmath.Bounds, size float64) *simplex {
	const share = 0.05
	n := len(d.X)
	s := &simplex{Descent: d, bounds: bounds, vertices: []vertex{{slices.Clone(d.X), d.F}}, centre: make([]float64, n)}
	s.reflected.x, s.further.x, s.farOut = make([]float64, n), make([]float64, n), max(kernel.MaxAbs(d.X), 1)/deriv.Epsilon
	for j, centre := range d.X {
		edge := cmp.Or(size, share*max(math.Abs(centre), d.Objective.Scale(d.X, j)))
		if size == 0 && centre == 0 {
			edge = share * cmp.Or(kernel.MaxAbs(d.X), 1)
		}
		if lower, upper := bounds.At(j); upper-centre < min(edge, centre-lower) {
			edge = -edge
		}
		s.edges = append(s.edges, math.Abs(edge))
		v := vertex{x: slices.Clone(d.X)}
		v.x[j] += edge
		s.evaluate(&v)
		s.vertices = append(s.vertices, v)
	}
	s.sort()
	return s
}

// step replaces the worst vertex, or else shrinks the simplex, and names the move.
func (s *simplex) step() string {
	n := len(s.centre)
	dimension := float64(max(n, 2))
	expansion, contraction, shrinking := 1+2/dimension, 0.75-0.5/dimension, 1-1/dimension
	clear(s.centre)
	for _, v := range s.vertices[:n] {
		kernel.AddScaled(s.centre, 1/float64(n), v.x)
	}
	best, secondWorst, worst := s.vertices[0].f, s.vertices[n-1].f, s.vertices[n].f
	switch reflected := s.try(&s.reflected, 1); {
	case reflected < best && s.try(&s.further, expansion) < reflected:
		return s.replaceWorst(&s.further, "expand")
	case reflected < secondWorst:
		return s.replaceWorst(&s.reflected, "reflect")
	case reflected < worst && s.try(&s.further, contraction) <= reflected:
		return s.replaceWorst(&s.further, "contract outside")
	case reflected >= worst && s.try(&s.further, -contraction) < worst:
		return s.replaceWorst(&s.further, "contract inside")
	}
	for i := 1; i <= n; i++ {
		v := &s.vertices[i]
		kernel.Sub(v.x, v.x, s.vertices[0].x)
		kernel.AddScaledTo(v.x, s.vertices[0].x, shrinking, v.x)
		s.evaluate(v)
	}
	s.sort()
	return "shrink"
}

// try evaluates the point that lies beyond the centre by a multiple of its distance from the worst vertex.
func (s *simplex) try(v *vertex, multiple float64) float64 {
	kernel.Sub(v.x, s.centre, s.vertices[len(s.centre)].x)
	kernel.AddScaledTo(v.x, s.centre, multiple, v.x)
	s.evaluate(v)
	return v.f
}

func (s *simplex) evaluate(v *vertex) {
	s.bounds.Project(v.x)
	if v.f = s.Objective.Value(v.x); !check.Finite(v.f) {
		v.f = math.Inf(1)
	}
}

func (s *simplex) replaceWorst(v *vertex, move string) string {
	worst := &s.vertices[len(s.centre)]
	*worst, *v = *v, *worst
	s.sort()
	return move
}

func (s *simplex) sort() {
	slices.SortStableFunc(s.vertices, func(a, b vertex) int { return cmp.Compare(a.f, b.f) })
}

// spent reports whether comparing values can do no more: the simplex is tiny or level, or has run far out.
func (s *simplex) spent() bool {
	const finest = 1e-8 // values tell a smooth minimum's place to about half their digits
	best, worst := s.vertices[0], s.vertices[len(s.centre)]
	if worst.f-best.f <= s.Objective.Rounding(best.f) || kernel.MaxAbs(best.x) > s.farOut {
		return true
	}
	for _, v := range s.vertices[1:] {
		for j, x := range best.x {
			if math.Abs(v.x[j]-x) > max(s.Tolerance, finest)*max(math.Abs(x), s.edges[j]) {
				return false
			}
		}
	}
	return true
}

func (s *simplex) width() (width float64) {
	for _, v := range s.vertices[1:] {
		kernel.Sub(s.centre, v.x, s.vertices[0].x)
		width = max(width, kernel.Norm(s.centre))
	}
	return width
}

func (s *simplex) observe(move string) {
	if s.Iterations++; s.Watched() {
		s.Observe(optmath.Iteration{X: s.vertices[0].x, F: s.vertices[0].f, GradNorm: math.NaN(), StepLength: s.width(), StepKind: move})
	}
}
