package formula

import (
	"math"

	"github.com/optmath/optmath/formula/internal/graph"
	"github.com/optmath/optmath/formula/internal/syntax"
	"github.com/optmath/optmath/sparse"
)

// maxTerms is the expansion beyond which a problem is refused.
const maxTerms = 50_000_000

// frame is the combinations of indices that a sum or a for runs over. The outermost
// frame has no index, and one combination.
type frame struct {
	outer        *frame
	depth, count int
	name         string
	term         graph.Term               // the index as a column
	index        []float64                // its value in each combination
	parents      graph.Indices            // the combination of the outer frame that each lies in
	up           map[*frame]graph.Indices // the same for frames further out, once needed
}

// value is an expression for all combinations of a frame at once. Its term has a lane
// for each entry of each combination, or is the same in all of them.
type value struct {
	graph.Term
	shape
	frame *frame
	// sparse holds a constant matrix in place of the term.
	sparse *sparse.CSR
	// rowOfMatrix marks A[i, :], whose product with a vector a reader may take for a sum.
	rowOfMatrix bool
}

func (v value) lanes() int { return v.frame.count * v.size() }

func (t *translator) scalar(term graph.Term) value {
	return value{Term: term, shape: scalarShape, frame: t.outermost}
}

// counted returns a count of terms, if it is within the limit.
func counted(at *syntax.Node, count float64) int {
	if count > maxTerms {
		at.Fail("this expands to %.4g terms, and the limit is 50 million", count)
	}
	return int(count)
}

// within runs work in the frame of some ranges, unless they are empty.
func (t *translator) within(ranges []syntax.Range, work func()) (ran bool) {
	outer := t.frame
	defer func() { t.frame = outer }()
	t.checkExpansion(ranges)
	for _, r := range ranges {
		if t.frame = t.enter(r); t.frame.count == 0 {
			return false
		}
	}
	work()
	return true
}

// checkExpansion refuses too many combinations before any is made, as far as the ends of the
// ranges do not depend on an index.
func (t *translator) checkExpansion(ranges []syntax.Range) {
	total := float64(t.frame.count)
	for _, r := range ranges {
		fixed := true
		for _, end := range [...]*syntax.Node{r.From, r.To} {
			end.Walk(func(n *syntax.Node) {
				fixed = fixed && (n.Kind != syntax.Name || !t.names.Indices[n.Key()]) && n.Ranges == nil
			})
		}
		if !fixed {
			return
		}
		total *= max(0, t.number(r.To, false)-t.number(r.From, true)+1)
	}
	if ranges != nil {
		counted(ranges[len(ranges)-1].Index, math.Floor(total))
	}
}

func (t *translator) enter(r syntax.Range) *frame {
	outer := t.frame
	first, last := t.integers(r.From), t.constant(r.To)
	if first.size() > 1 || last.size() > 1 {
		r.Index.Fail("the ends of a range must be single numbers")
	}
	from, to := t.spread(first, outer, 1), t.spread(last, outer, 1)
	length := func(i int) float64 { return max(0, math.Floor(to.Value(i)+nearlyWhole)-math.Round(from.Value(i))+1) }
	total := 0.0
	for i := range outer.count {
		total += length(i)
	}
	f := &frame{outer: outer, depth: outer.depth + 1, count: counted(r.Index, total), name: r.Index.Key()}
	if f.count == 0 {
		return f
	}
	f.index = t.Floats(f.count)[:0]
	parents := make([]int32, 0, f.count)
	for i := range outer.count {
		for k := range int(length(i)) {
			f.index, parents = append(f.index, math.Round(from.Value(i))+float64(k)), append(parents, int32(i))
		}
	}
	f.term = graph.Column(f.index)
	f.parents = t.Indices(f.count, func(i int) int { return int(parents[i]) })
	f.up = map[*frame]graph.Indices{f: graph.Identity, outer: f.parents}
	return f
}

// up returns, for each combination of a frame, that of an outer one.
func (t *translator) up(f, outer *frame) graph.Indices {
	if outer.count == 1 {
		return graph.Indices{}
	}
	m, known := f.up[outer]
	if !known {
		m = t.Compose(t.up(f.outer, outer), f.parents, f.count)
		f.up[outer] = m
	}
	return m
}

// spread returns v with so many entries in each combination of an inner frame.
func (t *translator) spread(v value, f *frame, size int) graph.Term {
	if v = t.dense(v); v.lanes() == 1 || v.Vertex == nil || v.frame == f && v.size() == size {
		return v.Term
	} else if size == 1 {
		return t.Gather(v.Term, t.up(f, v.frame), f.count)
	} else if v.size() == 1 {
		return t.pick(v, f, size, func(_, _ int) int { return 0 })
	}
	return t.pick(v, f, size, func(_, entry int) int { return entry })
}

// pick returns so many entries for each combination of a frame, each from the entry of v
// that a function chooses.
func (t *translator) pick(v value, f *frame, size int, entryOf func(combination, entry int) int) graph.Term {
	lanes, up, own := counted(t.at, float64(f.count)*float64(size)), t.up(f, v.frame), v.size()
	picked := t.Indices(lanes, func(lane int) int {
		if size == 1 {
			return up.At(lane)*own + entryOf(lane, 0)
		}
		return up.At(lane/size)*own + entryOf(lane/size, lane%size)
	})
	return t.Gather(t.dense(v).Term, picked, lanes)
}

// dense gives a sparse matrix its term.
func (t *translator) dense(v value) value {
	if v.sparse != nil {
		entries := t.Floats(counted(t.at, float64(v.size())))
		v.sparse.DoNonZero(func(i, j int, entry float64) { entries[i*v.cols+j] = v.Weight * entry })
		v.Term, v.sparse = graph.Column(entries), nil
	}
	return v
}

func innerOf(a, b *frame) *frame {
	if a.depth >= b.depth {
		return a
	}
	return b
}

// common returns the shape and the frame in which a and b go entry by entry.
func common(at *syntax.Node, a, b value) value {
	result := value{shape: a.shape, frame: innerOf(a.frame, b.frame), rowOfMatrix: a.rowOfMatrix || b.rowOfMatrix}
	switch {
	case a.size() == 1 && (b.size() > 1 || a.form == scalar):
		result.shape = b.shape
	case b.size() == 1:
	case a.size() != b.size() || (a.form == matrix || b.form == matrix) && a.rows != b.rows:
		at.Fail("these do not fit entry by entry: %s and %s", a.shape, b.shape)
	}
	return result
}

// entrywise applies an operation to the entries of a and b.
func (t *translator) entrywise(at *syntax.Node, a, b value, apply func(u, v graph.Term) graph.Term) value {
	result := common(at, a, b)
	result.Term = apply(t.spread(a, result.frame, result.size()), t.spread(b, result.frame, result.size()))
	return result
}

// constant translates an expression that must have no variables.
func (t *translator) constant(n *syntax.Node) value {
	v := t.dense(t.translate(n))
	if v.Degree() > 0 {
		t.blameVariable(n)
	}
	for lane := range v.lanes() {
		if entry := v.Value(lane); entry-entry != 0 {
			n.Fail("%s is not a finite number", n)
		} else if v.Vertex == nil {
			break
		}
	}
	return v
}

func (t *translator) blameVariable(n *syntax.Node) {
	n.Walk(func(part *syntax.Node) {
		if part.Kind == syntax.Name && t.variables[part.Key()] != nil && t.names.Roles[part.Key()] == syntax.Undeclared {
			part.Fail("%[1]s has no value here: give it one with let %[1]s = …, or with for %[1]s = 1..n", part.Text)
		}
	})
	n.Fail("%s must be a constant, but it holds a variable", n)
}

// nearlyWhole is how far rounding may take an index such as 0.1*30 from a whole number.
const nearlyWhole = 1e-9

// integers translates a constant that must be a whole number in each combination.
func (t *translator) integers(n *syntax.Node) value {
	v := t.constant(n)
	for lane := range v.lanes() {
		if entry := v.Value(lane); math.Abs(entry-math.Round(entry)) > nearlyWhole || math.Abs(entry) > 1<<53 {
			n.Fail("expected a whole number, but %s is %g", n, entry)
		}
	}
	return v
}

// number translates a constant that must be one number.
func (t *translator) number(n *syntax.Node, whole bool) float64 {
	v := t.constant(n)
	if v.lanes() > 1 && (v.size() > 1 || v.Vertex != nil) {
		n.Fail("%s must be a single number", n)
	} else if whole {
		return math.Round(t.integers(n).Value(0))
	}
	return v.Value(0)
}
