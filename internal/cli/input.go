package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/optmath/optmath/internal/run"
)

// readFile returns what decode makes of a file. It gives up when the context
// ends, as opening or reading a pipe can wait for ever.
func readFile[T any](ctx context.Context, path string, decode func(io.Reader) (T, error)) (T, error) {
	return run.Await(ctx, func() (value T, err error) {
		file, err := os.Open(path)
		if err != nil {
			return value, err
		}
		defer func() { _ = file.Close() }()
		if value, err = decode(file); err != nil {
			return value, fmt.Errorf("%s: %w", path, err)
		}
		return value, nil
	})
}
