// Package allocs counts allocations for tests.
package allocs

import (
	"math"
	"testing"
)

// Fewest returns the allocations of a call of f that finds its pools full. An average would vary from run to run,
// because a collection empties a sync.Pool, and under the race detector it drops one item in four at random.
func Fewest(f func()) float64 {
	fewest := math.Inf(1)
	for range 100 {
		fewest = min(fewest, testing.AllocsPerRun(1, f))
	}
	return fewest
}
