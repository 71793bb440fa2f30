// Package cli is the optmath command as a library.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/report"
)

const (
	exitNoAnswer = 1
	exitBadInput = 2
)

// errNoAnswer ends a command that has already reported why it has no answer.
var errNoAnswer = errors.New("no answer")

// Run runs the command that args name, and returns its exit code.
func Run(ctx context.Context, args []string) int {
	root := newRoot()
	root.SetArgs(protectFormulas(root, args))
	switch err := root.ExecuteContext(ctx); {
	case errors.Is(err, errNoAnswer):
		return exitNoAnswer
	case err != nil:
		fmt.Fprintln(os.Stderr, "optmath:", report.Lines(strings.TrimSpace(err.Error())))
		return exitBadInput
	}
	return 0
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
