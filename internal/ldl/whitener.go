package ldl

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// Whitener changes to the coordinates y = Ux, in which P = UᵀU is the identity.
// Its zero value is ready, and using it again at no larger a size allocates nothing.
type Whitener struct{ definite }

// Whiten fills a panel with [U  U⁻ᵀAᵀ  U⁻ᵀ], which is what the elimination that
// finds U makes of [P  Aᵀ  I]. It reports whether P is positive definite.
// Entries below the diagonal of U have no meaning.
func (w *Whitener) Whiten(panel, p, a kernel.Matrix) bool {
	n, m := p.Rows, a.Rows
	clear(panel.Data)
	kernel.Copy(panel.Slice(0, n, 0, n), p)
	kernel.Transpose(panel.Slice(0, n, n, n+m), a)
	for i := range n {
		panel.Row(i)[n+m+i] = 1
	}
	if n > kernel.ThinPanel && isDiagonal(p) {
		return scaleRows(panel)
	}
	w.staircase = true
	return w.factorDefinite(panel)
}

func isDiagonal(p kernel.Matrix) bool {
	for i := range p.Rows {
		if kernel.MaxAbs(p.Row(i)[i+1:]) != 0 {
			return false
		}
	}
	return true
}

// scaleRows is all that there is to eliminating a diagonal matrix.
func scaleRows(panel kernel.Matrix) bool {
	for i := range panel.Rows {
		root := math.Sqrt(panel.At(i, i))
		if !(root > 0 && root <= math.MaxFloat64) {
			return false
		}
		kernel.Scale(panel.Row(i), 1/root, panel.Row(i))
	}
	return true
}
