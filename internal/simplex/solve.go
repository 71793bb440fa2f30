package simplex

import (
	"math/big"
	"slices"
)

// Status is how a run ended.
type Status int

// A run is unfinished if it was told to stop.
const (
	Unfinished Status = iota
	Optimal
	Infeasible
	Unbounded
)

// Options controls [Solve].
type Options struct {
	// Proceed is asked before each pivot, with the pivots so far and their work,
	// in products of machine words.
	Proceed func(pivots, work int) bool
	// OnStep, if not nil, sees each tableau with what is to be done to it.
	OnStep func(Step)
}

// Result is where the method ended, and the certificate of its status.
type Result struct {
	Status Status
	Pivots int
	X      []*big.Rat
	// Prices has an entry for each constraint. At an optimum they solve the dual.
	// For an infeasible problem they are the weights of Farkas's proof.
	Prices []*big.Rat
	// Ray is a direction from X along which an unbounded objective falls.
	Ray []*big.Rat
	// Degenerate says that the constraints active at X have dependent normals.
	Degenerate bool

	last *tableau
}

type solver struct {
	*tableau
	Options
	phase, pivots int
	endless       int // the column that no row limits, if the problem is unbounded
}

// Solve runs the two-phase simplex method. The column of the largest coefficient
// enters, unless that would return to an earlier basis. Then Bland's rule, which
// cannot cycle, takes over until the objective moves again.
func Solve(p *Problem, options Options) *Result {
	s := solver{tableau: newTableau(p), Options: options}
	status := Optimal
	if s.hasArtificials() {
		status = s.phaseOne()
	}
	if status == Optimal {
		status = s.phaseTwo()
	}
	result := &Result{Status: status, Pivots: s.pivots, X: s.point(), Degenerate: s.degenerate(), last: s.tableau}
	for k, shift := range s.shifts {
		price := s.price(k)
		if s.phase == 1 && s.columns[shift.column].kind == artificial {
			price.Add(price, big.NewRat(int64(shift.sign), 1)) // the column's own cost
		}
		result.Prices = append(result.Prices, price)
	}
	if status == Unbounded {
		result.Ray = s.edge(s.endless)
	}
	return result
}

// phaseOne minimizes the sum of the artificial variables. If that is 0, the
// basis is feasible.
func (s *solver) phaseOne() Status {
	costs := map[int]*big.Rat{}
	for j, c := range s.columns {
		if c.kind == artificial {
			costs[j] = big.NewRat(1, 1)
		}
	}
	s.phase, s.objective = 1, s.priced(costs)
	if s.optimize() == Unfinished {
		return Unfinished
	}
	if s.objective.sign(s.rhs) != 0 {
		s.show(none, none, "")
		return Infeasible
	}
	// A row whose artificial variable cannot leave repeats other rows, and never changes again.
	for i, r := range s.rows {
		if j := r.support()[0]; s.columns[s.basis[i]].kind == artificial && s.columns[j].kind != artificial {
			if !s.step(i, j, DriveOut) {
				return Unfinished
			}
		}
	}
	s.show(none, none, "")
	return Optimal
}

func (s *solver) phaseTwo() Status {
	var terms []Term
	for j, cost := range s.problem.Cost {
		terms = append(terms, Term{j, cost})
	}
	costs := s.spread(terms, 1)
	costs[s.rhs] = times(-1, s.problem.Offset)
	s.phase, s.objective = 2, s.priced(costs)
	if status := s.optimize(); status != Optimal {
		return status
	}
	if !s.reachVertex() {
		return Unfinished
	}
	s.show(none, none, "")
	return Optimal
}

// optimize pivots until no column improves the objective.
func (s *solver) optimize() Status {
	rule, visited := LargestCoefficient, map[string]bool{} // the bases since the objective last moved
	for {
		j := s.entering(rule == Bland)
		if j == none || s.phase == 1 && s.objective.sign(s.rhs) == 0 {
			return Optimal
		}
		i := s.leaving(j, rule == Bland, anyRow)
		if i == none {
			s.show(none, j, rule)
			s.endless = j
			return Unbounded
		}
		moves := s.rows[i].sign(s.rhs) != 0
		if !moves && rule != Bland {
			if visited[s.basisWith(i, s.basis[i])] = true; visited[s.basisWith(i, j)] {
				rule = Bland
				continue
			}
		}
		if !s.step(i, j, rule) {
			return Unfinished
		}
		if moves {
			rule = LargestCoefficient
			clear(visited)
		}
	}
}

// entering returns the column of the most negative reduced cost, or under
// Bland's rule the first negative one.
func (t *tableau) entering(bland bool) int {
	best, costs := none, t.objective.entries
	for j, c := range t.columns {
		if c.kind != artificial && costs[j].Sign() < 0 && (best == none || !bland && costs[j].Cmp(&costs[best]) < 0) {
			best = j
		}
	}
	return best
}

// basisWith names the set of basic columns that has j in row i.
func (s *solver) basisWith(i, j int) string {
	set := make([]byte, s.rhs/8+1)
	for k, basic := range s.basis {
		if k == i {
			basic = j
		}
		set[basic/8] |= 1 << (basic % 8)
	}
	return string(set)
}

// reachVertex brings the free variables into an optimal basis. One that is out
// of it is 0 for no constraint's sake, so the point may lie within an edge.
func (s *solver) reachVertex() bool {
	for _, j := range s.nonbasic() {
		if !s.columns[j].free() || slices.Contains(s.basis, s.twin(j)) {
			continue
		}
		if i := s.leaving(j, false, s.restricts); i != none && !s.step(i, j, ToVertex) {
			return false
		}
		for i, r := range s.rows {
			if r.sign(s.rhs) < 0 { // a free variable passed 0
				s.pivot(i, s.twin(s.basis[i]))
			}
		}
	}
	return true
}

// step pivots, unless the run has to end.
func (s *solver) step(i, j int, rule Rule) bool {
	s.show(i, j, rule)
	if !s.Proceed(s.pivots, s.work) {
		return false
	}
	s.pivot(i, j)
	s.pivots++
	return true
}
