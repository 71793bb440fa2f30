package graph

import (
	"math"
	"sync"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// loop is the stage of a program that runs a tape on each lane of a part.
type loop struct {
	*tape
	count, width int       // of lanes, and of those in a chunk
	from         []Indices // where in z each input is read
	to           Indices   // and each result is added
	varies       []bool    // whether a slot differs from lane to lane
	active       []bool    // whether it depends on an input
	affine       bool
	perEntry     int // about how many lanes are added one after another

	slopes layout // of the inputs
	// pairs is the pattern of one lane's Hessian, and bends its layout. A program sets
	// them when it first needs them.
	pairs *sparse.CSR
	bends layout

	spare sync.Pool // of lanes, for Block
}

// layout says where a loop stores some derivatives. Each has a number for every lane,
// unless the lanes would all add it to one place: then it is folded into their sum.
type layout struct {
	at     []int
	folded []bool
}

// store puts one lane's derivative in its place, or adds it to a worker's sums.
func (o *layout) store(dst, sums []float64, k, lane int, value float64) {
	if o.folded[k] {
		sums[k] += value
	} else {
		dst[o.at[k]+lane] = value
	}
}

func newLoop(p Part, to Indices, size int, place func(*Vertex) Indices) *loop {
	const mostNumbers = 1 << 16 // in the values of a chunk
	t := newTape(p.Term)
	l := &loop{tape: t, count: p.Lanes, to: to, affine: p.Term.Degree() <= 1, from: make([]Indices, len(t.inputs))}
	for k, load := range t.loads {
		l.from[k] = place(load)
	}
	if l.count == 1 {
		return l
	}
	l.width = min(l.count, widestChunk, max(shortestRun, mostNumbers/len(t.initial)))
	if l.perEntry = (l.count - 1) / size; to.uniform() {
		l.perEntry = l.width + l.count/l.width
	}
	l.varies, l.active = make([]bool, len(t.initial)), make([]bool, len(t.initial))
	for k, in := range t.inputs {
		l.varies[in.slot], l.active[in.slot] = !l.from[k].uniform(), true
	}
	for _, c := range t.columns {
		l.varies[c.slot] = true
	}
	for _, e := range t.edges {
		l.varies[e.to], l.active[e.to] = l.varies[e.to] || l.varies[e.from], l.active[e.to] || l.active[e.from]
	}
	return l
}

// job is what a pass over the stages computes.
type job uint8

const (
	jobValues job = iota
	jobSlopes     // and values
	jobBends      // given the adjoints
	jobErrors
)

// worker runs some of a loop's lanes.
type worker struct {
	*loop
	narrow *workspace
	wide   *lanes
	local  []float64 // one lane's inputs

	total       float64   // of the results, if they all go to one entry
	sums, chunk []float64 // of the folded derivatives: so far, and in one chunk
	hessian     []float64 // of one lane
}

func newWorker(l *loop) *worker {
	w := &worker{loop: l, narrow: newWorkspace(l.tape), local: make([]float64, len(l.inputs))}
	if l.count > 1 {
		w.wide = newLanes(l)
	}
	return w
}

// run does a job, on all threads if the lanes are many and write apart.
func (l *loop) run(s *state, index int, j job) {
	const fewestShared = 1 << 14
	pieces := 1
	if l.count >= fewestShared && l.to.list == nil {
		pieces = kernel.Workers()
	}
	for len(s.workers[index]) < pieces {
		s.workers[index] = append(s.workers[index], newWorker(l))
	}
	workers := s.workers[index][:pieces]
	if pieces == 1 {
		workers[0].run(s, j, 0, l.count)
	} else {
		s.shared.workers, s.shared.job = workers, j
		kernel.Parallel(pieces, s.shared.run)
	}
	results, derivatives, o := s.z, s.slopes, &l.slopes
	switch j {
	case jobBends:
		derivatives, o = s.bends, &l.bends
	case jobErrors:
		results, derivatives = s.errors, s.slopeErrors
	}
	for piece, w := range workers {
		if l.to.uniform() && j != jobBends {
			results[l.to.First] += w.total
		}
		for k, sum := range w.sums {
			if o.folded[k] && piece == 0 {
				derivatives[o.at[k]] = sum
			} else if o.folded[k] {
				derivatives[o.at[k]] += sum
			}
		}
	}
}

func zeros(v []float64, length int) []float64 {
	if cap(v) < length {
		return make([]float64, length)
	}
	v = v[:length]
	clear(v)
	return v
}

func (w *worker) run(s *state, j job, from, to int) {
	sums := len(w.inputs)
	switch j {
	case jobValues:
		sums = 0
	case jobBends:
		sums = len(w.pairs.Index)
	}
	w.total, w.sums = 0, zeros(w.sums, sums)
	if w.wide == nil || j == jobErrors || j == jobBends && w.plan() == nil {
		w.byLane(s, j, from, to)
		return
	}
	w.wide.begin(s.z, w.width)
	for ; from < to; from += w.width {
		count := min(w.width, to-from)
		results := w.wide.evaluate(s.z, from, count)
		w.chunk = zeros(w.chunk, sums)
		if j == jobSlopes && !w.chunkSlopes(s, results, from) || j == jobBends && !w.chunkBends(s, from) {
			w.byLane(s, j, from, from+count)
			continue
		}
		kernel.Add(w.sums, w.sums, w.chunk)
		if j != jobBends && w.to.uniform() {
			w.total += kernel.Sum(results)
		} else if j != jobBends {
			w.to.add(s.z, results, from)
		}
	}
}

// chunkSlopes reports whether the slopes and the results are all finite.
func (w *worker) chunkSlopes(s *state, results []float64, from int) bool {
	w.wide.linearize(false)
	w.wide.sweepBack(w.wide.value(one))
	check := kernel.Sum(results)
	for k, in := range w.inputs {
		slopes := w.wide.adjoint(in.slot)
		if w.chunk[k] = kernel.Sum(slopes); !w.slopes.folded[k] {
			copy(s.slopes[w.slopes.at[k]+from:], slopes)
		}
		check += w.chunk[k]
	}
	return isFinite(check)
}

// chunkBends reports whether the second derivatives are all finite.
func (w *worker) chunkBends(s *state, from int) bool {
	wide, count := w.wide, w.wide.count
	for k, at := range w.bends.at {
		if !w.bends.folded[k] {
			clear(s.bends[at+from:][:count])
		}
	}
	weights := w.to.read(wide.weight[:count], s.adjoints, from)
	if kernel.MaxAbs(weights) == 0 {
		return true
	}
	wide.prepareHessian(w.plan())
	wide.linearize(true)
	wide.sweepBack(weights)
	wide.eachHessianTerm(w.plan(), func(i, j int32, a, b []float64) {
		if k := place(w.pairs, i, j); w.bends.folded[k] {
			w.chunk[k] += kernel.Dot(a, b)
		} else {
			kernel.AddMul(s.bends[w.bends.at[k]+from:][:count], a, b)
		}
	})
	for k, at := range w.bends.at {
		if !w.bends.folded[k] {
			w.chunk[k] = kernel.Sum(s.bends[at+from:][:count])
		}
	}
	return kernel.AllFinite(w.chunk) && kernel.AllFinite(wide.value(w.result))
}

// byLane does a job one lane at a time, with all the care of a workspace.
func (w *worker) byLane(s *state, j job, from, to int) {
	n := w.narrow
	for lane := from; lane < to; lane++ {
		w.enter(s.z, lane)
		switch j {
		case jobValues:
			w.addResult(s.z, lane, n.evaluate(w.local))
		case jobSlopes:
			w.addResult(s.z, lane, n.differentiate(w.local))
			for k, in := range w.inputs {
				w.slopes.store(s.slopes, w.sums, k, lane, n.adjoints[in.slot])
			}
		case jobBends:
			weight := s.adjoints[w.to.At(lane)]
			if w.hessian = zeros(w.hessian, len(w.sums)); weight != 0 {
				n.differentiate(w.local)
				n.addHessian(upper{pattern: w.pairs, data: w.hessian}, w.local)
			}
			for k, entry := range w.hessian {
				w.bends.store(s.bends, w.sums, k, lane, times(weight, entry))
			}
		case jobErrors:
			w.boundLane(s, lane)
		}
	}
}

// enter gives the narrow workspace a lane's data, and local its inputs.
func (w *worker) enter(z []float64, lane int) {
	for k, from := range w.from {
		w.local[k] = z[from.At(lane)]
	}
	for _, c := range w.columns {
		w.narrow.values[c.slot], w.narrow.evaluated = c.data[lane], false
	}
}

func (w *worker) addResult(results []float64, lane int, value float64) {
	if w.to.uniform() {
		w.total += value
	} else {
		results[w.to.At(lane)] += value
	}
}

func (w *worker) boundLane(s *state, lane int) {
	n := w.narrow
	value := n.differentiate(w.local)
	for k, from := range w.from {
		w.local[k] = s.errors[from.At(lane)]
	}
	adding := summingRoundoff(w.perEntry)
	w.addResult(s.errors, lane, n.boundRounding(w.local)+adding*math.Abs(value))
	for k, in := range w.inputs {
		w.slopes.store(s.slopeErrors, w.sums, k, lane, n.adjointTangents[in.slot]+adding*math.Abs(n.adjoints[in.slot]))
	}
}
