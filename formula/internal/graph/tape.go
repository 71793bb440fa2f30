package graph

import (
	"slices"
	"sync"
)

// slot numbers a value on the tape: a constant, an input or a step's result.
type slot = int32

// one is the slot of the constant 1. Other constants in a sum are its multiples.
const one slot = 0

// tape is one lane of a graph, with its steps in the order of evaluation.
type tape struct {
	initial []float64 // of each slot: the constant's value, or 0
	inputs  []input
	loads   []*Vertex // that the inputs stand for
	columns []column
	steps   []step
	curved  []step // the steps that are not linear, again
	edges   []edge // grouped by step, in the same order
	result  slot
	plan    func() *hessianPlan // made on first use
}

type input struct {
	slot     slot
	variable int32 // its place in the vectors that a workspace takes and gives
}

type column struct {
	slot slot
	data []float64
}

// edge leads from an operand to the result of its step.
type edge struct {
	from, to slot
	slope    float64 // ∂to/∂from; on the tape itself, set only for linear steps
}

// step computes one slot from its operands, which are edges[first:end]. Outside
// a sum they are u and v, or u alone, and then v repeats it.
type step struct {
	operation
	out, u, v  slot
	first, end int32
}

// newTape numbers the inputs from 0, in the order in which it meets them.
func newTape(result Term) *tape {
	c := tapeWriter{tape: &tape{initial: []float64{one: 1}}, slots: map[Term]slot{Constant(1): one}}
	c.result = c.slotOf(result)
	t := c.tape
	t.curved = slices.DeleteFunc(slices.Clone(t.steps), func(s step) bool { return s.linear() })
	t.plan = sync.OnceValue(func() *hessianPlan { return planHessian(t) })
	return t
}

type tapeWriter struct {
	*tape
	slots map[Term]slot
}

// slotOf returns a slot that holds the term, weight included.
func (c *tapeWriter) slotOf(t Term) slot {
	s, known := c.slots[t]
	switch v := t.Vertex; {
	case known:
		return s
	case v == nil:
		s = c.newSlot(t.Weight)
	case t.Weight != 1:
		s = c.appendStep(operation{Op: OpSum}, edge{from: c.slotOf(Term{1, v}), slope: t.Weight})
	case v.Op == OpLoad:
		s = c.newSlot(0)
		c.inputs, c.loads = append(c.inputs, input{s, int32(len(c.inputs))}), append(c.loads, v)
	case v.Op == OpColumn:
		s = c.newSlot(0)
		c.columns = append(c.columns, column{s, v.Data})
	default:
		s = c.appendVertex(v)
	}
	c.slots[t] = s
	return s
}

func (c *tapeWriter) appendVertex(v *Vertex) slot {
	edges := make([]edge, 0, 4) // on the stack, but for a long sum
	for _, t := range v.Terms {
		switch v.Op {
		case OpSum:
			edges = append(edges, edge{from: c.slotOf(Term{1, t.Vertex}), slope: t.Weight})
		case OpShare:
			edges = append(edges, edge{from: c.slotOf(t), slope: 1 / v.C})
		default:
			edges = append(edges, edge{from: c.slotOf(t)})
		}
	}
	return c.appendStep(v.operation, edges...)
}

func (c *tapeWriter) appendStep(o operation, edges ...edge) slot {
	s := step{operation: o, out: c.newSlot(0), u: edges[0].from, v: edges[len(edges)-1].from, first: int32(len(c.edges))}
	for _, e := range edges {
		e.to = s.out
		c.edges = append(c.edges, e)
	}
	s.end = int32(len(c.edges))
	c.steps = append(c.steps, s)
	return s.out
}

func (c *tapeWriter) newSlot(initial float64) slot {
	c.initial = append(c.initial, initial)
	return slot(len(c.initial) - 1)
}
