package nls

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// Spread is how well the residuals determine the parameters at a point.
type Spread struct {
	// Root has a row for each direction that they determine, so its rows count the rank.
	// RootᵀRoot is the inverse of JᵀJ within those directions.
	Root kernel.Matrix
	// Undetermined marks the parameters that can move without changing any residual, and
	// Fixed those that the constraints do not let move.
	Undetermined, Fixed []bool
	// Condition bounds that of J with columns of length 1, where its rank is full and nothing is fixed. Otherwise it is 0.
	Condition float64

	flat int // how many more rows follow those of Root, for the other directions, as if they were only just determined
}

// spread examines the triangle of a point, within the directions that keep to some
// constraints with the given normals.
func (s *solver) spread(normals [][]float64) Spread {
	n, r := s.Parameters, s.at.jacobian.(*triangle).r
	if len(normals) == 0 {
		root := kernel.NewMatrix(n, n)
		ldl.InvertUpperTrans(root, r.Slice(0, n, 0, n))
		condition := 0.0
		for i := range n {
			kernel.Mul(s.scratch, root.Row(i), s.at.norms)
			condition += kernel.Dot(s.scratch, s.scratch)
		}
		if condition = math.Sqrt(float64(n) * condition); condition < 1/s.dependence() {
			return Spread{Root: root, Condition: condition, Undetermined: make([]bool, n), Fixed: make([]bool, n)}
		}
	}
	return s.spreadBySVD(r, normals)
}

// spreadBySVD works on columns of length 1, so that units do not decide the rank.
func (s *solver) spreadBySVD(r kernel.Matrix, normals [][]float64) Spread {
	n, units := s.Parameters, make([]float64, s.Parameters)
	for j, norm := range s.at.norms {
		if units[j] = 1 / norm; norm <= underflow {
			units[j] = s.length(j)
		}
	}
	spread, free := Spread{Root: kernel.Matrix{Cols: n}, Undetermined: make([]bool, n), Fixed: make([]bool, n)}, s.freeDirections(normals, units)
	for j := range n {
		spread.Fixed[j] = free == nil || kernel.Norm(mat.Row(nil, j, free)) <= s.dependence()
	}
	if free == nil {
		return spread
	}
	scaled := mat.NewDense(n, n, nil)
	scaled.Apply(func(i, j int, _ float64) float64 { return r.At(i, j) * units[j] }, scaled)
	var within, right, directions mat.Dense
	var svd mat.SVD
	within.Mul(scaled, free)
	svd.Factorize(&within, mat.SVDThinV)
	svd.VTo(&right)
	directions.Mul(free, &right)

	root := kernel.NewMatrix(n, n)
	spread.Root = root
	spread.Root.Rows = 0
	for k, value := range svd.Values(nil) {
		for j := range n {
			root.Row(k)[j] = directions.At(j, k) * units[j] / max(value, s.dependence())
		}
		if value > s.dependence() {
			spread.Root.Rows++
			continue
		}
		spread.flat++
		for j := range n {
			spread.Undetermined[j] = spread.Undetermined[j] || math.Abs(directions.At(j, k)) > math.Sqrt(s.dependence())
		}
	}
	return spread
}

// freeDirections returns an orthonormal basis of the scaled steps that are orthogonal to
// the normals, or nil if there are none.
func (s *solver) freeDirections(normals [][]float64, units []float64) mat.Matrix {
	n := len(units)
	scaled := mat.NewDense(len(normals)+1, n, nil) // a row of zeros keeps it from being empty
	for i, normal := range normals {
		row := scaled.RawRowView(i)
		kernel.Mul(row, normal, units)
		if norm := kernel.Norm(row); norm > 0 {
			kernel.Scale(row, 1/norm, row)
		}
	}
	var svd mat.SVD
	var basis mat.Dense
	svd.Factorize(scaled, mat.SVDFullV)
	svd.VTo(&basis)
	if rank := svd.Rank(s.dependence()); rank < n {
		return basis.Slice(0, n, rank, n)
	}
	return nil
}

// boundNormals returns a normal for each parameter that is on a bound.
func (s *solver) boundNormals() (normals [][]float64) {
	for j := range s.at.x {
		if s.onBound(j) {
			normal := make([]float64, s.Parameters)
			normal[j] = 1
			normals = append(normals, normal)
		}
	}
	return normals
}

func (s *solver) onBound(j int) bool {
	lower, upper := s.Bounds.At(j)
	return s.at.x[j] == lower || s.at.x[j] == upper
}
