package kernel

import "math"

//go:generate go run -C asm . svm

// Decay replaces each x by exp(min(x, 0)), to within two units in the last
// place. Results below 1e-307 may be 0.
func Decay(x []float64) { decay(x) }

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

// A search takes the largest value of each block on the vector unit, and then
// looks into the best block only.
const searchBlock = 256

// ArgMaxLess returns the place and value of the largest sign·x[k] − penalty[k].
// The place is −1 if none is above −Inf.
func ArgMaxLess(sign float64, x, penalty []float64) (int, float64) {
	checkLength(len(x) == len(penalty))
	return search(len(x), math.Inf(-1), func(from, to int) float64 { return maxLess(sign, x[from:to], penalty[from:to]) })
}

// ArgMaxGain returns the place of the largest d²/c, or −1 if every d is 0, where
//
//	d = max(0, top − x[k] − penalty[k])
//	c = max(floor, corner + diagonal[k] − 2·row[k])
func ArgMaxGain(top float64, x, penalty []float64, corner float64, diagonal, row []float64, floor float64) int {
	checkLength(len(x) == len(penalty) && len(x) == len(diagonal) && len(x) == len(row))
	place, _ := search(len(x), 0, func(from, to int) float64 {
		return maxGain(top, x[from:to], penalty[from:to], corner, diagonal[from:to], row[from:to], floor)
	})
	return place
}

// search finds the first of the largest values above best, in ever shorter blocks.
func search(n int, best float64, largest func(from, to int) float64) (int, float64) {
	from, to, floor := 0, n, best
	for _, size := range [...]int{searchBlock, 32, 8, 1} {
		first, end := from, to
		for best = floor; first < end; first += size {
			if value := largest(first, min(first+size, end)); value > best {
				best, from, to = value, first, min(first+size, end)
			}
		}
		if best == floor {
			return -1, floor
		}
	}
	return from, best
}

func maxLessGo(sign float64, x, penalty []float64) float64 {
	largest := math.Inf(-1)
	for k, v := range x {
		if value := sign*v - penalty[k]; value > largest {
			largest = value
		}
	}
	return largest
}

func maxGainGo(top float64, x, penalty []float64, corner float64, diagonal, row []float64, floor float64) (largest float64) {
	for k, v := range x {
		if d := top - v - penalty[k]; d > 0 {
			if gain := d * d / max(floor, corner+diagonal[k]-2*row[k]); gain > largest {
				largest = gain
			}
		}
	}
	return largest
}

func affineGo(dst []float64, alpha float64, x []float64, beta float64) {
	for i := range dst {
		dst[i] = alpha*x[i] + beta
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
