package graph

import (
	"math"

	"github.com/optmath/optmath/sparse"
)

// rowLayout is the pattern of a region's Jacobian in the variables.
type rowLayout struct {
	pattern *sparse.CSR
	// places gives, for each slope that leads to the region from a variable, its
	// place in the pattern.
	places []int32
}

// cachedRows holds a region's Jacobian at the state's point.
type cachedRows struct {
	entries []float64
	valid   bool
}

// variablesOf returns the variables that an entry of z depends on.
func (p *Program) variablesOf(entry int) []int32 {
	if entry < p.variables {
		return p.numbers()[entry : entry+1]
	}
	r := p.regions[p.regionOf(entry)]
	if r.matrix != nil {
		return p.numbers()[p.links[r.first].from.First:][:r.matrix.Cols]
	}
	pattern, i := r.rows().pattern, entry-r.offset
	return pattern.Index[pattern.Start[i]:pattern.Start[i+1]]
}

func (p *Program) layOutRows(r *region) *rowLayout {
	links, count := p.links[r.first:r.end], 0
	for _, k := range links {
		count += k.count
	}
	b, rows := patternBuilder{shares: make([]rowShare, 0, count)}, consecutive(r.size)
	for _, k := range links {
		for l := range k.count {
			b.addOuter(rows[k.to.At(l)-r.offset:][:1], p.variablesOf(k.from.At(l)))
		}
	}
	layout := &rowLayout{b.build(r.size, p.variables, false), make([]int32, 0, count)}
	for _, k := range links {
		for l := range k.count {
			at := -1
			if from := k.from.At(l); from < p.variables {
				at = place(layout.pattern, int32(k.to.At(l)-r.offset), int32(from))
			}
			layout.places = append(layout.places, int32(at))
		}
	}
	return layout
}

// row returns the gradient of an entry of z in the variables.
func (s *state) row(entry int) sparseVector {
	if entry < s.variables {
		return sparseVector{s.variablesOf(entry), unitWeight}
	}
	index := s.regionOf(entry)
	r := s.regions[index]
	if r.matrix != nil {
		return sparseVector{s.variablesOf(entry), r.matrix.Row(entry - r.offset)}
	}
	pattern, cached := r.rows().pattern, &s.rows[index]
	if !cached.valid {
		cached.entries, cached.valid = zeros(cached.entries, len(pattern.Index)), true
		s.addRows(cached.entries, r)
	}
	return rowOf(pattern, cached.entries, entry-r.offset)
}

func rowOf(pattern *sparse.CSR, entries []float64, i int) sparseVector {
	first, end := pattern.Start[i], pattern.Start[i+1]
	return sparseVector{pattern.Index[first:end], entries[first:end]}
}

// addRows adds a region's Jacobian to zeros, by the chain rule forward.
func (s *state) addRows(entries []float64, r *region) {
	layout := r.rows()
	places := layout.places
	for _, k := range s.links[r.first:r.end] {
		for l, slope := range s.slopes[k.at:][:k.count] {
			if places[l] >= 0 {
				entries[places[l]] += slope
			} else {
				addToRow(layout.pattern, entries, int32(k.to.At(l)-r.offset), slope, s.row(k.from.At(l)))
			}
		}
		places = places[k.count:]
	}
}

// errorsOfRows returns bounds on the errors of a region's Jacobian.
func (s *state) errorsOfRows(index int) []float64 {
	r, cached := s.regions[index], &s.rowErrors[index]
	if cached.valid {
		return cached.entries
	}
	layout := r.rows()
	cached.entries, cached.valid = zeros(cached.entries, len(layout.pattern.Index)), true
	places := layout.places
	var errs []float64
	for _, k := range s.links[r.first:r.end] {
		for l, slope := range s.slopes[k.at:][:k.count] {
			own := s.slopeErrors[k.at+l] + 2*unitRoundoff*math.Abs(slope)
			if places[l] >= 0 {
				cached.entries[places[l]] += own
				continue
			}
			from := k.from.At(l)
			row, source := s.row(from), s.regionOf(from)
			errs = zeros(errs, len(row.value))
			if inner := s.regions[source]; inner.matrix == nil {
				copy(errs, rowOf(inner.rows().pattern, s.errorsOfRows(source), from-inner.offset).value)
			}
			for i, entry := range row.value {
				errs[i] = times(math.Abs(slope), errs[i]) + times(own, math.Abs(entry))
			}
			addToRow(layout.pattern, cached.entries, int32(k.to.At(l)-r.offset), 1, sparseVector{row.index, errs})
		}
		places = places[k.count:]
	}
	return cached.entries
}
