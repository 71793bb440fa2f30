package cd

import (
	"math"

	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/lincg"
	"github.com/optmath/optmath/internal/rows"
)

// Column is what one coordinate adds to one output of each sample.
type Column struct {
	Index  []int32 // nil if it is dense
	Value  []float64
	Output int
}

func (c *Column) dot(v []float64) float64 {
	if c.Index == nil {
		return kernel.Dot(c.Value, v)
	}
	return kernel.SparseDot(c.Index, c.Value, v)
}

// weightedDot returns Σ cᵢ·weightᵢ·vᵢ.
func (c *Column) weightedDot(weight, v []float64) (sum float64) {
	for k, z := range c.Value {
		i := rows.Column(c.Index, k)
		sum += z * weight[i] * v[i]
	}
	return sum
}

// addWeighted adds step·cᵢ·weightᵢ to each vᵢ.
func (c *Column) addWeighted(v []float64, step float64, weight, scratch []float64) {
	if c.Index == nil {
		kernel.Mul(scratch, c.Value, weight)
		kernel.AddScaled(v, step, scratch)
		return
	}
	value := c.Value[:len(c.Index)]
	for k, i := range c.Index {
		v[i] += step * value[k] * weight[i]
	}
}

// Columns minimizes roughly, for an H that is too large to form. H is Σ ZᵢᵀDᵢZᵢ
// over the samples, where Zᵢ holds the columns' entries and Dᵢ = diag(d) − ccᵀ is
// the curvature of a sample's loss in its outputs.
type Columns struct {
	Columns []Column
	// Diagonal holds d, and Cross holds c or is empty. Both have a row for each output.
	Diagonal, Cross kernel.Matrix

	base, curvatures []float64
	moved, trial     response
	scratch          []float64
}

// response is D times the change that a step makes in the outputs, in two parts.
type response struct {
	direct kernel.Matrix // d times the change
	shared []float64     // c·change
}

func (c *Columns) add(r *response, j int, step float64) {
	column := &c.Columns[j]
	column.addWeighted(r.direct.Row(column.Output), step, c.Diagonal.Row(column.Output), c.scratch)
	if c.Cross.Rows > 0 {
		column.addWeighted(r.shared, step, c.Cross.Row(column.Output), c.scratch)
	}
}

// read returns entry j of H times the step behind r.
func (c *Columns) read(r *response, j int) float64 {
	column := &c.Columns[j]
	product := column.dot(r.direct.Row(column.Output))
	if c.Cross.Rows > 0 {
		product -= column.weightedDot(c.Cross.Row(column.Output), r.shared)
	}
	return product
}

func (c *Columns) slope(j int) float64      { return c.base[j] + c.read(&c.moved, j) }
func (c *Columns) curvature(j int) float64  { return c.curvatures[j] }
func (c *Columns) move(j int, step float64) { c.add(&c.moved, j, step) }

// Minimize moves x until a sweep gains a small share of what the first did.
// The slopes are the quadratic's gradient at the start.
func (c *Columns) Minimize(x, slopes []float64, p Penalty, proceed func() bool) {
	const mostSweeps, sweepsPerStep, enough = 100, 8, 1e-4
	c.start(slopes)
	first, _ := sweep(c, x, p)
	for sweeps := 1; sweeps < mostSweeps && proceed(); sweeps++ {
		if gain, _ := sweep(c, x, p); gain <= enough*first {
			return
		}
		if sweeps%sweepsPerStep == 0 {
			c.newton(x, p, proceed)
		}
	}
}

func (c *Columns) start(slopes []float64) {
	outputs, samples := c.Diagonal.Rows, c.Diagonal.Cols
	c.base, c.curvatures, c.scratch = slopes, make([]float64, len(slopes)), make([]float64, samples)
	c.moved = response{kernel.NewMatrix(outputs, samples), make([]float64, samples)}
	c.trial = response{kernel.NewMatrix(outputs, samples), make([]float64, samples)}
	for j, column := range c.Columns {
		d := c.Diagonal.Row(column.Output)
		for k, z := range column.Value {
			i := rows.Column(column.Index, k)
			own := d[i]
			if c.Cross.Rows > 0 {
				cross := c.Cross.At(column.Output, i)
				own = max(own-cross*cross, deriv.Epsilon*own)
			}
			c.curvatures[j] += own * z * z
		}
	}
}

// multiply sets dst = Hv on the support.
func (c *Columns) multiply(dst, v []float64, support []int) {
	clear(c.trial.direct.Data)
	clear(c.trial.shared)
	for k, j := range support {
		c.add(&c.trial, j, v[k])
	}
	for k, j := range support {
		dst[k] = c.read(&c.trial, j)
	}
}

// newton takes a step on the support, found by conjugate gradients with the
// diagonal scaled to 1. Coordinates that would change sign stop at 0.
func (c *Columns) newton(x []float64, p Penalty, proceed func() bool) {
	const mostProducts, enough, tries = 40, 1e-4, 8
	var support []int
	var scale, slopes, residual []float64
	for j, v := range x {
		if whole := c.curvatures[j] + 2*p.Ridge[j]; p.smooth(j, v) && whole > 0 {
			slope, s := c.slope(j), 1/math.Sqrt(whole)
			support, scale, slopes = append(support, j), append(scale, s), append(slopes, slope)
			residual = append(residual, -s*(slope+p.slope(j, v)))
		}
	}
	step, product := make([]float64, len(support)), make([]float64, len(support))
	scaledProduct := func(dst, v []float64) {
		kernel.Mul(step, scale, v)
		c.multiply(dst, step, support)
		for k, j := range support {
			dst[k] = scale[k] * (dst[k] + 2*p.Ridge[j]*step[k])
		}
	}
	var cg lincg.Solver
	cg.Start(1, residual)
	goal := enough * cg.ResidualSquared
	for range mostProducts {
		if cg.ResidualSquared <= goal || !proceed() || !cg.Step(scaledProduct) {
			break
		}
	}

	// Up to the first coordinate that reaches 0, the step is sure to gain.
	kernel.Mul(cg.X, cg.X, scale)
	safe := 1.0
	for k, j := range support {
		if p.Lasso[j] > 0 && !sameSign(x[j], x[j]+cg.X[k]) {
			safe = min(safe, -x[j]/cg.X[k]*(1+Tie))
		}
	}
	for try := range tries {
		share, change := math.Pow(safe, float64(try)/(tries-1)), 0.0
		for k, j := range support {
			if step[k] = share * cg.X[k]; p.Lasso[j] > 0 && !sameSign(x[j], x[j]+step[k]) {
				step[k] = -x[j]
			}
			change += slopes[k]*step[k] + p.term(j, x[j]+step[k]) - p.term(j, x[j])
		}
		if c.multiply(product, step, support); change+kernel.Dot(step, product)/2 < 0 {
			for k, j := range support {
				x[j] += step[k]
				c.move(j, step[k])
			}
			return
		}
	}
}
