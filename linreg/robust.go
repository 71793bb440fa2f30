package linreg

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/lsq"
)

// Errors is a kind of standard error.
type Errors string

// Robust errors hold where the noise differs from row to row. Each takes a row's
// variance from its residual e and its leverage h (J. MacKinnon and H. White, "Some
// heteroskedasticity-consistent covariance matrix estimators with improved finite
// sample properties", 1985).
const (
	Classical Errors = ""    // one variance for all rows, in inverse proportion to their weights
	HC0       Errors = "hc0" // e²
	HC1       Errors = "hc1" // e²·rows/(degrees of freedom)
	HC2       Errors = "hc2" // e²/(1 − h)
	HC3       Errors = "hc3" // e²/(1 − h)², the usual choice
)

// RobustErrors lists the kinds other than Classical.
func RobustErrors() []Errors { return []Errors{HC0, HC1, HC2, HC3} }

var errFullLeverage = errors.New("a row has the leverage 1, as the only row of a level does, so hc2 and hc3 are not defined; hc1 is")

// deviation returns the root of the variance that a row is taken to have.
func (m *Model) deviation(kind Errors, residual, leverage float64) (float64, error) {
	const rounding = 1e-9
	switch {
	case kind == HC0:
		return residual, nil
	case kind == HC1:
		return residual * math.Sqrt(float64(m.Rows)/float64(m.DegreesOfFreedom)), nil
	case leverage > 1-rounding:
		return 0, errFullLeverage
	case kind == HC2:
		return residual / math.Sqrt(1-leverage), nil
	}
	return residual / (1 - leverage), nil
}

// sandwich replaces the classical covariance by (XᵀX)⁻¹ XᵀΩX (XᵀX)⁻¹, where Ω holds
// the rows' variances. With (XᵀX)⁻¹ = TᵀT that is TᵀMT, for M = Σ ωᵢ(Txᵢ)(Txᵢ)ᵀ.
func (f *fitter) sandwich(m *Model, bread *lsq.Root) error {
	m.Errors, m.Passes = f.Errors, m.Passes+1
	meat, err := f.meat(m, bread)
	if errors.Is(err, errFullLeverage) {
		kernel.Scale(m.StandardErrors, math.NaN(), m.StandardErrors)
		m.root, m.Note = nil, err.Error()
		m.setF(math.NaN())
		return nil
	} else if err != nil {
		return err
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(meat.Rows, meat.Data), true) {
		return errors.New("the robust covariance has no eigenvalues")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	root := mat.NewDense(bread.T.Rows, bread.T.Cols, m.root.T.Data)
	root.Mul(vectors.T(), mat.NewDense(bread.T.Rows, bread.T.Cols, bread.T.Data))
	for i, value := range eigen.Values(nil) {
		kernel.Scale(root.RawRowView(i), m.ResidualSD*math.Sqrt(max(value, 0)), root.RawRowView(i))
	}
	t := m.root.Unshifted()
	columns := kernel.NewMatrix(t.Cols, t.Rows)
	kernel.Transpose(columns, t)
	for j, classical := range m.StandardErrors {
		if !math.IsNaN(classical) {
			m.StandardErrors[j] = kernel.Norm(columns.Row(t.Cols - m.unknowns() + j))
		}
	}
	m.setF(f.wald(m, bread, meat))
	return nil
}

// meat returns the upper half of M, in units of the classical variance. It takes a pass.
func (f *fitter) meat(m *Model, bread *lsq.Root) (kernel.Matrix, error) {
	meat := kernel.NewMatrix(bread.T.Rows, bread.T.Rows)
	return meat, f.scan(func(b lsq.Block) error {
		predicted, err := m.predict(b)
		if err != nil {
			return err
		}
		return bread.EachRow(f.terms, b.ByRows(), func(first int, u kernel.Matrix) error {
			for k := range u.Rows {
				row, w := u.Row(k), b.Weight(first+k)
				deviation, err := m.deviation(f.Errors, (b.Y[first+k]-predicted[first+k])/m.ResidualSD, w*kernel.Dot(row, row))
				if err != nil {
					return err
				}
				kernel.Scale(row, w*deviation, row)
			}
			kernel.AddUpperTransProduct(meat, 1, u, u)
			return f.ctx.Err()
		})
	})
}

// wald returns βᵀΣ⁻¹β over the number of tested terms. In the coordinates γ with
// β = Tᵀγ, the covariance is σ²M. If the first of them is the intercept's, the others are tested.
func (f *fitter) wald(m *Model, bread *lsq.Root, meat kernel.Matrix) float64 {
	rank, tested := meat.Rows, m.TestedTerms()
	if tested == 0 || m.Centred && m.NoIntercept {
		return math.NaN()
	}
	skipped := rank - tested
	gamma := mat.NewVecDense(tested, bread.Coordinates[skipped:])
	gamma.ScaleVec(1/m.ResidualSD, gamma)
	var cholesky mat.Cholesky
	var solved mat.VecDense
	if !cholesky.Factorize(mat.NewSymDense(rank, meat.Data).SliceSym(skipped, rank)) || cholesky.SolveVecTo(&solved, gamma) != nil {
		return math.NaN()
	}
	return mat.Dot(gamma, &solved) / float64(tested)
}
