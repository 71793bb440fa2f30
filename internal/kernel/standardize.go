package kernel

//go:generate go run -C asm . standardize

// StandardizeDot sets z = (x − shift)·scale, entry by entry, and returns z·w.
// If w is z, that is ‖z‖².
func StandardizeDot(z, x, shift, scale, w []float64) float64 {
	n := len(z)
	checkLength(len(x) == n && len(shift) == n && len(scale) == n && len(w) == n)
	return standardizeDot(z, x, shift, scale, w)
}

// AddScaledStandardizeDot sets w += αz, and then is StandardizeDot.
func AddScaledStandardizeDot(w []float64, alpha float64, z, x, shift, scale []float64) float64 {
	n := len(z)
	checkLength(len(x) == n && len(shift) == n && len(scale) == n && len(w) == n)
	return addScaledStandardizeDot(w, alpha, z, x, shift, scale)
}

func addScaledStandardizeDotGo(w []float64, alpha float64, z, x, shift, scale []float64) float64 {
	addScaledToGo(w, w, alpha, z)
	return standardizeDotGo(z, x, shift, scale, w)
}

func standardizeDotGo(z, x, shift, scale, w []float64) (sum float64) {
	for j := range z {
		z[j] = (x[j] - shift[j]) * scale[j]
		sum += z[j] * w[j]
	}
	return sum
}
