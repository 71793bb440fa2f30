package firstorder

import (
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
)

// Diagnosis sets what a run of a [Descent] did beside what theory predicts for a
// quadratic with the same curvature. A figure that is not known is NaN.
type Diagnosis struct {
	// Flattest and Steepest are the extreme eigenvalues of the Hessian, with any
	// weight decay, at the lowest point of the run.
	Flattest, Steepest float64
	// Condition is κ = Steepest/Flattest, if both are positive.
	Condition float64

	// Rate is the highest learning rate of the run. Above StableRate, which is
	// 2/Steepest for plain descent, errors grow. Adaptive rules have no such bound.
	Rate, StableRate float64

	// Measured is the factor by which a step shrank the gradient late in the run,
	// and Predicted what the rule and its rate give at this curvature. Best is
	// plain descent's at its best rate, (κ − 1)/(κ + 1).
	Measured, Predicted, Best float64

	// Variable is the index of the one that turned back most often: Turns times
	// in the Steps that were taken before rounding took over.
	Variable, Turns, Steps int
}

// Unstable reports whether the rate was too high for the curvature.
func (d Diagnosis) Unstable() bool { return d.Rate > d.StableRate }

// Oscillates reports whether some variable kept swinging to and fro.
func (d Diagnosis) Oscillates() bool {
	const fewestTurns = 3
	return d.Turns >= fewestTurns
}

// Watcher follows one run of a [Descent] in order to diagnose it. Pass its
// Observe as the run's observer, then call Diagnose.
type Watcher struct {
	x0, x, heading, lowestX []float64
	turns                   []int
	lowestF, topRate        float64

	// The contraction is measured from older to latest, over at least the second
	// half of the steps.
	first, older, newer, latest mark
	settled                     bool
}

type mark struct {
	step int
	norm float64
}

// Observe records an iteration, in memory that does not grow with the run.
func (w *Watcher) Observe(it optmath.Iteration) {
	const roundingLevel = 1e-12 // of the first gradient
	now := mark{it.Index, it.GradNorm}
	if w.x == nil {
		w.x0, w.x, w.lowestX, w.lowestF = slices.Clone(it.X), slices.Clone(it.X), slices.Clone(it.X), it.F
		w.heading, w.turns = make([]float64, len(it.X)), make([]int, len(it.X))
		w.first, w.older, w.newer, w.latest = now, now, now, now
		return
	}
	w.topRate = max(w.topRate, it.Rate)
	if it.F <= w.lowestF {
		w.lowestF = it.F
		copy(w.lowestX, it.X)
	}
	if w.settled {
		return
	}
	w.countTurns(it.X)
	if now.step-w.first.step >= 2*(w.newer.step-w.first.step) {
		w.older, w.newer = w.newer, now
	}
	w.latest, w.settled = now, now.norm <= roundingLevel*w.first.norm
}

func (w *Watcher) countTurns(x []float64) {
	for i, now := range x {
		if now == w.x[i] {
			continue
		}
		heading := math.Copysign(1, now-w.x[i])
		if heading == -w.heading[i] {
			w.turns[i]++
		}
		w.x[i], w.heading[i] = now, heading
	}
}

// Diagnose explains the run of d on f that was observed.
func (w *Watcher) Diagnose(ctx context.Context, d Descent, f optmath.Function) (Diagnosis, error) {
	objective, lowest, err := deriv.NewObjective(f, w.x0)
	if err != nil {
		return Diagnosis{}, err
	}
	copy(lowest.X, w.lowestX)
	objective.Evaluate(&lowest)

	unknown, turns := math.NaN(), slices.Max(w.turns)
	found := Diagnosis{
		Rate: w.topRate, Condition: unknown, StableRate: unknown, Measured: unknown, Predicted: unknown, Best: unknown,
		Variable: slices.Index(w.turns, turns), Turns: turns, Steps: w.latest.step - w.first.step,
	}
	if steps := w.latest.step - w.older.step; steps > 0 {
		found.Measured = math.Pow(w.latest.norm/w.older.norm, 1/float64(steps))
	}
	found.Flattest, found.Steepest = extremeCurvatures(ctx, objective, &lowest)
	found.predict(d.withDefaults())
	return found, nil
}

func (d *Diagnosis) predict(descent Descent) {
	ball, linear := asHeavyBall(descent.Rule)
	d.Flattest, d.Steepest = d.Flattest+ball.decay, d.Steepest+ball.decay
	if d.Flattest > 0 {
		d.Condition = d.Steepest / d.Flattest
		d.Best = (d.Condition - 1) / (d.Condition + 1)
	}
	if !linear || descent.LineSearch != FixedRate {
		return
	}
	if descent.Schedule == nil {
		d.Rate = ball.rate // even if the first step overflowed
	}
	if d.Steepest > 0 {
		d.StableRate = ball.stableRate(d.Steepest)
	}
	if d.Flattest > 0 && descent.Schedule == nil && descent.Clip == 0 {
		d.Predicted = max(ball.contraction(d.Flattest), ball.contraction(d.Steepest))
	}
}
