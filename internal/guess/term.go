// Package guess draws random values for the parameters of a curve, in the data's own scales.
//
// The formula shows those scales. Terms that are added have like sizes, the argument of
// exp or sin is a modest number, and what is subtracted from a column lies within its range.
// So the draws follow the data into any units, and take in constants such as Boltzmann's.
package guess

import (
	"math"
	"slices"
)

// Kind is what a [Term] does.
type Kind int

// The kinds from Exponential on apply Func to their operands.
const (
	Constant    Kind = iota
	Column           // of the data
	Parameter        // the one numbered Index
	Sum              // of the operands
	Product          // Π Operands[i]^Powers[i]
	Power            // Operands[0]^Operands[1]
	Exponential      // exp
	Periodic         // such as sin
	Homogeneous      // abs, max and min, whose value has the units of their operands
	Other            // any other function, whose operands are plain numbers
)

// Term is a formula, or a part of one.
type Term struct {
	Kind     Kind
	Value    float64
	Column   []float64
	Index    int
	Operands []*Term
	Powers   []float64
	Func     func(u, v float64) float64
}

// values holds a term's value at each of the few rows that a draw looks at.
type values [sampleRows]float64

const sampleRows = 8

func filled(v float64) (all values) {
	for i := range all {
		all[i] = v
	}
	return all
}

func (v *values) spread() float64 { return slices.Max(v[:]) - slices.Min(v[:]) }

func (v *values) add(other values) {
	for i := range v {
		v[i] += other[i]
	}
}

func (v *values) multiply(other values, power float64) {
	for i := range v {
		switch power {
		case 1:
			v[i] *= other[i]
		case -1:
			v[i] /= other[i]
		default:
			v[i] *= math.Pow(other[i], power)
		}
	}
}

// varies reports whether the term differs from row to row.
func (t *Term) varies() bool {
	return t.Kind == Column || slices.ContainsFunc(t.Operands, (*Term).varies)
}

// parameters appends those that occur in the term, once each.
func (t *Term) parameters(list []int) []int {
	if t.Kind == Parameter && !slices.Contains(list, t.Index) {
		list = append(list, t.Index)
	}
	for _, o := range t.Operands {
		list = o.parameters(list)
	}
	return list
}

// Columns appends those that occur in the term.
func (t *Term) Columns(list [][]float64) [][]float64 {
	if t.Kind == Column && !slices.ContainsFunc(list, func(c []float64) bool { return &c[0] == &t.Column[0] }) {
		list = append(list, t.Column)
	}
	for _, o := range t.Operands {
		list = o.Columns(list)
	}
	return list
}

// Groups lists the parameters of each term of the outermost sum that has several terms with data.
func (t *Term) Groups() (groups [][]int) {
	for _, o := range t.Operands {
		if !o.varies() {
			continue
		}
		if inner := o.Groups(); len(inner) > 1 {
			groups = append(groups, inner...)
		} else if own := o.parameters(nil); t.Kind == Sum && len(own) > 0 {
			groups = append(groups, own)
		}
	}
	return groups
}

// Waves reports whether a parameter may be a frequency.
func (t *Term) Waves() bool {
	return t.Kind == Periodic && t.varies() && len(t.parameters(nil)) > 0 || slices.ContainsFunc(t.Operands, (*Term).Waves)
}
