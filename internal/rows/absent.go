package rows

import "gonum.org/v1/gonum/mat"

// Absent reports whether an optional matrix was left out: it is nil, a nil
// pointer, or has no rows.
func Absent(m mat.Matrix) bool {
	if isNil(m) {
		return true
	}
	count, _ := m.Dims()
	return count == 0
}
