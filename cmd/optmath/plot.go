package main

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/optmath/optmath/internal/chart"
	"github.com/optmath/optmath/internal/safefile"
)

// plot writes the figure that draw makes, if --plot asks for one.
func (inv *invocation) plot(draw func() (*chart.Figure, error)) error {
	if inv.plotPath == "" {
		return nil
	}
	figure, err := draw()
	if err != nil {
		return err
	}
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(inv.plotPath), "."))
	return safefile.Write(inv.plotPath, func(w io.Writer) error { return figure.Write(w, format) })
}
