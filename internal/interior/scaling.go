package interior

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/arena"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/internal/qp"
)

// Every factor here is a power of two, so that scaling rounds nothing.

const (
	mantissaBits = 52
	exponentBias = 1023
)

// exponent returns ⌊log₂|v|⌋.
func exponent(v float64) int { return int(math.Float64bits(v)<<1>>(mantissaBits+1)) - exponentBias }

// power returns 2ᵉ, kept well clear of overflow.
func power(e int) float64 {
	const limit = 900
	return math.Float64frombits(uint64(min(max(e, -limit), limit)+exponentBias) << mantissaBits)
}

// magnitudes is a histogram of exponents. Those beyond its range count as its ends.
type magnitudes struct {
	counts [2*widestExponent + 1]int32
	total  int32
}

const widestExponent = 255

func (m *magnitudes) add(v float64) {
	if v != 0 && !math.IsInf(v, 0) {
		m.counts[min(max(exponent(v), -widestExponent), widestExponent)+widestExponent]++
		m.total++
	}
}

// quantile returns the magnitude that a share of the values do not exceed, or 0.
func (m *magnitudes) quantile(share float64) float64 {
	if m.total == 0 {
		return 0
	}
	e, needed := 0, max(1, int32(math.Ceil(share*float64(m.total))))
	for seen := m.counts[0]; seen < needed; seen += m.counts[e] {
		e++
	}
	return power(e - widestExponent)
}

// equilibrate chooses units in which the entries of the matrix, the variables
// and the gradient are all near 1, whatever units the problem came in.
func (r *reduced) equilibrate(ctx context.Context, strategy Strategy, maxMemory int64) {
	const centringPasses, ruizPasses = 2, 2
	factor, columns := arena.Make[float64](r.memory, r.size()), arena.Make[spread](r.memory, r.n)
	if (strategy == Balanced || strategy == Bold && r.spansWidely()) && r.curtisReidFactors(ctx, factor, maxMemory) {
		r.rescale(factor)
	}
	for range centringPasses {
		r.centringFactors(factor, columns)
		if !r.rescale(factor) || strategy != Bold {
			break
		}
	}
	r.chooseUnits()
	for range ruizPasses {
		if r.ruizFactors(factor); !r.rescale(factor) {
			break
		}
	}
	r.chooseUnits()
}

// spansWidely reports whether the entries are so unlike that a few passes may not bring them together.
func (r *reduced) spansWidely() bool {
	wide := 0x1p20
	if r.size() > qp.SmallSize {
		wide = 0x1p45 // here the better scaling costs as much as several iterations
	}
	var entries magnitudes
	for i := range r.size() {
		_, value := r.givenRow(i)
		for _, v := range value {
			entries.add(v)
		}
	}
	return entries.quantile(1) > wide*entries.quantile(0)
}

// spread sums up the exponents in a row or column.
type spread struct{ sum, count, largest int }

func (s *spread) add(e int) {
	if s.count == 0 {
		s.largest = e
	}
	s.sum, s.count, s.largest = s.sum+e, s.count+1, max(s.largest, e)
}

// middle is the mean exponent, unless negligible entries drag it far down.
func (s *spread) middle() int {
	const mostBelowLargest = 4
	if s.count == 0 {
		return 0
	}
	return s.largest - min((s.largest*s.count-s.sum+s.count/2)/s.count, mostBelowLargest)
}

// centringFactors brings each row of A, and then each column, to a geometric mean of 1.
func (r *reduced) centringFactors(factor []float64, columns []spread) {
	clear(columns)
	for i := r.n; i < r.size(); i++ {
		index, value := r.row(i)
		var row spread
		for _, v := range value {
			row.add(exponent(v))
		}
		factor[i] = power(-row.middle())
		if i >= r.linearEnd() {
			continue
		}
		middle := row.middle()
		for k, j := range index {
			columns[j].add(exponent(value[k]) - middle)
		}
	}
	r.shareInCones(factor)
	for i := r.linearEnd(); i < r.size(); i++ {
		index, value := r.row(i)
		for k, j := range index {
			columns[j].add(exponent(value[k] * factor[i]))
		}
	}
	for j := range columns {
		factor[j] = power(-columns[j].middle())
	}
}

// ruizFactors finds one step of Ruiz's equilibration, which brings the
// largest entry of each row and column toward 1.
func (r *reduced) ruizFactors(factor []float64) {
	clear(factor)
	for i := range factor {
		index, value := r.row(i)
		largest := 0.0
		for k, j := range index {
			v := math.Abs(value[k])
			if v > largest {
				largest = v
			}
			if v > factor[j] {
				factor[j] = v
			}
		}
		factor[i] = largest // only later rows have entries in column i
	}
	for i, largest := range factor {
		factor[i] = 1
		if largest > 0 {
			factor[i] = power(-((exponent(largest) + 1) >> 1))
		}
	}
	r.shareInCones(factor)
}

// shareInCones gives the rows of each cone one factor, as its shape needs: the
// least of those that have entries.
func (r *reduced) shareInCones(factor []float64) {
	for _, c := range r.cones {
		least := 0.0
		for i := c.first; i < c.end; i++ {
			if len(r.givenColumns(i)) > 0 && (least == 0 || factor[i] < least) {
				least = factor[i]
			}
		}
		for i := c.first; i < c.end; i++ {
			factor[i] = cmp.Or(least, 1)
		}
	}
}

// curtisReidFactors minimizes the sum of the squared exponents of the scaled
// matrix (J. Inst. Math. Appl. 10, 1972). It fails if memory or time runs out.
func (r *reduced) curtisReidFactors(ctx context.Context, factor []float64, maxMemory int64) bool {
	const anchor = 1e-10 // settles the factor that rows and columns can trade
	normal := r.pattern(r.givenColumns)
	r.fill(normal)
	counts := slices.Repeat([]float64{anchor}, r.size())
	clear(factor)
	normal.DoNonZero(func(i, j int, v float64) {
		e := math.Log2(math.Abs(v))
		counts[i], factor[i] = counts[i]+1, factor[i]-e
		if i != j {
			counts[j], factor[j] = counts[j]+1, factor[j]-e
		}
	})
	for k := range normal.Value {
		normal.Value[k] = 1
	}
	system, err := ldl.NewSparse(ctx, normal, r.size(), maxMemory)
	if err != nil || !system.Factorize(counts) {
		return false
	}
	system.Solve(factor)
	for i, e := range factor {
		factor[i] = power(int(math.Round(e)))
	}
	r.shareInCones(factor)
	return true
}

// rescale multiplies each row and column of the matrix by its factor, and
// reports whether that changes anything.
func (r *reduced) rescale(factor []float64) bool {
	if !slices.ContainsFunc(factor, func(f float64) bool { return f != 1 }) {
		return false
	}
	for i, f := range factor {
		r.scale[i] *= f
		if i < r.n {
			index, value := r.hessian.Row(i)
			for k, j := range index {
				value[k] *= f * factor[j]
			}
			r.q[i] *= f
			f = 1 / f
		}
		r.lower[i] *= f
		r.upper[i] *= f
	}
	return true
}

// chooseUnits guesses the sizes of x and of the gradient, and makes them 1.
func (r *reduced) chooseUnits() {
	var costs, curvatures magnitudes
	for j, q := range r.q {
		costs.add(q)
		curvatures.add(r.curvature(j))
	}
	cost, curvature := costs.quantile(median), curvatures.quantile(median)
	length := r.guessLength(cost, curvature)
	gradient := cmp.Or(max(cost, curvature*length), 1)

	kernel.Scale(r.hessian.Value, length/gradient, r.hessian.Value)
	kernel.Scale(r.q, 1/gradient, r.q)
	kernel.Scale(r.lower, 1/length, r.lower)
	kernel.Scale(r.upper, 1/length, r.upper)
	r.constant /= length * gradient
	r.xUnit *= length
	r.gradientUnit *= gradient
}

const median = 0.5

// guessLength guesses the size of x, best of all from the bounds that force it
// away from 0. The other bounds may be just large numbers for "none".
func (r *reduced) guessLength(cost, curvature float64) float64 {
	const most, widestSpread, farAway = 0.9, 0x1p20, 0x1p10
	var bounds magnitudes
	for i := range r.size() {
		if r.lower[i] > 0 || i >= r.linearEnd() {
			bounds.add(r.lower[i])
		} else if r.upper[i] < 0 {
			bounds.add(r.upper[i])
		}
	}
	if bounds.total > 0 {
		return bounds.quantile(most)
	}
	for i := range r.size() {
		bounds.add(r.lower[i])
		bounds.add(r.upper[i])
	}
	length := min(bounds.quantile(median), widestSpread*bounds.quantile(0))
	if free := cost / curvature; cost > 0 && curvature > 0 && (length == 0 || farAway*free < length) {
		return free
	}
	return cmp.Or(length, 1)
}

// curvature returns P's entry (j, j).
func (r *reduced) curvature(j int) float64 {
	if index, value := r.hessian.Row(j); len(index) > 0 && int(index[len(index)-1]) == j {
		return value[len(index)-1]
	}
	return 0
}
