package guess

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Data is the rows from which scales are taken.
type Data struct {
	columns  [][]float64
	y        []float64
	median   float64  // of y
	ends     [][2]int // the rows at which each column is least and greatest
	distinct int      // about how many different values the richest column has
}

// NewData looks over some columns, of which there must be one, and the response.
func NewData(columns [][]float64, y []float64) *Data {
	d := &Data{columns: columns, y: y}
	sorted := sortedSample(y)
	d.median = sorted[len(sorted)/2]
	for _, column := range columns {
		d.ends = append(d.ends, [2]int{floats.MinIdx(column), floats.MaxIdx(column)})
		sorted = sortedSample(column)
		d.distinct = max(d.distinct, len(slices.Compact(sorted))*len(column)/len(sorted))
	}
	return d
}

func sortedSample(v []float64) (sorted []float64) {
	const most = 4096
	for i := 0; i < len(v); i += 1 + len(v)/most {
		sorted = append(sorted, v[i])
	}
	slices.Sort(sorted)
	return sorted
}

// sample picks pairs of rows. The first holds the ends of a column. In the others, one row
// tends to stand out in y, as a peak does, and its partner lies at any distance from it.
func (d *Data) sample(random *rand.Rand) (rows [sampleRows]int) {
	n := len(d.y)
	copy(rows[:], d.ends[random.IntN(len(d.ends))][:])
	for i := 2; i < sampleRows; i += 2 {
		row := random.IntN(n)
		for range random.IntN(2) * random.IntN(16) {
			if other := random.IntN(n); math.Abs(d.y[other]-d.median) > math.Abs(d.y[row]-d.median) {
				row = other
			}
		}
		distance := int(math.Pow(float64(n), math.Sqrt(random.Float64())))
		rows[i], rows[i+1] = row, (row+n+distance*(2*random.IntN(2)-1))%n
	}
	return rows
}

// Blind draws each parameter that is NaN for a curve whose formula is not known. It takes a
// value or a difference from a column, its reciprocal, a value or a slope of y, or a plain number.
func (d *Data) Blind(x []float64, random *rand.Rand) {
	for j := range x {
		if !math.IsNaN(x[j]) {
			continue
		}
		rows, column := d.sample(random), d.columns[random.IntN(len(d.columns))]
		place, y := column[rows[2]], d.y[rows[2]]
		length := math.Abs(place - float64(random.IntN(2))*column[rows[3]])
		factor := jitter(random) * likelySign(random)
		choices := [...]float64{place, factor * length, factor / length, factor, y * jitter(random), factor * y / length}
		if x[j] = choices[random.IntN(len(choices))]; math.IsNaN(x[j]) || math.IsInf(x[j], 0) {
			x[j] = factor
		}
	}
}

// jitter returns a factor that is mostly within a decade of 1.
func jitter(random *rand.Rand) float64 { return math.Exp(1.5 * random.NormFloat64()) }

// likelySign is mostly 1, since people write their models so that parameters are positive.
func likelySign(random *rand.Rand) float64 {
	if random.IntN(4) == 0 {
		return -1
	}
	return 1
}
