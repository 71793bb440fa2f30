package playground

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/catalog"
	"github.com/optmath/optmath/internal/plane"
	"github.com/optmath/optmath/linreg"
	"github.com/optmath/optmath/model"
)

const mostDegree, defaultMethod = 20, "default"

// lineMethods lists those that suit the penalty. The first is exact.
func (d *drawing) lineMethods() []Option {
	if lasso, _ := catalog.ParseNumber(d.State["lasso"]); lasso > 0 {
		return options(defaultMethod, "coordinate descent", "ista", "ISTA", "fista", "FISTA", "admm", "ADMM")
	}
	return options("qr", "QR", "normal", "normal equation", "svd", "SVD", "cg", "conjugate gradient", "batch", "batch descent", "minibatch", "mini-batch", "sgd", "stochastic descent")
}

// chosenLineMethods returns those of the state that suit the penalty, or else the first that does.
func (d *drawing) chosenLineMethods() (names []string) {
	known := d.lineMethods()
	for name := range strings.FieldsSeq(d.State["fits"]) {
		if slices.ContainsFunc(known, func(o Option) bool { return o.Value == name }) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names == nil {
		return []string{known[0].Value}
	}
	return names
}

func lineControls(d *drawing) []Control {
	return slices.Concat([]Control{
		chips("fits", "Methods", d.chosenLineMethods(), d.lineMethods()),
		slider("degree", "Degree", Range{Low: 1, High: 12, Step: 1}),
	}, penaltyControls())
}

func column(values []float64) mat.Matrix { return mat.NewDense(len(values), 1, values) }

func fitLine(d *drawing, s *sample, p *Panel, c *Card) error {
	ridge, lasso, flags := d.penalties()
	degree := d.count("degree", mostDegree)
	if d.invalid != nil {
		return d.invalid
	}
	if degree > 1 {
		flags = append(flags, "--degree", strconv.Itoa(degree))
	}
	c.Title, c.Head = "Least squares", []string{""}
	var fits []*linreg.Model
	var objectives [][]float64
	var styles []string
	for i, name := range d.chosenLineMethods() {
		o := &linreg.Options{Method: linreg.Method(strings.TrimPrefix(name, defaultMethod)), Ridge: ridge, Lasso: lasso, Degree: degree}
		var history []float64
		o.Observer = func(it optmath.Iteration) { history = append(history, it.F) }
		m, err := linreg.Fit(d.ctx, column(s.x), s.y, o)
		if m == nil {
			return err
		}
		if err := d.drawCurve(p, m, series(i)+" over"+strconv.Itoa(min(i, 2))); err != nil {
			return err
		}
		if !o.Method.Direct() {
			objectives, styles = append(objectives, history), append(styles, series(i))
		}
		label := labelOf(name, d.lineMethods())
		p.explain(series(i), label)
		c.verdictOf(label, m.Outcome)
		fits, c.Head, flags = append(fits, m), append(c.Head, label), append(flags, "--method", name)
	}
	add := func(name string, of func(m *linreg.Model) float64) {
		row := []string{name}
		for _, m := range fits {
			row = append(row, numbers(of(m))...)
		}
		c.Rows = append(c.Rows, row)
	}
	sizes := make([]float64, degree+1)
	for j := range sizes {
		sizes[j] = math.Pow(largest(s.x), float64(j))
	}
	for j, term := range append([]string{"intercept"}, fits[0].Names([]string{d.State["xname"]})...) {
		add(term, func(m *linreg.Model) float64 { return withoutRounding(m.Coefficients(), sizes)[j] })
	}
	add("objective", func(m *linreg.Model) float64 { return m.Objective })
	add("R²", func(m *linreg.Model) float64 { return m.RSquared })
	d.command(append([]string{"linreg", pointsFile}, flags...)...)

	if objectives != nil && len(fits) > 1 {
		least := slices.MinFunc(fits, func(a, b *linreg.Model) int { return cmp.Compare(a.Objective, b.Objective) }).Objective
		for _, history := range objectives {
			floats.AddConst(-least, history)
		}
		progress := progressPanel("excess", "Objective above the best fit's", "line", styles, objectives)
		progress.X.Label = "pass"
		d.scene.Panels = append(d.scene.Panels, progress)
	}
	return d.showResiduals(s, p, fits[0])
}

// drawCurve draws a model's predictions across the map.
func (d *drawing) drawCurve(p *Panel, m model.Predictor, style string) error {
	xs := floats.Span(make([]float64, curveSamples), p.X.Low, p.X.High)
	ys, err := m.Predict(d.ctx, column(xs))
	if err == nil {
		p.Marks = append(p.Marks, p.curve("fit "+style, xs, ys))
	}
	return err
}

// showResiduals ties each point to the curve, and draws those differences on their own.
func (d *drawing) showResiduals(s *sample, p *Panel, m model.Predictor) error {
	const room = 0.12
	predicted, err := m.Predict(d.ctx, column(s.x))
	if err != nil {
		return err
	}
	var ties [][]plane.Point
	var residuals []plane.Point
	sizes := []float64{0}
	for i := range s.shown {
		r := s.y[i] - predicted[i]
		ties = append(ties, []plane.Point{xy(s.x[i], s.y[i]), xy(s.x[i], predicted[i])})
		residuals, sizes = append(residuals, xy(s.x[i], r)), append(sizes, r, -r)
	}
	p.Marks = append(p.Marks, p.mark("line", "tie", ties...))
	low, high := reach(sizes, room)
	panel := &Panel{Name: "residuals", Title: "Residuals", X: linearAxis(p.X.Label, p.X.Low, p.X.High, 7), Y: linearAxis("", low, high, 5)}
	panel.add("line", "level", xy(p.X.Low, 0), xy(p.X.High, 0))
	panel.add("dots", "sample crowded plain", residuals...)
	d.scene.Panels = append(d.scene.Panels, panel)
	return nil
}
