package playground

import (
	"context"
	"fmt"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/plane"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/internal/run"
)

// Sketch returns the Problem view without the command, which is slow to arrive. It
// solves the text by the library alone, within a limit of time, and draws the answer.
func Sketch(limit time.Duration) *View {
	return problemView(func(d *drawing) error { return drawSketch(d, limit) })
}

func drawSketch(d *drawing, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(d.ctx, limit)
	defer cancel()
	ctx = run.Punctual(ctx)
	typed, err := formula.Read(d.State["text"], &formula.Options{Files: noFiles{}, MaxMemory: mostMemory})
	if err != nil {
		return keyError{"text", err}
	}
	if len(typed.Variables) == 0 {
		return mistakeIn("text", "the formula has no variables")
	}
	typed.FindStart(ctx)
	s, err := constrained.SolveFormula(ctx, typed, typed.Start, &constrained.Options{Method: constrained.Method(d.State["method"])})
	if s == nil {
		return keyError{"text", err}
	}
	p := newProgram(typed, typed.Maximize)
	d.scene.Cards = []Card{p.answerCard(s)}
	if len(p.Variables) <= 2 && len(p.Constraints) <= mostConstraints {
		d.scene.Panels = []*Panel{d.answerMap(p, &solution{Solution: s})}
	} else {
		d.scene.Panels = []*Panel{entriesPanel(s.X)}
	}
	d.command(d.solveArguments()...)
	return nil
}

// noFiles is all that a sketch has: once the user gives a file, the page waits for the command.
type noFiles struct{}

func (noFiles) Matrix(path string) (mat.Matrix, error) { return nil, notGiven(path) }

func (noFiles) Data(path string) (formula.Data, error) { return nil, notGiven(path) }

func notGiven(path string) error { return fmt.Errorf("drop the file %s on the page", path) }

func (p *program) answerCard(s *constrained.Solution) Card {
	const mostRows = 10
	c := Card{Name: "answer", Title: "A first answer, by " + string(s.Method), Beside: true}
	if s.Err() != nil {
		c.Title = "The last point of " + string(s.Method) + ", which is no answer"
	}
	if !p.NoObjective {
		c.row("", "objective", numbers(p.sign * s.F)[0])
	}
	for j, name := range p.Variables[:min(len(p.Variables), mostRows)] {
		c.row("", name, numbers(s.X[j])[0])
	}
	if more := len(p.Variables) - mostRows; more > 0 {
		c.row("", "and "+report.Count(more, "more variable"), "")
	}
	c.verdict(s.Outcome)
	c.note("", "the full report takes this place once the command has loaded")
	return c
}

func (d *drawing) answerMap(p *program, s *solution) *Panel {
	l := d.landscape(p.Variables, p.typed.Function().Func, func() [][]float64 { return p.worthFraming(p.Start, s) })
	delete(d.State, "frame") // it follows the text, and is no part of a link
	l.Name, l.Title = "answer", "The problem and its answer"
	d.backdrop(l.Panel, func() []Mark { return p.backdrop(l) }, d.State["text"])
	p.explainBackdrop(l)
	if s.found() {
		l.add("dots", "optimum", l.at(s.X))
		l.explain("optimum", "answer")
	}
	return l.Panel
}

func entriesPanel(x []float64) *Panel {
	const room = 0.12
	low, high := reach(x, room)
	p := &Panel{Name: "answer", Title: "The value of each variable",
		X: linearAxis("variable", 0.5, float64(len(x))+0.5, min(len(x), mapTicks)), Y: linearAxis("", low, high, mapTicks)}
	var points []plane.Point
	for j := 0; j < len(x); j += 1 + len(x)/mostDrawn {
		points = append(points, xy(float64(j+1), x[j]))
	}
	p.add("dots", "sample crowded plain", points...)
	return p
}
