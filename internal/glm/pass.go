package glm

import "github.com/optmath/optmath/internal/kernel"

// predictor is θ, laid out for the blocks.
type predictor struct {
	theta     kernel.Matrix // a row for each output
	byFeature kernel.Matrix // β transposed, if there are several outputs
}

func (p *Problem) predictor(theta []float64) *predictor { return new(predictor).set(p, theta) }

func (f *predictor) set(p *Problem, theta []float64) *predictor {
	f.theta, f.byFeature.Rows = p.byOutput(theta), 0
	if outputs := f.theta.Rows; outputs > 1 && p.x.Cols > 0 {
		resize(&f.byFeature, p.x.Cols, outputs)
		kernel.Transpose(f.byFeature, f.theta.Slice(0, outputs, 1, p.width()))
	}
	return f
}

func (p *Problem) byOutput(v []float64) kernel.Matrix {
	return kernel.Matrix{Rows: len(v) / p.width(), Cols: p.width(), Stride: p.width(), Data: v}
}

// predict sets eta to the outputs of each sample.
func (b *block) predict(f *predictor) {
	outputs, x := f.theta.Rows, b.p.x.Sparse
	if b.shape(outputs); f.byFeature.Rows > 0 {
		clear(b.bySample.Data)
		if x == nil {
			kernel.AddProduct(b.bySample, 1, b.dense, f.byFeature)
		}
		for i := 0; i < b.rows && x != nil; i++ {
			index, value := x.Row(b.from + i)
			kernel.GatherRows(b.bySample.Row(i), &f.byFeature, index, value)
		}
		kernel.Transpose(b.eta, b.bySample)
	}
	for k := range outputs {
		eta, theta := b.eta.Row(k), f.theta.Row(k)
		switch {
		case f.byFeature.Rows > 0:
		case x == nil:
			kernel.MulVec(eta, b.dense, theta[1:])
		default:
			b.sparse.MulVec(eta, theta[1:])
		}
		kernel.Affine(eta, 1, eta, theta[0])
	}
}

// addGradient adds each sample's row of [1 z], times its slope in an output, to
// that output's row of grad. Within gather, sparse rows add to byFeature in its place.
func (b *block) addGradient(grad kernel.Matrix) {
	x := b.p.x.Sparse
	for k := range grad.Rows {
		slope, sum := b.slope.Row(k), grad.Row(k)
		if sum[0] += kernel.Sum(slope); x != nil && b.byFeature.Rows == 0 {
			b.sparse.AddTransVec(sum[1:], slope)
		}
	}
	switch {
	case b.byFeature.Rows > 0:
		kernel.Transpose(b.bySample, b.slope)
		for i := range b.rows {
			index, value := x.Row(b.from + i)
			kernel.ScatterRows(&b.byFeature, index, value, b.bySample.Row(i))
		}
	case x == nil && grad.Rows == 1:
		kernel.AddRows(grad.Row(0)[1:], b.dense, b.slope.Row(0))
	case x == nil && grad.Cols > 1:
		kernel.AddProduct(grad.Slice(0, grad.Rows, 1, grad.Cols), 1, b.slope, b.dense)
	}
}

// gather runs a pass in which add gives each thread's part of a sum.
func (p *Problem) gather(total []float64, pieces int, add func(piece int, b *block, sum kernel.Matrix)) {
	p.eachPiece(pieces, func(piece int, b *block) {
		sum := p.byOutput(total)
		if piece > 0 {
			resize(&b.partial, sum.Rows, sum.Cols)
			sum = b.partial
		}
		if clear(sum.Data); sum.Rows > 1 && p.x.Sparse != nil {
			resize(&b.byFeature, p.x.Cols, sum.Rows)
			clear(b.byFeature.Data)
		}
		if add(piece, b, sum); b.byFeature.Rows > 0 {
			kernel.Transpose(sum.Slice(0, sum.Rows, 1, sum.Cols), b.byFeature)
			b.byFeature.Rows = 0
		}
	})
	for _, b := range p.blocks[1:pieces] {
		kernel.Add(total, total, b.partial.Data)
	}
}

// evaluate sets the loss and the gradient of a point, and in the same pass its Hessian, unless that is nil.
func (p *Problem) evaluate(at *point, h *hessian) { at.loss = p.pass(p.loss, at.theta, at.grad, h)[0] }

// pass stores a loss's gradient in grad, and returns its value for each model
// in theta. Only the squared loss can have several.
func (p *Problem) pass(l loss, theta, grad []float64, h *hessian) []float64 {
	f, pieces := p.laidOut.set(p, theta), p.pieces(len(grad)+h.entries())
	h.begin(pieces)
	p.gather(grad, pieces, func(piece int, b *block, sum kernel.Matrix) {
		b.losses = append(b.losses[:0], make([]float64, sum.Rows)...)
		for b.next() {
			b.predict(f)
			l.terms(b)
			b.addGradient(sum)
			h.add(piece, b)
		}
		h.flush(piece)
	})
	h.end()
	losses := make([]float64, f.theta.Rows)
	for _, b := range p.blocks[:pieces] {
		kernel.Add(losses, losses, b.losses)
	}
	return losses
}

// eachTerms visits every block, with the loss's terms at θ.
func (p *Problem) eachTerms(theta []float64, pieces int, visit func(piece int, b *block)) {
	f := p.laidOut.set(p, theta)
	p.eachPiece(pieces, func(piece int, b *block) {
		b.losses = append(b.losses[:0], make([]float64, p.outputs)...)
		for b.next() {
			b.predict(f)
			p.loss.terms(b)
			for k := 0; k < p.outputs && p.damping > 0; k++ {
				kernel.AddScaled(b.own.Row(k), p.damping, b.weights)
			}
			visit(piece, b)
		}
	})
}
