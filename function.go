package optmath

import (
	"context"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
)

// Function is a smooth function of a vector. Only Func is required: missing
// derivatives come from central differences. No callback may modify x or keep
// its arguments. Outside its domain, a function returns NaN or +Inf.
type Function struct {
	// Func returns f(x).
	Func func(x []float64) float64
	// Grad stores ∇f(x) in grad.
	Grad func(grad, x []float64)
	// Hess stores ∇²f(x) in hess.
	Hess func(hess *mat.SymDense, x []float64)
	// FuncGrad does the work of Func and Grad at once, where that is cheaper.
	FuncGrad func(grad, x []float64) float64
	// HessVec stores ∇²f(x)·v in dst.
	HessVec func(dst, x, v []float64)
}

// FromGonum converts a problem written for gonum's optimize package.
func FromGonum(p optimize.Problem) Function {
	return Function{Func: p.Func, Grad: p.Grad, Hess: p.Hess}
}

// Method is an algorithm that minimizes a function from a starting point.
type Method interface {
	Minimize(ctx context.Context, f Function, x0 []float64, s *Settings) (*Result, error)
}
