package nlp

import (
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/run"
)

// Job is a model with the limits and the observer of one run.
type Job struct {
	*run.Monitor
	*Model
}

// Candidate is where a method ended. Multipliers that are nil get fitted.
type Candidate struct {
	At     *Point
	Lambda []float64
	End    Ending
	// Verdict is the judge's, if the method has asked it already.
	Verdict *judge.Verdict
}

// Ending is why a method ended.
type Ending int

// Only the judge turns an ending into a verdict.
const (
	Settled    Ending = iota // it has nothing more to gain
	Exhausted                // out of iterations or time
	Infeasible               // the judge found a local minimum of the violation
)
