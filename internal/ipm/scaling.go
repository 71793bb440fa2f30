package ipm

import "github.com/optmath/optmath/internal/kernel"

// scale chooses units for the objective and for each constraint from their slopes at
// the start (§3.8), and differentiates the model there. Unlike the paper it also scales
// a faint objective up, or the first barrier would drown it.
func (m *model) scale(v []float64) (finite bool) {
	const steepest, mostFactor = 100, 1e8
	m.objectiveScale = 1
	fill(m.rowScale, 1)
	if !m.differentiate(v) {
		return false
	}
	slope := kernel.MaxAbs(m.gradient)
	if slope > steepest {
		m.objectiveScale = max(steepest/slope, 1/mostFactor)
	} else if slope < 1 {
		m.curve(v, 1, make([]float64, m.m))
		size := max(slope, kernel.MaxAbs(m.matrix.Hessian.Value))
		if m.flat = size == 0; !m.flat {
			m.objectiveScale = min(max(1/size, 1), mostFactor)
		}
	}
	for i := range m.rowScale {
		_, entries := m.matrix.Jacobian.Row(i)
		for _, entry := range entries {
			if size := max(entry, -entry); size > steepest {
				m.rowScale[i] = min(m.rowScale[i], max(steepest/size, 1/mostFactor))
			}
		}
	}
	m.scaleDerivatives()
	return true
}
