package judge

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
)

// examination is the work on one verdict. Its long vectors have an entry for each
// variable, and then one for each constraint.
type examination struct {
	*Judge
	Verdict
	ctx  context.Context
	n, m int

	// here is the point under judgement, or a lower one within the tolerance of it.
	here  *trial
	moved bool

	// The working set: the constraints and bounds that are taken to hold as equations,
	// and those that are active without a clear multiplier.
	tight, loose []int
	held         []bool // by variable; nil without bounds
	looseBounds  []int
	system       system
	effort       effort // with which it was factored

	conditions
	errors   Errors // at the point under judgement, once measured
	measured bool
	// farErrors are those at the last stop of a walk.
	farErrors Errors

	// What the Newton step has shown.
	regular  bool      // whether the Hessian passed its probe
	unstable direction // the probe that it failed
	sharp    bool      // whether f rises along it as from a kink or a pole
	// unexplained says that the step is beyond the tolerance, in x and in f, and its end could not be compared.
	unexplained bool
	wrongSlope  bool // whether values and slopes disagree along it
	// underflowed says that the slope is 0 only because it has faded away.
	underflowed bool
}

// trial is a point with multipliers, and what is left there of the working set's equations.
type trial struct {
	Point
	lambda   []float64
	residual []float64 // ∇L in the free variables, then the tight constraints' values
}

// workspace is the memory of a judge.
type workspace struct {
	examination examination
	vectors     [][]float64
	block       []float64
	used        int
	trials      [aside + 1]trial
	dense       dense
	krylov      krylov
	factored    *factored

	hurried     bool // whether the last verdict was only a step along the way
	unchanged   bool // whether it was so short a Newton step that the Hessian is still the same
	lookingBack bool // whether this judge serves another
}

// The trial points.
const (
	given   = iota
	stepped // the end of the Newton step
	probed  // the latest of a probe or a walk
	lowest  // of a walk
	aside   // a lower one within the tolerance
)

// Lend offers memory that a verdict may overwrite: a vector, and perhaps a Hessian,
// which also says that a matrix is affordable.
func (j *Judge) Lend(vector []float64, hessian *deriv.Hessian) {
	j.workspace = borrowWorkspace(len(vector))
	j.vectors, j.dense.lent = append(j.vectors, vector), hessian
}

// Release ends any loan, and the last verdict. It leaves the workspace to a later run, since making one is a tenth of a tiny run.
func (j *Judge) Release() {
	if w := j.workspace; w != nil {
		clear(w.vectors)
		*w, j.workspace = workspace{vectors: w.vectors[:0], block: w.block}, nil
		spareWorkspaces.Put(w)
	}
}

// borrowWorkspace returns a workspace for vectors of a size. Short ones come from one block, which is kept.
func borrowWorkspace(size int) *workspace {
	const vectorsAtOnce, shortVector = 16, 1024
	w := spareWorkspaces.Get().(*workspace)
	if size < shortVector {
		w.block = slices.Grow(w.block[:0], vectorsAtOnce*size)
		for k := range vectorsAtOnce {
			w.vectors = append(w.vectors, w.block[k*size:(k+1)*size:(k+1)*size])
		}
	}
	return w
}

var spareWorkspaces = sync.Pool{New: func() any { return new(workspace) }}

func (j *Judge) begin(ctx context.Context, at *Point, lambda []float64) *examination {
	if j.workspace == nil {
		j.workspace = borrowWorkspace(len(at.X) + len(at.Values))
	}
	e := &j.examination
	*e = examination{
		Judge: j, ctx: ctx, n: len(at.X), m: len(at.Values), here: &j.trials[given],
		tight: e.tight[:0], loose: e.loose[:0], held: e.held, looseBounds: e.looseBounds[:0],
	}
	j.used, e.Kind = 0, optmath.Inconclusive
	*e.here = trial{Point: *at}
	for k := stepped; k <= aside; k++ {
		j.trials[k].X = nil
	}
	if e.m > 0 {
		e.here.lambda = e.vector()[:e.m]
		clear(e.here.lambda)
		copy(e.here.lambda, lambda)
	}
	if e.system = j.dense.reset(e); e.matrixFree() {
		e.system = j.krylov.reset(e)
	} else if j.Sparse != nil && e.n > alwaysDense {
		e.system = e.sparseSystem().reset(e)
	}
	j.unchanged = false
	return e
}

func (e *examination) sparseSystem() *factored {
	if e.factored == nil {
		e.factored = new(factored)
	}
	return e.factored
}

const smallestNormal = 0x1p-1022

// vector returns a long vector with any contents. It is in use until the next verdict,
// or until used is set back.
func (e *examination) vector() []float64 {
	if e.used == len(e.vectors) {
		e.vectors = append(e.vectors, make([]float64, e.n+e.m))
	}
	e.used++
	return e.vectors[e.used-1]
}

// release takes back the vectors handed out since used had the given value.
func (e *examination) release(used int) { e.used = used }

func (e *examination) bounded() bool { return e.Bounds.Lower != nil || e.Bounds.Upper != nil }

// trialAt returns one of the trial points, with its vectors.
func (e *examination) trialAt(which int) *trial {
	t := &e.trials[which]
	if t.X == nil {
		e.furnish(t, e.vector())
	}
	return t
}

// furnish gives a trial its vectors. The first holds x and the multipliers.
func (e *examination) furnish(t *trial, first []float64) {
	second := e.vector()
	t.X, t.lambda, t.Grad, t.Values = first[:e.n], first[e.n:], second[:e.n], second[e.n:]
	if t.residual = t.Grad; e.m > 0 || e.bounded() {
		t.residual = e.vector()
	}
}

// place moves a trial to from + scale·step, within the bounds, and reports whether all is finite there.
func (e *examination) place(t, from *trial, scale float64, step []float64) bool {
	kernel.AddScaledTo(t.X, from.X, scale, step[:e.n])
	if e.m > 0 {
		kernel.AddScaledTo(t.lambda, from.lambda, scale, step[e.n:])
	}
	return e.evaluate(t)
}

func (e *examination) evaluate(t *trial) bool {
	e.Bounds.Project(t.X)
	if t.F = math.NaN(); !kernel.AllFinite(t.X) || !e.Evaluate(&t.Point) {
		return false
	}
	e.findResidual(t)
	return true
}

func (e *examination) findResidual(t *trial) {
	if e.m == 0 && !e.bounded() {
		t.residual = t.Grad
		return
	}
	if t.residual == nil {
		t.residual = e.vector()
	}
	t.lagrangianGradient(t.residual[:e.n])
	e.dropHeld(t.residual)
	clear(t.residual[e.n:])
	for _, i := range e.tight {
		t.residual[e.n+i] = t.Values[i]
	}
}

func (t *trial) lagrangianGradient(dst []float64) {
	copy(dst, t.Grad)
	for i, multiplier := range t.lambda {
		if multiplier != 0 {
			columns, slopes := t.Jacobian.Row(i)
			kernel.SparseAddScaled(dst, multiplier, columns, slopes)
		}
	}
}

func (e *examination) isHeld(j int) bool { return e.held != nil && e.held[j] }

func (e *examination) dropHeld(v []float64) {
	for j, held := range e.held {
		if held {
			v[j] = 0
		}
	}
}

// violation is how far constraint i is from holding at a trial.
func (e *examination) violation(t *trial, i int) float64 {
	if e.Constraints[i].Equality {
		return math.Abs(t.Values[i])
	}
	return max(t.Values[i], 0)
}

// natural is a length to search over where nothing tells the scale of x[j]. A search
// both shrinks and grows it, so it sets no limit.
func (e *examination) natural(j int) float64 { return max(math.Abs(e.here.X[j]), 1) }

// digits is the size to which the rounding of x[j] is relative. It is never 0.
func (e *examination) digits(x float64, j int) float64 {
	if x != 0 {
		return math.Abs(x)
	}
	return cmp.Or(e.length(j), 1)
}

// travelled is how far x[j] has come, which depends on neither its unit nor its origin. It is
// the natural length of one that has not moved.
func (e *examination) travelled(j int) float64 {
	return cmp.Or(math.Abs(e.here.X[j]-e.Start[j]), e.natural(j))
}

// naturalSize returns the largest entry of v, in natural lengths.
func (e *examination) naturalSize(v []float64) (size float64) {
	for j, entry := range v[:e.n] {
		size = max(size, math.Abs(entry)/e.natural(j))
	}
	return size
}

// measureErrors returns the errors at the point under judgement. That is dear for a
// callback, so it waits until a verdict depends on them.
func (e *examination) measureErrors() *Errors {
	if !e.measured {
		e.errors, e.measured = Errors{Values: make([]float64, e.m), Grad: make([]float64, e.n)}, true
		e.Rounding(&e.errors, &e.trials[given].Point, e.here.lambda)
	}
	return &e.errors
}

// valueRounding is the error in constraint i at a trial: what was measured, and what
// rounding x does.
func (e *examination) valueRounding(t *trial, i int) float64 {
	columns, slopes := t.Jacobian.Row(i)
	rounding := smallestNormal // below it, numbers lose their digits
	for k, j := range columns {
		rounding += math.Abs(Roundoff * slopes[k] * t.X[j])
	}
	if e.measured {
		return rounding + e.errors.Values[i]
	}
	return rounding
}
