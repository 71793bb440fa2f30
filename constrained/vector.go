package constrained

import (
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/nlp"
	"github.com/optmath/optmath/sparse"
)

// VectorConstraints is many constraints as one function: cᵢ(x) ≤ 0, or cᵢ(x) = 0 where
// Equality[i] is set. With a JacobianPattern, time and memory follow the non-zeros.
type VectorConstraints struct {
	optmath.VectorFunction
	// Equality and Linear are nil, or hold those fields of [Constraint] for each output.
	Equality, Linear []bool
	// Name stands for an output in messages. It may be nil.
	Name func(i int) string
}

// Split returns the same problem in n variables, with each output of its Vector as one of
// its Constraints.
func (p Problem) Split(n int) (Problem, error) {
	if p.Vector.Outputs == 0 {
		return p, nil
	}
	if err := p.Vector.check(n, 0); err != nil {
		return p, err
	}
	outputs := make([]Constraint, p.Vector.Outputs)
	vector := nlp.Vector(p.Vector) // a copy for the outputs to keep, since p loses its own
	for i, c := range vector.Split(n) {
		outputs[i] = Constraint(c)
	}
	p.Vector, p.Constraints = VectorConstraints{}, slices.Concat(outputs, p.Constraints)
	return p, nil
}

func (v *VectorConstraints) check(n int, maxMemory int64) error {
	switch {
	case v.Outputs == 0 && v.Func == nil:
		return nil
	case v.Outputs < 0 || v.Outputs == 0 && v.JacobianPattern == nil:
		return check.BadInput("Vector.Outputs is %d, but must be the number of its constraints", v.Outputs)
	case v.Func == nil:
		return check.BadInput("Vector has no Func")
	case v.Equality != nil && len(v.Equality) != v.Outputs:
		return check.BadInput("Vector.Equality has %d entries, but there are %d outputs", len(v.Equality), v.Outputs)
	case v.Linear != nil && len(v.Linear) != v.Outputs:
		return check.BadInput("Vector.Linear has %d entries, but there are %d outputs", len(v.Linear), v.Outputs)
	case v.Hess != nil && v.HessPattern == nil:
		return check.BadInput("Vector has a Hess but no HessPattern")
	}
	if v.Hess != nil {
		if err := checkTriangle("Vector.HessPattern", v.HessPattern(), n); err != nil {
			return err
		}
	}
	if v.JacobianPattern == nil {
		const copies = 8
		return check.Fits(maxMemory, copies*v.Outputs, n, "give Vector a JacobianPattern")
	}
	return checkPattern("Vector.JacobianPattern", v.JacobianPattern, v.Outputs, n)
}

func checkPattern(name string, pattern *sparse.CSR, rows, cols int) error {
	if pattern.Rows != rows || pattern.Cols != cols {
		return check.BadInput("%s is %d × %d, but must be %d × %d", name, pattern.Rows, pattern.Cols, rows, cols)
	}
	filled := *pattern
	filled.Value = make([]float64, len(pattern.Index))
	if err := filled.Validate(); err != nil {
		return check.BadInput("%s: %w", name, err)
	}
	return nil
}

// checkTriangle accepts nil, which stands for a pattern that is not known.
func checkTriangle(name string, pattern *sparse.CSR, n int) error {
	if pattern == nil {
		return nil
	}
	if err := checkPattern(name, pattern, n, n); err != nil {
		return err
	}
	for i, start := range pattern.Start[:n] {
		if start < pattern.Start[i+1] && int(pattern.Index[start]) < i {
			return check.BadInput("%s has the entry (%d, %d), but must list only the upper triangle", name, i, pattern.Index[start])
		}
	}
	return nil
}
