package constrained

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/goldfarb"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/names"
	"github.com/optmath/optmath/internal/qp"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/sparse"
)

// qpData is a QP that has been checked, with m rows and n variables. Its
// constraints are numbered together: the rows, then each variable's bounds.
type qpData struct {
	QP
	m, n int
	p, a rows.Matrix

	problem qp.Problem // as the solvers take it, with the cones' rows after the others
	terse   bool       // leaves the figures out of a converged solution's message, which then needs no memory
}

// load checks a problem and takes it in, in the memory of the last.
func (d *qpData) load(problem *QP, maxMemory int64) (err error) {
	d.QP, d.n = *problem, len(problem.Q)
	for _, m := range []mat.Matrix{problem.P, problem.A, problem.Cones.A} {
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
	d.problem.P, d.problem.Q, d.problem.Constant, d.problem.Vars = d.p, d.Q, d.Constant, d.Vars
	d.problem.A, d.problem.Rows, d.problem.Cones = d.a, d.Rows, nil
	if err := d.loadCones(maxMemory); err != nil {
		return err
	}
	d.problem.Prepare()
	return d.checkSymmetry()
}

// loadCones appends the cones' rows to the problem's.
func (d *qpData) loadCones(maxMemory int64) error {
	cones := &d.Cones
	if rows.Absent(cones.A) && len(cones.B)+len(cones.Sizes) == 0 {
		return nil
	}
	a, err := qpMatrix("Cones.A", cones.A, len(cones.B), d.n, maxMemory)
	if err == nil && cones.B != nil {
		err = check.Vector("Cones.B", cones.B, a.Rows)
	}
	if err != nil {
		return err
	}
	end := d.m
	for c, size := range cones.Sizes {
		if size < 1 || size > a.Rows {
			return check.BadInput("Cones.Sizes[%d] is %d, but must be from 1 to the %d rows of Cones.A", c, size, a.Rows)
		}
		d.problem.Cones, end = append(d.problem.Cones, judge.SecondOrderCone{First: end, End: end + size}), end+size
	}
	if end != d.m+a.Rows {
		return check.BadInput("Cones.Sizes add up to %d, but Cones.A has %d rows", end-d.m, a.Rows)
	}
	lower, upper := make([]float64, end), make([]float64, end)
	goldfarb.Spread(lower, upper, d.Rows)
	clear(lower[d.m:])
	for i, b := range cones.B {
		lower[d.m+i] = -b
	}
	stacked := qp.Compressed(&a)
	if d.m > 0 {
		stacked = judge.Stack(qp.Compressed(&d.a), stacked)
	}
	d.problem.A = qp.ByRows(stacked)
	d.problem.Rows = optmath.Bounds{Lower: lower, Upper: upper}
	return nil
}

// qpMatrix reads a matrix of n columns by rows. An absent one is all zeros.
func qpMatrix(name string, m mat.Matrix, rowsIfAbsent, n int, maxMemory int64) (rows.Matrix, error) {
	if rows.Absent(m) {
		return qp.Zero(rowsIfAbsent, n), nil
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
	return math.Abs(d.problem.Hessian(i, j)-d.problem.Hessian(j, i)) > rounding*math.Sqrt(math.Abs(d.problem.Curvature[i]*d.problem.Curvature[j]))
}

func (d *qpData) asymmetry(i, j int) error {
	return check.BadInput("P is not symmetric: its entry for %s and %s is %g, but %g the other way round; give both triangles",
		d.VarName(i), d.VarName(j), d.problem.Hessian(i, j), d.problem.Hessian(j, i))
}

func (d *qpData) checkOptions(options *QPOptions) error {
	switch method := options.Method; {
	case method != "" && method != ActiveSet && method != InteriorPoint && method != Simplex:
		return check.BadInput("%w", names.Unknown("method", string(method), []string{string(ActiveSet), string(InteriorPoint), string(Simplex)}))
	case method != "" && method != InteriorPoint && len(d.problem.Cones) > 0:
		return check.BadInput("%s takes no cones; use %s", method, InteriorPoint)
	case options.WarmStart == nil:
		return nil
	case method == Simplex:
		return check.BadInput("%s takes no QPOptions.WarmStart", Simplex)
	}
	return cmp.Or(check.Vector("WarmStart.Y", options.WarmStart.Y, d.m), check.Vector("WarmStart.Z", options.WarmStart.Z, d.n))
}

// warmPoint lays out an earlier solution, which may be nil, for the solvers.
func (d *qpData) warmPoint(warm *QPSolution) *qp.Point {
	if warm == nil {
		return nil
	}
	point := d.problem.NewPoint()
	copy(point.Y, warm.Y)
	copy(point.Z, warm.Z)
	if kernel.AllFinite(warm.X) {
		copy(point.X, warm.X)
	}
	return &point
}

// interval returns the bounds of constraint k.
func (d *qpData) interval(k int) (lower, upper float64) {
	if k >= d.m {
		k += d.problem.M - d.m
	}
	return d.problem.Lower[k], d.problem.Upper[k]
}

// crossedBounds returns a constraint that its own bounds rule out, if any.
func (d *qpData) crossedBounds() (k int, found bool) {
	for k := range d.m + d.n {
		if lower, upper := d.interval(k); !(lower < upper) && check.Crossed(lower, upper) {
			return k, true
		}
	}
	return 0, false
}

func (d *qpData) constraintName(k int) string {
	switch {
	case k < d.m:
		return d.RowName(k)
	case k < d.m+d.n:
		return "the bounds of " + d.VarName(k-d.m)
	}
	return fmt.Sprint("cone ", k-d.m-d.n)
}
