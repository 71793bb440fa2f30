package svm

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// problem separates two classes, with labels yᵢ = ±1 and costs Cᵢ:
//
//	primal   minimize  ½‖w‖² + Σ Cᵢ max(0, 1 − yᵢ(w·xᵢ + b))
//	dual     maximize  Σ aᵢyᵢ − ½‖Σ aᵢxᵢ‖²  subject to  lowerᵢ ≤ aᵢ ≤ upperᵢ,  Σ aᵢ = 0
//
// The dual is written in the signed multipliers aᵢ = yᵢαᵢ, so 0 ≤ αᵢ ≤ Cᵢ
// becomes [0, Cᵢ] or [−Cᵢ, 0] and the labels drop out of most formulas. With no
// intercept, b is 0 and the dual has no equality.
type problem struct {
	y, lower, upper []float64
	intercept       bool
	all             []int // 0, 1, … n − 1
}

func newProblem(y []float64, negativeCost, positiveCost float64, intercept bool) *problem {
	p := &problem{y: y, lower: make([]float64, len(y)), upper: make([]float64, len(y)), intercept: intercept, all: count(0, len(y))}
	for i, label := range y {
		p.lower[i], p.upper[i] = min(0, label*negativeCost), max(0, label*positiveCost)
	}
	return p
}

func (p *problem) cost(i int) float64 { return p.upper[i] - p.lower[i] }

// totalCost returns Σ Cᵢ, which is the objective at w = 0 and b = 0.
func (p *problem) totalCost() float64 { return kernel.Sum(p.upper) - kernel.Sum(p.lower) }

// clip returns the value nearest to a that multiplier i may take.
func (p *problem) clip(i int, a float64) float64 { return min(max(a, p.lower[i]), p.upper[i]) }

// room returns the distance from a to the nearer bound of multiplier i. A
// multiplier with room is called free.
func (p *problem) room(i int, a float64) float64 { return min(a-p.lower[i], p.upper[i]-a) }

// countSupport counts the non-zero multipliers that are free, and that are at their cost.
func (p *problem) countSupport(a []float64) (free, bound int) {
	for i, multiplier := range a {
		if p.room(i, multiplier) > 0 {
			free++
		} else if multiplier != 0 {
			bound++
		}
	}
	return free, bound
}

// hinge returns the loss of sample i, whose residual is yᵢ − (w·xᵢ + b).
func (p *problem) hinge(i int, residual float64) float64 {
	return max(p.lower[i]*residual, p.upper[i]*residual)
}

// loss sums the hinges of the decision values scale·(scoreᵢ + b).
func (p *problem) loss(scores []float64, b, scale float64) (sum float64) {
	for i, score := range scores {
		sum += p.hinge(i, p.y[i]-scale*(score+b))
	}
	return sum
}

// slackness returns the share of sample i in the duality gap. It is never
// negative, and is 0 exactly when complementary slackness holds.
func (p *problem) slackness(i int, a, residual float64) float64 {
	return max((p.lower[i]-a)*residual, (p.upper[i]-a)*residual)
}

// settled reports whether multiplier i is on a bound, with its residual pushing
// it outward by more than slack. Shrinking sets such samples aside.
func (p *problem) settled(i int, a, residual, slack float64) bool {
	return p.slackness(i, a, residual) == 0 && math.Abs(residual) > slack
}

// balance makes Σ aᵢ = 0 within the bounds. Moving a free multiplier costs the
// dual almost nothing, so those go first. If they have too little room, the
// heavier class is scaled down.
func (p *problem) balance(a []float64) {
	excess, total, room := kernel.Sum(a), 0.0, 0.0
	for i := range a {
		total += math.Abs(a[i])
		room += p.room(i, a[i])
	}
	switch {
	case math.Abs(excess) <= rounding*total:
	case math.Abs(excess) <= room:
		for i := range a {
			a[i] = p.clip(i, a[i]-excess/room*p.room(i, a[i]))
		}
	default:
		lighterOverHeavier := max(0, total-math.Abs(excess)) / (total + math.Abs(excess))
		for i := range a {
			if p.y[i]*excess > 0 {
				a[i] *= lighterOverHeavier
			}
		}
	}
}

// rounding is the relative error that a long sum is allowed.
const rounding = 1e-14

// count returns from, from + 1, … to − 1.
func count(from, to int) []int {
	numbers := make([]int, to-from)
	for i := range numbers {
		numbers[i] = from + i
	}
	return numbers
}
