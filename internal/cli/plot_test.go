package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/optmath/optmath/internal/chart"
)

func TestASlowPictureIsGivenUpAfterAnInterrupt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		inv := &invocation{ctx: ctx, plotPath: filepath.Join(t.TempDir(), "slow.png")}
		err := inv.plot(func() (*chart.Figure, error) {
			interrupt()
			<-t.Context().Done()
			return nil, io.EOF
		})
		if _, missing := os.Stat(inv.plotPath); err != nil || !inv.undrawn || missing == nil {
			t.Fatalf("error %v, given up %t, written %t", err, inv.undrawn, missing == nil)
		}
	})
}
