package optmath

import (
	"errors"
	"fmt"
)

// Status says how a run ended.
type Status string

// Only Converged and Stopped come with a nil error.
const (
	Converged      Status = "converged"       // the answer passed its check
	Stopped        Status = "stopped"         // the requested steps were taken
	IterationLimit Status = "iteration_limit" // the iterations ran out first
	Stalled        Status = "stalled"         // no progress is possible, and the check fails
	Diverged       Status = "diverged"        // the iterates overflowed or climbed away
	Infeasible     Status = "infeasible"      // no point satisfies the constraints
	Unbounded      Status = "unbounded"       // the objective falls without limit
	NotConvex      Status = "not_convex"      // the method needs a convex problem
	NotSatisfied   Status = "not_satisfied"   // the KKT conditions fail
	Canceled       Status = "canceled"        // the context ended
)

// The sentinel errors, for [errors.Is]. All but ErrBadInput match a [Status].
var (
	ErrBadInput       = errors.New("bad input")
	ErrIterationLimit = errors.New("iteration limit")
	ErrStalled        = errors.New("stalled")
	ErrDiverged       = errors.New("diverged")
	ErrInfeasible     = errors.New("infeasible")
	ErrUnbounded      = errors.New("unbounded")
	ErrNotConvex      = errors.New("not convex")
	ErrNotSatisfied   = errors.New("not satisfied")
	ErrCanceled       = errors.New("canceled")
)

var sentinels = map[Status]error{
	IterationLimit: ErrIterationLimit,
	Stalled:        ErrStalled,
	Diverged:       ErrDiverged,
	Infeasible:     ErrInfeasible,
	Unbounded:      ErrUnbounded,
	NotConvex:      ErrNotConvex,
	NotSatisfied:   ErrNotSatisfied,
	Canceled:       ErrCanceled,
}

// Outcome is the part of a result that every solver reports.
type Outcome struct {
	Status     Status `json:"status"`
	Message    string `json:"message"` // the evidence for Status, in plain words
	Iterations int    `json:"iterations"`
	// Proved says that Infeasible or Unbounded rests on a certificate that was
	// checked as a proof, and not only on what the run saw.
	Proved bool `json:"proved"`
}

// Err returns nil if the run converged or stopped as asked, and otherwise the
// status's sentinel error with the message.
func (o Outcome) Err() error {
	if sentinel, failed := sentinels[o.Status]; failed {
		return fmt.Errorf("%w: %s", sentinel, o.Message)
	}
	return nil
}

// Result is where a minimization ended. X, F and Gradient belong to one point.
type Result struct {
	Outcome
	X        []float64
	F        float64
	Gradient []float64
	// Kind is Minimum if the curvature proves a strict one, and otherwise Inconclusive.
	// It is empty if the point was not judged.
	Kind        PointKind
	Evaluations Evaluations
	// InverseHessian is the last estimate of BFGS, DFP or SR1, for up to 100 variables.
	InverseHessian [][]float64 `json:"inverse_hessian,omitempty"`
}

// Evaluations counts the calls of a [Function]. A call of FuncGrad counts as
// one of Func and one of Grad.
type Evaluations struct {
	Func    int `json:"func"`
	Grad    int `json:"grad"`
	Hess    int `json:"hess"`
	HessVec int `json:"hess_vec"`
}
