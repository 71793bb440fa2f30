package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/optmath/optmath/internal/chart"
	"github.com/optmath/optmath/internal/report"
)

var pictureFormats = []string{"png", "svg", "pdf", "gif"}

func pictureFormat(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

func checkPictureFormat(path string) error {
	if !slices.Contains(pictureFormats, pictureFormat(path)) {
		return fmt.Errorf("--plot %s: the name must end in .png, .svg, .pdf or .gif", path)
	}
	return nil
}

// drawingGrace is how long a picture may still take after Ctrl-C or --timeout.
const drawingGrace = 3 * time.Second

// plot writes the figure that draw makes, if --plot asks for one.
func (inv *invocation) plot(draw func() (*chart.Figure, error)) error {
	if inv.plotPath == "" {
		return nil
	}
	var picture bytes.Buffer
	var figure *chart.Figure
	drawn := make(chan error, 1)
	go func() {
		var err error
		if figure, err = draw(); err == nil {
			err = figure.Show(inv.picture.view())
		}
		if err == nil {
			figure.Fonts = inv.fonts
			err = figure.Write(&picture, pictureFormat(inv.plotPath))
		}
		drawn <- err
	}()
	late := make(chan struct{})
	defer context.AfterFunc(inv.ctx, func() { time.AfterFunc(drawingGrace, func() { close(late) }) })()

	select {
	case <-late:
		inv.undrawn = true
		return nil
	case err := <-drawn:
		if err != nil {
			return fmt.Errorf("--plot: %w", err)
		}
	}
	if figure.Missing != "" {
		fmt.Fprintf(inv.Stderr, "optmath: found no font for %s, so %s shows boxes; install one such as Noto Sans CJK, name one with --font, or draw an SVG\n",
			report.Line(shorten(figure.Missing)), report.Line(inv.plotPath))
	}
	return inv.writeFile(inv.plotPath, func(w io.Writer) error {
		_, err := picture.WriteTo(w)
		return err
	})
}

// plotConvergence draws a run that has no formula.
func (inv *invocation) plotConvergence(title string, h *history) error {
	return inv.plot(func() (*chart.Figure, error) { return chart.Convergence(title, h.path), nil })
}

func pathsOf(histories []*history) (paths []*chart.Path) {
	for _, h := range histories {
		paths = append(paths, h.path)
	}
	return paths
}
