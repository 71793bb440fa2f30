package ipm

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
)

// note tells the observer what a guard did in this iteration.
func (s *phase) note(text string) {
	if s.monitor.Watched() && !slices.Contains(s.notes, text) {
		s.notes = append(s.notes, text)
	}
}

func (s *phase) observe() {
	if !s.monitor.Watched() {
		return
	}
	if s.shiftedFor > 0 {
		s.note(fmt.Sprintf("Hessian shifted by %.2g", s.lastW))
	}
	main := s
	if s.restoring() {
		main, s.notes = s.outer, slices.Insert(s.notes, 0, "restoration")
	}
	kernel.Scale(s.work[:s.n], 1/s.objectiveScale, s.gradient)
	kernel.Div(s.weights, s.c, s.rowScale)
	it := optmath.Iteration{
		X: s.v[:s.n], F: s.f / s.objectiveScale, Gradient: s.work[:s.n], GradNorm: s.residuals.dual / s.objectiveScale,
		Infeasibility: s.problem.Infeasibility(s.weights), Rate: s.alpha, Mu: s.mu / s.objectiveScale, Note: strings.Join(s.notes, "; "),
	}
	if main.shown != nil {
		it.StepLength = floats.Distance(it.X, main.shown, 2)
	}
	main.shown, main.notes, s.notes = append(main.shown[:0], it.X...), nil, nil
	s.monitor.Observe(it)
}
