package firstorder

import "github.com/optmath/optmath/internal/kernel"

// Clip rescales grad, in place, to a Euclidean norm of at most maxNorm. It
// returns the norm that grad had.
func Clip(grad []float64, maxNorm float64) float64 {
	norm := kernel.Norm(grad)
	if norm > maxNorm {
		kernel.Scale(grad, maxNorm/norm, grad)
	}
	return norm
}
