package firstorder

import (
	"cmp"
	"math"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// stepper is what the two loops share: a rule with its schedule and clipping.
type stepper struct {
	rule     Rule
	schedule Schedule
	clip     float64

	rated       Rated       // nil if the rule is not
	lookAheader LookAheader // likewise
	ahead       []float64
	ownRate     float64 // the rule's rate before the run
	rate        float64 // the rate of the latest step, and 0 before the first
}

func newStepper(rule Rule, schedule Schedule, clip float64, n int) (*stepper, error) {
	if err := cmp.Or(validate(rule), validate(schedule), notNegative("the clipping norm", clip)); err != nil {
		return nil, err
	}
	if picky, ok := rule.(interface{ checkSize(n int) error }); ok {
		if err := picky.checkSize(n); err != nil {
			return nil, err
		}
	}
	s := &stepper{rule: rule, schedule: schedule, clip: clip}
	if s.lookAheader, _ = rule.(LookAheader); s.lookAheader != nil {
		s.ahead = make([]float64, n)
	}
	if s.rated, _ = rule.(Rated); s.rated != nil {
		s.ownRate = s.rated.LearningRate()
	} else if schedule != nil {
		return nil, check.BadInput("a schedule needs a rule with the methods of Rated, which %T lacks", rule)
	}
	return s, nil
}

// begin empties the rule's memory, so that the same input gives the same run.
// Given a state, it restores the memory and x from that. It returns the number
// of steps already taken.
func (s *stepper) begin(x []float64, resume *State) (steps int, err error) {
	stateful, ok := s.rule.(Stateful)
	switch {
	case resume != nil && ok:
		return resume.Steps, resume.Restore(stateful, x)
	case resume != nil:
		return 0, check.BadInput("resuming needs a rule with the methods of Stateful, which %T lacks", s.rule)
	case ok:
		stateful.Memory().forget()
	}
	return 0, nil
}

// end gives the rule its own rate back.
func (s *stepper) end() {
	if s.rated != nil {
		s.rated.SetLearningRate(s.ownRate)
	}
}

// prepare sets the rate of a step, and returns where its gradient is wanted.
func (s *stepper) prepare(step int, x []float64) ([]float64, error) {
	s.rate = s.ownRate
	if s.schedule != nil {
		rate := s.schedule.At(step)
		if rate < 0 || !check.Finite(rate) {
			return nil, check.BadInput("the schedule gives step %d the rate %g, which is negative or not finite", step, rate)
		}
		s.rate = rate
		s.rated.SetLearningRate(rate)
	}
	if s.lookAheader == nil {
		return x, nil
	}
	s.lookAheader.LookAhead(s.ahead, x)
	return s.ahead, nil
}

// update clips grad in place and steps. It refuses a gradient that is not
// finite, and then leaves x and the rule as they were.
func (s *stepper) update(x, grad []float64) (taken bool) {
	if !kernel.AllFinite(grad) {
		return false
	}
	if s.clip > 0 {
		Clip(grad, s.clip)
	}
	s.rule.Step(x, grad)
	return true
}

// farFactor is how many times its starting size a quantity must reach to show
// that a run has diverged.
const farFactor = 10

// reference is where a run began, to measure its end against.
type reference struct {
	f, norm float64
	scale   float64 // of changes in f, which may itself be near 0
}

func newReference(x []float64, f float64, grad []float64) reference {
	norm := kernel.Norm(grad)
	return reference{f: f, norm: norm, scale: max(math.Abs(f), norm*kernel.Norm(x)/2)}
}

func (r reference) farBelow(f float64) bool { return f-r.f > farFactor*r.scale }
