package kernel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Waking a sleeping thread takes longer than many jobs do, so a worker polls
// this long for the next job before it exits.
const linger = 200 * time.Microsecond

// job is the one job that is being shared among threads. Nothing in it
// outlasts a call of Parallel, apart from the count of lingering workers.
var job struct {
	taken   atomic.Bool
	workers atomic.Int32

	work       func(piece int)
	pieces     int
	unclaimed  atomic.Int64
	unfinished atomic.Int64
	finished   sync.WaitGroup
	panicked   atomic.Pointer[any]
}

// Workers returns how many pieces can run at once.
func Workers() int { return max(1, runtime.GOMAXPROCS(0)-int(spareThreads.Load())) }

var spareThreads atomic.Int32

// AddSpareThread gives the program a thread that no job takes, for a goroutine
// that cannot wait the 10 ms after which Go preempts a busy one.
func AddSpareThread() {
	spareThreads.Add(1)
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
}

// Parallel calls work for each piece in [0, pieces), starting them in order,
// and returns when all are done. If the other threads are busy, as in a nested
// call, it runs them all itself, so no piece may wait for another. A panic in
// a piece reaches the caller.
//
// It allocates nothing, but a closure made for the call is allocated: a hot
// loop keeps its work function and passes it again.
func Parallel(pieces int, work func(piece int)) {
	if pieces <= 1 || Workers() == 1 || !job.taken.CompareAndSwap(false, true) {
		for piece := range pieces {
			work(piece)
		}
		return
	}
	job.work, job.pieces = work, pieces
	job.finished.Add(pieces)
	job.unfinished.Store(int64(pieces))
	job.unclaimed.Store(int64(pieces))
	for range min(pieces, Workers()) - 1 - int(job.workers.Load()) {
		job.workers.Add(1)
		go worker()
	}
	claimPieces()
	poll(func() bool { return job.unfinished.Load() == 0 })
	job.finished.Wait()

	job.work = nil
	panicked := job.panicked.Swap(nil)
	job.taken.Store(false)
	if panicked != nil {
		panic(*panicked)
	}
}

// Span returns the part of [0, n) that falls to one of several pieces. Parts
// meet at whole cache lines, and may be empty.
func Span(piece, pieces, n int) (from, to int) {
	size := roundUp(ceilDiv(n, pieces), 8)
	return min(piece*size, n), min((piece+1)*size, n)
}

func worker() {
	for poll(func() bool { return job.unclaimed.Load() > 0 }) {
		claimPieces()
	}
	job.workers.Add(-1)
	claimPieces() // a job posted just now has counted on this worker
}

func claimPieces() {
	for left := job.unclaimed.Load(); left > 0; left = job.unclaimed.Load() {
		if job.unclaimed.CompareAndSwap(left, left-1) {
			runPiece(job.pieces - int(left))
		}
	}
}

func runPiece(piece int) {
	defer func() {
		if cause := recover(); cause != nil {
			kept := cause // only a real panic pays for the allocation
			job.panicked.CompareAndSwap(nil, &kept)
		}
		job.finished.Done()
		job.unfinished.Add(-1)
	}()
	job.work(piece)
}

// poll reports whether ready came to hold before the time to linger ran out.
func poll(ready func() bool) bool {
	const checksBetweenYields = 1 << 14
	for start := time.Now(); time.Since(start) < linger; runtime.Gosched() {
		for range checksBetweenYields {
			if ready() {
				return true
			}
		}
	}
	return false
}

func ceilDiv(n, size int) int { return (n + size - 1) / size }
func roundUp(n, size int) int { return ceilDiv(n, size) * size }
