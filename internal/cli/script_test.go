//go:build !js

package cli_test

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/optmath/optmath/internal/process"
)

func TestMain(m *testing.M) {
	// Under -race, each run of the command would otherwise sleep for a second as it exits.
	_ = os.Setenv("GORACE", os.Getenv("GORACE")+" atexit_sleep_ms=0")
	testscript.Main(m, map[string]func(){"optmath": func() { os.Exit(process.Main()) }})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		// Under nohup, the command would rightly ignore SIGHUP.
		Condition: func(name string) (bool, error) { return name == "hangup" && !signal.Ignored(syscall.SIGHUP), nil },
		Cmds:      map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "near": near},
	})
}

// exits CODE ARGS... runs optmath, and requires that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec("optmath", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] || strings.Contains(ts.ReadFile("stderr"), "goroutine ") {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// near PATH WANT TOLERANCE compares a number in the last JSON output, such as
// x.0 or kkt.stationarity, with WANT.
func near(ts *testscript.TestScript, _ bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.SplitSeq(args[0], ".") {
		if i, err := strconv.Atoi(key); err == nil {
			value = value.([]any)[i]
		} else {
			value = value.(map[string]any)[key]
		}
	}
	want, err := strconv.ParseFloat(args[1], 64)
	ts.Check(err)
	tolerance, err := strconv.ParseFloat(args[2], 64)
	ts.Check(err)
	if got, ok := value.(float64); !ok || math.Abs(got-want) > tolerance {
		ts.Fatalf("%s is %v, want %g ± %g", args[0], value, want, tolerance)
	}
}
