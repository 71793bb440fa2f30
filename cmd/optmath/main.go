// Command optmath runs classical optimization methods on typed formulas and on
// data files, and shows each answer with its evidence. Try optmath --help.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/internal/safefile"
)

const (
	exitNoAnswer = 1
	exitBadInput = 2
)

// errNoAnswer ends a command that has already reported why it has no answer.
var errNoAnswer = errors.New("no answer")

func main() {
	ctx := interruptible()
	root := newRoot()
	root.SetArgs(protectFormulas(root, os.Args[1:]))
	switch err := root.ExecuteContext(ctx); {
	case errors.Is(err, errNoAnswer):
		os.Exit(exitNoAnswer)
	case err != nil:
		fmt.Fprintln(os.Stderr, "optmath:", report.Lines(strings.TrimSpace(err.Error())))
		os.Exit(exitBadInput)
	}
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

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "optmath",
		Short: "Classical optimization, step by step and with its evidence",
		Long: `optmath solves optimization problems, shows each step, and gives the evidence for its answer.
Given no problem, a command runs its textbook example.

Exit codes: 0 the answer passed its check, 1 there is no answer, 2 bad input.`,
		Example: `  optmath kkt --x 1 --lambda 2
  optmath minimize "(x-2)^2 + (y-1)^2" --st "x + y <= 1"
  optmath linreg houses.csv --target price`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(explainFlagError)
	cobra.EnableCommandSorting = false // the help lists them as a course meets them
	root.AddCommand(newGrad(), newGD(), newNewton(), newMinimize(), newCompare(), newKKT(), newDual(), newQP(), newLinreg(), newSVM(), newPredict())
	return root
}

func version() string {
	release := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		release = info.Main.Version
	}
	return release + ", " + kernel.Path() + " kernels"
}
