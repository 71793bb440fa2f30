package ldl

import (
	"context"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// KKT is the matrix
//
//	⎡ H  Jᵀ  Bᵀ ⎤
//	⎢ J         ⎥ + Diagonal
//	⎣ B         ⎦
//
// with its factor. The blocks are views of it, for its user to fill.
type KKT struct {
	*Indefinite
	Hessian, Jacobian sparse.CSR // H by its upper triangle
	Border            kernel.Matrix
	Diagonal          []float64
}

// NewKKT analyses the matrix for two patterns and so many dense rows of B.
func NewKKT(ctx context.Context, hessian, jacobian *sparse.CSR, border int, maxMemory int64) (*KKT, error) {
	n, inHessian, inJacobian := jacobian.Cols, len(hessian.Index), len(jacobian.Index)
	size, entries := n+jacobian.Rows+border, inHessian+inJacobian+border*n
	a := &sparse.CSR{Rows: size, Cols: size, Value: make([]float64, entries)}
	a.Start = append(make([]int, 0, size+1), hessian.Start...)
	a.Index = append(append(make([]int32, 0, entries), hessian.Index...), jacobian.Index...)
	for _, end := range jacobian.Start[1:] {
		a.Start = append(a.Start, inHessian+end)
	}
	for range border {
		for j := range int32(n) {
			a.Index = append(a.Index, j)
		}
		a.Start = append(a.Start, len(a.Index))
	}
	k := &KKT{Hessian: *hessian, Jacobian: *jacobian, Diagonal: make([]float64, size)}
	k.Hessian.Value, k.Jacobian.Value = a.Value[:inHessian], a.Value[inHessian:][:inJacobian]
	k.Border = view(a.Value[inHessian+inJacobian:], border, n)
	var err error
	k.Indefinite, err = NewIndefinite(ctx, a, maxMemory)
	return k, err
}

// Hold clears the entries of some variables in H or in J. It leaves the pattern as it is.
func (k *KKT) Hold(block *sparse.CSR, held []bool) {
	if held == nil {
		return
	}
	for e, j := range block.Index {
		if held[j] {
			block.Value[e] = 0
		}
	}
	for i := 0; i < len(held) && block == &k.Hessian; i++ {
		if held[i] {
			clear(block.Value[block.Start[i]:block.Start[i+1]])
		}
	}
}
