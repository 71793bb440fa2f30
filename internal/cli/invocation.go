package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/internal/run"
)

// invocation is one use of a command: the flags that all of them share, and
// the ways out for a result.
type invocation struct {
	*host
	ctx context.Context

	json, verbose, quiet bool
	tracePath, plotPath  string
	picture              viewFlags
	timeout              duration
	maxMemory            byteSize

	trace    *trace    // nil without --trace
	progress *progress // nil unless a person is watching
	undrawn  bool      // the picture was given up
	cleanUps []func()  // to call at the end
	// intercept, if set, takes the result in place of finish.
	intercept func(optmath.Outcome, report.Object) error
}

// action is a command's own work. It ends in inv.finish, or with an error that
// means bad input.
type action func(inv *invocation, args []string) error

// solver completes a command that iterates: it has --trace and --plot as well.
func solver(cmd *cobra.Command, act action) *cobra.Command {
	inv := attach(cmd, act)
	cmd.Flags().StringVar(&inv.tracePath, "trace", "", "write every iteration to this CSV `file`")
	cmd.Flags().StringVar(&inv.plotPath, "plot", "", "draw the result in this PNG, SVG, PDF or GIF `file`")
	inv.picture.register(cmd)
	cobra.CheckErr(cmd.MarkFlagFilename("plot", pictureFormats...))
	return cmd
}

// attach gives a command its action and the shared flags. Call it after adding
// the command's own flags, which then come first in the help.
func attach(cmd *cobra.Command, act action) *invocation {
	inv := &invocation{maxMemory: byteSize(optmath.DefaultMaxMemory)}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&inv.json, "json", false, "print the result as one JSON object")
	flags.BoolVar(&inv.verbose, "verbose", false, "print every row of long tables")
	flags.BoolVar(&inv.quiet, "quiet", false, "print only the verdict")
	flags.Var(&inv.timeout, "timeout", "stop after this long, such as 30s, and print the best point so far")
	flags.Var(&inv.maxMemory, "max-memory", "use at most this much memory; the default limits only each matrix and unpacked input")
	if cmd.Args == nil {
		cmd.Args = atMostOneOperand
	}
	cmd.Args = cobra.MatchAll(noMistypedFlag, cmd.Args)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return inv.run(cmd, args, act) }
	return inv
}

func (inv *invocation) run(cmd *cobra.Command, args []string, act action) (err error) {
	inv.host = hostOf(cmd.Context())
	if err := cmp.Or(inv.checkOutputs(cmd.Flags(), args), inv.checkView()); err != nil {
		return err
	}
	if inv.LimitMemory != nil && cmd.Flags().Changed("max-memory") {
		inv.LimitMemory(int64(inv.maxMemory))
	}
	defer func() {
		for _, cleanUp := range inv.cleanUps {
			cleanUp()
		}
	}()
	var stop context.CancelFunc
	if inv.timeout > 0 {
		inv.ctx, stop = context.WithTimeout(cmd.Context(), time.Duration(inv.timeout))
	} else {
		inv.ctx, stop = context.WithCancel(cmd.Context())
	}
	defer stop()
	inv.ctx = run.Punctual(inv.ctx)
	if inv.tracePath != "" {
		if inv.trace, err = newTrace(inv.files, inv.tracePath, stop); err != nil {
			return err
		}
		defer inv.trace.file.Discard()
	}
	if !inv.quiet && inv.Columns != nil {
		inv.progress = &progress{out: inv.Output}
		defer inv.progress.clear()
	}
	err = act(inv, args)
	if cause := inv.ctx.Err(); cause != nil && errors.Is(err, cause) {
		reason := "interrupted"
		if errors.Is(cause, context.DeadlineExceeded) {
			reason = "time ran out"
		}
		outcome := optmath.Outcome{Status: optmath.Canceled, Message: reason + " before there was anything to report"}
		return inv.finish(outcome, outcomeJSON(outcome, 0))
	}
	return err
}

// settings returns what the shared flags ask of a solver. The history may be nil.
func (inv *invocation) settings(h *history) optmath.Settings {
	s := optmath.Settings{MaxMemory: int64(inv.maxMemory)}
	// Unwatched, a solver skips the work that only an observer needs.
	if h != nil && (inv.readable() || inv.progress != nil || inv.trace != nil || inv.plotPath != "") {
		s.Observer = h.observe
	}
	return s
}

// readable reports whether the full report for people is wanted.
func (inv *invocation) readable() bool { return !inv.json && !inv.quiet }

// printf adds to the report for people. Nothing in it can control the terminal.
func (inv *invocation) printf(format string, args ...any) {
	if inv.readable() {
		inv.progress.clear()
		fmt.Fprint(inv.Stdout, report.Lines(fmt.Sprintf(format, args...)))
	}
}

// table adds a table to the report, after an empty line.
func (inv *invocation) table(t *report.Table) { inv.printf("\n%s", t) }

// timed returns the seconds that solve takes.
func timed(solve func()) float64 {
	start := time.Now()
	solve()
	return time.Since(start).Seconds()
}

// outcomeJSON returns the keys that every solver reports, apart from "objective".
func outcomeJSON(outcome optmath.Outcome, seconds float64) report.Object {
	var o report.Object
	o.Set("status", outcome.Status)
	o.Set("message", inFlags(outcome.Message))
	if outcome.Status == optmath.Infeasible || outcome.Status == optmath.Unbounded {
		o.Set("proved", outcome.Proved)
	}
	o.Set("iterations", outcome.Iterations)
	o.Set("seconds", seconds)
	return o
}

// finish prints the JSON object, or else the outcome's message as the verdict,
// and turns the status into the exit code.
func (inv *invocation) finish(outcome optmath.Outcome, object report.Object) (err error) {
	if inv.intercept != nil {
		return inv.intercept(outcome, object)
	}
	inv.progress.clear()
	if inv.json {
		err = object.Write(inv.Stdout)
	} else {
		inv.printf("\n")
		_, err = fmt.Fprintln(inv.Stdout, inv.verdict(outcome))
	}
	if errors.Is(err, syscall.EPIPE) {
		err = nil
	}
	if inv.trace != nil {
		err = errors.Join(err, inv.trace.commit())
	}
	if inv.undrawn {
		fmt.Fprintln(inv.Stderr, "optmath: stopped before the picture was drawn")
	}
	if err == nil && (outcome.Err() != nil || inv.undrawn) {
		return errNoAnswer
	}
	return err
}

func (inv *invocation) verdict(outcome optmath.Outcome) string {
	const green, red, plain = "\x1b[32m", "\x1b[31m", "\x1b[0m"
	text, colour := inFlags(outcome.Message), green
	if outcome.Err() != nil {
		colour = red
		if status := strings.ReplaceAll(string(outcome.Status), "_", " "); !strings.HasPrefix(text, status) {
			text = status + ": " + text
		}
	}
	text = report.Lines(report.Sentence(text))
	if !inv.Colour {
		return text
	}
	return colour + text + plain
}
