package optmath

// DefaultMaxMemory is the default of [Settings.MaxMemory], in bytes.
const DefaultMaxMemory int64 = 4e9

// Settings controls a run. A zero field takes the solver's default.
type Settings struct {
	// Tolerance is the relative accuracy at which an answer counts as
	// converged. Each solver documents what it measures.
	Tolerance float64
	// MaxIterations ends a run that has not converged.
	MaxIterations int
	// MaxEvaluations, if positive, ends a minimization after so many calls of the
	// objective, with the status IterationLimit.
	MaxEvaluations int
	// MaxMemory is the most bytes that a dense matrix may take. A problem that
	// needs more is refused before the work starts.
	MaxMemory int64
	// Observer is called with the starting point and after each iteration, on
	// the caller's goroutine.
	Observer func(Iteration)
}

// Iteration is what an observer sees. Its slices are the solver's own: copy
// them to keep them, and do not modify them. A field that has no meaning for a
// method is zero.
type Iteration struct {
	Index    int // 0 at the starting point
	X        []float64
	F        float64
	Gradient []float64

	GradNorm      float64 // of f, or of the Lagrangian where there are constraints
	StepLength    float64 // the distance from the previous point
	Rate          float64 // the learning rate, or the multiple of the search direction taken
	Infeasibility float64 // the largest constraint violation
	Gap           float64 // the relative duality gap
	Mu            float64 // the weight of the barrier, in an interior-point method
	Validation    float64 // the loss on held-out samples
	Note          string  // what a safeguard did in this iteration, if anything
	Method        string  // the one that took this step, where the solver can choose it

	// The rest is what a textbook's table shows of the step that led here.

	Direction      []float64   // nil at the start, and for a step of the stopping test
	Beta           float64     // the share of the last direction in this one
	Radius, Ratio  float64     // of a trust region, and of the actual to the predicted change in f
	StepKind       string      // the dogleg's "Cauchy", "dogleg" or "Newton"
	InverseHessian [][]float64 // the estimate that gave the direction, for up to 100 variables
	Bracket        [2]float64  // the interval that holds a minimum
}
