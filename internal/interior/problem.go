package interior

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/arena"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/qp"
	"github.com/optmath/optmath/sparse"
)

// reduced is a problem without its fixed variables and idle rows, in units
// that suit the solver. Its entries are its n variables and then its rows, and
// the value of a row is that of Ax. Each cone adds a last variable and a last
// row, which are only for the Newton system.
type reduced struct {
	memory *arena.Arena

	n            int
	hessian      *sparse.CSR // the lower triangle of P
	a            *sparse.CSR // has the problem's rows and units, and may be the problem's own
	q            []float64
	constant     float64
	lower, upper []float64
	cones        []cone
	u, v         []float64 // what the cones add to K, for each of their rows

	origin []int32   // each entry's variable or row in the problem
	scale  []float64 // what each entry's row and column of K is multiplied by
	// A variable is xUnit·scale times its entry, and the objective is
	// xUnit·gradientUnit times this one.
	xUnit, gradientUnit float64

	rowIndex  []int32 // scratch, for a row of K
	rowValues []float64
}

func (r *reduced) size() int { return len(r.origin) }

// curved reports whether P has entries.
func (r *reduced) curved() bool { return len(r.hessian.Index) > 0 }

func (r *reduced) isEquality(i int) bool { return r.lower[i] == r.upper[i] }

// linearEnd returns the first entry that is a cone's row.
func (r *reduced) linearEnd() int {
	if len(r.cones) > 0 {
		return r.cones[0].first
	}
	return r.size()
}

// reduce substitutes the fixed variables, and drops the rows that are then
// empty or have no bounds.
func reduce(p *qp.Problem, memory *arena.Arena) *reduced {
	hessian, a := qp.Compressed(&p.P), qp.Compressed(&p.A)
	n, variables := p.N, p.N+len(p.Cones)
	most := variables + p.M + len(p.Cones)
	r := &reduced{
		memory: memory, hessian: emptyMatrix(memory, variables, variables, len(hessian.Value)/2+n), a: a,
		q: arena.Room[float64](memory, variables), constant: p.Constant, xUnit: 1, gradientUnit: 1,
		lower: arena.Room[float64](memory, most), upper: arena.Room[float64](memory, most), origin: arena.Room[int32](memory, most),
	}
	entry, fixed := arena.Make[int32](memory, n), arena.Make[float64](memory, n)
	for j := range n {
		if lower, upper := p.Vars.At(j); lower == upper {
			entry[j], fixed[j] = dropped, lower
		} else {
			entry[j] = int32(r.n)
			r.n++
		}
	}
	for j := range n {
		index, value := hessian.Row(j)
		pull := kernel.SparseDot(index, value, fixed)
		if entry[j] == dropped {
			r.constant += fixed[j] * (p.Q[j] + pull/2)
			continue
		}
		lower, upper := p.Vars.At(j)
		appendRow(r.hessian, index, value, entry, entry[j])
		r.addEntry(j, lower, upper)
		r.q = append(r.q, p.Q[j]+pull)
	}
	if r.n < n || slices.Contains(a.Value, 0) {
		r.a = emptyMatrix(memory, a.Rows, r.n, len(a.Value))
		for i := range a.Rows {
			index, value := a.Row(i)
			appendRow(r.a, index, value, entry, int32(r.n))
		}
	}
	for range p.Cones {
		appendRow(r.hessian, nil, nil, entry, 0)
		r.addEntry(added, math.Inf(-1), math.Inf(1))
		r.q, r.n = append(r.q, 0), r.n+1
	}
	for i := range p.LinearRows() {
		lower, upper := p.Rows.At(i)
		if (!math.IsInf(lower, -1) || !math.IsInf(upper, 1)) && r.a.Start[i] < r.a.Start[i+1] {
			index, value := a.Row(i)
			shift := kernel.SparseDot(index, value, fixed)
			r.addEntry(i, lower-shift, upper-shift)
		}
	}
	for _, rows := range p.Cones {
		r.cones = append(r.cones, cone{first: r.size(), end: r.size() + rows.End - rows.First})
		for i := rows.First; i < rows.End; i++ {
			index, value := a.Row(i)
			r.addEntry(i, p.Lower[i]-kernel.SparseDot(index, value, fixed), math.Inf(1))
		}
	}
	for k := range r.cones {
		r.cones[k].stretch, r.cones[k].shrink = r.n-len(r.cones)+k, r.size()
		r.addEntry(added, math.Inf(-1), math.Inf(1))
	}
	r.carve(p.M-p.LinearRows(), &r.u, &r.v)
	r.scale = arena.Repeat(memory, 1.0, r.size())
	return r
}

const (
	dropped = -1 // is the entry of a fixed variable
	added   = -1 // is the origin of an entry that a cone adds
)

// emptyMatrix returns a matrix with room for so many rows and entries.
func emptyMatrix(memory *arena.Arena, rows, cols, entries int) *sparse.CSR {
	return &sparse.CSR{Cols: cols, Start: arena.Make[int](memory, rows+1)[:1], Index: arena.Room[int32](memory, entries), Value: arena.Room[float64](memory, entries)}
}

// appendRow adds a row's non-zeros, with each variable's entry as its column, up to a last one.
func appendRow(m *sparse.CSR, index []int32, value []float64, entry []int32, last int32) {
	indices, values := m.Index, m.Value
	for k, j := range index {
		if e := entry[j]; e != dropped && e <= last && value[k] != 0 {
			indices, values = append(indices, e), append(values, value[k])
		}
	}
	m.Rows, m.Start, m.Index, m.Value = m.Rows+1, append(m.Start, len(indices)), indices, values
}

func (r *reduced) addEntry(origin int, lower, upper float64) {
	r.origin, r.lower, r.upper = append(r.origin, int32(origin)), append(r.lower, lower), append(r.upper, upper)
}

// restore writes a point and its bounds' multipliers in the problem's terms.
// The multipliers of the fixed variables are left at 0.
func (r *reduced) restore(p *qp.Problem, point, boundForce, x, y, z []float64) {
	clear(y)
	clear(z)
	copy(x, p.Vars.Lower)
	for e, j := range r.origin[:r.n-len(r.cones)] {
		x[j] = point[e] * r.scale[e] * r.xUnit
		z[j] = boundForce[e] / r.scale[e] * r.gradientUnit
	}
	for e := r.n; e < r.size()-len(r.cones); e++ {
		y[r.origin[e]] = point[e] * r.scale[e] * r.gradientUnit
	}
}

// adopt is the opposite of restore.
func (r *reduced) adopt(point, x, y []float64) {
	for e, k := range r.origin {
		if k != added && e < r.n {
			point[e] = x[k] / (r.scale[e] * r.xUnit)
		} else if k != added {
			point[e] = y[k] / (r.scale[e] * r.gradientUnit)
		}
	}
}

// units returns, for each constraint of the problem, the amount that is 1 here.
func (r *reduced) units(p *qp.Problem) []float64 {
	units := slices.Repeat([]float64{r.xUnit}, p.M+p.N)
	for e, k := range r.origin {
		if k != added && e < r.n {
			units[p.M+int(k)] *= r.scale[e]
		} else if k != added {
			units[k] /= r.scale[e]
		}
	}
	return units
}
