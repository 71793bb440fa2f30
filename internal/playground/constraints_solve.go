package playground

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/plane"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/internal/tableau"
)

// solution is the solver's answer, which is nil if it refused the start. A linear
// program also has each tableau, and the point that goes with it.
type solution struct {
	*constrained.Solution
	tableaus []*constrained.Tableau
	vertices [][]float64
}

func (s *solution) found() bool { return s.Solution != nil && s.Err() == nil }

// solve keeps the best of a few fixed starts, so that the answer stays where it is
// while the user's point moves. That point is only the last resort.
func (p *program) solve(d *drawing, point []float64) *solution {
	if p.linear() {
		return p.pivot(d, point)
	}
	best := &solution{}
	for _, start := range [][]float64{{1, 1}, {-1, -1}, {1, -1}, {-1, 1}} {
		s, err := constrained.SolveFormula(d.ctx, p.Problem, start[:len(point)], nil)
		if err == nil && (!best.found() || s.F < best.F) {
			if best.Solution = s; p.ConvexWithinBounds() {
				break
			}
		}
	}
	if !best.found() {
		best.Solution, _ = constrained.SolveFormula(d.ctx, p.Problem, point, nil)
	}
	return best
}

func (p *program) pivot(d *drawing, point []float64) *solution {
	s, options := &solution{}, &constrained.Options{Method: constrained.Method(constrained.Simplex)}
	var path [][]float64
	options.Observer = func(it optmath.Iteration) { path = append(path, slices.Clone(it.X)) }
	options.OnTableau = func(t *constrained.Tableau) { s.tableaus = append(s.tableaus, t) }
	s.Solution, _ = constrained.SolveFormula(d.ctx, p.Problem, point, options)
	for _, t := range s.tableaus {
		s.vertices = append(s.vertices, path[min(t.Pivots, len(path)-1)])
	}
	return s
}

// showSimplex adds a linear program's path from vertex to vertex, and the tableau of this step.
func (d *drawing) showSimplex(p *program, s *solution, l landscape) {
	if len(s.tableaus) == 0 {
		return
	}
	d.scene.Timeline = &Timeline{Last: len(s.tableaus) - 1}
	var path []plane.Point
	for _, x := range s.vertices {
		path, d.scene.Timeline.Sets = append(path, l.at(x)), append(d.scene.Timeline.Sets, State{"point": exactly(x...), "fit": "yes"})
	}
	l.add("path", "dotted simplex", path...)
	l.explain("simplex", "simplex method")

	step := d.scene.Timeline.Last
	if asked, err := parseNumbers(d.State["step"]); err == nil {
		step = int(min(max(asked[0], 0), float64(step)))
	}
	t := s.tableaus[step]
	cells := tableau.Table(t, p.sign < 0).Cells()
	c := Card{Name: "tableau", Title: "Tableau at " + report.Vector(s.vertices[step]), Beside: true, Head: cells[0], Rows: cells[1:]}
	if t.Phase == 1 {
		c.Title += ", phase 1"
	}
	c.Notes = []Note{{Text: tableau.DescribePivot(t)}}
	if step == d.scene.Timeline.Last && s.Solution != nil && s.Err() != nil {
		c.verdict(s.Outcome)
	}
	d.scene.Cards = append(d.scene.Cards, c)
	d.command(p.commandLine("minimize", "--method", "simplex")...)
}

// snap moves a dragged point onto a border or a KKT point that is very near. No hand
// could put it there to the six digits that the conditions ask for.
func (p *program) snap(d *drawing, x []float64, width float64) []float64 {
	const near, digits, mostIterations = 0.015, 12, 30
	settle := func(problem constrained.Problem) bool {
		s, err := constrained.Solve(d.ctx, problem, x, &constrained.Options{Settings: optmath.Settings{Tolerance: 1e-10, MaxIterations: mostIterations}})
		if err != nil || plane.Distance(s.X, x) > 1.5*near*width {
			return false
		}
		for j, v := range s.X {
			x[j] = rounded(v, width, digits)
		}
		return true
	}
	problem := constrained.FromFormula(p.Problem)
	if settle(problem) {
		return x
	}

	target, normal := slices.Clone(x), make([]float64, len(x))
	projection := constrained.Problem{Objective: optmath.Function{
		Func: func(x []float64) float64 { return math.Pow(plane.Distance(x, target), 2) / 2 },
		Grad: func(gradient, x []float64) { floats.SubTo(gradient, x, target) },
	}}
	for _, c := range problem.Constraints {
		if c.Grad(normal, x); math.Abs(c.Func(x)) < near*width*floats.Norm(normal, 2) && len(projection.Constraints) < len(x) {
			c.Equality = true
			projection.Constraints = append(projection.Constraints, c)
		}
	}
	if projection.Constraints != nil && settle(projection) {
		// The conditions hold as well where f is highest along the border.
		projection.Objective = p.Objective.Negate().Function()
		settle(projection)
	}
	return x
}
