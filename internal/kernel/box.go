package kernel

//go:generate go run -C asm . box

// Which variables are on a bound is too irregular for a branch to predict.

// Clamp moves each entry of x to the nearest point between its bounds.
func Clamp(x, lower, upper []float64) {
	checkLength(len(x) == len(lower) && len(x) == len(upper))
	clamp(x, lower, upper)
}

// BoxSlope returns gradᵀdirection, without the variables that are on the bound which
// they would cross. It is not finite if grad is not.
func BoxSlope(grad, direction, x, lower, upper []float64) float64 {
	n := len(x)
	checkLength(len(grad) == n && len(direction) == n && len(lower) == n && len(upper) == n)
	return boxSlope(grad, direction, x, lower, upper)
}

func clampGo(x, lower, upper []float64) {
	for i := range x {
		x[i] = min(max(x[i], lower[i]), upper[i])
	}
}

func boxSlopeGo(grad, direction, x, lower, upper []float64) (slope float64) {
	for i, move := range direction {
		if move < 0 && x[i] == lower[i] || move > 0 && x[i] == upper[i] {
			move = 0
		}
		slope += grad[i] * move
	}
	return slope
}
