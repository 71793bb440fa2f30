package rows

import (
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/sparse"
)

// Absent reports whether an optional matrix was left out: it is nil, a nil
// pointer, or has no rows.
func Absent(m mat.Matrix) bool {
	if m == nil || m == (*mat.Dense)(nil) || m == (*mat.SymDense)(nil) || m == (*sparse.CSR)(nil) {
		return true
	}
	count, _ := m.Dims()
	return count == 0
}
