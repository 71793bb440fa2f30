// Package qps reads quadratic and linear programs from QPS and MPS files.
//
// A file may be in fixed or free form, and plain or compressed by gzip or bzip2. Its sections are
// NAME, OBJSENSE, OBJNAME, ROWS, COLUMNS, RHS, RANGES, BOUNDS, then QUADOBJ or
// QSECTION (one triangle of P) or QMATRIX (both), and ENDATA. Integer
// variables and quadratic constraints are refused. The comment *SENSE:Maximize,
// as PuLP writes it, and a quadratic section after ENDATA, as COIN-OR does, are read.
package qps

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/unpack"
)

// Model is the content of a file.
type Model struct {
	Name string
	// QP is always a minimization, with its rows and variables named.
	QP constrained.QP
	// Maximize says that the file maximizes, and so QP holds its objective negated.
	Maximize bool
	// Notes says where the reader had to choose what the file means.
	Notes []string
}

// Options controls reading. It may be nil.
type Options struct {
	// MaxMemory is the most bytes of unpacked text, [optmath.DefaultMaxMemory] if 0.
	MaxMemory int64
	// Maximize overrides the file's sense. Some programs write a maximization
	// without saying so.
	Maximize bool
}

// Read parses a file. An error in its content matches [optmath.ErrBadInput]
// and names the line.
func Read(ctx context.Context, r io.Reader, options *Options) (*Model, error) {
	options = cmp.Or(options, &Options{})
	limit := cmp.Or(options.MaxMemory, optmath.DefaultMaxMemory)
	text, err := readText(ctx, r, limit)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, err
	}

	// Only names with spaces in them need the fixed columns. If neither form
	// fits, the one that got further is the one that the file is in.
	p := newParser(freeFields)
	if err = p.parse(ctx, text); err != nil {
		fixed := newParser(fixedFields)
		if fixedErr := fixed.parse(ctx, text); fixed.line > p.line {
			p, err = fixed, fixedErr
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, check.BadInput("line %d: %w", p.line, err)
	}
	p.maximize = p.maximize || options.Maximize
	return p.model(), nil
}

// readText returns the text of a stream, with LF at the end of each line.
func readText(ctx context.Context, r io.Reader, limit int64) (string, error) {
	stream := unpack.Interruptible(ctx, r)
	defer func() { _ = stream.Close() }()
	decoded, err := unpack.Text(stream, encoding.Nop, limit)
	if err != nil {
		return "", check.BadInput("%w", err)
	}
	var text shortLines
	size, err := io.Copy(&text, io.LimitReader(decoded, limit))
	switch {
	case errors.Is(err, errLongLine):
		return "", check.BadInput("line %d: %w", strings.Count(text.all.String(), "\n")+1, err)
	case err != nil:
		return "", check.BadInput("%w", err)
	case size >= limit:
		return "", check.BadInput("it is larger than the memory limit (Options.MaxMemory) of %d bytes", limit)
	}
	return strings.ReplaceAll(strings.ReplaceAll(text.all.String(), "\r\n", "\n"), "\r", "\n"), nil
}

var errLongLine = fmt.Errorf("it is longer than %d MB", maxLineBytes>>20)

// shortLines gathers text, and refuses an endless line before it fills the memory.
type shortLines struct {
	all       strings.Builder
	lineStart int
}

func (s *shortLines) Write(chunk []byte) (int, error) {
	if end := bytes.LastIndexAny(chunk, "\r\n"); end >= 0 {
		s.lineStart = s.all.Len() + end + 1
	} else if s.all.Len()+len(chunk)-s.lineStart > maxLineBytes {
		return 0, errLongLine
	}
	s.all.Grow(len(chunk)) // which doubles, where Write would add a quarter
	return s.all.Write(chunk)
}
