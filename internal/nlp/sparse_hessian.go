package nlp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// curvature is one term of the Lagrangian's Hessian.
type curvature struct {
	row     int // the single constraint that it belongs to, or one of the two below
	pattern *sparse.CSR
	hess    func(entries, x []float64)
	places  []int32 // of its entries in the sum
}

const ofObjective, ofVector = -1, -2

// findCurvatures sets the pattern of the Hessian, if every term of it is given or it proves sparse.
func (s *Sparse) findCurvatures(x0 []float64, maxMemory int64) {
	dense := denseHessians{n: s.N, maxMemory: maxMemory}
	terms := []curvature{dense.curvatureOf(ofObjective, &s.single.Objective)}
	if s.vector.curved() {
		hess := func(entries, x []float64) { s.vector.Hess(entries, x, s.weights[:s.vector.Outputs]) }
		terms = append(terms, curvature{row: ofVector, pattern: s.vector.hessianPattern(), hess: hess})
	}
	for _, i := range s.general {
		if c := s.singleAt(i); c != nil && !c.Linear {
			terms = append(terms, dense.curvatureOf(i, &c.Function))
		}
	}
	if !slices.ContainsFunc(terms, func(t curvature) bool { return t.pattern == nil }) {
		s.curvatures = terms
		s.Hessian = unite(terms, s.N)
	} else if _, _, crossed := s.Conflict(); !crossed && s.singlesHaveGradients() {
		s.differenceLagrangian(x0)
	}
}

// differenceLagrangian takes the whole Hessian from differences of the gradient, if it is sparse.
func (s *Sparse) differenceLagrangian(x0 []float64) {
	jacobian, slope := *s.Jacobian, make([]float64, s.N)
	jacobian.Value = make([]float64, len(jacobian.Index))
	objective, lambda := 1.0, make([]float64, len(s.Rows))
	for i, row := range s.Rows {
		if !row.Linear {
			lambda[i] = deriv.Scatter(i)
		}
	}
	h := deriv.FindSparseHessian(func(dst, x []float64) {
		s.Derivatives(slope, jacobian.Value, x)
		jacobian.MulTransVec(dst, lambda)
		kernel.AddScaled(dst, objective, slope)
	}, x0, s.Bounds, s.Proceed)
	if h == nil {
		return
	}
	s.Hessian = h.Pattern
	s.byDifferences = func(entries, x []float64, weight float64, multipliers []float64) {
		objective = weight
		for i, row := range s.Rows {
			if !row.Linear {
				lambda[i] = multipliers[i]
			}
		}
		h.Evaluate(entries, x, s.Proceed)
	}
}

// denseHessians presents dense Hessians as sparse ones, which share one pattern.
type denseHessians struct {
	n         int
	maxMemory int64
	pattern   *sparse.CSR
	matrix    *mat.SymDense
}

func (d *denseHessians) curvatureOf(row int, f *optmath.Function) curvature {
	const copies = 8 // in the sum, the Newton system and its factor
	if f.SparseHess != nil && f.HessPattern != nil {
		return curvature{row: row, pattern: f.HessPattern(), hess: f.SparseHess}
	}
	n := d.n
	if f.Hess == nil || check.Fits(d.maxMemory, copies*n, n, "") != nil {
		return curvature{}
	}
	if d.pattern == nil {
		d.pattern, d.matrix = &sparse.CSR{Rows: n, Cols: n, Start: make([]int, n+1)}, mat.NewSymDense(n, nil)
		for i := range n {
			for j := i; j < n; j++ {
				d.pattern.Index = append(d.pattern.Index, int32(j))
			}
			d.pattern.Start[i+1] = len(d.pattern.Index)
		}
	}
	return curvature{row: row, pattern: d.pattern, hess: func(entries, x []float64) {
		d.matrix.Zero()
		f.Hess(d.matrix, x)
		for i := range n {
			copy(entries[d.pattern.Start[i]:], d.matrix.RawSymmetric().Data[i*n+i:(i+1)*n])
		}
	}}
}

// unite returns the pattern of a sum, with its rows in no order, and gives each term its places.
func unite(terms []curvature, n int) *sparse.CSR {
	var distinct []*curvature
	placesOf, most := map[*sparse.CSR][]int32{}, 0
	for k := range terms {
		t := &terms[k]
		if t.places = placesOf[t.pattern]; t.places == nil {
			t.places, most = make([]int32, len(t.pattern.Index)), max(most, len(t.pattern.Index))
			placesOf[t.pattern], distinct = t.places, append(distinct, t)
		}
	}
	sum := &sparse.CSR{Rows: n, Cols: n, Start: make([]int, n+1), Index: make([]int32, 0, most)}
	latest := slices.Repeat([]int32{-1}, n) // where each column last stood
	for i := range n {
		for _, t := range distinct {
			for e := t.pattern.Start[i]; e < t.pattern.Start[i+1]; e++ {
				j := t.pattern.Index[e]
				if int(latest[j]) < sum.Start[i] {
					latest[j], sum.Index = int32(len(sum.Index)), append(sum.Index, j)
				}
				t.places[e] = latest[j]
			}
		}
		sum.Start[i+1] = len(sum.Index)
	}
	return sum
}

// LagrangianHessian stores the entries of objective·∇²f + Σλᵢ∇²gᵢ. Those that are not
// finite, as on the edge of a domain, count as zero.
func (s *Sparse) LagrangianHessian(entries, x []float64, objective float64, lambda []float64) {
	if clear(entries); s.byDifferences != nil {
		s.byDifferences(entries, x, objective, lambda)
	}
	for k, i := range s.general {
		s.weights[i] = lambda[k]
	}
	for _, t := range s.curvatures {
		weight := objective
		if t.row == ofVector {
			weight = math.Ceil(min(1, kernel.MaxAbs(lambda)))
		} else if t.row != ofObjective {
			weight = s.weights[t.row]
		}
		if weight != 0 && len(t.places) > 0 && s.Proceed() {
			s.term = slices.Grow(s.term[:0], len(t.places))[:len(t.places)]
			t.hess(s.term, x)
			kernel.SparseAddScaled(entries, weight, t.places, s.term)
		}
	}
	if !kernel.AllFinite(entries) {
		for e, entry := range entries {
			if !check.Finite(entry) {
				entries[e] = 0
			}
		}
	}
}
