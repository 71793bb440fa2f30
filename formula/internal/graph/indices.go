package graph

import (
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// Indices gives each lane a position: First + Step·lane, or First + the lane's entry
// of a list. Equal indices from one builder compare as equal.
type Indices struct {
	First, Step int32
	list        *[]int32
}

// Identity gives each lane its own number.
var Identity = Indices{Step: 1}

// At returns the position of one lane.
func (m Indices) At(lane int) int {
	if m.list != nil {
		return int(m.First + (*m.list)[lane])
	}
	return int(m.First) + int(m.Step)*lane
}

// uniform reports whether all lanes have the same position.
func (m Indices) uniform() bool { return m.list == nil && m.Step == 0 }

func (m Indices) contiguous() bool { return m.list == nil && m.Step == 1 }

func (m Indices) shifted(offset int) Indices {
	m.First += int32(offset)
	return m
}

// read returns the entries of v for the lanes from a given one on. They are in the
// buffer, whose length counts the lanes, unless they lie side by side in v.
func (m Indices) read(buffer, v []float64, from int) []float64 {
	if m.contiguous() {
		return v[m.At(from):][:len(buffer)]
	}
	for i := range buffer {
		buffer[i] = v[m.At(from+i)]
	}
	return buffer
}

// add adds the values of the lanes from a given one on to their entries of v.
func (m Indices) add(v, values []float64, from int) {
	if m.contiguous() {
		run := v[m.At(from):][:len(values)]
		kernel.Add(run, run, values)
		return
	}
	for i, value := range values {
		v[m.At(from+i)] += value
	}
}

// Indices returns the positions that a function gives the lanes.
func (b *Builder) Indices(lanes int, position func(lane int) int) Indices {
	m := Indices{First: int32(position(0))}
	if lanes > 1 {
		m.Step = int32(position(1)) - m.First
	}
	regular := min(lanes, 2)
	for regular < lanes && position(regular) == m.At(regular) {
		regular++
	}
	if regular == lanes {
		return m
	}
	b.spend(4 * lanes)
	list, hash := make([]int32, lanes), uint64(0)
	for i := range list {
		list[i] = int32(position(i)) - m.First
		hash = (hash ^ uint64(list[i])) * 0x100000001b3 // FNV's prime
	}
	if known := b.lists[hash]; known == nil || !slices.Equal(*known, list) {
		b.lists[hash] = &list
	}
	return Indices{First: m.First, list: b.lists[hash]}
}

// Compose returns the position in outer of the lane that inner picks.
func (b *Builder) Compose(outer, inner Indices, lanes int) Indices {
	switch {
	case lanes == 1, outer.uniform(), inner.uniform():
		return Indices{First: int32(outer.At(inner.At(0)))}
	case outer.contiguous():
		return inner.shifted(int(outer.First))
	case outer.list == nil && inner.list == nil:
		return Indices{First: int32(outer.At(int(inner.First))), Step: outer.Step * inner.Step}
	}
	return b.Indices(lanes, func(lane int) int { return outer.At(inner.At(lane)) })
}

type gatherKey struct {
	vertex *Vertex
	pick   Indices
	lanes  int
}

// Gather returns a term of new lanes, each of which is the lane of t that it picks.
// Only the leaves of the graph change.
func (b *Builder) Gather(t Term, pick Indices, lanes int) Term {
	v := t.Vertex
	if t.lanes() == 1 || pick == Identity && lanes == t.lanes() {
		return t
	}
	key := gatherKey{v, pick, lanes}
	picked, known := b.gathered[key]
	switch {
	case known:
	case v.Op == OpLoad:
		picked = b.Load(v.Source, b.Compose(v.At, pick, lanes), lanes)
	case v.Op != OpColumn:
		picked = b.rebuild(v, func(k int) Term { return b.Gather(v.Terms[k], pick, lanes) })
	case pick.uniform():
		picked = Constant(v.Data[pick.First])
	case pick.contiguous():
		picked = Column(v.Data[pick.First:][:lanes])
	default:
		picked = Column(pick.read(b.Floats(lanes), v.Data, 0))
	}
	b.gathered[key] = picked
	return b.Multiply(Constant(t.Weight), picked)
}
