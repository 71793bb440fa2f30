package glm

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
)

const (
	// A column whose mean is more deviations than this from 0 would lose digits to the intercept.
	widestOffset = 16
	// Products of several numbers stay finite, and above 0, if each is within this factor of 1.
	safeSize = 1e50
)

// design is X as the solvers see it: z = (x − Shift)/Scale. Their methods depend
// on no units, so only a column whose size or offset would cost digits is changed,
// and most data are read as they are.
type design struct {
	x *rows.Matrix
	rows.Standardization
	changed []int
	inverse []float64 // 1/Scale, or nil if x needs no change as it is read

	// The columns of z. With no intercept, the mean counts as 0.
	mean, deviation, largest []float64
	// unused lists the columns that add nothing to the others. Their deviation is 0.
	unused []int
}

// moments describes each column's distances from a reference, in some unit.
type moments struct {
	sum, squares, least, most []float64
	stored                    []float64 // the weight of the entries that a sparse column stores
}

func newMoments(cols int) *moments {
	m := kernel.NewMatrix(5, cols)
	return &moments{m.Row(0), m.Row(1), m.Row(2), m.Row(3), m.Row(4)}
}

// survey describes the columns, and chooses how to read them. A column that a
// ridge holds near 0 is not enlarged beyond leastScale, or that ridge would overflow.
func (p *Problem) survey(leastScale float64) error {
	cols := p.x.Cols
	reference, unit := make([]float64, cols), slices.Repeat([]float64{1}, cols)
	if p.intercept { // distances from a row of the data make a constant column's deviation exactly 0
		p.x.CopyRow(reference, p.firstCounted())
	}
	m := p.measure(reference, nil)
	extreme := !kernel.AllFinite(m.squares)
	for j := range cols {
		if size := max(-m.least[j], m.most[j]); size > safeSize || 0 < size && size < 1/safeSize {
			unit[j], extreme = powerOfTwo(size), true
		}
	}
	if extreme {
		if err := p.x.CheckFinite(); err != nil {
			return err
		}
		if m = p.measure(reference, reciprocals(unit)); !kernel.AllFinite(m.squares) {
			return check.BadInput("the differences between the entries of a column overflow, so it must be scaled")
		}
	}

	p.Shift, p.Scale = make([]float64, cols), slices.Clone(unit)
	p.mean, p.deviation, p.largest = m.sum, m.squares, m.most
	for j := range cols {
		offset := 0.0
		if p.intercept {
			offset = m.sum[j] / p.total
		}
		mean := reference[j] + offset*unit[j]
		deviation := math.Sqrt(max(0, m.squares[j]/p.total-offset*offset)) * unit[j]
		if math.Abs(mean) > widestOffset*deviation && (deviation > 0 || math.Abs(mean) > safeSize) {
			p.Shift[j] = mean
		}
		if unit[j] < 1 && unit[j] < leastScale {
			p.Scale[j] = min(1, powerOfTwo(leastScale))
		}
		toZ, origin := unit[j]/p.Scale[j], (reference[j]-p.Shift[j])/p.Scale[j]
		p.mean[j], p.deviation[j] = origin+offset*toZ, deviation/p.Scale[j]
		p.largest[j] = max(math.Abs(origin+m.least[j]*toZ), math.Abs(origin+m.most[j]*toZ))
		if p.deviation[j] == 0 {
			p.unused = append(p.unused, j)
		}
		if p.Shift[j] != 0 || p.Scale[j] != 1 {
			p.changed = append(p.changed, j)
		}
	}
	if p.changed != nil && p.x.Sparse != nil {
		p.x = p.x.Standardized(p.Standardization)
	} else if p.changed != nil {
		p.inverse = reciprocals(p.Scale)
	}
	return nil
}

// reweighted returns the means and deviations of z under other weights, which add up to total.
func (p *Problem) reweighted(weights []float64, total float64) (mean, deviation []float64) {
	other := *p
	other.weights, other.perWeight, other.total, other.blocks = weights, 1, total, nil
	m := other.measure(p.mean, nil)
	for j, sum := range m.sum {
		offset := 0.0
		if p.intercept {
			offset = sum / total
		}
		m.sum[j], m.squares[j] = p.mean[j]+offset, math.Sqrt(max(0, m.squares[j]/total-offset*offset))
	}
	return m.sum, m.squares
}

// powerOfTwo returns one near size, whose reciprocal is finite too. Dividing by it loses nothing.
func powerOfTwo(size float64) float64 { return math.Ldexp(1, min(max(math.Ilogb(size), -1000), 1000)) }

func reciprocals(x []float64) []float64 {
	inverse := make([]float64, len(x))
	for j, v := range x {
		inverse[j] = 1 / v
	}
	return inverse
}

// measure sums over (x − reference)·factor, in one pass. The factors may be nil.
func (p *Problem) measure(reference, factor []float64) *moments {
	parts := make([]*moments, p.pieces(5*p.x.Cols))
	p.eachPiece(len(parts), func(piece int, b *block) {
		m := newMoments(p.x.Cols)
		parts[piece] = m
		if p.x.Sparse != nil {
			for b.next() {
				m.addSparse(b, reference, factor)
			}
			return
		}
		distances, squares := b.room(), make([]float64, p.x.Cols)
		for b.next() {
			m.addDense(b, distances.Slice(0, b.rows, 0, p.x.Cols), squares, reference, factor)
		}
	})
	m := parts[0]
	for _, part := range parts[1:] {
		for j := range m.sum {
			m.sum[j], m.squares[j], m.stored[j] = m.sum[j]+part.sum[j], m.squares[j]+part.squares[j], m.stored[j]+part.stored[j]
			m.least[j], m.most[j] = min(m.least[j], part.least[j]), max(m.most[j], part.most[j])
		}
	}
	if p.x.Sparse != nil {
		m.addZeros(p.total, reference, factor)
	}
	return m
}

func (m *moments) addDense(b *block, distances kernel.Matrix, squares, reference, factor []float64) {
	for i := range b.rows {
		b.dense.ReadAhead(i)
		if kernel.Sub(distances.Row(i), b.dense.Row(i), reference); factor != nil {
			kernel.Mul(distances.Row(i), distances.Row(i), factor)
		}
	}
	kernel.SurveyColumns(m.least, m.most, squares, distances)
	kernel.AddRows(m.sum, distances, b.weights)
	if b.weighted() {
		for i, w := range b.weights {
			kernel.Scale(distances.Row(i), math.Sqrt(w), distances.Row(i))
		}
		kernel.ColumnSquares(squares, distances)
	}
	kernel.Add(m.squares, m.squares, squares)
}

func (m *moments) addSparse(b *block, reference, factor []float64) {
	for i, w := range b.weights {
		index, value := b.row(i)
		for k, j := range index {
			distance := value[k] - reference[j]
			if factor != nil {
				distance *= factor[j]
			}
			m.stored[j] += w
			m.sum[j] += w * distance
			m.squares[j] += w * distance * distance
			if distance < m.least[j] {
				m.least[j] = distance
			} else if distance > m.most[j] {
				m.most[j] = distance
			}
		}
	}
}

// addZeros counts the entries that sparse columns do not store. Weights that sum
// to the total but for rounding leave none.
func (m *moments) addZeros(total float64, reference, factor []float64) {
	const rounding = 1e-11
	for j, stored := range m.stored {
		if w, distance := total-stored, -reference[j]; w > rounding*total {
			if factor != nil {
				distance *= factor[j]
			}
			m.sum[j], m.squares[j] = m.sum[j]+w*distance, m.squares[j]+w*distance*distance
			m.least[j], m.most[j] = min(m.least[j], distance), max(m.most[j], distance)
		}
	}
}

// unscale rewrites the intercept and coefficients of one output for the columns
// of X, and adds an offset to the intercept. It returns the error of rounding that.
func (d *design) unscale(dst, theta []float64, offset float64) (lost float64) {
	intercept, lost := kernel.TwoSum(theta[0], offset)
	copy(dst, theta)
	for _, j := range d.changed {
		if dst[1+j] /= d.Scale[j]; dst[1+j] != 0 { // these terms may cancel
			product, rest := kernel.MulExtended(dst[1+j], 0, d.Shift[j], 0)
			sum, rounded := kernel.TwoSum(intercept, -product)
			intercept, lost = sum, lost+rounded-rest
		}
	}
	dst[0], lost = kernel.TwoSum(intercept, lost)
	return lost
}
