package constrained

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/activeset"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/sparse"
)

// qpData is a QP that has been checked, with m rows and n variables. Its
// constraints are numbered together: the rows, then each variable's bounds.
type qpData struct {
	QP
	m, n int
	p, a rows.Matrix

	lower, upper []float64 // of each constraint
	curvature    []float64 // the diagonal of P

	// These belong to the point last examined.
	gradient []float64 // Px + q
	residual []float64 // Px + q + Aᵀy + z
	terms    []float64 // the size of the terms of Aᵀy

	memory []float64
}

// load checks a problem and takes it in, in the memory of the last.
func (d *qpData) load(problem *QP, maxMemory int64) (err error) {
	d.QP, d.n = *problem, len(problem.Q)
	for _, m := range []mat.Matrix{problem.P, problem.A} {
		if d.n == 0 && !rows.Absent(m) {
			_, d.n = m.Dims()
		}
	}
	if d.n == 0 {
		return check.BadInput("the problem has no variables: P, Q and A are all empty")
	}
	if d.p, err = qpMatrix("P", problem.P, d.n, d.n, maxMemory); err != nil {
		return err
	}
	if d.a, err = qpMatrix("A", problem.A, 0, d.n, maxMemory); err != nil {
		return err
	}
	if d.m = d.a.Rows; d.Q == nil {
		d.Q = make([]float64, d.n)
	}
	if err := d.check(); err != nil {
		return err
	}
	d.layOut()
	return d.checkSymmetry()
}

// layOut makes the vectors of a problem whose matrices are in place.
func (d *qpData) layOut() {
	m, n := d.m, d.n
	d.memory = slices.Grow(d.memory[:0], 2*(m+n)+4*n)
	free := activeset.Block(d.memory[:cap(d.memory)])
	d.lower, d.upper, d.curvature = free.Vector(m+n), free.Vector(m+n), free.Vector(n)
	d.gradient, d.residual, d.terms = free.Vector(n), free.Vector(n), free.Vector(n)
	activeset.Spread(d.lower[:m], d.upper[:m], d.Rows)
	activeset.Spread(d.lower[m:], d.upper[m:], d.Vars)
	for j := range d.curvature {
		d.curvature[j] = d.hessianAt(j, j)
	}
}

func zeroMatrix(m, n int) rows.Matrix {
	return rows.Matrix{Rows: m, Cols: n, Sparse: &sparse.CSR{Rows: m, Cols: n, Start: make([]int, m+1)}}
}

// qpMatrix reads a matrix of n columns by rows. An absent one is all zeros.
func qpMatrix(name string, m mat.Matrix, rowsIfAbsent, n int, maxMemory int64) (rows.Matrix, error) {
	if rows.Absent(m) {
		return zeroMatrix(rowsIfAbsent, n), nil
	}
	if _, cols := m.Dims(); cols != n {
		return rows.Matrix{}, check.BadInput("%s has %d columns, but there are %d variables", name, cols, n)
	}
	byRows, err := readRows(m, maxMemory)
	if err != nil {
		return byRows, check.BadInput("%s: %w", name, err)
	}
	return byRows, checkEntries(name, &byRows)
}

// readRows keeps a dense matrix dense, and takes any other kind for sparse.
func readRows(m mat.Matrix, maxMemory int64) (rows.Matrix, error) {
	stored := m
	if transpose, ok := m.(mat.Transpose); ok {
		stored = transpose.Matrix
	}
	switch stored.(type) {
	case *mat.Dense, *mat.SymDense:
	default:
		m = sparse.From(m)
	}
	if dense, ok := m.(*mat.Dense); ok { // rows.Of would allocate
		view := kernel.Matrix(dense.RawMatrix())
		return rows.Matrix{Rows: view.Rows, Cols: view.Cols, Dense: view}, nil
	}
	byRows, err := rows.Of(m, maxMemory)
	if err != nil {
		return rows.Matrix{}, err
	}
	return *byRows, nil
}

// checkEntries names the first entry that is not finite.
func checkEntries(name string, m *rows.Matrix) error {
	stored := m.Dense.Data
	if m.Sparse != nil {
		stored = m.Sparse.Value
	}
	if kernel.AllFinite(stored) {
		return nil
	}
	for i := range m.Rows {
		index, value := m.Row(i)
		for k, v := range value {
			if !check.Finite(v) {
				return check.BadInput("%s[%d, %d] is %g, but must be finite", name, i, rows.Column(index, k), v)
			}
		}
	}
	return nil // it lies between the rows of a view
}

func (d *qpData) check() error {
	switch {
	case d.p.Rows != d.n:
		return check.BadInput("P is %d × %d, but must be square", d.p.Rows, d.n)
	case !check.Finite(d.Constant):
		return check.BadInput("the constant is %g, but must be finite", d.Constant)
	}
	return cmp.Or(
		check.Vector("Q", d.Q, d.n),
		check.Bounds("Rows", d.Rows, d.m),
		check.Bounds("Vars", d.Vars, d.n),
	)
}

func (d *qpData) checkSymmetry() error {
	if p := d.p.Sparse; p != nil {
		for i := range d.n {
			index, value := p.Row(i)
			for k, j := range index {
				if v := value[k]; int(j) != i && v != p.At(int(j), i) && d.asymmetric(i, int(j)) {
					return d.asymmetry(i, int(j))
				}
			}
		}
		return nil
	}
	p := &d.p.Dense
	for i := range d.n {
		column, stride := p.Data[i:], p.Stride
		for j, v := range p.Row(i)[:i] {
			if v != column[j*stride] && d.asymmetric(i, j) {
				return d.asymmetry(i, j)
			}
		}
	}
	return nil
}

// asymmetric reports whether two mirrored entries of P differ by more than rounding.
func (d *qpData) asymmetric(i, j int) bool {
	const rounding = 1e-10
	return math.Abs(d.hessianAt(i, j)-d.hessianAt(j, i)) > rounding*math.Sqrt(math.Abs(d.curvature[i]*d.curvature[j]))
}

func (d *qpData) asymmetry(i, j int) error {
	return check.BadInput("P is not symmetric: its entry for %s and %s is %g, but %g the other way round; give both triangles",
		d.VarName(i), d.VarName(j), d.hessianAt(i, j), d.hessianAt(j, i))
}

func (d *qpData) hessianAt(i, j int) float64 {
	if d.p.Sparse != nil {
		return d.p.Sparse.At(i, j)
	}
	return d.p.Dense.At(i, j)
}

func (d *qpData) checkWarmStart(warm *QPSolution) error {
	if warm == nil {
		return nil
	}
	return cmp.Or(check.Vector("WarmStart.Y", warm.Y, d.m), check.Vector("WarmStart.Z", warm.Z, d.n))
}

// interval returns the bounds of constraint k.
func (d *qpData) interval(k int) (lower, upper float64) {
	return d.lower[k], d.upper[k]
}

func (d *qpData) constraintName(k int) string {
	if k < d.m {
		return d.RowName(k)
	}
	return "the bounds of " + d.VarName(k-d.m)
}

// compressed returns a matrix in the form that the interior-point method takes.
func compressed(m *rows.Matrix) *sparse.CSR {
	if m.Sparse != nil {
		return m.Sparse
	}
	var dense mat.Dense
	dense.SetRawMatrix(blas64.General(m.Dense))
	return sparse.From(&dense)
}
