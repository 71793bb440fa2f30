// Package syntax reads the text of a problem into statements and trees. It knows
// how things are written, but not what shapes or values they have.
//
// A mistake ends the work at once, as a panic with a [*Mistake], which the caller
// turns back into an error.
package syntax

import (
	"fmt"
	"slices"
	"strconv"
)

// Mistake is a fault at a place in a text.
type Mistake struct {
	Text   string
	Offset int
	Reason string
}

// Place is where something was typed.
type Place struct {
	text   *string
	offset int
}

// Fail panics with a [*Mistake] at the place.
func (p Place) Fail(format string, args ...any) {
	mistake := &Mistake{Offset: p.offset, Reason: fmt.Sprintf(format, args...)}
	if p.text != nil {
		mistake.Text = *p.text
	}
	panic(mistake)
}

// Kind is what a [Node] does.
type Kind uint8

// The kinds are listed from the one that binds loosest to those that need no
// parentheses.
const (
	Span      Kind = iota // a..b in an index, or : if it has no operands
	Sum                   // of all operands
	Product               // of all operands
	Negation              // of one operand
	Power                 // base, exponent
	Transpose             // of one operand
	Index                 // the array, then one or two indices
	Call                  // of the function Text
	List                  // [a, b, c]
	Rows                  // [a, b; c, d], whose operands are lists
	Number
	Name
	File // @path
)

// Node is a formula as it was typed. Nodes are shared and never modified. A sum
// or product holds its whole chain, so only nesting makes the tree deep.
type Node struct {
	Kind Kind
	// Quoted marks a name in backticks, and Entrywise a power written .^
	Quoted, Entrywise bool
	Text              string // of a number, name, function or file
	Value             float64
	Operands          []Operand
	Ranges            []Range // over which a call such as sum runs
	Place
}

// Operand is a part of a [Node].
type Operand struct {
	*Node
	Inverse   bool // subtracted from a sum, or dividing a product
	Entrywise bool // multiplied with .*
	Implied   bool // multiplied with no sign
}

// Range is i = From..To.
type Range struct{ Index, From, To *Node }

// Key is the one spelling of a name, which x1, x_1 and x₁ share.
func (n *Node) Key() string {
	if n.Quoted {
		return Key(n.Text)
	}
	return plainSpelling(n.Text)
}

// Walk calls visit for n and all that is under it.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, o := range n.Operands {
		o.Walk(visit)
	}
	for _, r := range n.Ranges {
		r.From.Walk(visit)
		r.To.Walk(visit)
	}
}

// Apply returns a node with the given operands, at the place of the first.
func Apply(kind Kind, operands ...*Node) *Node {
	n := &Node{Kind: kind, Operands: make([]Operand, len(operands)), Place: operands[0].Place}
	for i, operand := range operands {
		n.Operands[i].Node = operand
	}
	return n
}

// Chain returns the sum or product of the operands.
func Chain(kind Kind, operands []Operand) *Node {
	if len(operands) == 1 {
		return operands[0].Node
	}
	return &Node{Kind: kind, Operands: operands, Place: operands[0].Place}
}

// NewNumber returns a node for the value.
func NewNumber(value float64) *Node {
	if value < 0 {
		return Negate(NewNumber(-value))
	}
	return &Node{Kind: Number, Text: strconv.FormatFloat(value, 'g', -1, 64), Value: value}
}

// Negate returns −n.
func Negate(n *Node) *Node {
	if n.Kind == Negation {
		return n.Operands[0].Node
	}
	return Apply(Negation, n)
}

// Difference returns a − b, without a term that is 0.
func Difference(a, b *Node) *Node {
	switch {
	case b.Kind == Number && b.Value == 0:
		return a
	case a.Kind == Number && a.Value == 0:
		return Negate(b)
	}
	terms := []Operand{{Node: a}}
	if a.Kind == Sum {
		terms = slices.Clone(a.Operands)
	}
	if b.Kind == Negation {
		return Chain(Sum, append(terms, b.Operands[0]))
	}
	return Chain(Sum, append(terms, Operand{Node: b, Inverse: true}))
}
