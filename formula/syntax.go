package formula

import (
	"slices"
	"strconv"
	"strings"
)

// kind is what a node of the syntax tree does. The kinds are listed from the
// one that binds loosest to those that need no parentheses.
type kind uint8

const (
	kindSum kind = iota
	kindProduct
	kindNegation
	kindPower
	kindCall
	kindNumber
	kindVariable
)

// node is a formula as it was typed. Nodes are shared and never modified. A sum
// or product holds its whole chain, so only nesting makes the tree deep.
type node struct {
	kind     kind
	text     string // of a number, variable or function
	value    float64
	variable int
	operands []operand
}

type operand struct {
	*node
	inverse bool // subtracted from a sum, or dividing a product
}

func apply(k kind, arguments ...*node) *node {
	n := &node{kind: k, operands: make([]operand, len(arguments))}
	for i, argument := range arguments {
		n.operands[i].node = argument
	}
	return n
}

func number(value float64) *node {
	if value < 0 {
		return negation(number(-value))
	}
	return &node{kind: kindNumber, text: strconv.FormatFloat(value, 'g', -1, 64), value: value}
}

func negation(n *node) *node {
	if n.kind == kindNegation {
		return n.operands[0].node
	}
	return apply(kindNegation, n)
}

func difference(a, b *node) *node {
	switch {
	case b.kind == kindNumber && b.value == 0:
		return a
	case a.kind == kindNumber && a.value == 0:
		return negation(b)
	}
	terms := []operand{{node: a}}
	if a.kind == kindSum {
		terms = slices.Clone(a.operands)
	}
	if b.kind == kindNegation {
		return &node{kind: kindSum, operands: append(terms, b.operands[0])}
	}
	return &node{kind: kindSum, operands: append(terms, operand{node: b, inverse: true})}
}

func (n *node) hasVariables() bool {
	return n.kind == kindVariable || slices.ContainsFunc(n.operands, operand.hasVariables)
}

// String writes the formula as a textbook would, in a form that parses again.
func (n *node) String() string {
	var out strings.Builder
	n.write(&out, kindSum)
	return out.String()
}

// write puts n in parentheses if it binds looser than loosest.
func (n *node) write(out *strings.Builder, loosest kind) {
	if n.kind < loosest {
		out.WriteString("(")
		defer out.WriteString(")")
	}
	switch n.kind {
	case kindSum:
		n.writeSum(out)
	case kindProduct:
		n.writeProduct(out)
	case kindNegation:
		out.WriteString("−")
		n.operands[0].write(out, kindPower)
	case kindPower:
		n.writePower(out)
	case kindCall:
		n.writeCall(out)
	case kindNumber, kindVariable:
		out.WriteString(n.text)
	}
}

func (n *node) writeSum(out *strings.Builder) {
	for i, term := range n.operands {
		if term.inverse {
			out.WriteString(" − ")
		} else if i > 0 {
			out.WriteString(" + ")
		}
		term.write(out, kindProduct)
	}
}

func (n *node) writeProduct(out *strings.Builder) {
	n.operands[0].write(out, kindNegation)
	for i, factor := range n.operands[1:] {
		if factor.inverse {
			out.WriteString("/")
		} else if i > 0 || !n.operands[0].isCoefficient() || !factor.followsCoefficient() {
			out.WriteString("·")
		}
		factor.write(out, kindPower)
	}
}

func (n *node) isCoefficient() bool {
	if n.kind == kindNegation {
		n = n.operands[0].node
	}
	return n.kind == kindNumber && !strings.ContainsFunc(n.text, isLetter)
}

// followsCoefficient holds for the x of 2x, but not for the e1 of 2·e1.
func (n *node) followsCoefficient() bool {
	if n.kind == kindPower {
		n = n.operands[0].node
	}
	return n.kind == kindSum || n.kind == kindVariable && n.text[0] != 'e' && n.text[0] != 'E'
}

func (n *node) writePower(out *strings.Builder) {
	base, exponent := n.operands[0], n.operands[1]
	base.write(out, kindCall)
	digits, sign := exponent, ""
	if exponent.kind == kindNegation {
		digits, sign = exponent.operands[0], "-"
	}
	if digits.kind == kindNumber && leading(digits.text, isDigit) == digits.text {
		out.WriteString(translate(sign+digits.text, plainDigits, superscriptDigits))
		return
	}
	out.WriteString("^")
	exponent.write(out, kindCall)
}

func (n *node) writeCall(out *strings.Builder) {
	out.WriteString(n.text + "(")
	for i, argument := range n.operands {
		if i > 0 {
			out.WriteString(", ")
		}
		argument.write(out, kindSum)
	}
	out.WriteString(")")
}
