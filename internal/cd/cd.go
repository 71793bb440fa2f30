// Package cd minimizes a convex quadratic with an elastic-net penalty,
//
//	gᵀ(x − x₀) + ½(x − x₀)ᵀH(x − x₀) + Σ Ridge[j]·xⱼ² + Σ Lasso[j]·|xⱼ|
//
// by coordinate descent (J. Friedman, T. Hastie and R. Tibshirani, J. Stat.
// Softw. 33, 2010). Its sweeps soon find which coordinates are not 0, but
// crawl where those are correlated, so Newton steps on them come in between.
//
// [Gram] holds H as a matrix, and [Columns] as the data that it comes from.
package cd

import "math"

// Penalty has a weight of each kind for every coordinate.
type Penalty struct{ Lasso, Ridge []float64 }

// term returns the penalty of coordinate j at a value.
func (p Penalty) term(j int, x float64) float64 {
	return (p.Lasso[j] + p.Ridge[j]*math.Abs(x)) * math.Abs(x)
}

// slope returns the derivative of term, which is not 0 or has no kink.
func (p Penalty) slope(j int, x float64) float64 {
	return math.Copysign(p.Lasso[j], x) + 2*p.Ridge[j]*x
}

// smooth reports whether the penalty has a derivative in coordinate j. Such
// coordinates make up the support.
func (p Penalty) smooth(j int, x float64) bool { return x != 0 || p.Lasso[j] == 0 }

// quadratic is the smooth part, as a sweep sees it.
type quadratic interface {
	slope(j int) float64
	curvature(j int) float64
	move(j int, step float64)
}

// Tie is the share by which a slope must pass its lasso weight to move a
// coordinate off 0. Rounding would otherwise leave specks in the place of zeros,
// as for the twin of a column that is in the model.
const Tie = 1e-12

// sweep minimizes over each coordinate in turn. It returns a lower bound on what
// that gained, and whether any coordinate joined the support, left it or changed sign.
func sweep(q quadratic, x []float64, p Penalty) (gain float64, changed bool) {
	for j, old := range x {
		h := q.curvature(j)
		pull, whole := h*old-q.slope(j), h+2*p.Ridge[j]
		next := 0.0
		if math.Abs(pull) > p.Lasso[j]*(1+Tie) {
			if !(whole > 0) {
				continue
			}
			next = (pull - math.Copysign(p.Lasso[j], pull)) / whole
		}
		if next != old {
			x[j] = next
			q.move(j, next-old)
			gain += whole * (next - old) * (next - old) / 2
			changed = changed || p.Lasso[j] > 0 && !sameSign(old, next)
		}
	}
	return gain, changed
}

func sameSign(a, b float64) bool { return a > 0 && b > 0 || a < 0 && b < 0 }
