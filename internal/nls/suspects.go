package nls

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// resolved is the share of its size to within which the cost must fix a parameter, to clear it.
const resolved = 1e-3

// suspects are the parameters that may be running away. One flat valley can make all of them
// vague, and a profile refits them all. So they are taken as by a pivoted QR factorization: the
// vaguest first, and once that is pinned down, only those that could still move without it.
type suspects struct {
	left []int
	// play has a row for each parameter: how far each direction can move it, as a share of its
	// size, before the cost changes by more than its rounding.
	play kernel.Matrix
	// apart marks those that are suspected whatever the others do.
	apart []bool
}

// suspects lists the parameters whose size the cost does not pin down to within its rounding.
// If the descent did not settle, it adds those that have grown far beyond their start.
func (s *solver) suspects(spread Spread, x0 []float64, settled bool) *suspects {
	const far = 100
	n, lostRank, directions := s.Parameters, s.lostRank(spread), spread.Root
	if lostRank {
		directions.Rows += spread.flat
	}
	u := &suspects{play: kernel.NewMatrix(n, directions.Rows), apart: make([]bool, n)}
	for j, v := range s.at.x {
		size, play := math.Abs(v), u.play.Row(j)
		if size == 0 || s.onBound(j) {
			continue
		}
		directions.CopyColumn(play, j)
		kernel.Scale(play, math.Sqrt(s.costRounding())/size, play)
		vague := kernel.Norm(play) > resolved
		u.apart[j] = s.idle(j) || !vague && (lostRank && spread.Undetermined[j] || !settled && size > far*math.Abs(x0[j]))
		if vague || u.apart[j] {
			u.left = append(u.left, j)
		}
	}
	return u
}

// next removes the vaguest suspect, and returns it.
func (u *suspects) next() int {
	vaguest, most := 0, 0.0
	for k, j := range u.left {
		if play := kernel.Norm(u.play.Row(j)); play > most {
			vaguest, most = k, play
		}
	}
	j := u.left[vaguest]
	u.left = slices.Delete(u.left, vaguest, vaguest+1)
	return j
}

// pin clears the suspects that could move only together with j, whose profile rises on both sides.
func (u *suspects) pin(j int) {
	along := u.play.Row(j)
	square := kernel.Dot(along, along)
	if !(square > resolved*resolved) {
		return
	}
	u.left = slices.DeleteFunc(u.left, func(k int) bool {
		play := u.play.Row(k)
		kernel.AddScaled(play, -kernel.Dot(play, along)/square, along)
		return !u.apart[k] && kernel.Norm(play) <= resolved
	})
}
