package lsq

import "github.com/optmath/optmath/internal/kernel"

// Steps moves θ against the gradient of each sample in turn, at its rate. A
// step costs as much as the sample's stored entries.
func (l *Loss) Steps(theta []float64, samples []int, rates []float64) {
	l.read += len(samples)
	s := stepper{Loss: l, coef: theta[:l.x.Cols], ones: float64(l.Unknowns - l.x.Cols)}
	if s.ones > 0 {
		s.intercept = theta[l.x.Cols]
	}
	if l.x.Sparse == nil {
		s.dense(samples, rates)
	} else {
		s.sparse(samples, rates)
	}
	if s.ones > 0 {
		theta[l.x.Cols] = s.intercept
	}
}

// stepper is θ during a run of steps.
type stepper struct {
	*Loss
	coef      []float64
	intercept float64
	ones      float64 // the intercept's entry in z: 1, or 0 if there is none
}

// move steps the intercept, given the product of sample i with coef. It returns
// the multiple of the sample that coef is to gain.
func (s *stepper) move(i int, product, rate float64) float64 {
	move := -rate * s.weight(i) * (product + (s.intercept - s.y[i]))
	s.intercept += s.ones * move
	return move
}

// stepsAhead is how long before its step a sample is fetched from memory.
const stepsAhead = 16

// dense finishes each step in the pass over coef that begins the next.
func (s *stepper) dense(samples []int, rates []float64) {
	z, move := s.lanes[0].z.Row(0), 0.0
	clear(z)
	for k, i := range samples {
		if k+stepsAhead < len(samples) {
			s.Prefetch(samples[k+stepsAhead])
		}
		move = s.move(i, kernel.AddScaledStandardizeDot(s.coef, move, z, s.x.Dense.Row(i), s.shift, s.inverse), rates[k])
		if s.penalty != nil {
			shrink := s.lanes[0].z.Row(1)
			kernel.Mul(shrink, s.penalty, s.coef)
			kernel.AddScaled(s.coef, -rates[k], shrink)
		}
	}
	kernel.AddScaled(s.coef, move, z)
}

// sparse keeps the coefficients as coef + owed·means, since centring would
// make every step touch all of them.
func (s *stepper) sparse(samples []int, rates []float64) {
	means, penalty := s.means, s.samplePenalty()
	if means == nil {
		means = make([]float64, len(s.coef))
	}
	owed, atMeans, meanSquares := 0.0, kernel.Dot(means, s.coef), kernel.Dot(means, means)
	for k, i := range samples {
		if k+stepsAhead < len(samples) {
			s.Prefetch(samples[k+stepsAhead])
		}
		index, value := s.x.Row(i)
		overlap := kernel.SparseDot(index, value, means)
		move := s.move(i, kernel.SparseDot(index, value, s.coef)+owed*overlap-atMeans, rates[k])
		for e := 0; e < len(index) && penalty != nil; e++ {
			j := index[e]
			shrink := rates[k] * penalty[j] * (s.coef[j] + owed*means[j])
			s.coef[j], atMeans = s.coef[j]-shrink, atMeans-shrink*means[j]
		}
		kernel.SparseAddScaled(s.coef, move, index, value)
		owed, atMeans = owed-move, atMeans+move*(overlap-meanSquares)
	}
	kernel.AddScaled(s.coef, owed, means)
}

// samplePenalty returns the penalty that a sample bears in each column that it
// stores. Those that store a column share all of its penalty, so the mean loss
// is the same (F. Niu and others, "Hogwild!", 2011).
func (l *Loss) samplePenalty() []float64 {
	if l.shared == nil && l.penalty != nil {
		for j, count := range l.x.ColumnCounts() {
			l.shared = append(l.shared, l.penalty[j]*float64(l.Samples)/float64(max(count, 1)))
		}
	}
	return l.shared
}
