package playground

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/plane"
	"github.com/optmath/optmath/model"
)

// features returns a row for each point, if they have classes to tell apart.
func (s *sample) features() (*mat.Dense, error) {
	if slices.Min(s.class) == slices.Max(s.class) {
		return nil, errors.New("all points have one class: choose another, and click to add some")
	}
	return mat.NewDense(len(s.x), 2, slices.Concat(s.points()...)), nil
}

func gridRows(grid plane.Grid) *mat.Dense {
	rows := mat.NewDense(grid.Size*grid.Size, 2, nil)
	for k := range grid.Size * grid.Size {
		at := grid.At(k)
		rows.SetRow(k, []float64{at.X, at.Y})
	}
	return rows
}

// drawSides tints the two sides of a decision value, and draws its zero and the other levels.
func (p *Panel) drawSides(grid plane.Grid, decision, classes []float64, levels ...float64) {
	f := p.field(grid, decision)
	below, boundary := f.contour(0, "side "+series(int(classes[0])), "boundary")
	above, _ := p.field(grid, floats.ScaleTo(make([]float64, len(decision)), -1, decision)).contour(0, "side "+series(int(classes[1])), "")
	p.Marks = append(p.Marks, below, above, boundary)
	for _, level := range levels {
		_, line := f.contour(level, "", "level")
		p.Marks = append(p.Marks, line)
	}
	p.explain("boundary", "boundary")
}

// drawRegions tints where a model predicts each of many classes.
func (d *drawing) drawRegions(p *Panel, m model.Predictor, classes []float64) error {
	grid := p.grid(fineGrid)
	predicted, err := m.Predict(d.ctx, gridRows(grid))
	if err != nil {
		return err
	}
	for _, class := range classes {
		elsewhere := make([]float64, len(predicted))
		for k, other := range predicted {
			elsewhere[k] = min(1, math.Abs(other-class))
		}
		area, _ := p.field(grid, elsewhere).contour(0.5, "side "+series(int(class)), "")
		p.Marks = append(p.Marks, area)
	}
	return nil
}

// score adds how many points the model puts in their own class.
func (d *drawing) score(c *Card, m model.Predictor, x mat.Matrix, class []float64) error {
	predicted, err := m.Predict(d.ctx, x)
	right := 0
	for i := range predicted {
		if predicted[i] == class[i] {
			right++
		}
	}
	c.row("", "classified correctly", strconv.Itoa(right)+" of "+strconv.Itoa(len(class)))
	return err
}

// showMargins draws a loss against the margin, with each point where it lies on that curve.
func (d *drawing) showMargins(s *sample, title string, margins []float64, loss func(margin float64) float64) {
	const room = 0.08
	low, high := reach(append([]float64{-1, 2}, margins...), room)
	top := loss(low)
	p := &Panel{Name: "loss", Title: title, X: linearAxis("margin", low, high, 7), Y: linearAxis("", -room*top, top, 5)}
	xs, ys := p.along(func(x []float64) float64 { return loss(x[0]) })
	p.Marks = append(p.Marks, p.curve("objective", xs, ys))
	byClass := make([][]plane.Point, mostClasses)
	for i := range s.shown {
		byClass[int(s.class[i])] = append(byClass[int(s.class[i])], xy(margins[i], loss(margins[i])))
	}
	for class, points := range byClass {
		p.add("dots", "sample "+series(class), points...)
	}
	d.scene.Panels = append(d.scene.Panels, p)
}
