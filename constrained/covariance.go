package constrained

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// Covariance reads the objective as a negative log-likelihood, and returns the covariance
// of its minimizer x: the inverse of the observed information. Constraints with a multiplier,
// and equalities, are taken to hold exactly (Aitchison and Silvey, Ann. Math. Statist. 29,
// 1958). There is one multiplier for each constraint, and the settings may be nil.
//
// The result is nil if the likelihood is flat along some direction.
func Covariance(typed *formula.Problem, x, lambda []float64, settings *optmath.Settings) (*mat.SymDense, error) {
	const matrices = 5
	n, limit := len(typed.Variables), int64(0)
	if settings != nil {
		limit = settings.MaxMemory
	}
	for _, err := range []error{
		check.Vector("x", x, n), check.Vector("lambda", lambda, len(typed.Constraints)),
		check.Fits(limit, matrices*n+len(lambda), n, "standard errors need the inverse of the Hessian"),
	} {
		if err != nil {
			return nil, err
		}
	}
	information, units := mat.NewSymDense(n, nil), make([]float64, n)
	typed.Lagrangian(lambda).Function().Hess(information, x)
	for j := range units { // so that the test of rank does not depend on them
		if units[j] = 1 / math.Sqrt(math.Abs(information.At(j, j))); !check.Finite(units[j]) {
			units[j] = 1
		}
	}
	free := freeDirections(typed, x, lambda, units)
	if free == nil {
		return mat.NewSymDense(n, nil), nil
	}
	var reduced, covariance mat.Dense
	reduced.Product(free.T(), information, free)
	size, _ := reduced.Dims()
	var factor mat.Cholesky
	if !factor.Factorize(mat.NewSymDense(size, reduced.RawMatrix().Data)) || !(factor.Cond() < 1/(0x1p-52*float64(100*n))) {
		return nil, nil
	}
	var solved mat.Dense
	if err := factor.SolveTo(&solved, free.T()); err != nil {
		return nil, nil
	}
	covariance.Mul(free, &solved)
	return mat.NewSymDense(n, covariance.RawMatrix().Data), nil
}

// freeDirections returns a basis of the moves that keep the binding constraints, orthonormal
// in the given units, or nil if there are none.
func freeDirections(typed *formula.Problem, x, lambda, units []float64) *mat.Dense {
	n := len(x)
	normals, gradient := mat.NewDense(max(n, len(lambda)), n, nil), make([]float64, n)
	for i, c := range typed.Constraints {
		if c.Equality || lambda[i] != 0 {
			c.G.Function().Grad(gradient, x)
			if kernel.Mul(gradient, gradient, units); kernel.Norm(gradient) > 0 {
				kernel.Scale(normals.RawRowView(i), 1/kernel.Norm(gradient), gradient)
			}
		}
	}
	var svd mat.SVD
	var basis mat.Dense
	if !svd.Factorize(normals, mat.SVDThinV) {
		return nil
	}
	svd.VTo(&basis)
	rank := svd.Rank(0x1p-52 * float64(n))
	if rank == n {
		return nil
	}
	free := mat.DenseCopyOf(basis.Slice(0, n, rank, n))
	for j, unit := range units {
		kernel.Scale(free.RawRowView(j), unit, free.RawRowView(j))
	}
	return free
}
