// Package check refuses bad input, with errors that name the cause.
package check

import (
	"cmp"
	"fmt"
	"math"

	"github.com/optmath/optmath"
)

// badInput matches optmath.ErrBadInput without adding to the message.
type badInput struct{ error }

func (b badInput) Unwrap() []error { return []error{optmath.ErrBadInput, b.error} }

// BadInput is fmt.Errorf for an error that matches optmath.ErrBadInput.
func BadInput(format string, args ...any) error {
	return badInput{fmt.Errorf(format, args...)}
}

// Finite reports whether v is neither NaN nor infinite.
func Finite(v float64) bool { return v*0 == 0 }

// Vector refuses a vector that has not n entries, all finite.
func Vector(name string, v []float64, n int) error {
	if len(v) != n {
		return BadInput("%s has %d entries, but %d are expected", name, len(v), n)
	}
	for i, entry := range v {
		if !Finite(entry) {
			return BadInput("%s[%d] is %g, but must be finite", name, i, entry)
		}
	}
	return nil
}

// Bounds refuses bounds that have not n entries a side, or hold NaN.
// Bounds that cross are left to the solver, for which they are infeasible.
func Bounds(name string, b optmath.Bounds, n int) error {
	for _, side := range [][]float64{b.Lower, b.Upper} {
		if side != nil && len(side) != n {
			return BadInput("the bounds of %s have %d entries, but %d are expected", name, len(side), n)
		}
		for i, bound := range side {
			if math.IsNaN(bound) {
				return BadInput("a bound of %s[%d] is NaN", name, i)
			}
		}
	}
	return nil
}

// Crossed reports whether no finite value lies between two bounds.
func Crossed(lower, upper float64) bool {
	return lower > upper || math.IsInf(lower, 1) || math.IsInf(upper, -1)
}

// Fits refuses a dense matrix of more than limit bytes; 0 is the default limit.
func Fits(limit int64, rows, cols int, advice string) error {
	const bytesPerEntry, gigabyte = 8, 1e9
	need := bytesPerEntry * float64(rows) * float64(cols)
	if allowed := float64(cmp.Or(limit, optmath.DefaultMaxMemory)); need > allowed {
		return BadInput("a dense %d × %d matrix needs %.3g GB, above the memory limit (Settings.MaxMemory) of %.3g GB; %s",
			rows, cols, need/gigabyte, allowed/gigabyte, advice)
	}
	return nil
}
