package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/optmath/optmath/internal/run"
)

// standardInput is the path that stands for it.
const standardInput = "-"

// inputName words a path for messages.
func inputName(path string) string {
	if path == standardInput {
		return "standard input"
	}
	return path
}

// open returns a file or standard input, and the function that closes it. Every
// input comes through here, so none can be a file that the command will write.
func (h *host) open(path string) (r io.Reader, closeFile func(), err error) {
	if path == standardInput {
		return h.stdin, func() {}, nil
	}
	if info, err := h.files.Stat(path); err == nil {
		if err := h.checkInput(info); err != nil {
			return nil, nil, err
		}
	}
	file, err := h.files.Open(path)
	if err != nil {
		return nil, nil, err
	}
	return file, func() { _ = file.Close() }, nil
}

// readFile returns what decode makes of a file, or of standard input. It gives
// up when the context ends, as opening or reading a pipe can wait for ever.
func readFile[T any](ctx context.Context, path string, decode func(io.Reader) (T, error)) (T, error) {
	return run.Await(ctx, func() (value T, err error) {
		file, closeFile, err := hostOf(ctx).open(path)
		if err != nil {
			return value, err
		}
		defer closeFile()
		if value, err = decode(file); err != nil {
			return value, fmt.Errorf("%s: %w", inputName(path), err)
		}
		return value, nil
	})
}

// openInput opens a file, or standard input, until the command ends.
func (inv *invocation) openInput(path string) (io.Reader, error) {
	var closeFile func()
	file, err := run.Await(inv.ctx, func() (file io.Reader, err error) {
		file, closeFile, err = inv.open(path)
		return file, err
	})
	if err == nil {
		inv.cleanUps = append(inv.cleanUps, closeFile)
	}
	return file, err
}
