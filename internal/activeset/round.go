package activeset

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/internal/run"
)

// bounds returns the interval of constraint i.
func (p *Problem) bounds(i int) (lower, upper float64) {
	if i < p.A.Rows {
		return p.Rows.At(i)
	}
	return p.Vars.At(i - p.A.Rows)
}

// bound returns the side of its interval at which m is held.
func (p *Problem) bound(m member) float64 {
	lower, upper := p.bounds(m.index)
	if m.side > 0 {
		return upper
	}
	return lower
}

func (s *Solver) boundsCross() bool {
	for i := range s.normals.Rows {
		if run.Crossed(s.problem.bounds(i)) {
			return true
		}
	}
	return false
}

func (s *Solver) newMember(index int, side float64) member {
	lower, upper := s.problem.bounds(index)
	return member{index: index, side: side, equality: lower == upper}
}

// transform finds the constraints' unit normals in y: the rows of AU⁻¹ and U⁻¹.
func (s *Solver) transform() {
	a, rows := s.problem.A, s.normals
	ldl.InvertUpperTrans(s.inverse, s.cholesky.U)
	for i := range s.inverse.Rows {
		for j, entry := range s.inverse.Row(i)[:i] {
			s.inverse.Row(j)[i], s.inverse.Row(i)[j] = entry, 0
		}
	}
	rows.Rows = a.Rows
	clear(rows.Data[:a.Rows*rows.Stride])
	if a.Rows > 0 {
		kernel.AddProduct(rows, 1, a, s.inverse)
	}
	copy(s.normals.Data[a.Rows*rows.Stride:], s.inverse.Data)
	for i := range s.normals.Rows {
		normal := s.normals.Row(i)
		s.scale[i] = 1
		if length := kernel.Norm(normal); length > 0 {
			s.scale[i] = 1 / length
			kernel.Scale(normal, s.scale[i], normal)
		}
	}
}

// guessWorkingSet starts from the equalities and the constraints that were
// active before, as far as they are independent.
func (s *Solver) guessWorkingSet(warm []float64) {
	const clearlyIndependent = 1e-6
	try := func(m member) {
		if s.MayGuess != nil && !s.MayGuess() {
			return
		}
		if length := s.splitNormal(m); length > clearlyIndependent && !math.IsInf(s.problem.bound(m), 0) {
			s.admit(m, length)
		}
	}
	for i := range s.normals.Rows {
		if m := s.newMember(i, 1); m.equality {
			try(m)
		}
	}
	for i := range min(len(warm), s.normals.Rows) {
		if m := s.newMember(i, math.Copysign(1, warm[i])); warm[i] != 0 && !m.equality {
			try(m)
		}
	}
}

// recentre starts a round: it moves the origin of y to X.
func (s *Solver) recentre() {
	p, m := &s.problem, s.problem.A.Rows
	copy(s.residual, p.Q)
	clear(s.values)
	if kernel.MaxAbs(s.X) > 0 || kernel.MaxAbs(s.Multipliers) > 0 {
		kernel.MulVec(s.outside, p.P, s.X)
		kernel.AddScaled(s.residual, 1, s.outside)
		kernel.AddTransVec(s.residual, 1, p.A, s.Multipliers[:m])
		kernel.AddScaled(s.residual, 1, s.Multipliers[m:])
		kernel.MulVec(s.values[:m], p.A, s.X)
		copy(s.values[m:], s.X)
	}
	kernel.MulTransVec(s.gradient, s.inverse, s.residual)
	for i := range s.normals.Rows {
		s.watch(i)
	}
	for _, m := range s.working {
		s.ignore(m.index)
	}
}

// minimizeOnWorkingSet moves y to the minimum with every member active, and
// drops members until no multiplier is negative there.
func (s *Solver) minimizeOnWorkingSet() {
	for {
		k := len(s.working)
		targets, pull := s.rates[:k], s.coordinates[:k]
		for i, m := range s.working {
			targets[i] = m.side * (s.problem.bound(m) - s.values[m.index]) * s.scale[m.index]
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
		kernel.AddScaled(s.gradient, -m.side*m.multiplier, s.normals.Row(m.index))
		s.drop(worst)
	}
}

// applyCorrection ends a round: it carries y and the multipliers back to the
// original problem.
func (s *Solver) applyCorrection(status Status) {
	kernel.MulVec(s.outside, s.inverse, s.y)
	kernel.AddScaled(s.X, 1, s.outside)
	if status == Infeasible {
		return
	}
	s.storeMultipliers(s.Multipliers)
	for _, m := range s.working {
		if variable := m.index - s.problem.A.Rows; variable >= 0 {
			s.X[variable] = s.problem.bound(m)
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
	return diagonalSpread(&s.cholesky.U, len(s.X)) * diagonalSpread(&s.basis.r, s.basis.size)
}

// diagonalSpread is the ratio of the extremes of a factor's first diagonal entries.
func diagonalSpread(factor *kernel.Matrix, size int) float64 {
	least, most := math.Inf(1), 0.0
	for i := range size {
		entry := math.Abs(factor.Data[i*factor.Stride+i])
		least, most = min(least, entry), max(most, entry)
	}
	return max(most/least, 1)
}

// termSize is the size of the terms in the violation of m, measured in y.
func (s *Solver) termSize(m member) float64 {
	size := math.Abs(s.problem.bound(m))
	if m.index < s.problem.A.Rows {
		for j, a := range s.problem.A.Row(m.index) {
			size += math.Abs(a * s.X[j])
		}
	}
	return size*s.scale[m.index] + s.reach
}
