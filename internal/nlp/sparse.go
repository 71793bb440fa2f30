package nlp

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// Sparse evaluates a problem with sparse derivatives. Its constraints are the outputs of
// a vector and then the single ones, without those that its Box has made into bounds.
type Sparse struct {
	*Box
	N    int
	Rows []judge.Constraint
	// Jacobian and Hessian are patterns. The Hessian is the Lagrangian's upper triangle,
	// and is nil if it is neither given nor sparse.
	Jacobian, Hessian *sparse.CSR

	single      *Model // the objective and the single constraints
	vector      Vector
	differences *deriv.Jacobian // of the vector, if it has no Jacobian
	curvatures  []curvature
	// byDifferences stands in for the curvatures where one is missing.
	byDifferences func(entries, x []float64, objective float64, lambda []float64)

	// Every constraint has its place in these, though it may have become a bound.
	all             sparse.CSR
	values, weights []float64

	row, term []float64 // scratch
}

// NewSparse returns a model of the objective and constraints of single, and those of vector.
// With keepAll, no constraint becomes a bound.
func NewSparse(single *Model, vector Vector, x0 []float64, keepAll bool, maxMemory int64) *Sparse {
	n, m := single.N, vector.Outputs+len(single.Constraints)
	s := &Sparse{N: n, single: single, vector: vector, values: make([]float64, m), weights: make([]float64, m), row: make([]float64, n)}
	s.Box = newBox(single.Bounds, n, m)
	origin := make([]float64, n) // next to it, the constant of a linear function is exact
	single.Project(origin)
	s.stackPatterns(origin)
	s.findBounds(origin, keepAll)
	if single.Domain = s.Bounds; vector.Outputs > 0 && vector.Jacobian == nil {
		s.differences = deriv.NewJacobian(vector.Func, vector.pattern(n), s.Bounds, x0)
	}
	s.Jacobian = &sparse.CSR{Rows: len(s.general), Cols: n, Start: make([]int, 1, len(s.general)+1), Index: make([]int32, 0, len(s.all.Index))}
	s.Rows = make([]judge.Constraint, len(s.general))
	for k, i := range s.general {
		columns, _ := s.all.Row(i)
		s.Jacobian.Index = append(s.Jacobian.Index, columns...)
		s.Jacobian.Start, s.Rows[k] = append(s.Jacobian.Start, len(s.Jacobian.Index)), s.kind(i)
	}
	s.findCurvatures(x0, maxMemory)
	return s
}

// singleAt returns constraint i of all, or nil if it is an output of the vector.
func (s *Sparse) singleAt(i int) *Constraint {
	if i < s.vector.Outputs {
		return nil
	}
	return &s.single.Constraints[i-s.vector.Outputs]
}

func (s *Sparse) kind(i int) judge.Constraint {
	if c := s.singleAt(i); c != nil {
		return judge.Constraint{Equality: c.Equality, Linear: c.Linear}
	}
	return judge.Constraint{Equality: s.vector.isEquality(i), Linear: s.vector.isLinear(i)}
}

// exactlyLinear reports whether constraint i of all is linear, with slopes that are given.
func (s *Sparse) exactlyLinear(i int) bool {
	if c := s.singleAt(i); c != nil {
		return c.Linear && hasGradient(&c.Function)
	}
	return s.vector.isLinear(i) && s.vector.Jacobian != nil
}

// stackPatterns gives a single constraint a full row, unless it is linear.
func (s *Sparse) stackPatterns(origin []float64) {
	top := s.vector.pattern(s.N)
	s.all = sparse.CSR{Rows: len(s.values), Cols: s.N, Start: slices.Clip(top.Start), Index: slices.Clip(top.Index)}
	for i := s.vector.Outputs; i < len(s.values); i++ {
		linear := s.exactlyLinear(i)
		if linear {
			s.single.GradientOf(&s.singleAt(i).Function, s.row, origin)
		}
		for j, slope := range s.row {
			if !linear || slope != 0 {
				s.all.Index = append(s.all.Index, int32(j))
			}
		}
		s.all.Start = append(s.all.Start, len(s.all.Index))
	}
	s.all.Value = make([]float64, len(s.all.Index))
}

// findBounds hands the box each linear constraint on one variable.
func (s *Sparse) findBounds(origin []float64, keepAll bool) {
	evaluated := false
	for i := range s.values {
		columns, slopes := s.all.Row(i)
		if keepAll || len(columns) != 1 || !s.exactlyLinear(i) {
			s.general = append(s.general, i)
			continue
		}
		if s.singleAt(i) != nil {
			s.evaluateSingle(i, origin)
			s.differentiateSingle(i, origin)
		} else if !evaluated {
			s.evaluateVector(origin)
			s.differentiateVector(origin)
			evaluated = true
		}
		s.take(i, int(columns[0]), slopes[0], s.values[i], origin, s.kind(i).Equality)
	}
}

// Proceed is false once the run has been canceled.
func (s *Sparse) Proceed() bool { return s.single.Proceed() }

func (s *Sparse) evaluateVector(x []float64) {
	if s.vector.Outputs > 0 && s.Proceed() {
		s.vector.Func(s.values[:s.vector.Outputs], x)
	}
}

func (s *Sparse) evaluateSingle(i int, x []float64) {
	s.values[i] = s.single.valueOf(&s.singleAt(i).Function, x)
}

func (s *Sparse) differentiateVector(x []float64) {
	entries := s.all.Value[:s.all.Start[s.vector.Outputs]]
	if s.differences != nil {
		s.differences.Evaluate(entries, x, s.Proceed)
	} else if s.vector.Jacobian != nil && len(entries) > 0 && s.Proceed() {
		s.vector.Jacobian(entries, x)
	}
}

func (s *Sparse) differentiateSingle(i int, x []float64) {
	s.single.GradientOf(&s.singleAt(i).Function, s.row, x)
	columns, slopes := s.all.Row(i)
	for k, j := range columns {
		slopes[k] = s.row[j]
	}
}

// Values returns f(x) and stores the constraints in c. It reports whether all are finite.
func (s *Sparse) Values(c, x []float64) (f float64, finite bool) {
	if f = s.single.valueOf(&s.single.Objective, x); len(s.general) > 0 && s.general[0] < s.vector.Outputs {
		s.evaluateVector(x)
	}
	for k, i := range s.general {
		if i >= s.vector.Outputs {
			s.evaluateSingle(i, x)
		}
		c[k] = s.values[i]
	}
	return f, check.Finite(f) && kernel.AllFinite(c) && s.Proceed()
}

// Derivatives stores the gradient and the Jacobian's entries. It reports whether the run may go on.
func (s *Sparse) Derivatives(gradient, jacobian, x []float64) bool {
	if s.single.GradientOf(&s.single.Objective, gradient, x); len(s.general) > 0 && s.general[0] < s.vector.Outputs {
		s.differentiateVector(x)
	}
	for k, i := range s.general {
		if i >= s.vector.Outputs {
			s.differentiateSingle(i, x)
		}
		copy(jacobian[s.Jacobian.Start[k]:], s.all.Value[s.all.Start[i]:s.all.Start[i+1]])
	}
	return s.Proceed()
}

// NewPoint returns room for a point.
func (s *Sparse) NewPoint() *judge.Point {
	return &judge.Point{Point: deriv.NewPoint(s.N), Values: make([]float64, len(s.Rows))}
}

// Evaluate fills in p at p.X, and reports whether it is all finite.
func (s *Sparse) Evaluate(p *judge.Point) (finite bool) {
	entries := slices.Grow(p.Jacobian.Value[:0], len(s.Jacobian.Index))[:len(s.Jacobian.Index)]
	p.Jacobian = *s.Jacobian
	p.Jacobian.Value = entries
	if p.F, finite = s.Values(p.Values, p.X); !finite || !s.Derivatives(p.Grad, entries, p.X) {
		return false
	}
	return kernel.AllFinite(p.Grad) && kernel.AllFinite(entries)
}

// Infeasibility is the largest violation among the values c.
func (s *Sparse) Infeasibility(c []float64) (largest float64) {
	for i, value := range c {
		if s.Rows[i].Equality {
			value = math.Abs(value)
		}
		largest = max(largest, value)
	}
	return largest
}

// VariableName returns the name of x[j].
func (s *Sparse) VariableName(j int) string { return s.single.VariableName(j) }

// ConstraintName names one of Rows, and numbers the bounds after them.
func (s *Sparse) ConstraintName(k int) string {
	if k >= len(s.general) {
		return s.NameInAll(len(s.values) + k - len(s.general))
	}
	return s.NameInAll(s.general[k])
}

// NameInAll names a constraint by its place in the problem as it was given.
func (s *Sparse) NameInAll(i int) string {
	switch {
	case i >= len(s.values) || i >= s.vector.Outputs && s.singleAt(i).Name != "":
		return s.single.ConstraintName(i - s.vector.Outputs)
	case i < s.vector.Outputs && s.vector.Name != nil:
		return s.vector.Name(i)
	}
	return unnamed(i)
}

// NotFinite names the function that has no value or no gradient at a point.
func (s *Sparse) NotFinite(at *judge.Point) string {
	notFinite := func(v float64) bool { return !check.Finite(v) }
	if i := slices.IndexFunc(at.Values, notFinite); i >= 0 {
		return s.ConstraintName(i) + " is not finite"
	}
	if !check.Finite(at.F) {
		return "the objective is not finite"
	}
	if e := slices.IndexFunc(at.Jacobian.Value, notFinite); e >= 0 {
		next, _ := slices.BinarySearch(at.Jacobian.Start, e+1)
		return s.ConstraintName(next-1) + " has no finite gradient"
	}
	return "the objective has no finite gradient"
}
