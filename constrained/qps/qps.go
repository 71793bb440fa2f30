// Package qps reads quadratic and linear programs from QPS and MPS files.
//
// A file may be in fixed or free form, and plain or gzipped. Its sections are
// NAME, OBJSENSE, OBJNAME, ROWS, COLUMNS, RHS, RANGES, BOUNDS, then QUADOBJ or
// QSECTION (one triangle of P) or QMATRIX (both), and ENDATA. Integer
// variables and quadratic constraints are refused.
package qps

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/check"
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
}

// Read parses a file. An error in its content matches [optmath.ErrBadInput]
// and names the line.
func Read(ctx context.Context, r io.Reader, options *Options) (*Model, error) {
	limit := cmp.Or(cmp.Or(options, &Options{}).MaxMemory, optmath.DefaultMaxMemory)
	text, err := unpack(ctx, r, limit)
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
	return p.model(), nil
}

// unpack returns the text of a stream that may be gzipped or have a byte-order
// mark, with LF at the end of each line.
func unpack(ctx context.Context, origin io.Reader, limit int64) (string, error) {
	// The pipe lets the context end a read that waits for a silent stream.
	stream, feed := io.Pipe()
	go func() {
		_, err := io.Copy(feed, origin)
		feed.CloseWithError(err)
	}()
	defer func() { _ = stream.Close() }()
	defer context.AfterFunc(ctx, func() { feed.CloseWithError(ctx.Err()) })()

	buffered := bufio.NewReader(stream)
	r := io.Reader(buffered)
	gzipMagic := []byte{0x1f, 0x8b}
	if head, _ := buffered.Peek(len(gzipMagic)); bytes.Equal(head, gzipMagic) {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return "", check.BadInput("cannot unpack the file: %w", err)
		}
		r = unzipped
	}
	var text shortLines
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	size, err := io.Copy(&text, io.LimitReader(decoded, limit))
	switch {
	case errors.Is(err, errLongLine):
		return "", check.BadInput("line %d: %w", strings.Count(text.all.String(), "\n")+1, err)
	case err != nil:
		return "", check.BadInput("cannot read the file: %w", err)
	case size >= limit:
		return "", check.BadInput("the file unpacks to more than the memory limit (--max-memory) of %d bytes", limit)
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
