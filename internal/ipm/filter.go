package ipm

import (
	"math"
	"slices"
)

// The constants of §2.3 and §2.4.
const (
	thetaMargin, phiMargin = 1e-5, 1e-8 // γ_θ and γ_φ
	armijo                 = 1e-8       // η_φ
	thetaPower, phiPower   = 1.1, 2.3   // s_θ and s_φ
)

// merit is the violation θ and the barrier function φ at a point.
type merit struct{ theta, phi float64 }

// filter remembers merits that later points must beat in θ or in φ.
type filter struct {
	entries               []merit
	smallTheta, mostTheta float64
	farTheta              float64 // beyond it, a run that needs restoration has strayed
}

// newFilter returns the filter for a start with the violation θ. A cautious one lets that hardly grow.
func newFilter(theta float64, cautious bool) filter {
	size := max(1, theta)
	if cautious {
		return filter{smallTheta: 1e-4 * size, mostTheta: 1.25 * size, farTheta: math.Inf(1)}
	}
	return filter{smallTheta: 1e-4 * size, mostTheta: 1e4 * size, farTheta: 10 * size}
}

func (f *filter) reset() { f.entries = f.entries[:0] }

func (f *filter) accepts(m merit) bool {
	return m.theta <= f.mostTheta && !slices.ContainsFunc(f.entries, func(e merit) bool { return m.theta > e.theta && m.phi > e.phi })
}

// add bars all that is no better than m (22).
func (f *filter) add(m merit) {
	m = m.withMargin()
	f.entries = append(slices.DeleteFunc(f.entries, func(e merit) bool { return e.theta >= m.theta && e.phi >= m.phi }), m)
}

func (m merit) withMargin() merit {
	return merit{(1 - thetaMargin) * m.theta, m.phi - phiMargin*m.theta}
}

// origin is where a line search begins.
type origin struct {
	merit
	slope float64 // of φ along the step
}

// switches is the switching condition (19): the step promises more for φ than there is to gain in θ.
func (o origin) switches(alpha float64) bool {
	return o.slope < 0 && alpha*math.Pow(-o.slope, phiPower) > math.Pow(o.theta, thetaPower)
}

// descends is Armijo's condition (20).
func (o origin) descends(m merit, alpha float64) bool {
	return m.phi-o.phi <= armijo*alpha*o.slope+o.rounding()
}

// improves is the sufficient decrease (18) in θ or in φ.
func (o origin) improves(m merit) bool {
	return m.theta <= (1-thetaMargin)*o.theta && o.theta > 0 || m.phi-o.phi <= o.rounding()-phiMargin*o.theta
}

// soars reports whether φ has grown by more than any gain in θ is worth.
func (o origin) soars(m merit) bool { return m.phi-o.phi > 1e5*max(10, math.Abs(o.phi)) }

// rounding is the change in φ that tells nothing (§3.10).
func (o origin) rounding() float64 { return 10 * epsilon * math.Abs(o.phi) }

// shortest is α_min of (23), below which no step can be accepted.
func (o origin) shortest(smallTheta float64) float64 {
	const safety = 0.05
	alpha := thetaMargin
	if o.slope < 0 {
		alpha = min(alpha, phiMargin*o.theta/-o.slope)
		if o.theta <= smallTheta {
			alpha = min(alpha, math.Pow(o.theta, thetaPower)/math.Pow(-o.slope, phiPower))
		}
	}
	return safety * alpha
}
