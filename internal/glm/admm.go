package glm

import (
	"cmp"
	"context"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// ADMM minimizes f(x) + g(z) subject to x = z, where g is the lasso (S. Boyd and
// others, Found. Trends Mach. Learn. 3, 2011, section 6.4):
//
//	x ← argmin f(x) + ρ/2·‖x − z + u‖²
//	z ← prox(x + u)
//	u ← u + x − z
//
// The first is one solve with a fixed factor. It is exact for the squared loss, and
// for the others it minimizes the quadratic that bounds f at the last x. The rate
// is 1/ρ. The answer is z, which has the exact zeros.
func (l *Lesson) ADMM(ctx context.Context, rate float64, steps int) (*Fit, error) {
	const share = 0.1 // of a standardized column's curvature, which is the default ρ
	l.watch(ctx)
	l.Rate = cmp.Or(rate, 1/(share*l.loss.mostCurvature()))
	rho, lasso, size := 1/l.Rate, l.lasso(), l.size()
	h, err := l.boundingHessian()
	if err != nil {
		return l.judge(err, false)
	}
	var cholesky ldl.Cholesky
	cholesky.Proceed = l.proceed
	factorized := cholesky.Factorize(h, rho)

	x, z, u, step := make([]float64, size), make([]float64, size), make([]float64, size), make([]float64, size)
	l.see(optmath.Iteration{X: z})
	for k := 1; k <= l.limit(steps) && factorized && l.ctx.Err() == nil && l.proceed(); k++ {
		l.smooth(step, x)
		for c := range step {
			step[c] += rho * (x[c] - z[c] + u[c])
		}
		for from := 0; from < size; from += l.width() {
			cholesky.Solve(step[from:][:l.width()])
		}
		kernel.Sub(x, x, step)
		kernel.Add(u, u, x)
		copy(z, u)
		lasso.Prox(z, l.Rate)
		kernel.Sub(u, u, z)
		l.see(optmath.Iteration{Index: k, X: z, Rate: l.Rate})
	}
	return l.judge(nil, steps > 0 && factorized && l.proceed())
}

// boundingHessian returns a bound on the smooth part's Hessian in v, which is the same for each output.
func (l *Lesson) boundingHessian() (kernel.Matrix, error) {
	width := l.width()
	if err := l.monitor.Fits(3*width, width, "fista needs no such matrix"); err != nil {
		return kernel.Matrix{}, err
	}
	first := make(set, width)
	for j := range first {
		first[j] = j
	}
	h, transposed := new(hessian).choose(l.Problem, first), kernel.NewMatrix(width, width)
	l.curve(h, nil)
	for j := range width {
		h.Row(j)[j] += 2 * l.weights.Ridge[j]
	}
	l.frame.pull(h.Data, h.Data)
	kernel.Transpose(transposed, h.Matrix)
	l.frame.pull(transposed.Data, transposed.Data)
	kernel.Scale(transposed.Data, 1/l.total, transposed.Data)
	return transposed, nil
}
