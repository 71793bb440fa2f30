package kernel

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

//go:generate go run -C asm . vector

// In this file, dst may be any of the other arguments, but not overlap them in part.

// short reports whether a plain loop over x beats setting up the vector unit.
func short(x []float64) bool { return len(x) < 8 || active == portable }

// Dot returns xᵀy.
func Dot(x, y []float64) float64 {
	checkLength(len(x) == len(y))
	if short(x) {
		return dotGo(x, y)
	}
	if len(x) >= sharedEntries {
		return share(task{kind: taskDot, x: x, y: y, pieces: Workers()})
	}
	return dot(x, y)
}

// Sum returns the sum of the entries.
func Sum(x []float64) float64 {
	if short(x) {
		return sumGo(x)
	}
	return sum(x)
}

// MaxAbs returns the largest magnitude: 0 if x is empty, and NaN if it holds one.
func MaxAbs(x []float64) float64 {
	if short(x) {
		return maxAbsGo(x)
	}
	return maxAbs(x)
}

// Magnitudes returns Σ|xᵢ|·wᵢ, Σ|xᵢ| and the largest |xᵢ| that is not NaN.
func Magnitudes(x, w []float64) (weighted, total, largest float64) {
	checkLength(len(x) == len(w))
	if short(x) {
		return magnitudesGo(x, w)
	}
	return magnitudes(x, w)
}

// AllFinite reports whether x holds neither NaN nor an infinity.
func AllFinite(x []float64) bool { return MaxAbs(x) <= math.MaxFloat64 }

// Norm returns the Euclidean norm, even where the squares overflow or underflow.
func Norm(x []float64) float64 {
	const smallestSafe = 1e-280
	if squares := Dot(x, x); squares > smallestSafe && squares <= math.MaxFloat64 {
		return math.Sqrt(squares)
	}
	return floats.Norm(x, 2)
}

// Add sets dst = x + y.
func Add(dst, x, y []float64) {
	checkLength(len(dst) == len(x) && len(x) == len(y))
	if short(x) {
		addGo(dst, x, y)
		return
	}
	add(dst, x, y)
}

// Sub sets dst = x − y.
func Sub(dst, x, y []float64) {
	checkLength(len(dst) == len(x) && len(x) == len(y))
	if short(x) {
		subGo(dst, x, y)
		return
	}
	sub(dst, x, y)
}

// Mul multiplies x and y entry by entry.
func Mul(dst, x, y []float64) {
	checkLength(len(dst) == len(x) && len(x) == len(y))
	if short(x) {
		mulGo(dst, x, y)
		return
	}
	mul(dst, x, y)
}

// Scale sets dst = αx.
func Scale(dst []float64, alpha float64, x []float64) {
	checkLength(len(dst) == len(x))
	if short(x) {
		scaleGo(dst, alpha, x)
		return
	}
	scale(dst, alpha, x)
}

// AddScaled sets y += αx.
func AddScaled(y []float64, alpha float64, x []float64) {
	checkLength(len(x) == len(y))
	switch {
	case short(x):
		addScaledToGo(y, y, alpha, x)
	case len(x) >= sharedEntries:
		AddScaledTo(y, y, alpha, x)
	default:
		addScaled(y, alpha, x)
	}
}

// AddScaledTo sets dst = y + αx.
func AddScaledTo(dst, y []float64, alpha float64, x []float64) {
	checkLength(len(dst) == len(x) && len(x) == len(y))
	switch {
	case short(x):
		addScaledToGo(dst, y, alpha, x)
	case len(x) >= sharedEntries:
		share(task{kind: taskAddScaledTo, dst: dst, y: y, alpha: alpha, x: x, pieces: Workers()})
	default:
		addScaledTo(dst, y, alpha, x)
	}
}

// AddScaledDot sets y += αx and returns the new yᵀz, in one pass over memory.
func AddScaledDot(y []float64, alpha float64, x, z []float64) float64 {
	checkLength(len(x) == len(y) && len(x) == len(z))
	if short(x) {
		return addScaledDotGo(y, alpha, x, z)
	}
	return addScaledDot(y, alpha, x, z)
}

// SecantPair sets s = x − lastX and y = grad − lastGrad, and returns sᵀy and yᵀy,
// in one pass over memory.
func SecantPair(s, y, x, lastX, grad, lastGrad []float64) (sy, yy float64) {
	n := len(s)
	checkLength(len(y) == n && len(x) == n && len(lastX) == n && len(grad) == n && len(lastGrad) == n)
	if short(s) {
		return secantPairGo(s, y, x, lastX, grad, lastGrad)
	}
	return secantPair(s, y, x, lastX, grad, lastGrad)
}

func secantPairGo(s, y, x, lastX, grad, lastGrad []float64) (sy, yy float64) {
	for i := range s {
		step, change := x[i]-lastX[i], grad[i]-lastGrad[i]
		s[i], y[i] = step, change
		sy, yy = sy+step*change, yy+change*change
	}
	return sy, yy
}

func dotGo(x, y []float64) float64 {
	// Separate sums let the additions overlap.
	var s0, s1, s2, s3 float64
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func sumGo(x []float64) (total float64) {
	for _, v := range x {
		total += v
	}
	return total
}

func maxAbsGo(x []float64) float64 {
	// Magnitudes are ordered as their bits are, with NaN above +Inf.
	var largest uint64
	for _, v := range x {
		largest = max(largest, math.Float64bits(v)<<1)
	}
	return math.Float64frombits(largest >> 1)
}

func magnitudesGo(x, w []float64) (weighted, total, largest float64) {
	for i, v := range x {
		magnitude := math.Abs(v)
		weighted, total = weighted+magnitude*w[i], total+magnitude
		if magnitude > largest {
			largest = magnitude
		}
	}
	return weighted, total, largest
}

func addGo(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] + y[i]
	}
}

func subGo(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] - y[i]
	}
}

func mulGo(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

func scaleGo(dst []float64, alpha float64, x []float64) {
	for i := range dst {
		dst[i] = alpha * x[i]
	}
}

func addScaledToGo(dst, y []float64, alpha float64, x []float64) {
	for i := range dst {
		dst[i] = y[i] + alpha*x[i]
	}
}

func addScaledDotGo(y []float64, alpha float64, x, z []float64) (total float64) {
	x, z = x[:len(y)], z[:len(y)]
	for i := range y {
		y[i] += alpha * x[i]
		total += y[i] * z[i]
	}
	return total
}
