package process

import (
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/safefile"
)

// limitMemory ends the process once it holds more than limit bytes. Each solver
// refuses a matrix that alone is too large, but only the process knows their sum.
func limitMemory(limit int64) {
	const (
		program      = 20e6  // resident, and unknown to the collector
		least        = 100e6 // the program and its buffers need room, whatever the problem
		exitBadInput = 2
	)
	limit = max(limit, least)
	debug.SetMemoryLimit(min(limit-program, debug.SetMemoryLimit(-1))) // garbage must not count
	kernel.AddSpareThread()
	resident := residentSize()
	go func() {
		for resident() <= limit {
			time.Sleep(time.Millisecond)
		}
		fmt.Fprintf(os.Stderr, "optmath: the problem needs more than %.0f MB; raise --max-memory, or make the problem smaller\n", float64(limit)/1e6)
		safefile.Abandon()
		os.Exit(exitBadInput)
	}()
}

// residentSize returns a gauge of the process's memory, in bytes. Without Linux's
// figure it takes Go's, which also counts pages that were never touched.
func residentSize() func() int64 {
	statm, _ := os.Open("/proc/self/statm") // if it is absent, nothing is read
	text := make([]byte, 128)
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	return func() int64 {
		var mapped, pages int64
		n, _ := statm.ReadAt(text, 0)
		if _, err := fmt.Sscan(string(text[:n]), &mapped, &pages); err == nil {
			return pages * int64(os.Getpagesize())
		}
		metrics.Read(samples)
		return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
	}
}
