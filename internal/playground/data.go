package playground

import (
	"cmp"
	"encoding/csv"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/optmath/optmath/internal/plane"
	"github.com/optmath/optmath/internal/report"
)

const (
	pointsFile  = "points.csv"
	mostDrawn   = 2000 // points; more are thinned, and cannot be moved
	mostClasses = 8
)

// Model is a kind of model that the Data view can fit.
type Model struct {
	name string
	// fit draws the model on the map, and fills the card of its numbers.
	fit func(d *drawing, s *sample, p *Panel, c *Card) error
}

// A program holds the solvers of only those models that it names.
var (
	Line     = Model{"line", fitLine}
	Curve    = Model{"curve", fitCurve}
	Logistic = Model{"logreg", fitLogistic}
	SVM      = Model{"svm", fitSVM}
)

// Data returns the view that fits models to points.
func Data(models ...Model) *View {
	return &View{
		name: "data",
		defaults: State{
			"model": "line", "points": "", "xname": "x", "yname": "y", "labels": "A\nB\nC", "add": "0", "file": "", "frame": "",
			"classname": "", "header": "", "decimal": "", "encoding": "",
			"fits": "qr", "degree": "1", "ridge": "0", "lasso": "0", "curve": "y = a + b*x", "kernel": "linear", "c": "1", "gamma": "1",
		},
		examples: dataExamples, subject: "file", controls: dataControls, draw: func(d *drawing) error { return drawData(d, models) },
	}
}

func classifies(model string) bool { return model == "logreg" || model == "svm" }

func dataControls(d *drawing) []Control {
	current := d.State["model"]
	models := Control{Kind: "choice", Key: "model", Label: "Model", Group: "problem", Options: options("line", "Line", "curve", "Curve", "logreg", "Logistic", "svm", "SVM")}
	untouched := slices.ContainsFunc(dataExamples, func(e example) bool { return e.state["points"] == d.State["points"] })
	for i, o := range models.Options {
		// Points that are only an example's give way to some that suit the other kind of model.
		if untouched && classifies(o.Value) != classifies(current) {
			first := dataExamples[slices.IndexFunc(dataExamples, func(e example) bool { return e.state["model"] == o.Value })]
			models.Options[i].Sets = d.view.complete(State{"view": "data", "example": first.name})
		}
	}
	controls := []Control{models}
	if own := map[string]func(*drawing) []Control{"line": lineControls, "curve": curveControls, "logreg": logisticControls, "svm": svmControls}[current]; own != nil {
		controls = append(controls, own(d)...)
	}
	if classifies(current) {
		add := Control{Kind: "choice", Key: "add", Label: "A click adds a point of class"}
		for i, label := range d.labels() {
			add.Options = append(add.Options, Option{Value: strconv.Itoa(i), Label: label, Style: series(i)})
		}
		controls = append(controls, add)
	}
	return append(controls, Control{Kind: "button", Label: "Remove all points", Sets: State{"points": ";"}},
		Control{Kind: "file", Key: "file", Label: "Open a CSV file", Help: "Or drop one on the page. It stays on your device.",
			Sets: State{"points": "", "frame": "", "xname": "", "yname": "", "classname": ""}})
}

func (d *drawing) labels() []string {
	labels := strings.Split(d.State["labels"], "\n")
	return labels[:min(len(labels), mostClasses)]
}

// sample is the points, each with the number of its class.
type sample struct{ x, y, class []float64 }

func (d *drawing) readSample() (*sample, error) {
	s, classes := &sample{}, float64(len(d.labels()))
	for entry := range strings.FieldsFuncSeq(d.State["points"], func(r rune) bool { return r == ';' }) {
		numbers, err := parseNumbers(entry)
		if numbers = append(numbers, 0); err != nil || len(numbers) < 3 || numbers[2] != float64(int(numbers[2])) || numbers[2] < 0 || numbers[2] >= classes {
			return nil, mistakeIn("points", "point %d is %q, but expected x,y and perhaps the number of its class", len(s.x)+1, entry)
		}
		s.x, s.y, s.class = append(s.x, numbers[0]), append(s.y, numbers[1]), append(s.class, numbers[2])
	}
	return s, nil
}

func (s *sample) points() (all [][]float64) {
	for i := range s.x {
		all = append(all, []float64{s.x[i], s.y[i]})
	}
	return all
}

// shown yields the rows that are drawn.
func (s *sample) shown(yield func(int) bool) {
	for i := 0; i < len(s.x); i += 1 + (len(s.x)-1)/mostDrawn {
		if !yield(i) {
			return
		}
	}
}

// table writes the points as the file that the command reads.
func (d *drawing) table(s *sample, withClasses bool) string {
	rows, labels := [][]string{{report.Cell(d.State["xname"]), report.Cell(d.State["yname"])}}, d.labels()
	if withClasses {
		rows[0] = append(rows[0], report.Cell(cmp.Or(d.State["classname"], "class")))
	}
	for i := range s.x {
		rows = append(rows, []string{exactly(s.x[i]), exactly(s.y[i]), report.Cell(labels[int(s.class[i])])}[:len(rows[0])])
	}
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(rows) // a Builder takes all that it is given
	return text.String()
}

func drawData(d *drawing, models []Model) error {
	if d.State["points"] == "" && d.State["file"] != "" {
		return mistakeIn("file", "the rows of %q are not in this link: drop the file on the page", d.State["file"])
	}
	i := slices.IndexFunc(models, func(m Model) bool { return m.name == d.State["model"] })
	if i < 0 {
		return mistakeIn("model", "unknown model %q: choose one of these", d.State["model"])
	}
	model, c := models[i], Card{Name: "fit", Beside: true}
	s, err := d.readSample()
	if err != nil {
		return err
	}
	if d.scene.Offers = pointsFile; d.Want == WantFiles {
		d.scene.File = d.table(s, classifies(model.name))
		return nil
	}
	xLow, xHigh := reach(s.x, 0)
	yLow, yHigh := reach(s.y, 0)
	alike := classifies(model.name) && max(xHigh-xLow, yHigh-yLow) < 2*min(xHigh-xLow, yHigh-yLow)
	p := d.framed(d.State["xname"], d.State["yname"], alike, s.points)
	d.scene.Panels = []*Panel{p}

	// Points that cannot be fitted are still drawn, so that more can be added.
	if len(s.x) == 0 {
		c.Title = "No points"
		c.note("", "click in the picture to add some, or drop a CSV file on the page")
	} else if err := model.fit(d, s, p, &c); err != nil {
		if _, typed := errors.AsType[keyError](err); typed {
			return err
		}
		c.note("fails", err.Error())
	}
	d.drawPoints(s, p, classifies(model.name))
	d.scene.Cards = slices.Insert(d.scene.Cards, 0, c)
	return nil
}

func (d *drawing) drawPoints(s *sample, p *Panel, withClasses bool) {
	labels := d.labels()
	var all []plane.Point
	byClass := make([][]plane.Point, len(labels))
	for i := range s.shown {
		all = append(all, xy(s.x[i], s.y[i]))
		byClass[int(s.class[i])] = append(byClass[int(s.class[i])], xy(s.x[i], s.y[i]))
	}
	size := "sample "
	if len(all) > mostDrawn/10 {
		size = "sample crowded "
	}
	if !withClasses {
		p.add("dots", size+"plain", all...)
	}
	for class, points := range byClass {
		if withClasses && points != nil {
			p.add("dots", size+series(class), points...)
			p.explain("sample "+series(class), "class "+labels[class])
		}
	}
	if len(all) < len(s.x) {
		p.Title = "The picture shows " + strconv.Itoa(len(all)) + " of the " + strconv.Itoa(len(s.x)) + " rows that are fitted"
		return
	}
	p.Title, p.Handles = "Click to add, drag to move, double-click to remove", &Handles{Key: "points", Label: "a data point", At: p.places(all...), Many: true}
	if class, err := strconv.Atoi(d.State["add"]); withClasses && err == nil && class >= 0 && class < len(labels) {
		p.Handles.Suffix = "," + strconv.Itoa(class)
	}
}

func penaltyControls() []Control {
	return []Control{
		slider("ridge", "Ridge, the weight of ‖w‖²", Range{Low: 1e-3, High: 1e3, Zero: true}),
		slider("lasso", "Lasso, the weight of ‖w‖₁", Range{Low: 1e-3, High: 1e3, Zero: true}),
	}
}

// penalties reads the sliders, and gives their flags.
func (d *drawing) penalties() (ridge, lasso float64, flags []string) {
	if ridge = d.number("ridge"); ridge != 0 {
		flags = append(flags, "--ridge", exactly(ridge))
	}
	if lasso = d.number("lasso"); lasso != 0 {
		flags = append(flags, "--lasso", exactly(lasso))
	}
	return ridge, lasso, flags
}
