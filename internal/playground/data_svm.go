package playground

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/plane"
	"github.com/optmath/optmath/svm"
)

func svmControls(d *drawing) []Control {
	cost := slider("c", "C, the cost of a violation", Range{Low: 1e-3, High: 1e3})
	cost.Help = "Type inf for a hard margin."
	controls := []Control{{Kind: "choice", Key: "kernel", Label: "Kernel", Options: options("linear", "Linear", "rbf", "RBF", "polynomial", "Cubic")}, cost}
	if d.State["kernel"] != string(svm.Linear) {
		controls = append(controls, slider("gamma", "γ, the kernel's sharpness", Range{Low: 1e-3, High: 1e2}))
	}
	return controls
}

func (d *drawing) svmOptions() (*svm.Options, []string) {
	o, cost := &svm.Options{Kernel: svm.Kernel(d.State["kernel"]), C: math.Inf(1), Categorical: true}, "inf"
	if strings.TrimSpace(d.State["c"]) != cost {
		o.C = d.positive("c")
		cost = exactly(o.C)
	}
	flags := []string{"--c", cost}
	if o.Kernel != svm.Linear {
		o.Gamma = d.positive("gamma")
		flags = append(flags, "--kernel", string(o.Kernel), "--gamma", exactly(o.Gamma))
	}
	if o.Kernel == svm.Polynomial {
		o.Coef0, flags = 1, append(flags, "--coef0", "1")
	}
	return o, flags
}

func fitSVM(d *drawing, s *sample, p *Panel, c *Card) error {
	c.Title = "Support vector machine"
	o, flags := d.svmOptions()
	x, err := s.features()
	if err := cmp.Or(d.invalid, err); err != nil {
		return err
	}
	d.command(append([]string{"svm", pointsFile}, flags...)...)
	m, err := svm.Train(d.ctx, x, s.class, o)
	if m == nil || errors.Is(err, optmath.ErrInfeasible) {
		return err
	}
	if w := m.Weights(); w != nil {
		s.describeBoundary(c, "", w, m.Intercept())
		c.row("", "margin, 1/‖w‖", numbers(m.Machines[0].Margin())[0])
	}
	c.row("", "primal", numbers(m.Primal)[0])
	c.row("", "dual", numbers(m.Dual)[0])
	c.row("", "support vectors", strconv.Itoa(len(m.Support())))
	c.verdict(m.Outcome)
	if err := cmp.Or(d.score(c, m, x, s.class), d.drawMachine(s, p, m, x)); err != nil {
		return err
	}
	if len(s.x) <= mostDrawn {
		var support []plane.Point
		for _, i := range m.Support() {
			support = append(support, xy(s.x[i], s.y[i]))
		}
		p.add("dots", "support", support...)
		p.explain("support", "support vector")
	}
	return nil
}

func (d *drawing) drawMachine(s *sample, p *Panel, m *svm.Model, x mat.Matrix) error {
	if len(m.Classes) > 2 {
		return d.drawRegions(p, m, m.Classes)
	}
	grid := p.grid(coarseGrid)
	decision, err := m.Decision(d.ctx, gridRows(grid))
	if err != nil {
		return err
	}
	p.drawSides(grid, mat.Col(nil, 0, decision), m.Classes, -1, 1)
	p.explain("level", "margins")
	samples, err := m.Samples(d.ctx, x, s.class)
	if err != nil {
		return err
	}
	margins := make([]float64, len(samples))
	for i, sample := range samples {
		margins[i] = sample.Margin
	}
	d.showMargins(s, "The hinge loss of each point", margins, func(margin float64) float64 { return max(0, 1-margin) })
	return nil
}
