package playground

import (
	"errors"
	"slices"

	"github.com/optmath/optmath/curvefit"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/plane"
)

func curveControls(*drawing) []Control {
	return []Control{{Kind: "formula", Key: "curve", Label: "Curve", Group: "problem", Help: "Names other than those of the axes are parameters."}}
}

func fitCurve(d *drawing, s *sample, p *Panel, c *Card) error {
	x, y := d.State["xname"], d.State["yname"]
	typed, err := formula.ReadModel(d.State["curve"], &formula.Options{Data: formula.Columns{x: s.x, y: s.y}, MaxMemory: mostMemory})
	if _, misspelt := errors.AsType[*formula.SyntaxError](err); misspelt {
		return keyError{"curve", err}
	} else if err != nil {
		return err
	}
	if typed.Response == nil || !slices.Equal(typed.Columns, []string{x}) {
		return mistakeIn("curve", "expected a curve in %s alone, such as %s = a + b*%[1]s", quotedName(x), quotedName(y))
	}
	c.Title, d.scene.Understood = "Nonlinear least squares", typed.String()
	d.command("fit", pointsFile, operand(d.State["curve"]))
	m, err := curvefit.FitFormula(d.ctx, typed, nil)
	if m == nil {
		return err
	}
	c.Head = []string{"", "value", "standard error"}
	for j, name := range m.Names {
		c.row("", name, numbers(m.Values[j])[0])
		if m.StandardErrors != nil {
			c.Rows[j] = append(c.Rows[j], numbers(m.StandardErrors[j])...)
		}
	}
	c.row("", "objective", numbers(m.Objective)[0])
	c.row("", "R²", numbers(m.RSquared)[0])
	c.verdict(m.Outcome)

	// A left side such as log(y) is not the map's vertical axis, and gets one of its own.
	if !slices.Equal(typed.Response, s.y) {
		const room = 0.15
		low, high := reach(typed.Response, room)
		s = &sample{x: s.x, y: typed.Response}
		p = &Panel{Name: "response", Title: "The left side, and its curve", X: linearAxis(x, p.X.Low, p.X.High, 7), Y: linearAxis("", low, high, 5)}
		var points []plane.Point
		for i := range s.shown {
			points = append(points, xy(s.x[i], s.y[i]))
		}
		p.add("dots", "sample crowded plain", points...)
		d.scene.Panels = append(d.scene.Panels, p)
	}
	return errors.Join(d.drawCurve(p, m, series(0)), d.showResiduals(s, p, m))
}
