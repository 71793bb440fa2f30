package lsq

import "github.com/optmath/optmath/internal/kernel"

// panelReflection is the reflections of a whole panel as one, I + [I, V]ᵀT[I, V], which
// matrix products can apply (R. Schreiber and C. Van Loan, "A storage-efficient WY
// representation for products of Householder transformations", 1989).
type panelReflection struct {
	v, t       kernel.Matrix
	top, below kernel.Matrix // what it is being applied to

	dots      [panelColumns]float64
	work      []float64
	eachStrip func(strip int)
}

// A thread takes this many columns at a time, which stay in its cache.
const stripColumns = 96

// join finds T for the reflections whose vectors are the rows of v.
func (p *panelReflection) join(v kernel.Matrix, taus []float64) {
	p.v, p.t = v, packed(zeros(p.t.Data, v.Rows*v.Rows), v.Rows, v.Rows)
	for j, tau := range taus {
		p.t.Row(j)[j] = 1
		kernel.JoinReflection(p.t, v, j, tau, p.dots[:])
	}
}

// apply reflects the columns of top over below.
func (p *panelReflection) apply(top, below kernel.Matrix) {
	if p.eachStrip == nil { // the first call is the widest
		p.eachStrip, p.work = p.applyToStrip, make([]float64, 2*top.Rows*top.Cols)
	}
	p.top, p.below = top, below
	kernel.Parallel((top.Cols+stripColumns-1)/stripColumns, p.eachStrip)
}

func (p *panelReflection) applyToStrip(strip int) {
	from, to := strip*stripColumns, min((strip+1)*stripColumns, p.top.Cols)
	top, below := p.top.Slice(0, p.top.Rows, from, to), p.below.Slice(0, p.below.Rows, from, to)
	work := p.work[2*top.Rows*from : 2*top.Rows*to]
	along, moves := packed(work, top.Rows, top.Cols), packed(work[len(work)/2:], top.Rows, top.Cols)
	kernel.Copy(along, top)
	kernel.AddProduct(along, 1, p.v, below)
	clear(moves.Data)
	kernel.AddProduct(moves, 1, p.t, along)
	for j := range top.Rows {
		kernel.Add(top.Row(j), top.Row(j), moves.Row(j))
	}
	kernel.AddTransProduct(below, 1, p.v, moves)
}

func packed(data []float64, rows, cols int) kernel.Matrix {
	return kernel.Matrix{Rows: rows, Cols: cols, Stride: cols, Data: data}
}
