// Package process ties the command to a process: its arguments, signals,
// terminal and disk. The command's scripts run it as cmd/optmath does.
package process

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"github.com/optmath/optmath/internal/cli"
	"github.com/optmath/optmath/internal/safefile"
)

// Main runs the command line, and returns the exit code.
func Main() int { return cli.Run(interruptible(), os.Args[1:], os.Stdin, output(), disk{}) }

// interruptible returns a context that Ctrl-C or a closed terminal ends. A second
// signal kills at once, and leaves no half-written file.
func interruptible() context.Context {
	const exitKilled = 130 // as a shell reports Ctrl-C
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(hangUp) { // as it is under nohup
		signal.Notify(signals, hangUp)
	}
	go func() {
		<-signals
		cancel()
		<-signals
		safefile.Abandon()
		os.Exit(exitKilled)
	}()
	return ctx
}

// POSIX's SIGHUP and SIGPIPE, which package syscall does not name on every system.
const hangUp, brokenPipe = syscall.Signal(1), syscall.Signal(13)

func output() cli.Output {
	out := cli.Output{Stdout: os.Stdout, Stderr: os.Stderr, LimitMemory: limitMemory, Terminal: term.IsTerminal(int(os.Stdout.Fd()))}
	out.Colour = out.Terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	if stderr := int(os.Stderr.Fd()); term.IsTerminal(stderr) {
		out.Columns = func() int {
			columns, _, _ := term.GetSize(stderr)
			return columns
		}
	}
	return out
}

type disk struct{ safefile.Disk }

func (d disk) Create(path string) (safefile.Draft, error) {
	signal.Ignore(brokenPipe) // the file is still wanted when head has read enough
	return d.Disk.Create(path)
}
