package syntax

import "strings"

// String writes the formula as a textbook would, in a form that parses again.
func (n *Node) String() string { return n.Write(nil) }

// Write is String, but for the parts that replace gives another text for.
func (n *Node) Write(replace func(*Node) string) string {
	w := writer{replace: replace}
	w.node(n, Span)
	return w.String()
}

// String writes the range as it is typed.
func (r Range) String() string { return r.Index.Text + " = " + r.From.String() + ".." + r.To.String() }

type writer struct {
	strings.Builder
	replace func(*Node) string
}

// node puts n in parentheses if it binds looser than loosest.
func (w *writer) node(n *Node, loosest Kind) {
	if w.replace != nil {
		if text := w.replace(n); text != "" {
			w.WriteString(text)
			return
		}
	}
	if n.Kind < loosest {
		w.WriteString("(")
		defer w.WriteString(")")
	}
	switch n.Kind {
	case Span:
		if w.joined(n.Operands, ".."); len(n.Operands) == 0 {
			w.WriteString(":")
		}
	case Sum:
		w.sum(n)
	case Product:
		w.product(n)
	case Negation:
		w.WriteString("−")
		w.node(n.Operands[0].Node, Power)
	case Power:
		w.power(n)
	case Transpose:
		w.node(n.Operands[0].Node, Transpose)
		w.WriteString("ᵀ")
	case Index:
		w.node(n.Operands[0].Node, Transpose)
		w.bracketed(n.Operands[1:])
	case Call:
		w.call(n)
	case List, Rows:
		w.bracketed(n.Operands)
	case File:
		w.WriteString("@" + n.Text)
	case Number, Name:
		if n.Quoted {
			w.WriteString("`" + n.Text + "`")
		} else {
			w.WriteString(n.Text)
		}
	}
}

func (w *writer) joined(operands []Operand, separator string) {
	for i, o := range operands {
		if i > 0 {
			w.WriteString(separator)
		}
		w.node(o.Node, Span)
	}
}

func (w *writer) bracketed(operands []Operand) {
	w.WriteString("[")
	w.joined(operands, ", ")
	w.WriteString("]")
}

func (w *writer) call(n *Node) {
	w.WriteString(n.Text + "(")
	for _, r := range n.Ranges {
		w.WriteString(r.Index.Text + " = ")
		w.joined([]Operand{{Node: r.From}, {Node: r.To}}, "..")
		w.WriteString(", ")
	}
	w.joined(n.Operands, ", ")
	w.WriteString(")")
}

func (w *writer) sum(n *Node) {
	for i, term := range n.Operands {
		if term.Inverse {
			w.WriteString(" − ")
		} else if i > 0 {
			w.WriteString(" + ")
		}
		w.node(term.Node, Product)
	}
}

func (w *writer) product(n *Node) {
	w.node(n.Operands[0].Node, Negation)
	for i, factor := range n.Operands[1:] {
		switch before := n.Operands[i]; {
		case factor.Inverse:
			w.WriteString("/")
		case factor.Entrywise:
			w.WriteString(" .* ")
		case before.Kind == Transpose && factor.Kind != List && factor.Kind != Rows && factor.Kind != Number:
		case i > 0 || !before.isCoefficient() || !factor.followsCoefficient():
			w.WriteString("·")
		}
		w.node(factor.Node, Power)
	}
}

func (n *Node) isCoefficient() bool {
	if n.Kind == Negation {
		n = n.Operands[0].Node
	}
	return n.Kind == Number && !strings.ContainsFunc(n.Text, isLetter)
}

// followsCoefficient holds for the x of 2x, but not for the e1 of 2·e1.
func (n *Node) followsCoefficient() bool {
	for n.Kind == Power || n.Kind == Index {
		n = n.Operands[0].Node
	}
	return n.Kind == Sum || n.Kind == Name && !n.Quoted && n.Text[0] != 'e' && n.Text[0] != 'E' && n.Text != "pi" && n.Text != "π"
}

func (w *writer) power(n *Node) {
	base, exponent := n.Operands[0], n.Operands[1]
	w.node(base.Node, Index)
	digits, sign := exponent, ""
	if exponent.Kind == Negation {
		digits, sign = exponent.Operands[0], "-"
	}
	switch {
	case n.Entrywise:
		w.WriteString(" .^ ")
	case digits.Kind == Number && leading(digits.Text, isDigit) == digits.Text:
		w.WriteString(translate(sign+digits.Text, plainDigits, superscriptDigits))
		return
	default:
		w.WriteString("^")
	}
	w.node(exponent.Node, Index)
}
