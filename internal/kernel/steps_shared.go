package kernel

import "sync"

// A step on more than stepPiece parameters is cut into pieces for all threads.
// Each entry is computed alike, so the result does not depend on the cuts.
const stepPiece = 1 << 14

func worthSharing(x []float64) bool { return len(x) > stepPiece && Workers() > 1 }

// stepVectors holds x, the gradient and the rule's own vectors, or nil.
type stepVectors [5][]float64

type anyStep interface{ applyTo(v stepVectors) }

func (c PlainStep) applyTo(v stepVectors)    { c.Apply(v[0], v[1]) }
func (c MomentumStep) applyTo(v stepVectors) { c.Apply(v[0], v[1], v[2]) }
func (c RMSStep) applyTo(v stepVectors)      { c.Apply(v[0], v[1], v[2], v[3], v[4]) }
func (c DeltaStep) applyTo(v stepVectors)    { c.Apply(v[0], v[1], v[2], v[3]) }
func (c AdamStep) applyTo(v stepVectors)     { c.Apply(v[0], v[1], v[2], v[3], v[4]) }

var (
	plainSteps    stepPool[PlainStep]
	momentumSteps stepPool[MomentumStep]
	rmsSteps      stepPool[RMSStep]
	deltaSteps    stepPool[DeltaStep]
	adamSteps     stepPool[AdamStep]
)

// stepPool keeps the work functions for Parallel, so that a step allocates none.
type stepPool[S anyStep] struct{ sync.Pool }

type sharedStep[S anyStep] struct {
	step    S
	vectors stepVectors
	pieces  int
	work    func(piece int)
}

func (p *stepPool[S]) share(step S, vectors stepVectors) {
	s, pooled := p.Get().(*sharedStep[S])
	if !pooled {
		s = new(sharedStep[S])
		s.work = s.run
	}
	s.step, s.vectors, s.pieces = step, vectors, roundUp(ceilDiv(len(vectors[0]), stepPiece), Workers())
	Parallel(s.pieces, s.work)
	s.vectors = stepVectors{}
	p.Put(s)
}

func (s *sharedStep[S]) run(piece int) {
	from, to := Span(piece, s.pieces, len(s.vectors[0]))
	var part stepVectors
	for i, vector := range s.vectors {
		if vector != nil {
			part[i] = vector[from:to]
		}
	}
	s.step.applyTo(part)
}
