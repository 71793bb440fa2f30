package glm

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/cd"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/lincg"
	"github.com/optmath/optmath/sparse"
)

// This file finds the steps for which a Hessian would be too large.

// curvatures returns each sample's Hessian in its outputs as diag(d) − ccᵀ, with a
// row for each output. With one output, c is empty.
func (p *Problem) curvatures(theta []float64) (d, c kernel.Matrix) {
	if d = kernel.NewMatrix(p.outputs, p.x.Rows); p.outputs > 1 {
		c = kernel.NewMatrix(p.outputs, p.x.Rows)
	}
	p.eachTerms(theta, p.pieces(0), func(_ int, b *block) {
		for k := range p.outputs {
			diagonal := d.Row(k)[b.from:][:b.rows]
			if copy(diagonal, b.own.Row(k)); p.outputs > 1 {
				copy(c.Row(k)[b.from:], b.cross.Row(k))
				kernel.Mul(b.scratch, b.cross.Row(k), b.cross.Row(k))
				kernel.Add(diagonal, diagonal, b.scratch)
			}
		}
	})
	return d, c
}

// multiply sets dst to the loss's Hessian times v.
func (p *Problem) multiply(dst, v []float64, d, c kernel.Matrix) {
	f := p.laidOut.set(p, v)
	p.gather(dst, p.pieces(len(dst)), func(_ int, b *block, sum kernel.Matrix) {
		for b.next() {
			b.predict(f)
			shared, term := b.scratch, b.own.Row(0)
			clear(shared)
			for k := range c.Rows {
				kernel.Mul(term, c.Row(k)[b.from:][:b.rows], b.eta.Row(k))
				kernel.Add(shared, shared, term)
			}
			for k := range p.outputs {
				if kernel.Mul(b.slope.Row(k), d.Row(k)[b.from:][:b.rows], b.eta.Row(k)); c.Rows > 0 {
					kernel.Mul(term, c.Row(k)[b.from:][:b.rows], shared)
					kernel.Sub(b.slope.Row(k), b.slope.Row(k), term)
				}
			}
			b.addGradient(sum)
		}
	})
}

// preconditioner centres the columns, and takes in only a hundredth of the loss's
// diagonal (C.-Y. Hsia, W.-L. Chiang and C.-J. Lin, ACML 2018). Late in a fit few rows
// have curvature, so once steps are costly the columns are surveyed again, with that as weights.
func (s *solver) preconditioner(d, c kernel.Matrix) *frame {
	const diagonalShare, rounding = 0.01, 1e-12
	own, squares := make([]float64, s.x.Rows), make([]float64, c.Cols)
	for k := range s.outputs {
		if kernel.AddScaled(own, 1+rounding, d.Row(k)); c.Rows > 0 {
			kernel.Mul(squares, c.Row(k), c.Row(k))
			kernel.Sub(own, own, squares)
		}
	}
	total, mean, deviation := kernel.Sum(own), s.mean, s.deviation
	if s.costly && total > 0 {
		mean, deviation = s.reweighted(own, total)
	}
	curvature := total / float64(s.outputs)
	f := s.newFrame(func(j int) float64 {
		if j == 0 {
			return math.Sqrt(curvature)
		}
		return math.Sqrt(diagonalShare*curvature*deviation[j-1]*deviation[j-1] + 2*s.weights.Ridge[j])
	})
	f.mean = mean
	return f
}

// conjugateGradients returns Newton's step for a ridge, the more exactly the smaller the gap.
func (s *solver) conjugateGradients(at *point, gap float64) []float64 {
	const fewProducts, mostProducts = 8, 500
	d, c := s.curvatures(at.theta)
	f := s.preconditioner(d, c)
	resize(&s.vectors, 2, s.size())
	step, ridged, cg := s.vectors.Row(0), s.vectors.Row(1), &s.cg
	addRidge := func(dst, theta []float64) {
		kernel.Mul(ridged, s.weights.Ridge, theta)
		kernel.AddScaled(dst, 2, ridged)
		f.pull(dst, dst)
	}
	product := func(dst, v []float64) {
		f.push(step, v)
		s.multiply(dst, step, d, c)
		addRidge(dst, step)
	}
	copy(step, at.grad)
	addRidge(step, at.theta)
	cg.Start(-1, step)
	// The gap falls as the squared residual does, so there is no use in going far below the
	// goal. Far from it, they stop once the model's fall slows (S. Nash and A. Sofer, Oper. Res. Lett. 9, 1990).
	enough, slow, fall := cg.ResidualSquared*s.goal()/gap/4, min(0.5, math.Sqrt(gap)), 0.0
	for products := 1.0; products <= mostProducts && s.proceed(); products++ {
		before := cg.ResidualSquared
		s.costly = s.costly || products > fewProducts
		if !cg.Step(product) || cg.ResidualSquared <= enough {
			break
		}
		if fall += cg.Rate * before; products*cg.Rate*before <= slow*fall {
			break
		}
	}
	f.push(step, cg.X)
	if s.intercept {
		s.settleIntercepts(step, cg.Residual, f.factor[0], d, c)
	}
	return step
}

// settleIntercepts finishes a step in the intercepts alone, which reads no data.
// The gap is of first order in their slopes, and of second in all others.
func (p *Problem) settleIntercepts(step, residual []float64, factor float64, d, c kernel.Matrix) {
	const mostProducts, enough = 10, 1e-6
	left, diagonal, shared := make([]float64, p.outputs), make([]float64, p.outputs), make([]float64, c.Cols)
	for k := range left {
		left[k], diagonal[k] = residual[k*p.width()], kernel.Sum(d.Row(k))
	}
	if p.outputs > 1 { // raising them all changes nothing
		kernel.Affine(left, 1, left, -kernel.Sum(left)/float64(p.outputs))
	}
	product := func(dst, v []float64) {
		if kernel.Mul(dst, diagonal, v); c.Rows > 0 {
			kernel.MulTransVec(shared, c, v)
			for k := range dst {
				dst[k] -= kernel.Dot(c.Row(k), shared)
			}
		}
	}
	var cg lincg.Solver
	cg.Start(1/factor, left)
	for goal, products := enough*cg.ResidualSquared, 0; products < mostProducts && cg.ResidualSquared > goal && cg.Step(product); {
		products++
	}
	for k, move := range cg.X {
		step[k*p.width()] += move
	}
}

// columnCopy holds the columns of the working set, each in one piece. Dense ones are centred.
type columnCopy struct {
	columns []cd.Column
	centres []float64
}

func (s *solver) copyColumns() *columnCopy {
	place, features := make([]int32, s.width()), []int(nil) // places count from 1
	for _, c := range s.working {
		place[c%s.width()] = 1
	}
	for j := 1; j < len(place); j++ {
		if place[j] != 0 {
			features = append(features, j-1)
			place[j] = int32(len(features))
		}
	}
	var column func(place int) cd.Column
	if s.x.Sparse != nil {
		column = sparseColumns(s.x.Sparse, place[1:], len(features))
	} else {
		column = s.denseColumns(features)
	}
	copied, ones := &columnCopy{centres: make([]float64, len(s.working))}, slices.Repeat([]float64{1}, s.x.Rows)
	for k, c := range s.working {
		next := cd.Column{Value: ones}
		if j := c % s.width(); j > 0 {
			if next = column(int(place[j]) - 1); s.x.Sparse == nil {
				copied.centres[k] = s.mean[j-1]
			}
		}
		next.Output = c / s.width()
		copied.columns = append(copied.columns, next)
	}
	return copied
}

func sparseColumns(x *sparse.CSR, place []int32, count int) func(place int) cd.Column {
	next := make([]int, count+2)
	for _, j := range x.Index {
		if place[j] > 0 {
			next[place[j]+1]++
		}
	}
	for k := range count + 1 {
		next[k+1] += next[k]
	}
	index, value := make([]int32, next[count+1]), make([]float64, next[count+1])
	for i := range x.Rows {
		columns, entries := x.Row(i)
		for e, j := range columns {
			if k := place[j]; k > 0 {
				index[next[k]], value[next[k]] = int32(i), entries[e]
				next[k]++
			}
		}
	}
	return func(k int) cd.Column {
		return cd.Column{Index: index[next[k]:next[k+1]], Value: value[next[k]:next[k+1]]}
	}
}

func (s *solver) denseColumns(features []int) func(place int) cd.Column {
	copied := kernel.NewMatrix(len(features), s.x.Rows)
	s.eachPiece(s.pieces(0), func(_ int, b *block) {
		for b.next() {
			for k, j := range features {
				part := copied.Row(k)[b.from:][:b.rows]
				b.dense.CopyColumn(part, j)
				kernel.Affine(part, 1, part, -s.mean[j])
			}
		}
	})
	return func(k int) cd.Column { return cd.Column{Value: copied.Row(k)} }
}

// descendOnColumns moves x, the working set's part of θ, by coordinate descent on the data themselves.
func (s *solver) descendOnColumns(at *point, x, slopes []float64) {
	if s.columns == nil {
		s.columns = s.copyColumns()
	}
	for k, centre := range s.columns.centres {
		slopes[k] -= centre * at.grad[s.columns.columns[k].Output*s.width()]
	}
	model, start := cd.Columns{Columns: s.columns.columns}, slices.Clone(x)
	model.Diagonal, model.Cross = s.curvatures(at.theta)
	model.Minimize(x, slopes, s.workingWeights(s.weights), s.proceed)
	intercept := 0
	for k, c := range s.working {
		if c%s.width() == 0 {
			intercept = k
		} else {
			x[intercept] -= s.columns.centres[k] * (x[k] - start[k])
		}
	}
}
