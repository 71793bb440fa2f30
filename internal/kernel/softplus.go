package kernel

import "math"

//go:generate go run -C asm . softplus

// Softplus stores log(1 + eˣ) in value, its derivative σ(x) in slope, and
// σ(x)·σ(−x) in curvature. Each is good to a few units in its last place, however
// small it is, but results below 1e-307 may be 0. Any of them may overwrite x.
func Softplus(value, slope, curvature, x []float64) {
	checkLength(len(value) == len(x) && len(slope) == len(x) && len(curvature) == len(x))
	softplus(value, slope, curvature, x)
}

func softplusGo(value, slope, curvature, x []float64) {
	for i, v := range x {
		e := math.Exp(-math.Abs(v))
		share := 1 / (1 + e)
		value[i], slope[i], curvature[i] = max(v, 0)+math.Log1p(e), e*share, e*share*share
		if v > 0 {
			slope[i] = share
		}
	}
}
