package ldl

import "github.com/optmath/optmath/internal/kernel"

// Whitener changes to the coordinates y = Ux, in which P = UᵀU is the identity.
// Its zero value is ready, and using it again at no larger a size allocates nothing.
type Whitener struct{ definite }

// Whiten fills a panel with [U  U⁻ᵀAᵀ  U⁻ᵀ], which is what the elimination that
// finds U makes of [P  Aᵀ  I]. It reports whether P is positive definite.
// Entries below the diagonal of U have no meaning.
func (w *Whitener) Whiten(panel, p, a kernel.Matrix) bool {
	n, m := p.Rows, a.Rows
	kernel.Copy(panel.Slice(0, n, 0, n), p)
	kernel.Transpose(panel.Slice(0, n, n, n+m), a)
	for i := range n {
		axis := panel.Row(i)[n+m:]
		clear(axis)
		axis[i] = 1
	}
	w.staircase = true
	return w.factorDefinite(panel)
}
