package cli

import (
	"context"
	"go/build"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/optmath/optmath/internal/safefile"
)

// inMemory runs a command line with no process and no disk. Its standard input cannot seek.
func inMemory(ctx context.Context, files safefile.Memory, stdin string, args ...string) (code int, printed string) {
	var out strings.Builder
	code = Run(ctx, args, io.MultiReader(strings.NewReader(stdin)), Output{Stdout: &out, Stderr: &out}, files)
	return code, out.String()
}

func TestCommandsRunOnFilesInMemory(t *testing.T) {
	files := safefile.Memory{"line.csv": []byte("x,y\n0,1\n1,3\n2,5\n"), "f.txt": []byte("(x-3)^2")}
	for _, step := range []struct {
		line, stdin, want string
		code              int
	}{
		{line: "", want: "Available Commands"},
		{line: "linreg ./line.csv --save model.json", want: "line.csv: 3 rows"},
		{line: "predict model.json -", stdin: "x\n10\n", want: "row,prediction\n1,2"},
		{line: "minimize @f.txt --trace t.csv --plot p.svg", want: "Converged"},
		{line: "linreg line.csv --save ./line.csv", want: "would overwrite an input", code: exitBadInput},
		{line: "qp absent.mps", want: "does not exist", code: exitBadInput},
	} {
		if code, printed := inMemory(t.Context(), files, step.stdin, strings.Fields(step.line)...); code != step.code || !strings.Contains(printed, step.want) {
			t.Errorf("optmath %s exits with %d and prints\n%s", step.line, code, printed)
		}
	}
	if !strings.HasPrefix(string(files["t.csv"]), "method,iteration") || !strings.Contains(string(files["p.svg"]), "<svg") {
		t.Errorf("the trace is %.40q and the picture %.40q", files["t.csv"], files["p.svg"])
	}
}

// In WebAssembly, these runs would never give a timer its turn.
func TestADeadlineEndsABusyRun(t *testing.T) {
	endless := []string{"gd", "x^2", "--lr", "0", "--steps", "2000000000", "--quiet"}
	ctx, stop := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer stop()
	_, byContext := inMemory(ctx, nil, "", endless...)
	_, byFlag := inMemory(t.Context(), nil, "", append(endless, "--timeout", "20ms")...)
	if !strings.Contains(byContext, "time ran out") || !strings.Contains(byFlag, "time ran out") {
		t.Errorf("by the context: %sby the flag: %s", byContext, byFlag)
	}
}

func TestTheCommandKnowsNothingOfTheProcess(t *testing.T) {
	here, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, unwanted := range []string{"os", "os/exec", "os/signal", "golang.org/x/term"} {
		if slices.Contains(here.Imports, unwanted) {
			t.Errorf("%v imports %s", here.ImportPos[unwanted], unwanted)
		}
	}
}

func TestFieldsInMessagesBecomeFlags(t *testing.T) {
	for message, want := range map[string]string{
		"above the limit (Settings.MaxMemory)":       "above the limit (--max-memory)",
		"raise QPOptions.MaxIterations.":             "raise --max-iter.",
		`column "Options.Drop": see Options.Drop`:    `column "Options.Drop": see --drop`,
		"Options.CSV: it is empty; see Options.Skip": "Options.CSV: it is empty; see --skip",
	} {
		if got := inFlags(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
