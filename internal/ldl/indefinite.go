package ldl

import (
	"context"
	"errors"
	"math"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// ErrNotFinite is the error for a matrix that holds NaN or an infinity.
var ErrNotFinite = errors.New("the matrix is not finite")

// Inertia counts the eigenvalues of a symmetric matrix by their signs. Zero
// counts those that rounding cannot tell from zero.
type Inertia struct{ Positive, Negative, Zero int }

// Indefinite is the LDLᵀ factorization of any sparse symmetric matrix, by the
// multifrontal method of Duff and Reid (ACM Trans. Math. Softw. 9, 1983). D has
// blocks of order 1 and 2, and a pivot that would be unstable waits for a later
// front. So D has the inertia of a matrix within rounding of the given one.
//
// The order is that of [Sparse], and is found once for any number of values.
type Indefinite struct {
	// Threshold is the least size of a pivot against the rest of its column, at
	// most 0.1. A smaller one makes less fill, and lets errors grow by its inverse.
	Threshold float64

	ctx       context.Context
	triangle  *sparse.CSR
	diagonal  []float64
	maxMemory int64

	assembly
	front

	// Scratch.
	shift, largest    []int32
	divided, residual []float64
}

// NewIndefinite analyses a symmetric matrix. Each pair of entries (i, j) and
// (j, i) is given once, on either side of the diagonal. The triangle's values
// are read by each factorization, and may change between them.
func NewIndefinite(ctx context.Context, triangle *sparse.CSR, maxMemory int64) (*Indefinite, error) {
	const usualThreshold, rounding = 0.01, 0x1p-49
	f := &Indefinite{Threshold: usualThreshold, ctx: ctx, triangle: triangle, maxMemory: maxMemory}
	nonzeros, err := f.plan(ctx, triangle, maxMemory)
	if err != nil {
		return nil, err
	}
	n := triangle.Rows
	f.Cancelled = rounding
	f.shift, f.largest = make([]int32, n), make([]int32, n)
	f.scale, f.divided, f.terms = make([]float64, n), make([]float64, n), make([]float64, n)
	f.pivots, f.index, f.value = make([]pivot, 0, n), make([]int32, 0, nonzeros), make([]float64, 0, nonzeros)
	return f, nil
}

// Factorize factorizes the matrix plus a diagonal, which may be nil. It fails
// with ErrNotFinite, ErrTooLarge or the context's error.
func (f *Indefinite) Factorize(diagonal []float64) (Inertia, error) {
	f.pivots, f.index, f.value, f.inertia = f.pivots[:0], f.index[:0], f.value[:0], Inertia{}
	if !kernel.AllFinite(f.triangle.Value) || !kernel.AllFinite(diagonal) {
		return Inertia{}, ErrNotFinite
	}
	f.diagonal = diagonal
	f.equilibrate(diagonal)
	f.restart()
	clear(f.terms)
	for s := range f.fronts {
		if err := f.afford(s); err != nil {
			return Inertia{}, err
		}
		f.assemble(&f.front, s, f.triangle.Value, diagonal)
		f.eliminate(f.ctx, f.Threshold)
		if !f.mayDelay(s, f.summed-f.done) {
			f.eliminateRest()
		}
		f.contribute(&f.front, s)
	}
	return f.inertia, f.ctx.Err()
}

// Complete reports whether the last factorization came to its end.
func (f *Indefinite) Complete() bool { return len(f.pivots) == f.triangle.Rows }

// afford checks the memory limit and the context before a large front.
func (f *Indefinite) afford(s int) error {
	height := f.height(s)
	if height < blockedHeight {
		return nil
	}
	if bytesFor(len(f.value)+len(f.stack), height) > f.maxMemory {
		return ErrTooLarge
	}
	return f.ctx.Err()
}

// bytesFor is the memory for so many entries of L beside a front and its contribution.
func bytesFor(nonzeros, height int) int64 {
	const bytesPerEntry = 12
	return bytesPerEntry * (int64(nonzeros) + int64(height)*int64(height))
}

// equilibrate scales rows and columns alike, towards a largest entry of 1 in
// each (Ruiz, RAL-TR-2001-034), so that the threshold compares like with like.
// The factors are powers of two, which round nothing, so exponents are all it needs.
func (f *Indefinite) equilibrate(diagonal []float64) {
	const passes, empty = 2, -exponentBias // the exponent of 0
	start, index, value := f.triangle.Start, f.triangle.Index, f.triangle.Value[:len(f.triangle.Index)]
	shift, largest := f.shift, f.largest[:len(f.shift)]
	clear(shift)
	for range passes {
		for i := range largest {
			if largest[i] = empty; diagonal != nil && diagonal[i] != 0 {
				largest[i] = exponent(diagonal[i]) + 2*shift[i]
			}
		}
		for i, own := range shift {
			most := largest[i]
			for e := start[i]; e < start[i+1]; e++ {
				if j := index[e]; value[e] != 0 {
					size := exponent(value[e]) + own + shift[j]
					most, largest[j] = max(most, size), max(largest[j], size)
				}
			}
			largest[i] = most
		}
		for i, size := range largest {
			if size > empty {
				shift[i] -= size / 2
			}
		}
	}
	for i, power := range shift {
		f.scale[i] = math.Float64frombits(uint64(exponentBias+power) << fractionBits)
	}
}

const exponentBias, fractionBits = 1023, 52

func exponent(v float64) int32 { return int32(math.Float64bits(v)<<1>>(fractionBits+1)) - exponentBias }

// larger is max for numbers that are not negative, which order as their bits do.
// It needs no branch.
func larger(a, b float64) float64 {
	return math.Float64frombits(max(math.Float64bits(a), math.Float64bits(b)))
}

// Solve overwrites b with the solution for the last factorization. A row whose
// pivot was zero is left out, and its unknown is 0.
func (f *Indefinite) Solve(b []float64) {
	pivots, index, value := f.pivots, f.index, f.value
	divided := f.divided[:len(pivots)]
	kernel.Mul(b, b, f.scale)
	from, previous := 0, 0.0
	for k := range pivots {
		p := &pivots[k]
		x := b[p.row]
		kernel.SparseAddScaled(b, -x, index[from:p.end], value[from:p.end])
		divided[k] = p.inverse * x
		if p.coupling != 0 {
			divided[k] += p.coupling * previous
			divided[k-1] += p.coupling * x
		}
		from, previous = p.end, x
	}
	for k := len(pivots) - 1; k >= 0; k-- {
		to := from
		if from = 0; k > 0 {
			from = pivots[k-1].end
		}
		x, column := divided[k], value[from:to]
		for e, row := range index[from:to] {
			x -= column[e] * b[row]
		}
		b[pivots[k].row] = x
	}
	kernel.Mul(b, b, f.scale)
}

// SolveRefined sets x to the solution for b, improved by iterative refinement.
// It returns the backward error, in the units that equilibrate the matrix. The
// matrix and the diagonal must be as they were factorized.
func (f *Indefinite) SolveRefined(x, b []float64) (backwardError float64) {
	const most, enough = 10, 1e-13
	f.residual = resize(f.residual, len(b))
	copy(x, b)
	f.Solve(x)
	backwardError = f.measure(x, b)
	for k := 0; k < most && backwardError > enough; k++ {
		f.Solve(f.residual)
		kernel.Add(x, x, f.residual)
		before := backwardError
		if backwardError = f.measure(x, b); backwardError > before/2 {
			break
		}
	}
	return backwardError
}

// measure computes the residual, and returns the backward error.
func (f *Indefinite) measure(x, b []float64) float64 {
	residual := f.residual
	copy(residual, b)
	for i, d := range f.diagonal {
		residual[i] -= d * x[i]
	}
	for i, own := range x {
		index, value := f.triangle.Row(i)
		sum := 0.0
		for k, j := range index {
			if sum += value[k] * x[j]; int(j) != i {
				residual[j] -= value[k] * own
			}
		}
		residual[i] -= sum
	}
	worst, size := 0.0, math.SmallestNonzeroFloat64
	for i, scale := range f.scale {
		worst = larger(worst, math.Abs(residual[i])*scale)
		size = larger(size, math.Abs(b[i])*scale+math.Abs(x[i])/scale)
	}
	return worst / size
}
