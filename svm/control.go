package svm

import (
	"cmp"
	"math"

	"github.com/optmath/optmath/internal/feature"
	"github.com/optmath/optmath/internal/kernel"
)

// control is what Newton's method remembers between rounds, to choose σ and the
// active samples, and to know when it has stalled.
type control struct {
	start      point // of the latest round
	startSigma float64
	slack      float64 // by which its inactive samples were settled

	idleRounds        int
	lastGap, lastDual float64 // when there was last progress
}

const (
	// σ grows by the first factor after an easy round, and by the second otherwise.
	fastGrowth, slowGrowth = 10.0, 3.0
	// These count steps. After the longest round, σ falls.
	easyRound, longestRound = 4, 50
	// Beyond this multiple of the largest multiplier, σ only amplifies rounding errors.
	largestSigma = 1e9
	// A warm start is trusted no further than if its violations were this large.
	leastViolation = 1e-3
	// A round is expected to move the residuals by this fraction of what the last one did.
	moveFraction = 0.5
	// After a wrong guess, the slack is this multiple of the error.
	caution = 4
	// The method has stalled after this many rounds without progress.
	mostIdleRounds = 30
)

// firstSigma lets a typical violation move a multiplier by its typical size. With
// a kernel it starts lower: an easy round costs little, and a hard one frees
// thousands of samples.
func (s *solver) firstSigma() float64 {
	const kernelFraction = 0.03
	var violations, violators, multipliers, supports float64
	for i, a := range s.a {
		if v := s.violation(i, s.residual(i)); v > 0 {
			violations, violators = violations+v, violators+1
		}
		if a != 0 {
			multipliers, supports = multipliers+math.Abs(a), supports+1
		}
	}
	sigma := cmp.Or(multipliers/max(supports, 1), s.cost(0)) / max(violations/(violators+1), leastViolation)
	if _, isKernel := s.space.(*feature.Kernel); isKernel {
		sigma *= kernelFraction
	}
	return sigma
}

// adaptSigma raises σ, which makes the rounds fewer but each of them harder.
func (n *proximalNewton) adaptSigma(steps int) {
	switch {
	case steps <= easyRound:
		n.sigma *= fastGrowth
	case steps < longestRound:
		n.sigma *= slowGrowth
	default:
		n.sigma /= slowGrowth
	}
	if largest := kernel.MaxAbs(n.a); largest > 0 {
		n.sigma = min(n.sigma, largestSigma*largest)
	}
}

// shrink sets aside the samples that are settled by more than the residuals are
// likely to move. If the last round's choice was badly wrong, that round is undone.
func (n *proximalNewton) shrink() {
	moved, wrong := 0.0, 0.0
	for i := range n.a {
		before := n.y[i] - n.start.scores[i] - n.start.b
		moved = max(moved, math.Abs(n.residual(i)-before))
		if n.settled(i, n.start.a[i], before, n.slack) {
			wrong = max(wrong, n.violation(i, n.residual(i)))
		}
	}
	if wrong > n.slack {
		n.set(&n.start)
		n.sigma = n.startSigma
	}
	if n.intercept {
		n.balance(n.a) // which the active samples alone might be unable to do
	}
	n.start.set(&n.point)
	n.startSigma, n.slack = n.sigma, max(moveFraction*moved, n.worstViolation(n.all), caution*wrong)
	n.active = n.unsettled(n.all, n.slack)
}

// noteProgress counts the rounds since the gap fell. While σ is still small, a
// dual that doubles is progress too.
func (n *proximalNewton) noteProgress() {
	const progress = 0.99
	n.idleRounds++
	if gap := math.Abs(n.best.primal - n.best.dual); gap < progress*n.lastGap || n.best.dual > 2*n.lastDual {
		n.lastGap, n.lastDual, n.idleRounds = gap, n.best.dual, 0
	}
}

func (n *proximalNewton) stalled() bool { return n.idleRounds > mostIdleRounds }
