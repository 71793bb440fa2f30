// Package cli is the optmath command as a library. It knows nothing of the
// process that runs it, so a web page can call it as a shell does.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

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

// Output is where a command prints.
type Output struct {
	Stdout, Stderr io.Writer
	// Terminal says that a person reads Stdout, and Colour that it may be coloured.
	Terminal, Colour bool
	// Columns returns the width of Stderr. If it is set, long work shows a progress bar there.
	Columns func() int
	// LimitMemory, if it is set, holds the whole process to the bytes that --max-memory gives.
	LimitMemory func(bytes int64)
}

// host is all that a command knows of the world outside.
type host struct {
	Output
	stdin    io.Reader
	files    safefile.FS
	replaced []replaced
}

// A command gets its host through its context, which is all that cobra hands on.
type hostKey struct{}

func hostOf(ctx context.Context) *host { return ctx.Value(hostKey{}).(*host) }

// Run runs the command that args name, and returns its exit code. The files are
// a safefile.Disk or a safefile.Memory.
func Run(ctx context.Context, args []string, in io.Reader, out Output, files safefile.FS) int {
	root := newRoot()
	root.SetArgs(append([]string{}, protectFormulas(root, args)...)) // for nil, cobra would take the process's
	root.SetOut(out.Stdout)
	root.SetErr(out.Stderr)
	switch err := root.ExecuteContext(context.WithValue(ctx, hostKey{}, &host{Output: out, stdin: in, files: files})); {
	case errors.Is(err, errNoAnswer):
		return exitNoAnswer
	case err != nil:
		fmt.Fprintln(out.Stderr, "optmath:", report.Lines(inFlags(strings.TrimSpace(err.Error()))))
		return exitBadInput
	}
	return 0
}

func init() { cobra.EnableCommandSorting = false }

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
	root.AddCommand(commands()...)
	return root
}

func version() string {
	release := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		release = info.Main.Version
	}
	return release + ", " + kernel.Path() + " kernels"
}
