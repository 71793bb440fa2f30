package nlp

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// Vector is constraints given as one function. Package constrained describes its fields.
type Vector struct {
	optmath.VectorFunction
	Equality, Linear []bool
	Name             func(i int) string
}

func (v *Vector) isEquality(i int) bool { return v.Equality != nil && v.Equality[i] }

func (v *Vector) isLinear(i int) bool { return v.Linear != nil && v.Linear[i] }

func (v *Vector) curved() bool {
	return v.Outputs > 0 && (v.Linear == nil || slices.Contains(v.Linear, false))
}

// pattern returns that of the Jacobian in n variables, which may be full.
func (v *Vector) pattern(n int) *sparse.CSR {
	if v.JacobianPattern != nil {
		return v.JacobianPattern
	}
	full := &sparse.CSR{Rows: v.Outputs, Cols: n, Start: make([]int, v.Outputs+1), Index: make([]int32, v.Outputs*n)}
	for e := range full.Index {
		full.Index[e], full.Start[e/n+1] = int32(e%n), e+1
	}
	return full
}

// hessianPattern is nil if the second derivatives are not given.
func (v *Vector) hessianPattern() *sparse.CSR {
	if v.Hess == nil || v.HessPattern == nil {
		return nil
	}
	return v.HessPattern()
}

// atLastPoint returns a function that stores its results in a buffer, unless they are there.
func atLastPoint(size int, f func(dst, x []float64)) func(x []float64) []float64 {
	var last []float64
	results := make([]float64, size)
	return func(x []float64) []float64 {
		if !slices.Equal(x, last) {
			last = append(last[:0], x...)
			f(results, x)
		}
		return results
	}
}

// Split returns a constraint for each output, for the methods that take them singly.
// They share their evaluations, under a lock.
func (v *Vector) Split(n int) []Constraint {
	pattern, curvature := v.pattern(n), v.hessianPattern()
	values, slopes := atLastPoint(v.Outputs, v.Func), atLastPoint(len(pattern.Index), v.Jacobian)
	errors := atLastPoint(v.Outputs+len(pattern.Index), func(dst, x []float64) { v.Rounding(dst[:v.Outputs], dst[v.Outputs:], x) })
	scatter := func(dst []float64, i int, entries []float64) {
		clear(dst)
		kernel.SparseAddScaled(dst, 1, pattern.Index[pattern.Start[i]:pattern.Start[i+1]], entries[pattern.Start[i]:])
	}
	var lock sync.Mutex
	var second sparse.CSR
	if curvature != nil {
		second = *curvature
		second.Value = make([]float64, len(second.Index))
	}
	weights, constraints := make([]float64, v.Outputs), make([]Constraint, v.Outputs)
	for i := range constraints {
		c := &constraints[i]
		c.Equality, c.Linear = v.isEquality(i), v.isLinear(i)
		c.Func = func(x []float64) float64 {
			lock.Lock()
			defer lock.Unlock()
			return values(x)[i]
		}
		if v.Name != nil {
			c.Name = v.Name(i)
		}
		if v.Jacobian != nil {
			c.Grad = func(grad, x []float64) {
				lock.Lock()
				defer lock.Unlock()
				scatter(grad, i, slopes(x))
			}
		}
		if v.Rounding != nil {
			c.Rounding = func(grad, x []float64) float64 {
				lock.Lock()
				defer lock.Unlock()
				scatter(grad, i, errors(x)[v.Outputs:])
				return errors(x)[i]
			}
		}
		if curvature != nil {
			c.Hess = func(hess *mat.SymDense, x []float64) {
				lock.Lock()
				defer lock.Unlock()
				weights[i] = 1
				v.Hess(second.Value, x, weights)
				weights[i] = 0
				hess.Zero()
				second.DoNonZero(hess.SetSym)
			}
		}
	}
	return constraints
}
