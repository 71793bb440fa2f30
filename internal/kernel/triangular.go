package kernel

// These solve with the leading rows U of an upper triangular matrix, whose other
// rows are those of I. Four rows at a time share a pass over x, and a wait for its last entries.
// The reciprocals need not wait for x, as a division would.

// SolveUpper overwrites x with the solution of that system.
func SolveUpper(u Matrix, x []float64) {
	checkLength(u.Rows <= u.Cols && len(x) == u.Cols && u.whole())
	i := u.Rows
	for ; i%4 != 0; i-- {
		row := u.Row(i - 1)
		x[i-1] = (x[i-1] - Dot(row[i:], x[i:])) / row[i-1]
	}
	for ; i > 0; i -= 4 {
		corner, own := u.Data[(i-4)*(u.Stride+1):], (*[4]float64)(x[i-4:])
		var s0, s1, s2, s3 float64
		if i < len(x) {
			s0, s1, s2, s3 = dotFourRows(corner[4:], u.Stride, x[i:])
		}
		r0, r1, r2, r3 := fourRows(corner, u.Stride, 4)
		x3 := (own[3] - s3) * (1 / r3[3])
		x2 := (own[2] - s2 - r2[3]*x3) * (1 / r2[2])
		x1 := (own[1] - s1 - r1[3]*x3 - r1[2]*x2) * (1 / r1[1])
		own[0], own[1], own[2], own[3] = (own[0]-s0-r0[3]*x3-r0[2]*x2-r0[1]*x1)*(1/r0[0]), x1, x2, x3
	}
}

// SolveUpperTrans is SolveUpper for the transpose.
func SolveUpperTrans(u Matrix, x []float64) {
	checkLength(u.Rows <= u.Cols && len(x) == u.Cols && u.whole())
	i := 0
	for ; i+4 <= u.Rows; i += 4 {
		corner, own := u.Data[i*(u.Stride+1):], (*[4]float64)(x[i:])
		r0, r1, r2, r3 := fourRows(corner, u.Stride, 4)
		x0 := own[0] * (1 / r0[0])
		x1 := (own[1] - r0[1]*x0) * (1 / r1[1])
		x2 := (own[2] - r0[2]*x0 - r1[2]*x1) * (1 / r2[2])
		x3 := (own[3] - r0[3]*x0 - r1[3]*x1 - r2[3]*x2) * (1 / r3[3])
		if own[0], own[1], own[2], own[3] = x0, x1, x2, x3; i+4 < len(x) {
			addFourRows(x[i+4:], corner[4:], u.Stride, -x0, -x1, -x2, -x3)
		}
	}
	for ; i < u.Rows; i++ {
		row := u.Row(i)
		x[i] /= row[i]
		AddScaled(x[i+1:], -x[i], row[i+1:])
	}
}
