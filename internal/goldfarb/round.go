package goldfarb

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// recentre starts a round: it moves the origin of y to X, which for the first is 0.
func (s *Solver) recentre(first bool) {
	p, m := &s.problem, s.problem.A.Rows
	copy(s.residual, p.Q)
	clear(s.values)
	centre := p.Centre
	if !first {
		centre = s.X
		kernel.MulVec(s.outside, p.P, s.X)
		kernel.AddScaled(s.residual, 1, s.outside)
		kernel.AddTransVec(s.residual, 1, p.A, s.Multipliers[:m])
		kernel.AddScaled(s.residual, 1, s.Multipliers[m:])
		kernel.MulVec(s.values[:m], p.A, s.X)
		copy(s.values[m:], s.X)
	}
	for j, d := range p.Proximal {
		s.residual[j] -= d * centre[j]
	}
	kernel.MulVec(s.gradient, s.inverse, s.residual)
	s.watch(0, s.normals.Cols)
	s.shortlist = s.shortlist[:0]
	for _, m := range s.working {
		s.ignore(m.index)
	}
}

// minimizeOnWorkingSet moves y to the minimum with every member active, and
// drops members until no multiplier is negative there.
func (s *Solver) minimizeOnWorkingSet() {
	for len(s.working) > 0 {
		k := len(s.working)
		targets, pull := s.rates[:k], s.coordinates[:k]
		for i, m := range s.working {
			targets[i] = m.side * (s.bound(m) - s.values[m.index]) * s.scale[m.index]
		}
		ldl.SolveUpperTrans(s.basis.triangle(), targets)
		kernel.Scale(s.y, -1, s.gradient)
		s.basis.project(s.y, pull)
		kernel.AddTransVec(s.y, 1, s.basis.span(), targets)
		kernel.AddScaled(pull, -1, targets)
		changes := s.rates[:k]
		s.basis.solve(changes, pull)

		worst, lowest := -1, 0.0
		for i, m := range s.working {
			if multiplier := m.multiplier + changes[i]; multiplier < lowest && !m.equality {
				worst, lowest = i, multiplier
			}
		}
		if worst < 0 {
			for i, change := range changes {
				s.working[i].multiplier += change
			}
			s.reach = max(kernel.MaxAbs(s.gradient), kernel.MaxAbs(s.y))
			return
		}
		m := s.working[worst]
		s.unitNormal(s.outside, m)
		kernel.AddScaled(s.gradient, -m.multiplier, s.outside)
		s.drop(worst)
	}
	kernel.Scale(s.y, -1, s.gradient)
	s.reach = kernel.MaxAbs(s.y)
}

// applyCorrection ends a round: it carries y and the multipliers back to the
// original problem.
func (s *Solver) applyCorrection(status Status) {
	kernel.MulTransVec(s.outside, s.inverse, s.y)
	kernel.AddScaled(s.X, 1, s.outside)
	if status == Infeasible {
		return
	}
	s.storeMultipliers(s.Multipliers)
	for _, m := range s.working {
		if variable := m.index - s.problem.A.Rows; variable >= 0 {
			s.X[variable] = s.bound(m)
		}
	}
}

func (s *Solver) storeMultipliers(dst []float64) {
	clear(dst)
	for _, m := range s.working {
		dst[m.index] = m.side * m.multiplier * s.scale[m.index]
	}
}

// condition estimates by how much the two triangular factors magnify errors.
func (s *Solver) condition() float64 {
	return diagonalSpread(&s.panel, len(s.X)) * diagonalSpread(&s.basis.r, s.basis.size)
}

// diagonalSpread is the ratio of the extremes of a factor's first diagonal entries.
func diagonalSpread(factor *kernel.Matrix, size int) float64 {
	least, most := math.Inf(1), 0.0
	for i := range size {
		entry := math.Abs(factor.At(i, i))
		if entry < least {
			least = entry
		}
		if entry > most {
			most = entry
		}
	}
	return max(most/least, 1)
}

// termSize is the size of the terms in the violation of m, measured in y.
func (s *Solver) termSize(m member) float64 {
	size := math.Abs(s.bound(m))
	if m.index < s.problem.A.Rows {
		for j, a := range s.problem.A.Row(m.index) {
			size += math.Abs(a * s.X[j])
		}
	}
	return size*s.scale[m.index] + s.reach
}
