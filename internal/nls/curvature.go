package nls

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// curvature is what JᵀJ lacks of half the Hessian: S = Σ rᵢ∇²rᵢ, and a term for Huber's loss.
// The verdict needs it, and with it the last steps are Newton's, which converge quickly even
// where the residuals stay large.
type curvature struct {
	matrix    kernel.Matrix
	x         []float64 // where it was measured
	cost      float64   // there, or −1 if it is not known
	iteration int
	inUse     bool
	noise     float64 // the norm of the residuals' rounding, as last measured
	unheard   []bool  // the parameters whose moves were lost in it

	moves, ahead []float64
	whitened     kernel.Matrix
	factor       ldl.Cholesky
}

func (c *curvature) forget() { c.inUse, c.cost = false, -1 }

// along returns sᵀSs.
func (c *curvature) along(step []float64) (sum float64) {
	for j, v := range step {
		sum += v * kernel.Dot(c.matrix.Row(j), step)
	}
	return sum
}

// nearly is the share of the cost left to gain, from which the curvature changes no more.
const nearly = 1e-6

// curvatureIsDue reports whether the descent is all but over, or has slowed to a crawl.
// The arguments are the decrement before the last step, and the fall over it.
func (s *solver) curvatureIsDue(last, fell float64) bool {
	const slowFall, slowShrinking = 1e-3, 0.1
	if s.passes == nil || s.gaussNewton || s.Tolerance >= nearly || s.at.cost == 0 {
		return false
	}
	waited := s.Iterations - s.second.iteration
	if math.Abs(s.decrement) <= nearly*s.at.cost && (waited > 0 || s.second.x == nil) && !s.curvatureIsFresh() {
		return true
	}
	return waited > s.Parameters && fell <= slowFall*s.at.cost && s.decrement > slowShrinking*last
}

func (s *solver) curvatureIsFresh() bool {
	const nearby = 1e-2
	c := &s.second
	if c.x == nil || c.cost < 0 || math.Abs(c.cost-s.at.cost) > 2*nearly*s.at.cost+s.costRounding() {
		return false
	}
	for j, v := range s.at.x {
		if math.Abs(v-c.x[j]) > nearby*max(math.Abs(v), s.length(j)) {
			return false
		}
	}
	return true
}

// measureCurvature takes S from differences of the Jacobian, in one pass. The same
// differences show the noise in the residuals, as their departure from the trapezoid rule.
//
// The residuals in S are those that a step ahead would leave, if one is given. In a narrow
// valley, the little that the step removes would outweigh the curvature along the floor.
func (s *solver) measureCurvature(ahead []float64) {
	c, n, ps := &s.second, s.Parameters, s.passes
	if c.x == nil {
		c.matrix, c.whitened, c.x, c.moves = s.room.matrix(n, n), s.room.matrix(n, n), s.room.take(n), s.room.take(n)
		c.unheard = make([]bool, n)
		for i := range ps.lanes {
			ps.lanes[i].other = s.room.take(len(ps.lanes[i].block) + 2*ps.blockSize() + n)
		}
	}
	if c.ahead = ahead; ahead == nil {
		c.ahead = make([]float64, n)
	}
	share := 1e-7 // of a parameter's length: near the root of the Jacobian's relative error
	if s.NoJacobian {
		share = 1e-5
	}
	for j, v := range s.at.x {
		if c.moves[j] = 0; s.Linear == nil || !s.Linear[j] { // symmetry gives a linear parameter's part
			c.moves[j], _ = s.stencil(j, v, max(share*s.length(j), 4*epsilon*math.Abs(v)))
		}
	}
	copy(c.x, s.at.x)
	c.cost, c.iteration, c.inUse = s.at.cost, s.Iterations, false
	if s.sampleShowsNoCurvature() {
		return
	}
	// A move that is lost in the noise shows only that the noise is larger, so it is made again, longer.
	const longer, longest = 100, 0.02
	for s.differenceJacobian(); share*longer < longest && slices.Contains(c.unheard, true) && !s.Canceled(); s.differenceJacobian() {
		share *= longer
		for j, unheard := range c.unheard {
			if unheard {
				c.moves[j], _ = s.stencil(j, s.at.x[j], share*s.length(j))
			}
		}
	}
	c.inUse = kernel.AllFinite(c.matrix.Data)
}

// sampleShowsNoCurvature measures S on some of very many rows, and reports whether it is slight
// beside JᵀJ. That is usual, since S sums noise and grows only as the root of their number.
// The judge's probe then tries the Hessian on all of them.
func (s *solver) sampleShowsNoCurvature() bool {
	const sampledBlocks, leastSaving, slight = 32, 4, 0.05
	c, ps := &s.second, s.passes
	stride := s.Rows / ps.blockSize() / sampledBlocks
	if stride < leastSaving || s.Huber > 0 {
		return false
	}
	ps.skipped = stride - 1
	s.differenceJacobian()
	ps.skipped, c.noise = 0, c.noise*math.Sqrt(float64(stride))
	kernel.Scale(c.matrix.Data, float64(stride), c.matrix.Data)
	s.findStep(0)
	c.whiten(&ps.damped)
	return kernel.Norm(c.whitened.Data) <= slight && !slices.Contains(c.unheard, true)
}

func (s *solver) differenceJacobian() {
	c, ps := &s.second, s.passes
	for i := range ps.lanes {
		clear(ps.lanes[i].r.Data)
	}
	sums := ps.each(func(l *lane, from, rows int) { s.addCurvature(l, from, rows) })
	if c.noise = math.Sqrt(kernel.MaxAbs(sums) / 2); !(c.noise <= math.MaxFloat64) { // each departure holds the noise of two values
		c.noise = 0
	}
	passes := 1
	for j, move := range c.moves {
		if c.unheard[j] = math.Sqrt(sums[j]*float64(1+ps.skipped)) > math.Abs(move)*s.at.norms[j]/4; move != 0 {
			passes++
		}
	}
	ps.count(1 + (passes-1)/(1+ps.skipped))
	total := ps.lanes[0].r
	for i := range ps.lanes[1:] {
		kernel.Add(total.Data, total.Data, ps.lanes[i+1].r.Data)
	}
	c.symmetrize(total)
}

// addCurvature adds a block's part of row j of S to that of l.r, for each j that moves.
func (s *solver) addCurvature(l *lane, from, rows int) {
	n := s.Parameters
	here := s.passes.load(l, l.block, s.at.x, from, rows)
	x, pull, departure, room := l.other[:n], l.other[n:][:rows], l.other[n+rows:][:rows], l.other[n+2*rows:]
	r := here.Row(n)
	copy(x, s.at.x)
	copy(pull, r)
	kernel.AddRows(pull, here.Slice(0, n, 0, rows), s.second.ahead)
	if s.Huber > 0 {
		s.addHuberCurvature(l, here, pull)
	}
	for j, move := range s.second.moves {
		if move == 0 {
			continue
		}
		x[j] += move
		there := s.passes.load(l, room, x, from, rows)
		x[j] = s.at.x[j]
		kernel.Sub(there.Data, there.Data, here.Data)
		kernel.MulVec(l.dots[:n], there.Slice(0, n, 0, rows), pull)
		kernel.AddScaled(l.r.Row(j)[:n], 1/move, l.dots[:n])

		kernel.AddScaledTo(departure, there.Row(n), -move, here.Row(j))
		kernel.AddScaled(departure, -move/2, there.Row(j))
		l.sums[j] += kernel.Dot(departure, departure)
	}
}

// addHuberCurvature takes back the curvature that reweighting gave to rows beyond Huber's
// threshold, where the loss is straight, and clips their pull.
func (s *solver) addHuberCurvature(l *lane, block kernel.Matrix, pull []float64) {
	n := s.Parameters
	for i, r := range block.Row(n) {
		if pull[i] = min(max(pull[i], -s.Huber), s.Huber); math.Abs(r) > s.Huber {
			block.CopyColumn(l.dots, i)
			for j := range n {
				kernel.AddScaled(l.r.Row(j)[:n], -s.Huber/math.Abs(r)*l.dots[j], l.dots[:n])
			}
		}
	}
}

func (c *curvature) symmetrize(rows kernel.Matrix) {
	for i := range c.moves {
		for j := range i + 1 {
			entry := (rows.At(i, j) + rows.At(j, i)) / 2
			if c.moves[j] == 0 {
				entry = rows.At(i, j)
			} else if c.moves[i] == 0 {
				entry = rows.At(j, i)
			}
			c.matrix.Row(i)[j], c.matrix.Row(j)[i] = entry, entry
		}
	}
}
