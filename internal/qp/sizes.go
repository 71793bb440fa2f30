package qp

import (
	"cmp"
	"math"

	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
)

// SetUnits says how large each variable is in the units that a solver works in,
// where the variables are alike. Until then they are taken to be alike as they are.
func (p *Problem) SetUnits(units []float64) {
	if !p.inherited {
		p.units, p.smallest = units, smallest{}
		clear(p.rowUnits)
	}
}

func (p *Problem) unit(j int) float64 {
	if p.units == nil {
		return 1
	}
	return p.units[j]
}

// smallest holds the least sizes that a problem states, in its units. They
// stand in where all the terms of a condition vanish, and are never 0.
type smallest struct {
	length float64 // from the origin to the nearest bound that misses it
	cost   float64 // the least slope of the objective, at that distance
	change float64 // what the two make together, within what a solver can resolve and what a far origin cannot inflate
}

func (p *Problem) smallestNumbers() *smallest {
	if p.smallest.length != 0 {
		return &p.smallest
	}
	var length, cost, steepest, largest float64
	lower := func(least *float64, v float64) {
		if v = math.Abs(v); v > 0 && v <= math.MaxFloat64 && (v < *least || *least == 0) {
			*least = v
		}
	}
	for k := range p.Lower {
		if low, high := math.Abs(p.Lower[k]), math.Abs(p.Upper[k]); low > 0 && low <= math.MaxFloat64 || high > 0 && high <= math.MaxFloat64 {
			unit := p.constraintUnit(k)
			lower(&length, low/unit)
			lower(&length, high/unit)
		}
	}
	for j, q := range p.Q {
		lower(&length, q/(p.Curvature[j]*p.unit(j)))
		lower(&cost, q*p.unit(j))
		steepest = max(steepest, math.Abs(q), p.Curvature[j])
		largest = max(largest, (math.Abs(q)+p.Curvature[j]*p.unit(j))*p.unit(j))
	}
	length = cmp.Or(length, 1)
	if cost == 0 {
		for j, curvature := range p.Curvature {
			lower(&cost, curvature*p.unit(j)*p.unit(j)*length)
		}
	}
	cost = cmp.Or(cost, 1)
	if p.units == nil {
		largest = 0
	}
	p.smallest = smallest{length, cost, min(max(cost*length, 10*negligible*largest), cmp.Or(steepest, 1))}
	return &p.smallest
}

// constraintUnit returns the most that one unit of a variable changes constraint k.
func (p *Problem) constraintUnit(k int) float64 {
	if k >= p.M {
		return p.unit(k - p.M)
	}
	if p.rowUnits[k] == 0 {
		index, coefficients := p.A.Row(k)
		for i, a := range coefficients {
			if a = math.Abs(a) * p.unit(rows.Column(index, i)); a > p.rowUnits[k] {
				p.rowUnits[k] = a
			}
		}
	}
	return p.rowUnits[k]
}

// sizes are what the violation of a constraint is measured against.
type sizes struct {
	terms float64 // their magnitudes, added up
	size  float64 // what a tolerance is relative to
	unit  float64 // as constraintUnit returns it
	least float64 // the smallest length of the problem, in the constraint's terms
}

func (p *Problem) sizesOf(k int, x []float64) (s sizes) {
	widest := 1.0
	if k >= p.M {
		s.terms, s.size = math.Abs(x[k-p.M]), judge.Length(x[k-p.M])
	} else {
		index, coefficients := p.A.Row(k)
		widest = kernel.MaxAbs(coefficients)
		for i, a := range coefficients {
			a, v := math.Abs(a), x[rows.Column(index, i)]
			s.terms, s.size = s.terms+a*math.Abs(v), s.size+a*judge.Length(v)
		}
	}
	s.unit = p.constraintUnit(k)
	s.least = min(s.unit*p.smallestNumbers().length, widest)
	return s
}

// termSize returns the sum of the magnitudes that make up entry i of Mv.
func termSize(m *rows.Matrix, i int, v []float64) (size float64) {
	index, value := m.Row(i)
	if index == nil {
		for j, entry := range value {
			size += math.Abs(entry * v[j])
		}
	}
	for k, j := range index {
		size += math.Abs(value[k] * v[j])
	}
	return size
}
