package firstorder

import "gonum.org/v1/gonum/floats"

// Clip rescales grad, in place, to a Euclidean norm of at most maxNorm. It
// returns the norm that grad had.
func Clip(grad []float64, maxNorm float64) float64 {
	norm := floats.Norm(grad, 2)
	if norm > maxNorm {
		floats.Scale(maxNorm/norm, grad)
	}
	return norm
}
