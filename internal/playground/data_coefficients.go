package playground

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath/internal/report"
)

func largest(values []float64) float64 { return floats.Norm(values, math.Inf(1)) }

// withoutRounding shows as 0 a coefficient whose term is only rounding beside the
// largest term. The sizes are those of what the coefficients multiply.
func withoutRounding(coefficients, sizes []float64) []float64 {
	const rounding = 1e-14
	terms, shown := floats.MulTo(make([]float64, len(sizes)), coefficients, sizes), slices.Clone(coefficients)
	for j, term := range terms {
		if most := largest(terms); math.Abs(term) < rounding*most && !math.IsInf(most, 1) {
			shown[j] = 0
		}
	}
	return shown
}

// describeBoundary adds the rows of a linear classifier.
func (s *sample) describeBoundary(c *Card, suffix string, weights []float64, intercept float64) {
	shown := withoutRounding(append([]float64{intercept}, weights...), []float64{1, largest(s.x), largest(s.y)})
	c.row("", "weights"+suffix, report.Vector(shown[1:]))
	c.row("", "intercept"+suffix, numbers(shown[0])[0])
}
