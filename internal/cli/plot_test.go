package cli

import (
	"context"
	"io"
	"testing"
	"testing/synctest"

	"github.com/optmath/optmath/internal/chart"
	"github.com/optmath/optmath/internal/safefile"
)

func TestASlowPictureIsGivenUpAfterAnInterrupt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		inv := &invocation{host: &host{files: safefile.Memory{}}, ctx: ctx, plotPath: "slow.png"}
		err := inv.plot(func() (*chart.Figure, error) {
			interrupt()
			<-t.Context().Done()
			return nil, io.EOF
		})
		if written := inv.exists(inv.plotPath); err != nil || !inv.undrawn || written {
			t.Fatalf("error %v, given up %t, written %t", err, inv.undrawn, written)
		}
	})
}
