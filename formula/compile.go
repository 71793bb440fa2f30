package formula

import (
	"encoding/binary"
	"math"
	"slices"
)

// term is weight·slot. Constant factors travel as weights until a sum takes
// them in, so that they need no step.
type term struct {
	weight float64
	slot   slot
}

func constant(value float64) term { return term{value, one} }

func (t term) isConstant() bool { return t.slot == one }

func (t term) negated() term { return term{-t.weight, t.slot} }

// compiler writes a tape. It folds constants and records equal steps once, but
// never reorders a sum: how that rounds is the author's choice.
type compiler struct {
	tape
	variableSlots map[int]slot
	constantSlots map[float64]slot
	sumSlots      map[string]slot
	stepSlots     map[step]slot
	realPowers    map[slot]step
}

func compile(tree *node) *tape {
	c := compiler{
		tape:          tape{initial: []float64{one: 1}},
		variableSlots: map[int]slot{},
		constantSlots: map[float64]slot{},
		sumSlots:      map[string]slot{},
		stepSlots:     map[step]slot{},
		realPowers:    map[slot]step{},
	}
	c.result = c.slotOf(c.translate(tree))
	compiled := c.tape // a copy, which lets the maps go
	compiled.dropIdleKinks()
	compiled.curved = slices.DeleteFunc(slices.Clone(compiled.steps), func(s step) bool { return s.linear() })
	return &compiled
}

// dropIdleKinks writes abs(u) as ±u where u is proved to keep its sign, as x² does.
func (t *tape) dropIdleKinks() {
	if !slices.ContainsFunc(t.steps, func(s step) bool { return s.f == absolute }) {
		return
	}
	shapes := t.shapes(nil)
	for i := range t.steps {
		if s := &t.steps[i]; s.f == absolute && shapes[s.u]&(nonNegative|nonPositive) != 0 {
			s.op, s.f = opSum, nil
			if t.edges[s.first].slope = 1; !shapes[s.u].is(nonNegative) {
				t.edges[s.first].slope = -1
			}
		}
	}
}

func (c *compiler) translate(n *node) term {
	switch n.kind {
	case kindNumber:
		return constant(n.value)
	case kindVariable:
		return c.variable(n.variable)
	case kindNegation:
		return c.translate(n.operands[0].node).negated()
	case kindSum:
		return c.translateSum(n.operands)
	case kindProduct:
		return c.translateProduct(n.operands)
	case kindPower:
		return c.translatePower(n.operands[0].node, n.operands[1].node)
	default:
		return c.translateCall(n)
	}
}

func (c *compiler) translateSum(operands []operand) term {
	terms := make([]term, 0, len(operands))
	for _, o := range operands {
		t := c.translate(o.node)
		if o.inverse {
			t = t.negated()
		}
		if len(terms) == 1 && terms[0].isConstant() && t.isConstant() {
			terms[0].weight += t.weight
		} else {
			terms = append(terms, t)
		}
	}
	if len(terms) == 1 {
		return terms[0]
	}
	return term{1, c.sum(terms...)}
}

func (c *compiler) translateProduct(operands []operand) term {
	product := c.translate(operands[0].node)
	for _, o := range operands[1:] {
		if factor := c.translate(o.node); o.inverse {
			product = c.divide(product, factor)
		} else {
			product = c.multiply(product, factor)
		}
	}
	return product
}

// translatePower drops the kink from an even power of abs(u), which is smooth.
func (c *compiler) translatePower(base, exponent *node) term {
	isEven := exponent.kind == kindNumber && isWhole(exponent.value/2)
	if isEven && base.kind == kindCall && base.text == "abs" {
		base = base.operands[0].node
	}
	return c.power(c.translate(base), c.translate(exponent))
}

func (c *compiler) translateCall(n *node) term {
	u := c.translate(n.operands[0].node)
	switch n.text {
	case "sqrt":
		return c.power(u, constant(0.5))
	case "pow":
		return c.power(u, c.translate(n.operands[1].node))
	case "max":
		return c.record(step{op: opMax}, u, c.translate(n.operands[1].node))
	case "min":
		return c.record(step{op: opMax}, u.negated(), c.translate(n.operands[1].node).negated()).negated()
	}
	return c.record(step{op: opElementary, f: elementaries[n.text]}, u, u)
}

func (c *compiler) multiply(u, v term) term {
	weight := u.weight * v.weight
	outOfRange := math.IsInf(weight, 0) || weight == 0 && u.weight != 0 && v.weight != 0
	switch {
	case outOfRange:
		return c.record(step{op: opProduct}, u, v)
	case u.isConstant():
		return term{weight, v.slot}
	case v.isConstant():
		return term{weight, u.slot}
	case u.slot == v.slot:
		return term{weight, c.power(term{1, u.slot}, constant(2)).slot}
	}
	return term{weight, c.record(step{op: opProduct}, term{1, min(u.slot, v.slot)}, term{1, max(u.slot, v.slot)}).slot}
}

func (c *compiler) divide(u, v term) term {
	if !v.isConstant() {
		return c.record(step{op: opQuotient}, u, v)
	}
	if fraction, _ := math.Frexp(v.weight); math.Abs(fraction) == 0.5 {
		return c.multiply(u, constant(1/v.weight)) // exact for a power of two
	}
	return c.record(step{op: opShare, c: v.weight}, u, u)
}

func (c *compiler) power(base, exponent term) term {
	switch {
	case base == constant(math.E):
		return c.record(step{op: opElementary, f: exponential}, exponent, exponent)
	case base.isConstant() || !exponent.isConstant():
		return c.record(step{op: opPower}, base, exponent)
	case exponent.weight == 0:
		return constant(1)
	case exponent.weight == 1:
		return base
	}
	// Apart, the steps of sqrt(u)² have the slopes ∞ and 0 at u = 0.
	if inner, found := c.realPowers[base.slot]; found && base.weight == 1 {
		base = term{1, inner.u}
		return c.record(step{op: opRealPower, c: inner.c * exponent.weight}, base, base)
	}
	s := step{op: opRealPower, c: exponent.weight}
	if s.c == 2 {
		s.op = opSquare
	} else if isWhole(s.c) {
		s.op = opWholePower
	}
	return c.record(s, base, base)
}

// record applies s to u and v. A step of one operand is given it twice.
func (c *compiler) record(s step, u, v term) term {
	if u.isConstant() && v.isConstant() {
		return constant(s.value(u.weight, v.weight))
	}
	s.u, s.v = c.slotOf(u), c.slotOf(v)
	return term{1, cached(c.stepSlots, s, func() slot {
		switch {
		case s.op == opShare:
			return c.appendStep(s, term{1 / s.c, s.u})
		case s.binary():
			return c.appendStep(s, term{slot: s.u}, term{slot: s.v})
		}
		return c.appendStep(s, term{slot: s.u})
	})}
}

func (c *compiler) sum(terms ...term) slot {
	key := make([]byte, 0, 64) // on the stack, for a short sum
	for _, t := range terms {
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(t.weight))
		key = binary.AppendVarint(key, int64(t.slot))
	}
	return cached(c.sumSlots, string(key), func() slot { return c.appendStep(step{op: opSum}, terms...) })
}

func (c *compiler) variable(index int) term {
	return term{1, cached(c.variableSlots, index, func() slot {
		s := c.newSlot(0)
		c.inputs = append(c.inputs, input{s, int32(index)})
		return s
	})}
}

// slotOf returns a slot that holds the term, weight included.
func (c *compiler) slotOf(t term) slot {
	switch {
	case t.weight == 1:
		return t.slot
	case t.isConstant():
		return cached(c.constantSlots, t.weight, func() slot { return c.newSlot(t.weight) })
	}
	return c.sum(t)
}

func (c *compiler) appendStep(s step, operands ...term) slot {
	s.out, s.first = c.newSlot(0), int32(len(c.edges))
	for _, t := range operands {
		c.edges = append(c.edges, edge{from: t.slot, to: s.out, slope: t.weight})
	}
	s.end = int32(len(c.edges))
	c.steps = append(c.steps, s)
	if s.op == opRealPower {
		c.realPowers[s.out] = s
	}
	return s.out
}

func (c *compiler) newSlot(initial float64) slot {
	c.initial = append(c.initial, initial)
	return slot(len(c.initial) - 1)
}

func cached[Key comparable](slots map[Key]slot, key Key, create func() slot) slot {
	s, found := slots[key]
	if !found {
		s = create()
		slots[key] = s
	}
	return s
}
