// Command optmath runs classical optimization methods on typed formulas and on
// data files, and shows each answer with its evidence. Try optmath --help.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/optmath/optmath/internal/cli"
	"github.com/optmath/optmath/internal/safefile"
)

func main() {
	os.Exit(cli.Run(interruptible(), os.Args[1:]))
}

// interruptible returns a context that Ctrl-C ends. A second one kills at once,
// and leaves no half-written file.
func interruptible() context.Context {
	const exitKilled = 130 // as a shell reports Ctrl-C
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		<-signals
		safefile.Abandon()
		os.Exit(exitKilled)
	}()
	return ctx
}
