package feature

import (
	"slices"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
)

// moments holds Σ xᵢ and the upper half of Σ xᵢxᵢᵀ, over a set of samples that
// changes little from one Newton step to the next.
type moments struct {
	sum     []float64
	gram    kernel.Matrix
	samples []int
	changes int // since the sums were formed anew

	entering, leaving []int // work space
	block             rows.Matrix
}

// update moves to another set, which is in ascending order. It starts anew where
// that is cheaper, and before the rounding errors of many changes add up.
func (m *moments) update(x *rows.Matrix, samples []int) {
	const changesPerSample = 3
	if m.sum == nil {
		m.sum, m.gram = make([]float64, x.Cols), kernel.NewMatrix(x.Cols, x.Cols)
	}
	m.entering, m.leaving = appendDifference(m.entering[:0], samples, m.samples), appendDifference(m.leaving[:0], m.samples, samples)
	entering, leaving := m.entering, m.leaving
	changes := len(entering) + len(leaving)
	if m.changes += changes; changes >= len(samples) || m.changes > changesPerSample*len(samples) {
		clear(m.sum)
		clear(m.gram.Data)
		entering, leaving, m.changes = samples, nil, 0
	}
	m.add(x, entering, 1)
	m.add(x, leaving, -1)
	m.samples = append(m.samples[:0], samples...)
}

func (m *moments) add(x *rows.Matrix, samples []int, sign float64) {
	const block = 1024 // rows that are copied at a time
	for chosen := range slices.Chunk(samples, block) {
		m.block.SetSubset(x, chosen).AddGram(m.gram, sign)
		for _, i := range chosen {
			x.AddScaled(m.sum, sign, i)
		}
	}
}

// appendDifference appends the members of a that are not in b. Both are ascending.
func appendDifference(rest, a, b []int) []int {
	rest = slices.Grow(rest, len(a))
	for _, i := range a {
		for len(b) > 0 && b[0] < i {
			b = b[1:]
		}
		if len(b) == 0 || b[0] != i {
			rest = append(rest, i)
		}
	}
	return rest
}
