package kernel

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestParallelRunsEachPieceOnceWhenNestedOrConcurrent(t *testing.T) {
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() {
			for pieces := range 60 {
				counts := make([]atomic.Int32, pieces)
				Parallel(pieces, func(piece int) {
					Parallel(2, func(int) { counts[piece].Add(1) })
				})
				for piece := range counts {
					if runs := counts[piece].Load(); runs != 2 {
						t.Errorf("piece %d of %d counted %d, want 2", piece, pieces, runs)
					}
				}
			}
		})
	}
	callers.Wait()
}

func TestAPanicInAPieceReachesTheCaller(t *testing.T) {
	defer func() {
		if got := recover(); got != "seven" {
			t.Fatalf("recovered %v", got)
		}
	}()
	Parallel(20, func(piece int) {
		if piece == 7 {
			panic("seven")
		}
	})
}

func TestSpansCoverTheRangeInOrder(t *testing.T) {
	for n := range 100 {
		for pieces := 1; pieces < 6; pieces++ {
			reached := 0
			for piece := range pieces {
				from, to := Span(piece, pieces, n)
				if from != reached || to < from {
					t.Fatalf("piece %d of %d over %d is [%d, %d)", piece, pieces, n, from, to)
				}
				reached = to
			}
			if reached != n {
				t.Fatalf("%d pieces reach %d of %d", pieces, reached, n)
			}
		}
	}
}
