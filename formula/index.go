package formula

import (
	"math"

	"github.com/optmath/optmath/formula/internal/syntax"
)

// selection is the positions, from 0, that one index picks along a dimension.
type selection struct {
	start  value // the index, or the first of a range
	length int   // 0 for a single index, which drops the dimension
	listed bool  // whether start holds all indices
}

func (t *translator) index(n *syntax.Node) value {
	name, indices := n.Operands[0].Node, n.Operands[1:]
	base := t.translate(name)
	lengths := base.lengths()
	switch {
	case base.form == scalar && t.names.Roles[name.Key()] == syntax.Undeclared:
		if indices[0].Kind == syntax.Number && len(indices) == 1 {
			name.Fail("write %[1]s%[2]s for a numbered variable, or declare the vector with var %[1]s[n]", name.Text, indices[0].Text)
		}
		name.Fail("%[1]s has indices, so it needs a size: declare var %[1]s[n], or let %[1]s = [...]", name.Text)
	case base.form == scalar:
		name.Fail("%[1]s is a scalar, so it takes no index; write %[1]s*(…) for a product", name.Text)
	case len(indices) != len(lengths):
		name.Fail("%s is %s, so it takes %d index(es), but has %d", name.Text, base.shape, len(lengths), len(indices))
	}
	result := value{shape: scalarShape, frame: base.frame}
	selections := make([]selection, len(indices))
	var kept []int
	for k, index := range indices {
		selections[k] = t.selection(index.Node, base.first[k]+1, lengths[k])
		if result.frame = innerOf(result.frame, selections[k].start.frame); selections[k].length > 0 {
			kept = append(kept, selections[k].length)
		}
	}
	if len(kept) == 1 {
		result.shape, result.rowOfMatrix = vectorOf(kept[0]), len(indices) == 2 && selections[0].length == 0
	} else if len(kept) == 2 {
		result.shape = matrixOf(kept[0], kept[1])
	}
	var positions [2]func(combination, entry int) int
	for k, s := range selections {
		positions[k] = t.positions(s, result.frame, name, indices[k].Node, base.first[k]+1, lengths[k])
	}
	if len(indices) == 1 {
		result.Term = t.pick(base, result.frame, result.size(), positions[0])
		return result
	}
	width := max(1, selections[1].length)
	result.Term = t.pick(base, result.frame, result.size(), func(combination, entry int) int {
		return positions[0](combination, entry/width)*base.cols + positions[1](combination, entry%width)
	})
	return result
}

func (t *translator) selection(index *syntax.Node, first, length int) selection {
	switch {
	case index.Kind != syntax.Span:
		start := t.integers(index)
		if start.form == scalar {
			return selection{start: start}
		}
		return selection{start, start.size(), true}
	case len(index.Operands) == 0:
		return selection{start: t.translate(syntax.NewNumber(float64(first))), length: length}
	}
	count, constant := t.spanLength(index)
	if !constant {
		index.Fail("the length of this slice changes with the index: write a sum as sum(j = %s, …)", index)
	} else if count < 1 {
		index.Fail("the slice %s is empty", index)
	}
	return selection{start: t.integers(index.Operands[0].Node), length: counted(index, count)}
}

// spanLength returns the length of a..b, and whether it is the same in all combinations.
func (t *translator) spanLength(span *syntax.Node) (length float64, constant bool) {
	from, to := t.integers(span.Operands[0].Node), t.integers(span.Operands[1].Node)
	if from.size() > 1 || to.size() > 1 {
		span.Fail("the ends of a range must be single numbers")
	}
	f := innerOf(from.frame, to.frame)
	starts, ends := t.spread(from, f, 1), t.spread(to, f, 1)
	length = math.Round(ends.Value(0)-starts.Value(0)) + 1
	for i := range f.count {
		if math.Round(ends.Value(i)-starts.Value(i))+1 != length {
			return 0, false
		}
	}
	return length, true
}

// positions returns the position that a selection gives an entry, and refuses one outside.
func (t *translator) positions(s selection, f *frame, name, index *syntax.Node, first, length int) func(combination, entry int) int {
	up, size := t.up(f, s.start.frame), s.start.size()
	return func(combination, entry int) int {
		lane := up.At(combination) * size
		if s.listed {
			lane, entry = lane+entry, 0
		}
		position := int(math.Round(s.start.Value(lane))) + entry
		if position < first || position >= first+length {
			index.Fail("%s has no index %d%s: its indices there are %d..%d", name.Text, position, f.describe(combination), first, first+length-1)
		}
		return position - first
	}
}

// indicesAt returns the frames with an index, outermost first, and each one's value in a combination.
func (f *frame) indicesAt(combination int) (names []string, values []float64) {
	if f.outer == nil {
		return nil, nil
	}
	names, values = f.outer.indicesAt(f.parents.At(combination))
	return append(names, f.name), append(values, f.index[combination])
}

// describe gives " (at i = 3, j = 1)".
func (f *frame) describe(combination int) (text string) {
	names, values := f.indicesAt(combination)
	for k, name := range names {
		text += ", " + name + " = " + wholeText(values[k])
	}
	if text == "" {
		return ""
	}
	return " (at" + text[1:] + ")"
}
