package kernel

import "math"

//go:generate go run -C asm . svm

// Decay replaces each x by exp(min(x, 0)), to within two units in the last
// place. Results below 1e-307 may be 0.
func Decay(x []float64) { decay(x) }

// Raise replaces each x by its power, whose degree is at least 1.
func Raise(x []float64, degree int) {
	if degree > 1 {
		raise(x, degree-1)
	}
}

// Affine sets dst = αx + β.
func Affine(dst []float64, alpha float64, x []float64, beta float64) {
	checkLength(len(dst) == len(x))
	affine(dst, alpha, x, beta)
}

// AddCombination sets y += Σ weights[k]·x[k], in a quarter of the passes over y
// that AddScaled would take.
func AddCombination(y, weights []float64, x [][]float64) {
	checkLength(len(weights) == len(x))
	for _, term := range x {
		checkLength(len(term) == len(y))
	}
	k := 0
	for ; k+4 <= len(x); k += 4 {
		addFourSlices(y, x[k], x[k+1], x[k+2], x[k+3], weights[k], weights[k+1], weights[k+2], weights[k+3])
	}
	for ; k < len(x); k++ {
		AddScaled(y, weights[k], x[k])
	}
}

// ArgMaxLess returns the first place of the largest sign·x[k] − penalty[k], and
// that value. The place is −1 if none is above −Inf.
func ArgMaxLess(sign float64, x, penalty []float64) (int, float64) {
	checkLength(len(x) == len(penalty))
	place, largest := maxLess(sign, x, penalty)
	return int(place), largest
}

// ArgMaxGain returns the first place of the largest d²/c, or −1 if every d is 0, where
//
//	d = max(0, top − x[k] − penalty[k])
//	c = max(floor, corner + diagonal[k] − 2·row[k])
func ArgMaxGain(top float64, x, penalty []float64, corner float64, diagonal, row []float64, floor float64) int {
	checkLength(len(x) == len(penalty) && len(x) == len(diagonal) && len(x) == len(row))
	place, _ := maxGain(top, x, penalty, corner, diagonal, row, floor)
	return int(place)
}

// The searches count places in floats, which share the vector registers.

func maxLessGo(sign float64, x, penalty []float64) (place, largest float64) {
	place, largest = -1, math.Inf(-1)
	for k, v := range x {
		if value := sign*v - penalty[k]; value > largest {
			place, largest = float64(k), value
		}
	}
	return place, largest
}

func maxGainGo(top float64, x, penalty []float64, corner float64, diagonal, row []float64, floor float64) (place, largest float64) {
	place = -1
	for k, v := range x {
		if d := top - v - penalty[k]; d > 0 {
			if gain := d * d / max(floor, corner+diagonal[k]-2*row[k]); gain > largest {
				place, largest = float64(k), gain
			}
		}
	}
	return place, largest
}

func affineGo(dst []float64, alpha float64, x []float64, beta float64) {
	for i := range dst {
		dst[i] = alpha*x[i] + beta
	}
}

func raiseGo(x []float64, multiplications int) {
	for i, base := range x {
		for range multiplications {
			x[i] *= base
		}
	}
}

func decayGo(x []float64) {
	for i, v := range x {
		x[i] = math.Exp(min(v, 0))
	}
}

func addFourSlicesGo(y, x0, x1, x2, x3 []float64, w0, w1, w2, w3 float64) {
	for i := range y {
		y[i] += (w0*x0[i] + w1*x1[i]) + (w2*x2[i] + w3*x3[i])
	}
}
