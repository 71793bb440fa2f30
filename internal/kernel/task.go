package kernel

import "sync"

type taskKind int

const (
	taskDot taskKind = iota
	taskAddScaledTo
	taskMulVec
	taskUpdateRows
	taskAddTransVec
	taskSymmetricRows
	taskProductBlocks
	taskProductDepth
)

// task is an operation in pieces. Tasks are pooled, not closures, so
// that a solver's iteration allocates nothing at any size.
type task struct {
	kind   taskKind
	pieces int

	a            Matrix
	dst, x, y, u []float64
	alpha        float64
	product      product
	// total, if not empty, is a sum to which every piece contributes.
	total Matrix
}

type sharedTask struct {
	task
	partials []float64 // what the pieces after the first add to the total
	dots     []float64 // each piece's part of a dot product
	work     func(piece int)
}

var sharedTasks sync.Pool

// share runs a task's pieces on all threads. Partial sums are added in order,
// so the result does not depend on which thread ran which piece.
func share(t task) (dot float64) {
	s, reused := sharedTasks.Get().(*sharedTask)
	if !reused {
		s = new(sharedTask)
		s.work = s.run
	}
	s.task = t
	s.partials = append(s.partials[:0], make([]float64, (t.pieces-1)*s.partialSize())...)
	s.dots = append(s.dots[:0], make([]float64, t.pieces)...)
	Parallel(t.pieces, s.work)
	for piece := 1; piece < t.pieces; piece++ {
		partial := s.partial(piece)
		for i := range t.total.Rows {
			Add(t.total.Row(i), t.total.Row(i), partial.Row(i))
		}
	}
	dot, s.task = sumGo(s.dots), task{}
	sharedTasks.Put(s)
	return dot
}

func (s *sharedTask) partialSize() int { return roundUp(s.total.Rows*s.total.Cols, 8) }

func (s *sharedTask) partial(piece int) Matrix {
	if piece == 0 {
		return s.total
	}
	return Matrix{Rows: s.total.Rows, Cols: s.total.Cols, Stride: s.total.Cols, Data: s.partials[(piece-1)*s.partialSize():]}
}

func (s *sharedTask) run(piece int) {
	switch s.kind {
	case taskDot:
		from, to := Span(piece, s.pieces, len(s.x))
		s.dots[piece] = dot(s.x[from:to], s.y[from:to])
	case taskAddScaledTo:
		from, to := Span(piece, s.pieces, len(s.x))
		addScaledTo(s.dst[from:to], s.y[from:to], s.alpha, s.x[from:to])
	case taskMulVec:
		from, to := Span(piece, s.pieces, s.a.Rows)
		mulVecAlone(s.dst[from:to], s.a.Slice(from, to, 0, s.a.Cols), s.x)
	case taskUpdateRows:
		from, to := Span(piece, s.pieces, s.a.Rows)
		updateRows(s.dst, s.a, s.u, s.y, s.x, from, to)
	case taskAddTransVec:
		from, to := Span(piece, s.pieces, s.a.Rows)
		partial := s.partial(piece)
		addTransVecAlone(partial.Row(0), s.alpha, s.a.Slice(from, to, 0, s.a.Cols), s.x[from:to])
	case taskSymmetricRows:
		partial := s.partial(piece)
		addSymmetricRows(partial.Row(0), s.a, s.x, triangleStart(piece, s.pieces, len(s.x)), triangleStart(piece+1, s.pieces, len(s.x)))
	case taskProductBlocks:
		s.product.addBlock(piece)
	case taskProductDepth:
		part := s.product.terms(Span(piece, s.pieces, s.product.b.Rows))
		part.c = s.partial(piece)
		part.addAlone()
	}
}
