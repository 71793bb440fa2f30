package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/optmath/optmath/internal/chart"
	"github.com/optmath/optmath/internal/safefile"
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

// plot writes the figure that draw makes, if --plot asks for one.
func (inv *invocation) plot(draw func() (*chart.Figure, error)) error {
	if inv.plotPath == "" {
		return nil
	}
	figure, err := draw()
	if err != nil {
		return fmt.Errorf("--plot: %w", err)
	}
	return safefile.Write(inv.plotPath, func(w io.Writer) error { return figure.Write(w, pictureFormat(inv.plotPath)) })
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
