package optmath

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"github.com/optmath/optmath/sparse"
)

// Function is a smooth function of a vector. Only Func is required: missing
// derivatives come from central differences. No callback may modify x or keep
// its arguments. Outside its domain, a function returns NaN or +Inf.
type Function struct {
	// Variables is the length of x, or 0 if that is not known.
	Variables int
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
	// SparseHess stores the entries of ∇²f(x) that HessPattern lists, in its order.
	SparseHess func(entries, x []float64)
	// HessPattern lists where the upper triangle of ∇²f can be non-zero. Its
	// Value is not read. It may return nil if there are too many such places.
	HessPattern func() *sparse.CSR
	// Rounding returns a bound on the error with which Func computes f(x), and
	// stores in grad a bound on the error of each entry of the gradient. Without
	// it, those errors are estimated from the function's values.
	Rounding func(grad, x []float64) float64
	// Halt is asked before each call. An error ends the run as canceled.
	Halt func() error
}

// VectorFunction is a smooth function c from a vector to a vector, such as the
// constraints of a problem or the residuals of a fit. Only Outputs and Func are
// required, and the callbacks follow the rules of [Function].
type VectorFunction struct {
	// Outputs is the length of c(x).
	Outputs int
	// Func stores c(x) in dst.
	Func func(dst, x []float64)
	// Jacobian stores the entries ∂cᵢ/∂xⱼ that JacobianPattern lists, in its order.
	Jacobian func(entries, x []float64)
	// JacobianPattern has a row for each output, which lists the variables that
	// the output depends on. Its Value is not read. If it is nil, the Jacobian is
	// dense, and is stored row after row.
	JacobianPattern *sparse.CSR
	// Hess stores the entries of Σ weights[i]·∇²cᵢ(x) that HessPattern lists.
	Hess func(entries, x, weights []float64)
	// HessPattern lists where the upper triangle of that sum can be non-zero.
	HessPattern func() *sparse.CSR
	// Rounding stores bounds on the errors with which Func computes each output
	// in values, and Jacobian each entry in entries.
	Rounding func(values, entries, x []float64)
}

// FromGonum converts a problem written for gonum's optimize package. If its Status
// ends the run, that is canceled, with the error or the status as the cause.
func FromGonum(p optimize.Problem) Function {
	f := Function{Func: p.Func, Grad: p.Grad, Hess: p.Hess}
	if p.Status != nil {
		f.Halt = func() error {
			status, err := p.Status()
			if err == nil && status != optimize.NotTerminated {
				return fmt.Errorf("the problem's status is %v", status)
			}
			return err
		}
	}
	return f
}

// Method is an algorithm that minimizes a function from a starting point.
type Method interface {
	Minimize(ctx context.Context, f Function, x0 []float64, s *Settings) (*Result, error)
}
