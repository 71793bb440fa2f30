// Package nls solves nonlinear least-squares problems: it minimizes Σ rᵢ(x)² within
// bounds. Packages curvefit and equations are its public faces.
//
// Residuals are asked for a block of rows at a time, and each block is folded into the
// triangle of a QR factorization, so the Jacobian is never stored whole.
package nls

import (
	"math"
	"sync"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
)

const epsilon = 0x1p-52

// Problem is a vector of residuals.
type Problem struct {
	Rows, Parameters int
	// Evaluate stores the residuals of the rows from, from+1, … in r. Unless jacobian is
	// nil, it receives len(r) derivatives for each parameter in turn.
	Evaluate func(r, jacobian, x []float64, from int)
	// NoJacobian says that Evaluate gives no derivatives, so differences stand in.
	NoJacobian bool
	// Whole says that Evaluate must be asked for all rows at once.
	Whole bool
	// Concurrent says that several goroutines may call Evaluate at once.
	Concurrent bool
	// Sparse, if not nil, takes the place of Evaluate. It has a Jacobian and its pattern.
	Sparse *optmath.VectorFunction

	Bounds optmath.Bounds
	// Linear marks parameters in which, taken together, the residuals are affine. If it is
	// nil, they are looked for once a descent proves slow.
	Linear []bool
	// Huber, if positive, replaces r² by 2k|r| − k² where |r| exceeds this k.
	Huber float64
	// DataNorm is the norm of the observations from which the residuals are differences.
	DataNorm float64
	// KnownRank is a rank that the Jacobian is known to have somewhere, or 0.
	KnownRank int
	// Spent counts the evaluations that a search has made before.
	Spent optmath.Evaluations
	// Names are those of the parameters, for messages. It may be nil.
	Names []string
}

// loss returns the cost of some residuals.
func (p *Problem) loss(r []float64) float64 {
	if p.Huber == 0 {
		return kernel.Dot(r, r)
	}
	sum := 0.0
	for _, v := range r {
		inner := min(math.Abs(v), p.Huber)
		sum += inner * (2*math.Abs(v) - inner)
	}
	return sum
}

// rootWeight returns the factor that gives a residual and its derivatives the gradient of
// Huber's loss, as in iteratively reweighted least squares.
func (p *Problem) rootWeight(r float64) float64 {
	if p.Huber == 0 || math.Abs(r) <= p.Huber {
		return 1
	}
	return math.Sqrt(p.Huber / math.Abs(r))
}

// point is x with the linear model r + Js of the residuals around it.
type point struct {
	x     []float64
	cost  float64
	slope []float64 // Jᵀr, which is half the gradient of the cost
	norms []float64 // of the columns of J
	jacobian
}

// jacobian is J in the form that suits its size: a dense triangle or a sparse matrix.
type jacobian interface {
	// linearize fills in the point from its x. The cost is +Inf unless all is finite.
	linearize(at *point)
	// solve minimizes ‖r + Js‖² + Σ (damping[j]·s[j])² over the entries of the step s
	// that are not held. A column that the others span gets no step.
	solve(step, damping []float64, held []bool)
	// inverseForm returns vᵀ(JᵀJ + damping²)⁻¹v for the last solve, and overwrites v.
	inverseForm(v []float64) float64
	// stretch returns ‖Js‖².
	stretch(step []float64) float64
}

// fall returns how far the linear model says that the cost falls over a step.
func (at *point) fall(step []float64) float64 {
	return -2*kernel.Dot(at.slope, step) - at.stretch(step)
}

// slab hands out pieces of a few allocations, since a small fit takes only microseconds.
type slab []float64

type pooledSlab = [8192]float64

// slabs keeps the memory of finished fits, of a size that holds most whole.
var slabs = sync.Pool{New: func() any { return new(pooledSlab) }}

func (s *slab) take(n int) []float64 {
	const least = 256
	if len(*s) < n {
		if n >= least {
			return make([]float64, n)
		}
		*s = make([]float64, least)
	}
	piece := (*s)[:n:n]
	clear(piece)
	*s = (*s)[n:]
	return piece
}

func (s *slab) matrix(rows, cols int) kernel.Matrix {
	return kernel.Matrix{Rows: rows, Cols: cols, Stride: cols, Data: s.take(rows * cols)}
}
