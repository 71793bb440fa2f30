package feature

import (
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
)

// Function is a kernel: (Gamma·x·z + Coef0)^Degree, or exp(−Gamma‖x − z‖²) if
// Degree is 0.
type Function struct {
	Gamma, Coef0 float64
	Degree       int
}

func (f Function) radial() bool { return f.Degree == 0 }

// squaredDistance returns ‖xᵢ − zⱼ‖² from the differences of their entries.
func squaredDistance(x *rows.Matrix, i int, z *rows.Matrix, j int) (sum float64) {
	xIndex, xValue := x.Row(i)
	zIndex, zValue := z.Row(j)
	k, l := 0, 0
	for k < len(xValue) && l < len(zValue) {
		difference := 0.0
		xColumn, zColumn := rows.Column(xIndex, k), rows.Column(zIndex, l)
		if xColumn <= zColumn {
			difference, k = xValue[k], k+1
		}
		if zColumn <= xColumn {
			difference, l = difference-zValue[l], l+1
		}
		sum += difference * difference
	}
	return sum + kernel.Dot(xValue[k:], xValue[k:]) + kernel.Dot(zValue[l:], zValue[l:])
}
