package kernel

// JoinReflection lets several reflections I − τvvᵀ, whose vectors are the rows of v, act
// through matrix products. It sets row j of W to −τ(wⱼ + Σ (vᵢ·vⱼ)wᵢ), summed over the rows
// before j, which must have been joined. It overwrites dots.
func JoinReflection(w, v Matrix, j int, tau float64, dots []float64) {
	MulVec(dots[:j], v.Slice(0, j, 0, v.Cols), v.Row(j))
	AddRows(w.Row(j), w.Slice(0, j, 0, w.Cols), dots[:j])
	Scale(w.Row(j), -tau, w.Row(j))
}
