package judge

import (
	"fmt"
	"math"
	"strconv"

	"github.com/optmath/optmath"
)

// Roundoff is the share of its terms by which a sum of them may be off.
const Roundoff = 16 * 0x1p-52

// Record takes one entry of a KKT condition into its residual. The violation
// may have either sign, and NaN counts as an infinite one.
//
// Terms that cancel belong in rounding, which is taken off the violation. They
// do not belong in size, which the tolerance multiplies.
func Record(r *optmath.Residual, index int, violation, rounding, size float64) {
	violation = math.Abs(violation)
	if violation > r.Absolute || math.IsNaN(violation) {
		r.Absolute = violation
	}
	if violation <= rounding {
		return
	}
	relative := (violation - rounding) / size
	if math.IsNaN(relative) {
		relative = math.Inf(1)
	}
	if relative > r.Relative {
		r.Relative, r.Index = relative, index
	}
}

// Length is what a tolerance on the coordinate x is relative to. It stops at 1,
// so that a far origin excuses nothing but rounding.
func Length(x float64) float64 { return min(math.Abs(x), 1) }

// Names gives messages the names of a problem's parts.
type Names interface {
	VariableName(j int) string
	// ConstraintName numbers the bounds after the constraints.
	ConstraintName(i int) string
}

// Describe says that the KKT conditions hold, or which one fails and where.
func Describe(k optmath.KKT, tolerance float64, names Names) string {
	condition, worst := k.Worst()
	if worst.Within(tolerance) {
		return "the KKT conditions hold (relative residual " + short(worst.Relative, 2) + " ≤ " + short(tolerance, 2) + ")"
	}
	preposition, name := "for", names.ConstraintName
	if condition == optmath.Stationarity {
		preposition, name = "in", names.VariableName
	}
	return fmt.Sprintf("%s fails %s %s (relative residual %.2g > %.2g)", condition, preposition, name(worst.Index), worst.Relative, tolerance)
}

// short is the verb %g for the messages of a success, where fmt would take a share of a tiny run.
func short(v float64, digits int) string { return strconv.FormatFloat(v, 'g', digits, 64) }
