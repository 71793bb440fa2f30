package deriv

import (
	"math"
	"math/bits"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// SparseHessian differences a gradient whose Hessian has been found to be sparse.
type SparseHessian struct {
	// Pattern is that of the upper triangle.
	Pattern *sparse.CSR

	slopes  *Jacobian
	entries []float64 // of that Jacobian
}

// The search for a pattern writes each variable's number in base 64, and adds a check digit.
const digitBits, base = 6, 1 << 6

// mostDense is how many variables may be coupled to nearly all the others.
const mostDense = base

// FindSparseHessian learns which variables each entry of a gradient depends on, in a few
// hundred calls near x0. It moves all the variables that share one digit at a time. An entry
// that does not depend on them stays the same to the last bit, so those that change spell out
// their variables. It returns nil if the Hessian is dense.
func FindSparseHessian(gradient func(dst, x []float64), x0 []float64, bounds optmath.Bounds, proceed func() bool) *SparseHessian {
	n := len(x0)
	s := patternSearch{n: n, digits: max(1, (bits.Len(uint(n-1))+digitBits-1)/digitBits)}
	if !s.probe(gradient, x0, bounds, proceed) {
		return nil
	}
	var dense []int32
	for i := range n {
		if s.isDense(i) {
			dense = append(dense, int32(i))
		}
	}
	if len(dense) > mostDense {
		return nil
	}
	// A dense variable gets a column of its own, and its row is read from that.
	full := &sparse.CSR{Rows: n, Cols: n, Start: make([]int, n+1)}
	var upper sparse.Builder
	for i := range n {
		row := slices.Clone(dense)
		if !s.isDense(i) {
			row = s.appendCoupled(append(row, int32(i)), i, 0, 0)
		}
		slices.Sort(row)
		for _, j := range row {
			if full.Index = append(full.Index, j); int(j) >= i || s.isDense(int(j)) && !s.isDense(i) {
				upper.Add(min(i, int(j)), max(i, int(j)), float64(len(full.Index)))
			}
		}
		full.Start[i+1] = len(full.Index)
	}
	return &SparseHessian{upper.Build(n, n), NewJacobian(gradient, full, bounds, x0), make([]float64, len(full.Index))}
}

// Evaluate stores the entries of the Pattern.
func (h *SparseHessian) Evaluate(entries, x []float64, proceed func() bool) {
	h.slopes.Evaluate(h.entries, x, proceed)
	for e, number := range h.Pattern.Value {
		entries[e] = h.entries[int(number)-1]
	}
}

type patternSearch struct {
	n, digits int
	// changed[place][i] has a bit for each digit whose variables changed entry i.
	changed [][]uint64
}

func (s *patternSearch) digit(j, place int) int {
	const golden = 0x9e3779b97f4a7c15
	if place == s.digits {
		return int(uint64(j) * golden >> (64 - digitBits))
	}
	return j >> (digitBits * place) % base
}

// probe works beside x0, where no derivative vanishes by symmetry. It reports whether all was finite.
func (s *patternSearch) probe(gradient func(dst, x []float64), x0 []float64, bounds optmath.Bounds, proceed func() bool) bool {
	const share = 1e-3
	at, beside := slices.Clone(x0), make([]float64, s.n)
	bounds.Project(at)
	for j, x := range at {
		lower, upper := bounds.At(j)
		step := share * math.Abs(Scatter(j)) * min(max(math.Abs(x), 1), upper-lower)
		if x+2*step >= upper {
			step = -step
		}
		at[j], beside[j] = x+step, x+2*step
	}
	before, after, x := make([]float64, s.n), make([]float64, s.n), make([]float64, s.n)
	gradient(before, at)
	for place := range s.digits + 1 {
		changed := make([]uint64, s.n)
		for digit := range base {
			for j := range x {
				if x[j] = at[j]; s.digit(j, place) == digit {
					x[j] = beside[j]
				}
			}
			if slices.Equal(x, at) {
				continue
			}
			if gradient(after, x); !proceed() || !kernel.AllFinite(after) {
				return false
			}
			for i, entry := range after {
				if entry != before[i] {
					changed[i] |= 1 << digit
				}
			}
		}
		s.changed = append(s.changed, changed)
	}
	return true
}

// isDense reports whether entry i changed too often for its digits to tell anything.
func (s *patternSearch) isDense(i int) bool {
	const mostSpellings = base * base
	spellings := 1
	for _, changed := range s.changed[:s.digits] {
		spellings *= bits.OnesCount64(changed[i])
	}
	return spellings > mostSpellings || bits.OnesCount64(s.changed[s.digits][i]) > base/2
}

func (s *patternSearch) mayDepend(i, j int) bool {
	for place, changed := range s.changed {
		if changed[i]>>s.digit(j, place)&1 == 0 {
			return false
		}
	}
	return true
}

// appendCoupled spells out the other variables of row i that have the low digits of j.
// Symmetry rules out most of those that only share their digits with real ones.
func (s *patternSearch) appendCoupled(row []int32, i, j, place int) []int32 {
	if place == s.digits {
		if j < s.n && j != i && s.mayDepend(i, j) && s.mayDepend(j, i) && !s.isDense(j) {
			row = append(row, int32(j))
		}
		return row
	}
	for digits := s.changed[place][i]; digits != 0; digits &= digits - 1 {
		row = s.appendCoupled(row, i, j|bits.TrailingZeros64(digits)<<(digitBits*place), place+1)
	}
	return row
}
