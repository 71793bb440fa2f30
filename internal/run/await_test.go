package run_test

import (
	"context"
	"errors"
	"testing"

	"github.com/optmath/optmath/internal/run"
)

func TestAwaitLeavesWorkThatOutlastsItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	if got, err := run.Await(ctx, func() (int, error) { return 7, nil }); got != 7 || err != nil {
		t.Errorf("got %d and %v, want 7", got, err)
	}
	_, err := run.Await(ctx, func() (int, error) {
		cancel()
		<-t.Context().Done()
		return 7, nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
