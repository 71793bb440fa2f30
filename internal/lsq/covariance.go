package lsq

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/internal/rows"
)

// Root is a square root T of (XᵀX)⁻¹ = TᵀT, for the rows x = [1, terms − Shift].
// The leverage xᵀ(XᵀX)⁻¹x = ‖Tx‖² then has no terms that cancel, even for a
// column of timestamps. T is 0 in the columns that take no part in the fit.
type Root struct {
	Shift []float64
	T     kernel.Matrix
	// Coordinates is the γ with β = Tᵀγ. With an intercept, only the first entry depends on it.
	Coordinates []float64
}

// root inverts the Cholesky factor of the independent columns: T = R⁻ᵀ.
func (s *system) root(beta dd.Vector) *Root {
	f := s.plain
	inverse := kernel.NewMatrix(f.Rank, f.Rank)
	ldl.InvertUpperTrans(inverse, f.R.Hi.Slice(0, f.Rank, 0, f.Rank))
	r := &Root{Shift: slices.Clone(s.frame.shift[1:s.last]), T: kernel.NewMatrix(f.Rank, s.last)}
	ordered := dd.NewVector(f.Rank)
	for k := range f.Rank {
		ordered.Set(k, beta.At(s.first+f.Order[k]))
	}
	for i := range f.Rank {
		gamma := f.R.Row(i).Slice(i, f.Rank).Dot(ordered.Slice(i, f.Rank))
		r.Coordinates = append(r.Coordinates, math.Ldexp(gamma.Hi, -s.frame.exponent[s.last]))
		for k, entry := range inverse.Row(i)[:i+1] {
			j := s.first + f.Order[k]
			r.T.Row(i)[j] = math.Ldexp(entry, s.frame.exponent[j])
		}
	}
	return r
}

// EachRow visits Tx for the rows of x, a few at a time from the first on, until visit fails.
func (r *Root) EachRow(terms Terms, x *rows.Matrix, visit func(first int, u kernel.Matrix) error) error {
	const blockRows = 64
	size := min(blockRows, x.Rows)
	z, u, transposed := kernel.NewMatrix(size, r.T.Cols), kernel.NewMatrix(size, r.T.Rows), kernel.NewMatrix(r.T.Cols, r.T.Rows)
	kernel.Transpose(transposed, r.T)
	for first := 0; first < x.Rows; first += size {
		z.Rows, u.Rows = min(size, x.Rows-first), min(size, x.Rows-first)
		for k := range z.Rows {
			row := z.Row(k)
			row[0] = 1
			terms.copyRow(row[1:], x, first+k)
			kernel.Sub(row[1:], row[1:], r.Shift)
		}
		clear(u.Data)
		kernel.AddProduct(u, 1, z, transposed)
		if err := visit(first, u); err != nil {
			return err
		}
	}
	return nil
}

// Unshifted returns T for the rows [1, terms], so that TᵀT belongs to the
// intercept and the coefficients as the user sees them.
func (r *Root) Unshifted() kernel.Matrix {
	t := kernel.NewMatrix(r.T.Rows, r.T.Cols)
	kernel.Copy(t, r.T)
	for i := range t.Rows {
		t.Row(i)[0] -= kernel.Dot(t.Row(i)[1:], r.Shift)
	}
	return t
}
