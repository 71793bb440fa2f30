package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
)

func plotFormat(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

func checkPlotName(path string) error {
	if path != "" && !slices.Contains([]string{"png", "svg", "pdf"}, plotFormat(path)) {
		return fmt.Errorf("-plot %q must end in .png, .svg or .pdf", path)
	}
	return nil
}

// drawCurves draws each run's training loss as a line, and its validation loss in dashes of the same colour.
func drawCurves(path string, runs []run) error {
	if path == "" {
		return nil
	}
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = "training loss (lines) and validation loss (dashes)", "epoch", "cross-entropy"
	p.Legend.Top = true
	for k, r := range runs {
		train, validation := curve(r.train, k), curve(r.validation, k)
		validation.Dashes = plotutil.Dashes(1)
		p.Add(train, validation)
		p.Legend.Add(r.name, train)
	}
	picture, err := p.WriterTo(24*vg.Centimeter, 15*vg.Centimeter, plotFormat(path))
	if err != nil {
		return err
	}
	var whole bytes.Buffer
	if _, err := picture.WriteTo(&whole); err != nil {
		return err
	}
	return os.WriteFile(path, whole.Bytes(), 0o666)
}

// curve ends where a run diverged.
func curve(losses []float64, colour int) *plotter.Line {
	line := &plotter.Line{LineStyle: plotter.DefaultLineStyle}
	line.Color = plotutil.Color(colour)
	for epoch, loss := range losses {
		if math.IsNaN(loss) || math.IsInf(loss, 0) {
			break
		}
		line.XYs = append(line.XYs, plotter.XY{X: float64(epoch), Y: loss})
	}
	return line
}
