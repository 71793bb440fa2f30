package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"time"

	"github.com/optmath/optmath/internal/kernel"
)

// contender is one side of a contest.
type contender struct {
	name string
	// first solves the problem once, to warm up and to give the answer and the memory.
	first func() (sample, error)
	// again returns the seconds of one more solve.
	again func() (float64, error)
	// target, if not 0, is a ratio that holds against this peer in particular.
	target float64
	// inProcess says that the solver runs in this program.
	inProcess bool
}

type sample struct {
	answer  []float64
	seconds float64
	bytes   float64
}

// A quick solve is repeated for this long, and the mean counts as one turn.
const shortestTurn = 30 * time.Millisecond

// inGo times a function. Its memory is all that one call allocates, which is at
// least its peak.
func inGo(name string, solve func() ([]float64, error)) contender {
	first := func() (sample, error) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		start := time.Now()
		answer, err := solve()
		seconds := time.Since(start).Seconds()
		runtime.ReadMemStats(&after)
		return sample{append([]float64(nil), answer...), seconds, float64(after.TotalAlloc - before.TotalAlloc)}, err
	}
	again := func() (float64, error) {
		runtime.GC()
		start, calls := time.Now(), 0
		for time.Since(start) < shortestTurn {
			for range calls/4 + 1 { // the clock is read ever more rarely
				if _, err := solve(); err != nil {
					return 0, err
				}
				calls++
			}
		}
		return time.Since(start).Seconds() / float64(calls), nil
	}
	return contender{name: name, first: first, again: again, inProcess: true}
}

// withoutVectors returns an in-process contender on the pure-Go kernels.
func (c contender) withoutVectors() contender {
	return contender{
		name: "pure Go",
		first: func() (s sample, err error) {
			kernel.WithoutVectors(func() { s, err = c.first() })
			return s, err
		},
		again: func() (seconds float64, err error) {
			kernel.WithoutVectors(func() { seconds, err = c.again() })
			return seconds, err
		},
	}
}

// command times a whole process, and reads its answer from its standard output.
// Its memory is the peak resident size.
func command(name string, argv []string, read func(stdout []byte) ([]float64, error)) contender {
	execute := func(watchMemory bool) (s sample, err error) {
		if _, err := exec.LookPath(argv[0]); err != nil {
			return s, errAbsent
		}
		var stdout, stderr bytes.Buffer
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Stdout, cmd.Stderr, cmd.Env = &stdout, &stderr, peerEnvironment()
		start := time.Now()
		if err := cmd.Start(); err != nil {
			return s, err
		}
		if watchMemory {
			s.bytes = peakResident(cmd.Process.Pid)
		}
		if err := cmd.Wait(); err != nil {
			return s, fmt.Errorf("%w: %.200s", err, &stderr)
		}
		s.seconds = time.Since(start).Seconds()
		s.answer, err = read(stdout.Bytes())
		return s, err
	}
	return contender{
		name:  name,
		first: func() (sample, error) { return execute(true) },
		again: func() (float64, error) { s, err := execute(false); return s.seconds, err },
	}
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakResident follows a process to its end. The figure from wait4 would count
// this program's own memory, which the child shares until it starts.
func peakResident(pid int) (peak float64) {
	for ; ; time.Sleep(time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		match := highWaterMark.FindSubmatch(status)
		if match == nil {
			return peak
		}
		kilobytes, _ := strconv.ParseFloat(string(match[1]), 64)
		peak = 1024 * kilobytes
	}
}
