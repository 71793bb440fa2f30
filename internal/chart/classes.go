package chart

import (
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Classifier is a trained model on some of its rows.
type Classifier struct {
	Title    string
	Features []string
	Classes  []string
	Rows     []Row
	View     View // gives the frame of the plane
	// Confusion counts all rows, by actual class and then by predicted class.
	Confusion [][]int
	// LogOdds says that the decision values are those of a logistic model.
	LogOdds bool
	// Decide returns, for each row of X, the decision value if there are two
	// classes, and otherwise the predicted class. It is used with two features.
	Decide func(X *mat.Dense) ([]float64, error)
}

// Row is a sample as a classifier sees it.
type Row struct {
	Number   int        // in the file
	X        [2]float64 // the first features
	Class    int
	Decision float64 // with two classes
	Support  bool
}

// Classification shows the boundary, margins and support vectors: in the plane of
// two features, and otherwise by decision value. Many classes in many features
// are shown by their confusion matrix. The residuals of any paths stand beside it.
func Classification(c Classifier, paths ...*Path) (*Figure, error) {
	f := &Figure{title: c.Title}
	switch {
	case len(c.Features) == 2:
		p, err := c.planePanel()
		if err != nil {
			return nil, err
		}
		f.panels = append(f.panels, p)
	case c.ShowsRows() && c.LogOdds:
		p, err := c.probabilityPanel()
		if err != nil {
			return nil, err
		}
		f.panels = append(f.panels, p)
	case c.ShowsRows():
		f.panels = append(f.panels, c.decisionPanel())
	default:
		f.panels = append(f.panels, c.confusionPanel())
	}
	if dualityGap.reportedBy(paths) {
		f.panels = append(f.panels, gapPanel(paths, len(palette)-1))
	}
	return f, nil
}

// gapPanel styles its curves from one series on.
func gapPanel(paths []*Path, first int) *panel {
	p := runsPanel(quantity{key: dualityGap.key, name: "relative gap"}, true, paths)
	for i, path := range paths {
		p.trend(path.Name, series(first+i), path.measure(dualityGap.of))
	}
	p.pad(curvePadding)
	return p
}

// ShowsRows reports whether the figure draws Rows, and not Confusion.
func (c Classifier) ShowsRows() bool { return len(c.Features) == 2 || len(c.Classes) == 2 }

var boundaryStyle, marginStyle = stroke(ink, bold), stroke(tint(ink, 0.6), thin)

const boundaryName = "boundary"

func (c Classifier) planePanel() (*panel, error) {
	const padding, regionTint, marginTint = 0.12, 0.16, 0.06
	p := &panel{x: axis{label: c.Features[0]}, y: axis{label: c.Features[1]}, square: true}
	place := func(i int) point { return point{c.Rows[i].X[0], c.Rows[i].X[1]} }
	for i := range c.Rows {
		p.frame(place(i))
	}
	if longer := max(p.x.length(), p.y.length()); longer < 2*min(p.x.length(), p.y.length()) {
		p.x.span, p.y.span = p.x.widened(longer), p.y.widened(longer)
	}
	p.pad(padding)
	c.View.reframe(p)
	grid := mat.NewDense(fieldSize*fieldSize, 2, nil)
	for k := range fieldSize * fieldSize {
		at := p.gridPoint(k)
		grid.SetRow(k, []float64{at.x, at.y})
	}
	marginName, level := c.margins()
	decided, err := c.Decide(grid)
	if err != nil {
		return nil, err
	}
	if len(c.Classes) > 2 {
		p.shade("", nil, func(k int) color.RGBA { return tint(hue(int(decided[k])), regionTint) })
	} else {
		p.shade("", nil, func(k int) color.RGBA {
			side, strength := hue(0), regionTint
			if decided[k] > 0 {
				side = hue(1)
			}
			if math.Abs(decided[k]) < level {
				strength = marginTint
			}
			return tint(side, strength)
		})
		p.contour(boundaryName, boundaryStyle, decided, 0)
		p.contour(marginName, marginStyle, decided, -level, level)
	}
	c.drawRows(p, place)
	return p, nil
}

// decisionPanel puts the decision value against the one feature, or against
// the rows' order.
func (c Classifier) decisionPanel() *panel {
	p := &panel{x: axis{label: "row", whole: true}, y: axis{label: "decision value", span: spanOf(-1, 1)}}
	place := func(i int) point { return point{float64(c.Rows[i].Number), c.Rows[i].Decision} }
	if len(c.Features) == 1 {
		p.x = axis{label: c.Features[0]}
		place = func(i int) point { return point{c.Rows[i].X[0], c.Rows[i].Decision} }
	}
	for i := range c.Rows {
		p.frame(place(i))
	}
	p.pad(curvePadding)
	c.drawRows(p, place)
	p.level(boundaryName, boundaryStyle, 0)
	marginName, level := c.margins()
	p.level(marginName, marginStyle, -level)
	p.level(marginName, marginStyle, level)
	return p
}

func (c Classifier) drawRows(p *panel, place func(i int) point) {
	byClass, radius := make([][]point, len(c.Classes)), scatterRadius(len(c.Rows))
	var support []point
	for i, row := range c.Rows {
		if byClass[row.Class] = append(byClass[row.Class], place(i)); row.Support {
			support = append(support, place(i))
		}
	}
	if support != nil {
		p.plot("support vectors", marker(ink, 2.2*radius, draw.RingGlyph{}), support...)
	}
	for class, name := range c.Classes {
		p.plot("class "+name, marker(hue(class), radius, series(class).glyph.Shape), byClass[class]...)
	}
}

// confusionPanel shades each cell by its share of the actual class.
func (c Classifier) confusionPanel() *panel {
	const mostNamed, mostCounted, darkest = 25, 12, 0.65
	p := &panel{x: axis{label: "predicted class"}, y: axis{label: "actual class"}, plain: true}
	p.x.name(c.Classes, widePanelWidth-panelWidth/4)
	p.y.name(c.Classes, vg.Length(len(c.Classes))*panelWidth/4)
	slices.Reverse(p.y.names) // the first class is at the top
	if len(c.Classes) > mostNamed {
		p.x.names, p.y.names = []string{}, []string{}
	}
	p.add("share of the actual class", style{fill: tint(blue, darkest)}, func(on surface) {
		for actual, counts := range c.Confusion {
			total := 0
			for _, count := range counts {
				total += count
			}
			for predicted, count := range counts {
				x, y := float64(predicted), float64(len(counts)-1-actual)
				if count > 0 {
					on.box(tint(blue, darkest*math.Sqrt(float64(count)/float64(total))), point{x - 0.5, y - 0.5}, point{x + 0.5, y + 0.5})
				}
				if len(counts) <= mostCounted {
					on.write(strconv.Itoa(count), point{x, y})
				}
			}
		}
	})
	return p
}
