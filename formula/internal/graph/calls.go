package graph

import (
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// The methods in this file take an x of the program's length. Those that take an
// output are quick to call for one output after another at the same point.

func (p *Program) borrowSingle() *workspace {
	if w := p.spareSingle.Swap(nil); w != nil {
		return w
	}
	return newWorkspace(p.single())
}

// weightsFor returns the weights that pick one output.
func (s *state) weightsFor(output int) []float64 {
	s.unit = zeros(s.unit, s.outputs().size)
	s.unit[output] = 1
	return s.unit
}

// Value returns one output.
func (p *Program) Value(x []float64, output int) float64 {
	if p.single != nil {
		w := p.borrowSingle()
		defer p.spareSingle.Store(w)
		return w.evaluate(x)
	}
	s := p.at(x)
	defer p.spare.Store(s)
	return s.evaluate()[output]
}

// Gradient returns one output and stores its gradient.
func (p *Program) Gradient(grad, x []float64, output int) float64 {
	if p.single != nil {
		w := p.borrowSingle()
		defer p.spareSingle.Store(w)
		value := w.differentiate(x)
		w.collect(grad, w.adjoints)
		return value
	}
	s := p.at(x)
	defer p.spare.Store(s)
	if p.outputs().size == 1 {
		s.sweepAdjoints(unitWeight)
		copy(grad, s.adjoints[:p.variables])
	} else {
		s.linearize()
		s.row(p.outputs().offset + output).spread(grad)
	}
	return s.evaluate()[output]
}

// spread stores v as a dense vector.
func (v sparseVector) spread(dst []float64) {
	clear(dst)
	for k, j := range v.index {
		dst[j] = v.value[k]
	}
}

// Hessian adds the upper triangle of one output's Hessian to zeros.
func (p *Program) Hessian(hess blas64.Symmetric, x []float64, output int) {
	dense := upper{data: hess.Data, stride: hess.Stride}
	if p.single != nil {
		w := p.borrowSingle()
		defer p.spareSingle.Store(w)
		w.differentiate(x)
		w.addHessian(dense, x)
		return
	}
	s := p.at(x)
	defer p.spare.Store(s)
	s.addHessian(dense, s.weightsFor(output))
}

// SparseHessian stores the entries of one output's Hessian that HessianPattern lists.
func (p *Program) SparseHessian(entries, x []float64, output int) {
	s := p.at(x)
	defer p.spare.Store(s)
	s.sparseHessian(entries, s.weightsFor(output))
}

// WeightedHessian is SparseHessian for Σ weights·outputs.
func (p *Program) WeightedHessian(entries, x, weights []float64) {
	s := p.at(x)
	defer p.spare.Store(s)
	s.sparseHessian(entries, weights)
}

func (s *state) sparseHessian(entries, weights []float64) {
	if clear(entries); len(entries) > 0 && s.HessianPattern() != nil {
		s.addHessian(upper{pattern: s.HessianPattern(), data: entries}, weights)
	}
}

// HessianTimes stores one output's Hessian times v.
func (p *Program) HessianTimes(dst, x, v []float64, output int) {
	if p.single != nil {
		w := p.borrowSingle()
		defer p.spareSingle.Store(w)
		w.differentiate(x)
		w.hessianTimes(dst, v)
		if doubtful := w.doubtful(); len(doubtful) > 0 {
			w.checkProduct(dst, x, v, doubtful)
		}
		return
	}
	s := p.at(x)
	defer p.spare.Store(s)
	copy(dst, s.hessianTimes(v, s.weightsFor(output)))
}

// Rounding returns a bound on the error of one output, and stores bounds for its gradient.
func (p *Program) Rounding(grad, x []float64, output int) float64 {
	if p.single != nil {
		w := p.borrowSingle()
		defer p.spareSingle.Store(w)
		w.differentiate(x)
		bound := w.boundRounding(nil)
		w.collect(grad, w.adjointTangents)
		return bound
	}
	s := p.at(x)
	defer p.spare.Store(s)
	if p.outputs().size == 1 {
		copy(grad, s.gradientErrors())
	} else {
		s.bound()
		rowOf(p.JacobianPattern(), s.errorsOfRows(len(p.regions)-1), output).spread(grad)
	}
	return s.errors[p.outputs().offset+output]
}

// Values stores all outputs.
func (p *Program) Values(dst, x []float64) {
	s := p.at(x)
	defer p.spare.Store(s)
	copy(dst, s.evaluate())
}

// JacobianPattern lists the variables that each output depends on.
func (p *Program) JacobianPattern() *sparse.CSR { return p.outputs().rows().pattern }

// Jacobian stores the entries that JacobianPattern lists.
func (p *Program) Jacobian(entries, x []float64) {
	s := p.at(x)
	defer p.spare.Store(s)
	s.linearize()
	clear(entries)
	s.addRows(entries, p.outputs())
}

// Roundings stores bounds on the errors of all outputs and of the Jacobian's entries.
func (p *Program) Roundings(values, entries, x []float64) {
	s := p.at(x)
	defer p.spare.Store(s)
	s.bound()
	copy(values, s.errors[p.outputs().offset:])
	copy(entries, s.errorsOfRows(len(p.regions)-1))
}

// Block stores the outputs from a given one on, and unless jacobian is nil their slopes
// in each variable in turn. Where an output is one lane of a graph over scalar variables,
// as in the model of a curve, that takes no memory for the other outputs.
func (p *Program) Block(values, jacobian, x []float64, from int) {
	count := len(values)
	if l := p.onlyLoop(); l != nil && l.count > 1 && l.readsScalars() {
		l.block(values, jacobian, x, from)
		return
	}
	s := p.at(x)
	defer p.spare.Store(s)
	if clear(jacobian); jacobian != nil {
		s.linearize()
		for i := range count {
			row := s.row(p.outputs().offset + from + i)
			for k, j := range row.index {
				jacobian[int(j)*count+i] = row.value[k]
			}
		}
	}
	copy(values, s.evaluate()[from:])
}

func (l *loop) readsScalars() bool {
	for _, from := range l.from {
		if !from.uniform() {
			return false
		}
	}
	return true
}

func (l *loop) block(values, jacobian, x []float64, from int) {
	w, _ := l.spare.Get().(*worker)
	if w == nil {
		w = newWorker(l)
	}
	defer l.spare.Put(w)
	if len(l.inputs) < len(x) {
		clear(jacobian)
	}
	w.wide.begin(x, min(l.width, len(values)))
	for done := 0; done < len(values); done += l.width {
		count := min(l.width, len(values)-done)
		if copy(values[done:], w.wide.evaluate(x, from+done, count)); jacobian == nil {
			continue
		}
		w.wide.linearize(false)
		w.wide.sweepBack(w.wide.value(one))
		check := 0.0
		for k, in := range l.inputs {
			copy(jacobian[int(l.from[k].First)*len(values)+done:], w.wide.adjoint(in.slot))
			check += kernel.Sum(w.wide.adjoint(in.slot))
		}
		for lane := done; !isFinite(check) && lane < done+count; lane++ {
			w.enter(x, from+lane)
			w.narrow.differentiate(w.local)
			for k, in := range l.inputs {
				jacobian[int(l.from[k].First)*len(values)+lane] = w.narrow.adjoints[in.slot]
			}
		}
	}
}
