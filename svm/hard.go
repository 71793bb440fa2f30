package svm

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/internal/run"
	"github.com/optmath/optmath/sparse"
)

// hardMargin minimizes ½‖w‖² subject to yᵢ(w·xᵢ + b) ≥ 1. The hinge is an exact
// penalty: once C passes the largest multiplier, the soft margin has the same
// solution. So C grows until the gap closes, or the classes are proved to overlap.
func (s *pairSolver) hardMargin(ctx context.Context, m *Machine, monitor run.Monitor) (best *proof, err error) {
	const growth, mostTries, tighter = 1e3, 10, 4
	const evidence = "the relative duality gap %.2g is %s the tolerance %.2g"
	soft := monitor
	soft.Tolerance /= tighter
	cost := min(growth/s.typicalSquare(), largestMagnitude)
	for range mostTries {
		p := newProblem(s.y, cost, cost, !s.NoIntercept)
		best, _, _ = s.softMargin(ctx, p, &soft) // only its two bounds count
		monitor.Iterations = soft.Iterations
		separated := best.separate()
		if gap := best.relativeGap(); gap <= monitor.Tolerance {
			m.Outcome, err = monitor.Finish(optmath.Converged, evidence, gap, "within", monitor.Tolerance)
			return best, err
		}
		if !separated && s.proveOverlap(ctx, m, best) {
			return best, m.Err()
		}
		// The multipliers add up to ‖w‖², so this C is more than enough.
		enough := 4 * best.primal
		if monitor.Exhausted() || cost >= enough {
			break
		}
		cost = min(growth*cost, enough, largestMagnitude)
	}
	if monitor.Exhausted() {
		m.Outcome, err = monitor.GiveUp(evidence, best.relativeGap(), "above", monitor.Tolerance)
	} else {
		m.Outcome, err = monitor.Finish(optmath.Stalled, evidence+"; if there is a margin, it is too narrow for float64, so give a finite Options.C",
			best.relativeGap(), "above", monitor.Tolerance)
	}
	return best, err
}

// typicalSquare returns about the mean of K(x, x), whose reciprocal is the unit of C.
func (s *pairSolver) typicalSquare() float64 {
	square := kernel.Sum(s.x.SquaredNorms()) / float64(s.x.Rows)
	if !s.linear() {
		square = math.Pow(s.Gamma*square+s.Coef0, float64(s.Degree))
	}
	return max(square, 1/largestMagnitude)
}

// separate turns a soft margin's proof into a hard one's. It centres and scales
// the hyperplane so that the nearest samples have the margin 1. If it does not
// separate the classes, the primal is +Inf. The dual holds as it is.
func (p *proof) separate() bool {
	positive, negative := math.Inf(1), math.Inf(1) // each class's least yᵢ·w·xᵢ
	for i, score := range p.scores {
		if p.y[i] > 0 {
			positive = min(positive, score)
		} else {
			negative = min(negative, -score)
		}
	}
	margin, b := min(positive, negative), 0.0
	if p.intercept {
		margin, b = (positive+negative)/2, (negative-positive)/2
	}
	if margin -= rounding * math.Abs(b); !(margin > 0) {
		p.primal = math.Inf(1)
		return false
	}
	kernel.Scale(p.w, 1/margin, p.w)
	p.b, p.squaredNorm = b/margin, p.squaredNorm/margin/margin
	p.primal = p.squaredNorm / 2
	return true
}

// proveOverlap looks for samples that no boundary separates. If it finds some, the machine is infeasible.
func (s *pairSolver) proveOverlap(ctx context.Context, m *Machine, best *proof) bool {
	outcome := optmath.Outcome{Status: optmath.Infeasible, Proved: true, Message: "two equal rows have different classes"}
	conflict := s.opposedTwins()
	if conflict == nil && s.linear() {
		conflict, outcome.Proved = s.inseparable(ctx, best.a)
		outcome.Message = "the classes overlap, so no boundary separates them"
	}
	for _, k := range conflict {
		m.Conflict = append(m.Conflict, s.members[k])
	}
	if conflict != nil {
		outcome.Message += "; a hard margin does not exist, and a finite Options.C allows violations"
		m.Outcome = outcome
	}
	return conflict != nil
}

// opposedTwins returns the places of two equal samples with opposite labels, or nil.
func (s *pairSolver) opposedTwins() []int {
	first := map[string]int{}
	var key []byte
	for k, i := range s.members {
		index, value := s.given.Row(i)
		key = key[:0]
		for e, v := range value {
			if v != 0 {
				key = binary.LittleEndian.AppendUint64(binary.AppendUvarint(key, uint64(rows.Column(index, e))), math.Float64bits(v))
			}
		}
		if twin, seen := first[string(key)]; !seen {
			first[string(key)] = k
		} else if s.y[twin] != s.y[k] {
			return []int{twin, k}
		}
	}
	return nil
}

// inseparable asks a linear program whether yᵢ(w·xᵢ + b) ≥ 1 can hold for the
// support vectors. It starts with a few of them, which are mostly enough.
func (s *pairSolver) inseparable(ctx context.Context, a []float64) (conflict []int, proved bool) {
	const rowsPerUnknown, growth = 4, 8
	var support []int
	for k, multiplier := range a {
		if multiplier != 0 {
			support = append(support, k)
		}
	}
	for wanted := rowsPerUnknown * (s.x.Cols + 1); len(support) > 0 && ctx.Err() == nil; wanted *= growth {
		chosen := make([]int, min(wanted, len(support)))
		for k := range chosen {
			chosen[k] = support[k*len(support)/len(chosen)]
		}
		options := &constrained.QPOptions{Method: constrained.InteriorPoint, Settings: optmath.Settings{MaxMemory: s.MaxMemory}}
		if solution, _ := constrained.SolveQP(ctx, s.separation(chosen), options); solution != nil && solution.Status == optmath.Infeasible {
			for _, row := range solution.Conflict {
				if row < len(chosen) {
					conflict = append(conflict, chosen[row])
				}
			}
			return conflict, solution.Proved
		}
		if len(chosen) == len(support) {
			break
		}
	}
	return nil, false
}

// separation returns the constraints of some samples. They are the user's own
// numbers where possible, so that the proof is not about a rounded copy.
func (s *pairSolver) separation(chosen []int) constrained.QP {
	x := s.trainer.x
	if !s.expanded {
		x = s.given
	}
	samples := make([]int, len(chosen))
	for k, place := range chosen {
		samples[k] = s.members[place]
	}
	x, _ = x.Subset(samples).Compact()
	a := &sparse.CSR{Rows: x.Rows, Cols: x.Cols + 1, Start: []int{0}}
	bounds := optmath.Bounds{Lower: make([]float64, x.Rows)}
	for k, place := range chosen {
		index, value := x.Row(k)
		for e, v := range value {
			a.Index, a.Value = append(a.Index, int32(rows.Column(index, e))), append(a.Value, s.y[place]*v)
		}
		if !s.NoIntercept {
			a.Index, a.Value = append(a.Index, int32(x.Cols)), append(a.Value, s.y[place])
		}
		a.Start, bounds.Lower[k] = append(a.Start, len(a.Index)), 1
	}
	return constrained.QP{Q: make([]float64, a.Cols), A: a, Rows: bounds}
}
