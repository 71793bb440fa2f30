package goldfarb

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// A violation below this share of the numbers behind it is rounding.
const rounding = 4e-15

// pricing is what the search for a violated constraint needs.
type pricing struct {
	lower, upper       []float64 // the bounds on normal·y
	heights, distances []float64 // normal·y, and how far outside those bounds y is

	// Where constraints far outnumber variables, most iterations look only at a
	// few that were badly violated when all were last looked at.
	shortlist []int
	listed    kernel.Matrix // their normals
	listedFar float64       // the largest distance then
}

// watch has mostViolated look at some constraints, from the first on.
func (s *Solver) watch(first, count int) {
	low, high, lower, upper := s.low[first:][:count], s.high[first:][:count], s.lower[first:][:count], s.upper[first:][:count]
	for i, value := range s.values[first:][:count] {
		lower[i], upper[i] = low[i]-rounding*math.Abs(low[i])-value, high[i]+rounding*math.Abs(high[i])-value
	}
}

// ignore has mostViolated pass over constraint i.
func (s *Solver) ignore(i int) { s.lower[i], s.upper[i] = math.Inf(-1), math.Inf(1) }

// mostViolated returns a constraint that is far from y, and that distance. The
// distance is zero if y is feasible.
func (s *Solver) mostViolated() (member, float64) {
	const stale = 0.3
	if len(s.shortlist) > 0 {
		if m, distance := s.farthestListed(); distance > max(stale*s.listedFar, rounding*s.reach) {
			return m, distance
		}
	}
	kernel.MulTransVec(s.heights, s.normals, s.y)
	farthest := kernel.Overshoot(s.distances, s.heights, s.lower, s.upper, s.scale)
	if farthest <= rounding*s.reach {
		return member{}, 0
	}
	s.drawUpShortlist(farthest)
	i := slices.Index(s.distances, farthest)
	return s.violated(i, s.heights[i]), farthest
}

// violated returns the side of constraint i that a height is beyond.
func (s *Solver) violated(i int, height float64) member {
	if height > s.upper[i] {
		return s.newMember(i, 1)
	}
	return s.newMember(i, -1)
}

func (s *Solver) farthestListed() (m member, farthest float64) {
	heights := s.heights[:len(s.shortlist)]
	kernel.MulTransVec(heights, s.listed, s.y)
	for k, i := range s.shortlist {
		if distance := max(heights[k]-s.upper[i], s.lower[i]-heights[k]) * s.scale[i]; distance > farthest {
			m, farthest = s.violated(i, heights[k]), distance
		}
	}
	return m, farthest
}

// groupSize returns how many constraints share a place on the shortlist, or 0 if one would not pay.
func (s *Solver) groupSize() int {
	const groupsPerVariable, smallestGroup, fewestEntries = 2, 4, 1 << 14
	n, watched := s.normals.Rows, s.normals.Cols
	if n*watched < fewestEntries || watched < smallestGroup*groupsPerVariable*n {
		return 0
	}
	return watched / (groupsPerVariable * n)
}

// drawUpShortlist takes the farthest of each group of neighbouring constraints,
// since neighbours are often alike.
func (s *Solver) drawUpShortlist(farthest float64) {
	n, group := s.normals.Rows, s.groupSize()
	if group == 0 {
		return
	}
	s.shortlist, s.listedFar = s.shortlist[:0], farthest
	for first := 0; first < len(s.distances); first += group {
		distances := s.distances[first:min(first+group, len(s.distances))]
		if distance := kernel.MaxAbs(distances); distance > 0 {
			s.shortlist = append(s.shortlist, first+slices.Index(distances, distance))
		}
	}
	count := len(s.shortlist)
	s.listed = kernel.Matrix{Rows: n, Cols: count, Stride: count, Data: slices.Grow(s.listed.Data[:0], n*count)[:n*count]}
	for j := range n {
		from, to := s.normals.Row(j), s.listed.Row(j)
		for k, i := range s.shortlist {
			to[k] = from[i]
		}
	}
}
