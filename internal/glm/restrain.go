package glm

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// overshoot is a wrong class whose log-odds against a row's own a step has raised beyond a limit.
type overshoot struct {
	row, class int
	limit      float64
}

// restrained mends a softmax step that throws a few sparse rows into a wrong class.
// A long row that is confidently right has no curvature in the model, and would
// shorten the whole step, though moving it back hardly moves any other. So the
// target is projected onto each broken limit in turn, as in Kaczmarz's method.
// It returns that point, or nil if no limit is broken or the objective falls too little.
func (s *solver) restrained(at *point, target []float64) *point {
	const searches, sweeps = 2, 3
	theta, mended := slices.Clone(target), false
	for range searches {
		found := s.overshoots(at.theta, theta)
		if len(found) == 0 {
			break
		}
		mended = true
		for sweep := 0; sweep < sweeps && s.proceed(); sweep++ {
			for _, o := range found {
				s.project(theta, o)
			}
		}
	}
	if !mended {
		return nil
	}
	for output := range slices.Chunk(theta, s.width()) {
		for _, j := range s.unused {
			output[1+j] = 0
		}
	}
	next := &point{theta: theta, grad: make([]float64, s.size())}
	if s.evaluate(next, nil); s.objective(next) < s.objective(at)+sufficientFall*s.promised(at, target, s.weights) {
		return next
	}
	return nil
}

// overshoots lets log-odds rise a little, or to where the row's curvature is some multiple of the ridge's.
func (s *solver) overshoots(theta, target []float64) []overshoot {
	const rise, slack, multiple = 3, 1, 10
	class, before, after := s.loss.(*classLoss).class, s.predictor(theta), s.laidOut.set(s.Problem, target)
	ridge, found := 2*kernel.Sum(s.weights.Ridge)/float64(s.size()), make([][]overshoot, s.pieces(0))
	s.eachPiece(len(found), func(piece int, b *block) {
		var old []float64
		for b.next() {
			b.predict(before)
			old = append(old[:0], b.eta.Data...)
			b.predict(after)
			for i, weight := range b.weights {
				_, z := b.row(i)
				own, felt := int(class[b.from+i])*b.rows+i, math.Log(multiple*ridge/(weight*kernel.Dot(z, z)))
				for at := i; at < len(old); at += b.rows {
					if limit := max(old[at]-old[own]+rise, felt); b.eta.Data[at]-b.eta.Data[own] > limit+slack {
						found[piece] = append(found[piece], overshoot{b.from + i, at / b.rows, limit})
					}
				}
			}
		}
	})
	return slices.Concat(found...)
}

func (s *solver) project(theta []float64, o overshoot) {
	outputs := s.byOutput(theta)
	own, other := outputs.Row(int(s.loss.(*classLoss).class[o.row])), outputs.Row(o.class)
	if excess := other[0] - own[0] + s.x.Dot(o.row, other[1:]) - s.x.Dot(o.row, own[1:]) - o.limit; excess > 0 {
		_, z := s.x.Row(o.row)
		move := excess / kernel.Dot(z, z) / 2
		s.x.AddScaled(own[1:], move, o.row)
		s.x.AddScaled(other[1:], -move, o.row)
	}
}
