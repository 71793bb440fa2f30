package svm

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/check"
)

// Sample is the part that one training row plays in a model of two classes.
type Sample struct {
	// Alpha is its multiplier, which is 0 unless it is a support vector.
	Alpha float64
	// Decision is w·x + b, and Margin is that times y = ±1: 1 on the margin, and negative on the wrong side.
	Decision, Margin float64
	// Slack is its hinge loss, max(0, 1 − Margin).
	Slack float64
}

// Samples returns one for each of the rows that a model of two classes was
// trained on. A model that was loaded, or trained by [SGD], has no multipliers.
func (m *Model) Samples(ctx context.Context, x mat.Matrix, y []float64) ([]Sample, error) {
	if len(m.Machines) != 1 {
		return nil, check.BadInput("only a model of two classes has one multiplier for each row, and this one has %d", len(m.Classes))
	}
	decisions, err := m.Decision(ctx, x)
	if err != nil {
		return nil, err
	}
	machine, values := &m.Machines[0], decisions.RawMatrix().Data
	if len(y) != len(values) || len(machine.Support) > 0 && machine.Support[len(machine.Support)-1] >= len(y) {
		return nil, check.BadInput("X has %d rows and y has %d, but they must be the rows of training", len(values), len(y))
	}
	samples := make([]Sample, len(y))
	for i, value := range values {
		margin := value
		if y[i] == machine.Negative {
			margin = -value
		} else if y[i] != machine.Positive {
			return nil, check.BadInput("y[%d] is %g, which is not a class of the model", i, y[i])
		}
		samples[i] = Sample{Decision: value, Margin: margin, Slack: max(0, 1-margin)}
	}
	for k, i := range machine.Support {
		samples[i].Alpha = machine.Alpha[k]
	}
	return samples, nil
}
