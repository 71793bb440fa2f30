package kernel

//go:generate go run -C asm . matrix

// Matrix is a row-major view of a slice. It may be empty. It has the fields of
// gonum's blas64.General, so Matrix(dense.RawMatrix()) converts without a copy.
// Its methods take a pointer only because copying it shows in small problems.
type Matrix struct {
	Rows, Cols int
	Data       []float64
	Stride     int
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Data: make([]float64, rows*cols), Stride: cols}
}

// Row returns row i, without a copy.
func (m *Matrix) Row(i int) []float64 { return m.Data[i*m.Stride:][:m.Cols] }

// At returns one entry.
func (m *Matrix) At(i, j int) float64 { return m.Data[i*m.Stride+j] }

// Slice returns the rows [i, k) and the columns [j, l), without a copy.
func (m *Matrix) Slice(i, k, j, l int) Matrix {
	checkLength(0 <= i && i <= k && k <= m.Rows && 0 <= j && j <= l && l <= m.Cols)
	if i == k || j == l {
		return Matrix{Rows: k - i, Cols: l - j}
	}
	return Matrix{Rows: k - i, Cols: l - j, Data: m.Data[i*m.Stride+j : (k-1)*m.Stride+l], Stride: m.Stride}
}

// ReadAhead starts to fetch what a pass that is at row i will need a page later.
// The processor's own prefetching stops at the end of each page.
func (m *Matrix) ReadAhead(i int) {
	const page = 512 // entries
	if from := i*m.Stride + page; from+m.Cols <= len(m.Data) && m.Cols <= page {
		Prefetch(m.Data[from : from+m.Cols])
	}
}

// whole reports whether Data reaches the last entry, which assembly relies on.
func (m *Matrix) whole() bool {
	return m.Rows == 0 || m.Cols == 0 || m.Stride >= m.Cols && len(m.Data) >= (m.Rows-1)*m.Stride+m.Cols
}

// Copy sets dst = src.
func Copy(dst, src Matrix) {
	checkLength(dst.Rows == src.Rows && dst.Cols == src.Cols && dst.whole() && src.whole())
	if src.Rows > 0 && src.Cols > 0 {
		copyRows(dst.Data, dst.Stride, src.Row(0), src.Stride, src.Rows)
	}
}

// A pass over a vector or matrix is shared among threads from this many entries on.
const sharedEntries = 1 << 17

// MulVec sets dst = Ax.
func MulVec(dst []float64, a Matrix, x []float64) {
	checkLength(len(dst) == a.Rows && len(x) == a.Cols && a.whole())
	if a.Rows*a.Cols < sharedEntries {
		mulVecAlone(dst, a, x)
		return
	}
	share(task{kind: taskMulVec, a: a, x: x, dst: dst, pieces: Workers()})
}

// UpdateAndMulVec sets A += uwᵀ + wuᵀ and then dst = Ax, in one pass over A.
func UpdateAndMulVec(dst []float64, a Matrix, u, w, x []float64) {
	n := len(x)
	checkLength(a.Rows == n && a.Cols == n && len(dst) == n && len(u) == n && len(w) == n && a.whole())
	if n*n < sharedEntries {
		updateRows(dst, a, u, w, x, 0, n)
		return
	}
	share(task{kind: taskUpdateRows, a: a, u: u, y: w, x: x, dst: dst, pieces: Workers()})
}

// MulTransVec sets dst = Aᵀx.
func MulTransVec(dst []float64, a Matrix, x []float64) {
	clear(dst)
	AddTransVec(dst, 1, a, x)
}

// AddTransVec sets y += αAᵀx: it adds a weighted sum of the rows.
func AddTransVec(y []float64, alpha float64, a Matrix, x []float64) {
	checkLength(len(y) == a.Cols && len(x) == a.Rows && a.whole())
	if a.Rows*a.Cols < sharedEntries {
		addTransVecAlone(y, alpha, a, x)
		return
	}
	total := Matrix{Rows: 1, Cols: len(y), Data: y, Stride: len(y)}
	share(task{kind: taskAddTransVec, a: a, x: x, alpha: alpha, total: total, pieces: Workers()})
}

// AddRows is AddTransVec with α = 1 on the calling thread alone, which lets x
// stay on the caller's stack.
func AddRows(y []float64, a Matrix, x []float64) {
	checkLength(len(y) == a.Cols && len(x) == a.Rows && a.whole())
	addTransVecAlone(y, 1, a, x)
}

func mulVecAlone(dst []float64, a Matrix, x []float64) {
	if a.narrow() {
		dotRows(dst, a.Data, a.Stride, x)
		return
	}
	i := 0
	for ; i+4 <= a.Rows && a.Cols > 0; i += 4 {
		dst[i], dst[i+1], dst[i+2], dst[i+3] = dotFourRows(a.Data[i*a.Stride:], a.Stride, x)
	}
	for ; i < a.Rows; i++ {
		dst[i] = Dot(a.Row(i), x)
	}
}

func addTransVecAlone(y []float64, alpha float64, a Matrix, x []float64) {
	if a.narrow() {
		addRows(y, a.Data, a.Stride, alpha, x)
		return
	}
	i := 0
	for ; i+4 <= a.Rows && a.Cols > 0; i += 4 {
		addFourRows(y, a.Data[i*a.Stride:], a.Stride, alpha*x[i], alpha*x[i+1], alpha*x[i+2], alpha*x[i+3])
	}
	for ; i < a.Rows; i++ {
		AddScaled(y, alpha*x[i], a.Row(i))
	}
}

func updateRows(dst []float64, a Matrix, u, w, x []float64, from, to int) {
	for i := from; i < to; i++ {
		if short(x) {
			dst[i] = addTwoDotGo(a.Row(i), u[i], w, w[i], u, x)
		} else {
			dst[i] = addTwoDot(a.Row(i), u[i], w, w[i], u, x)
		}
	}
}

func addTwoDotGo(y []float64, a float64, u []float64, b float64, w, x []float64) (total float64) {
	u, w, x = u[:len(y)], w[:len(y)], x[:len(y)]
	for i := range y {
		y[i] = y[i] + a*u[i] + b*w[i]
		total += y[i] * x[i]
	}
	return total
}

func fourRows(a []float64, stride, n int) (r0, r1, r2, r3 []float64) {
	return a[:n], a[stride:][:n], a[2*stride:][:n], a[3*stride:][:n]
}

func dotFourRowsGo(a []float64, stride int, x []float64) (s0, s1, s2, s3 float64) {
	r0, r1, r2, r3 := fourRows(a, stride, len(x))
	for j, v := range x {
		s0 += r0[j] * v
		s1 += r1[j] * v
		s2 += r2[j] * v
		s3 += r3[j] * v
	}
	return s0, s1, s2, s3
}

func addFourRowsGo(y, a []float64, stride int, w0, w1, w2, w3 float64) {
	r0, r1, r2, r3 := fourRows(a, stride, len(y))
	for j := range y {
		y[j] += (w0*r0[j] + w1*r1[j]) + (w2*r2[j] + w3*r3[j])
	}
}
