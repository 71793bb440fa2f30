package constrained

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/internal/run"
	"github.com/optmath/optmath/sparse"
)

// qpData is a QP that has been checked, with m rows and n variables. Its
// constraints are numbered together: the rows, then each variable's bounds.
type qpData struct {
	QP
	m, n      int
	p, a      rows.Matrix
	curvature []float64 // the diagonal of P
}

func newQPData(problem QP, maxMemory int64) (*qpData, error) {
	d := &qpData{QP: problem, n: len(problem.Q)}
	var err error
	for _, m := range []mat.Matrix{problem.P, problem.A} {
		if d.n == 0 && !isAbsent(m) {
			_, d.n = m.Dims()
		}
	}
	if d.n == 0 {
		return nil, run.BadInput("the problem has no variables: P, Q and A are all empty")
	}
	if d.p, err = qpMatrix("P", problem.P, d.n, d.n, maxMemory); err != nil {
		return nil, err
	}
	if d.a, err = qpMatrix("A", problem.A, 0, d.n, maxMemory); err != nil {
		return nil, err
	}
	if d.m = d.a.Rows; d.Q == nil {
		d.Q = make([]float64, d.n)
	}
	if err := d.check(); err != nil {
		return nil, err
	}
	d.curvature = make([]float64, d.n)
	for j := range d.curvature {
		d.curvature[j] = d.hessianAt(j, j)
	}
	return d, d.checkSymmetry()
}

func isAbsent(m mat.Matrix) bool {
	if m == nil || m == (*mat.Dense)(nil) || m == (*mat.SymDense)(nil) || m == (*sparse.CSR)(nil) {
		return true
	}
	r, _ := m.Dims()
	return r == 0
}

func zeroMatrix(m, n int) rows.Matrix {
	return rows.Matrix{Rows: m, Cols: n, Sparse: &sparse.CSR{Rows: m, Cols: n, Start: make([]int, m+1)}}
}

// qpMatrix reads a matrix of n columns by rows. An absent one is all zeros.
func qpMatrix(name string, m mat.Matrix, rowsIfAbsent, n int, maxMemory int64) (rows.Matrix, error) {
	if isAbsent(m) {
		return zeroMatrix(rowsIfAbsent, n), nil
	}
	if _, cols := m.Dims(); cols != n {
		return rows.Matrix{}, run.BadInput("%s has %d columns, but there are %d variables", name, cols, n)
	}
	switch m.(type) {
	case *mat.Dense, *mat.SymDense, *sparse.CSR:
	default:
		m = sparse.From(m)
	}
	byRows, err := rows.Of(m, maxMemory)
	if err != nil {
		return rows.Matrix{}, run.BadInput("%s: %w", name, err)
	}
	for i := range byRows.Rows {
		if index, value := byRows.Row(i); !kernel.AllFinite(value) {
			k := slices.IndexFunc(value, func(v float64) bool { return !run.Finite(v) })
			return rows.Matrix{}, run.BadInput("%s[%d, %d] is %g, but must be finite", name, i, rows.Column(index, k), value[k])
		}
	}
	return *byRows, nil
}

func (d *qpData) check() error {
	switch {
	case d.p.Rows != d.n:
		return run.BadInput("P is %d × %d, but must be square", d.p.Rows, d.n)
	case !run.Finite(d.Constant):
		return run.BadInput("the constant is %g, but must be finite", d.Constant)
	}
	return cmp.Or(
		run.CheckVector("Q", d.Q, d.n),
		run.CheckBounds("Rows", d.Rows, d.m),
		run.CheckBounds("Vars", d.Vars, d.n),
	)
}

// checkSymmetry allows P's triangles to differ only by rounding.
func (d *qpData) checkSymmetry() error {
	const rounding = 1e-10
	for i := range d.n {
		index, value := d.p.Row(i)
		if index == nil {
			value = value[:min(i, len(value))]
		}
		for k, v := range value {
			j := rows.Column(index, k)
			mirror := d.hessianAt(j, i)
			if v != mirror && math.Abs(v-mirror) > rounding*math.Sqrt(math.Abs(d.curvature[i]*d.curvature[j])) {
				return run.BadInput("P is not symmetric: its entry for %s and %s is %g, but %g the other way round; give both triangles",
					d.VarName(i), d.VarName(j), v, mirror)
			}
		}
	}
	return nil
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
	return cmp.Or(run.CheckVector("WarmStart.Y", warm.Y, d.m), run.CheckVector("WarmStart.Z", warm.Z, d.n))
}

// interval returns the bounds of constraint k.
func (d *qpData) interval(k int) (lower, upper float64) {
	if k < d.m {
		return d.Rows.At(k)
	}
	return d.Vars.At(k - d.m)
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
