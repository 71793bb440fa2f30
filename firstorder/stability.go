package firstorder

import (
	"context"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/eigen"
	"github.com/optmath/optmath/internal/kernel"
)

// heavyBall is any rule that is linear in the gradient. Along a direction of
// curvature λ, with a = gain·rate·λ, its error follows eₜ₊₁ = p·eₜ − q·eₜ₋₁:
//
//	momentum    p = 1 + β − a          q = β
//	Nesterov    p = (1 + β)(1 − a)     q = β(1 − a)
type heavyBall struct {
	rate, gain, beta, decay float64
	nesterov                bool
}

func asHeavyBall(rule Rule) (ball heavyBall, linear bool) {
	switch r := rule.(type) {
	case *SGD:
		ball = heavyBall{rate: r.Rate, gain: 1, beta: r.Momentum, decay: r.WeightDecay, nesterov: r.Nesterov}
		if r.Momentum != 0 {
			ball.gain -= r.Dampening
		}
	case *Momentum:
		ball = heavyBall{rate: r.Rate, gain: 1, beta: r.Beta}
		if r.Form == EMA {
			ball.gain -= r.Beta
		}
	case *NAG:
		ball, _ = asHeavyBall(&r.Momentum)
		ball.nesterov = true
	default:
		return ball, false
	}
	return ball, true
}

// contraction returns the size of the larger root of z² − pz + q.
func (b heavyBall) contraction(curvature float64) float64 {
	a := b.gain * b.rate * curvature
	p, q := 1+b.beta-a, b.beta
	if b.nesterov {
		p, q = (1+b.beta)*(1-a), b.beta*(1-a)
	}
	return cmplx.Abs(complex(math.Abs(p), 0)+cmplx.Sqrt(complex(p*p-4*q, 0))) / 2
}

// stableRate returns the rate at which a root passes −1.
func (b heavyBall) stableRate(curvature float64) float64 {
	a := 2 * (1 + b.beta)
	if b.nesterov {
		a /= 1 + 2*b.beta
	}
	return a / (b.gain * curvature)
}

// extremeCurvatures returns the least and the greatest eigenvalue of the Hessian
// at p, or NaN. With many variables it estimates only the greatest.
func extremeCurvatures(ctx context.Context, objective *deriv.Objective, p *deriv.Point) (least, greatest float64) {
	const mostDense = 300
	n := len(p.X)
	if n > mostDense {
		return math.NaN(), powerIteration(ctx, objective, p)
	}
	hessian := mat.NewSymDense(n, nil)
	objective.Hessian(hessian, p)
	values := eigen.Values(context.WithoutCancel(ctx), hessian) // it is quick, and an interrupted run is reported too
	if values == nil {
		return math.NaN(), math.NaN()
	}
	least, greatest = values[0], values[n-1]
	if math.Abs(least) <= float64(n)*deriv.Epsilon*greatest {
		least = 0 // it is rounding error, and must not pass for a condition number
	}
	return least, greatest
}

// powerIteration estimates the Hessian's dominant eigenvalue, if it is positive.
func powerIteration(ctx context.Context, objective *deriv.Objective, p *deriv.Point) (estimate float64) {
	const products = 100
	v, product := make([]float64, len(p.X)), make([]float64, len(p.X))
	random := rand.New(rand.NewPCG(1, 1))
	for i := range product {
		product[i] = random.NormFloat64()
	}
	for range products {
		if ctx.Err() != nil {
			return math.NaN()
		}
		kernel.Scale(v, 1/kernel.Norm(product), product)
		objective.HessVec(product, p, v)
		estimate = kernel.Dot(v, product)
	}
	if estimate <= 0 {
		return math.NaN()
	}
	return estimate
}
