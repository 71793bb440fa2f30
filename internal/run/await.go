package run

import "context"

// Await runs work that cannot be interrupted, such as gonum's decompositions, and
// returns early with the context's error if that ends first. The work then goes on
// unheeded, so it must write to nothing that the caller still uses.
func Await[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value, none T
	if err := ctx.Err(); err != nil {
		return none, err
	}
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
