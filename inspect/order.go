package inspect

import "math"

// Order is how fast a sequence of errors shrinks.
type Order string

// The orders that [ConvergenceOrder] tells apart.
const (
	Unmeasured  Order = ""            // too few errors, or they do not shrink
	Sublinear   Order = "sublinear"   // the ratio of successive errors tends to 1
	Linear      Order = "linear"      // it stays at a constant below 1
	Superlinear Order = "superlinear" // it tends to 0
	Quadratic   Order = "quadratic"   // the number of correct digits doubles
)

// Thresholds of the measurement. A step's gain is the logarithm of the factor by
// which it divides the error.
const (
	// roundingLevel is the share of the largest error below which an error says
	// more about rounding than about the method.
	roundingLevel = 1e-13
	tailSteps     = 4
	// A quadratic run about doubles its gain with each step. It must do so on average
	// over its last three, and end with at least quadraticGain.
	doubling, quadraticGain = 1.75, 5
	// A superlinear tail gains speedUp times as fast as the steps before it, and at
	// least fastGain a step.
	speedUp, fastGain = 1.5, 1.5
	// A sublinear run's last quarter gains less than slowDown of its third.
	slowDown = 0.8
)

// ConvergenceOrder measures the order from the end of a run. The errors are any
// one measure of it for each iteration, such as the step's length. The ratio is
// the mean factor by which an error shrinks in a step of that end.
func ConvergenceOrder(errors []float64) (order Order, ratio float64) {
	logs := usableLogs(errors)
	last := len(logs) - 1
	if last < 3 {
		return Unmeasured, math.NaN()
	}
	gain := func(from, to int) float64 { return (logs[from] - logs[to]) / float64(to-from) }
	tail := last - min(tailSteps, last/2)
	final, before, earlier := gain(last-1, last), gain(last-2, last-1), gain(last-3, last-2)
	switch half, quarter := last/2, last-max(1, last/4); {
	case earlier > 0 && before >= fastGain && final >= max(quadraticGain, speedUp*before) && final+before >= doubling*(before+earlier):
		return Quadratic, math.Exp(-final)
	case gain(tail, last) >= max(fastGain, speedUp*gain(0, tail)):
		return Superlinear, math.Exp(-gain(tail, last))
	case !(gain(half, last) > 0):
		return Unmeasured, math.NaN()
	case gain(quarter, last) < slowDown*gain(half, quarter) && gain(quarter, last)*float64(last) < tailSteps:
		return Sublinear, math.Exp(-gain(quarter, last))
	default:
		return Linear, math.Exp(-gain(half, last))
	}
}

// usableLogs returns the logarithms of the errors, up to the first at rounding level.
func usableLogs(errors []float64) []float64 {
	logs, largest := make([]float64, 0, len(errors)), 0.0
	for _, e := range errors {
		if largest = max(largest, e); !(e > roundingLevel*largest) {
			break
		}
		logs = append(logs, math.Log(e))
	}
	return logs
}
