package kernel

import "math"

//go:generate go run -C asm . symmetric

// MulSymmetricVec sets dst = Ax. It reads only the upper triangle of A, and each entry of it once.
func MulSymmetricVec(dst []float64, a Matrix, x []float64) {
	n := len(x)
	checkLength(a.Rows == n && a.Cols == n && len(dst) == n && a.whole())
	clear(dst)
	if n*n < sharedEntries {
		addSymmetricRows(dst, a, x, 0, n)
		return
	}
	total := Matrix{Rows: 1, Cols: n, Data: dst, Stride: n}
	share(task{kind: taskSymmetricRows, a: a, x: x, total: total, pieces: Workers()})
}

// triangleStart returns the first row of one of several pieces of an upper triangle, all of one area.
func triangleStart(piece, pieces, n int) int {
	if piece == pieces {
		return n
	}
	return int(float64(n)*(1-math.Sqrt(1-float64(piece)/float64(pieces)))) / 4 * 4
}

// addSymmetricRows adds to y what the rows [from, to) of the triangle and their mirror image give of Ax.
func addSymmetricRows(y []float64, a Matrix, x []float64, from, to int) {
	const together = 4
	for top := from; top < to; top += together {
		end, right := min(top+together, to), a.Cols
		if end == top+together && end < right {
			right = end
			s0, s1, s2, s3 := dotAddFourRows(y[end:], a.Data[top*a.Stride+end:], a.Stride, x[end:], x[top], x[top+1], x[top+2], x[top+3])
			y[top], y[top+1], y[top+2], y[top+3] = y[top]+s0, y[top+1]+s1, y[top+2]+s2, y[top+3]+s3
		}
		for i := top; i < end; i++ {
			row := a.Row(i)[:right]
			sum := row[i] * x[i]
			for j := i + 1; j < right; j++ {
				sum += row[j] * x[j]
				y[j] += row[j] * x[i]
			}
			y[i] += sum
		}
	}
}

func dotAddFourRowsGo(y, a []float64, stride int, x []float64, w0, w1, w2, w3 float64) (s0, s1, s2, s3 float64) {
	addFourRowsGo(y, a, stride, w0, w1, w2, w3)
	return dotFourRowsGo(a, stride, x)
}
