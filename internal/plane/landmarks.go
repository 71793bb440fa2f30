package plane

import (
	"cmp"
	"math"
	"slices"
)

// landmark is some points that belong in the frame together, if they lie within
// so many times the size of what is in it already.
type landmark struct {
	points [][]float64
	sight  float64
}

// WithLandmarks adds to the framed points what shows the problem around a centre:
// the corners of its region, and the borders of its constraints.
func (region Region) WithLandmarks(framed [][]float64, centre []float64) [][]float64 {
	const cornerSight, borderSight = 12, 3
	reach := func(points [][]float64) (r float64) {
		for _, x := range points {
			r = max(r, Distance(x, centre))
		}
		return r
	}
	var landmarks []landmark
	curved := false // whether a closed border gives the picture its scale
	if len(centre) == 2 {
		for _, corner := range region.Vertices() {
			landmarks = append(landmarks, landmark{[][]float64{{corner.X, corner.Y}}, cornerSight})
		}
	}
	for _, c := range region[:min(len(region), mostSearched)] {
		border, closed := c.borderAround(centre)
		if len(border) == 0 {
			continue
		}
		nearest := slices.MinFunc(border, func(a, b []float64) int { return cmp.Compare(Distance(a, centre), Distance(b, centre)) })
		touches := Distance(nearest, centre) < reach(border)/100
		switch {
		case closed && (touches || c.Excludes(c.G(centre))):
			framed, curved = append(framed, border...), true
		case closed:
			landmarks = append(landmarks, landmark{border, 2 * borderSight})
		case c.Excludes(c.G(centre)):
			framed = append(framed, nearest)
		default:
			landmarks = append(landmarks, landmark{[][]float64{nearest}, borderSight})
		}
	}

	origin := make([]float64, len(centre))
	size := max(reach(framed), Distance(centre, origin))
	slices.SortFunc(landmarks, func(a, b landmark) int { return cmp.Compare(reach(a.points), reach(b.points)) })
	if !curved && size < 1 && region.atOrigin(centre) {
		i := slices.IndexFunc(landmarks, func(l landmark) bool { return reach(l.points) > Rounding })
		if size = 1; i >= 0 {
			size = reach(landmarks[i].points)
		}
		for j := range centre {
			further := slices.Clone(centre)
			further[j] += size
			framed = append(framed, further)
		}
	}
	for _, l := range landmarks {
		if r := reach(l.points); r <= l.sight*size {
			framed, size = append(framed, l.points...), max(size, r)
		}
	}
	if len(centre) == 2 {
		framed = append(framed, region.enclosure(centre, size)...)
	}
	return framed
}

// Rounding is how near the origin a solver's answer often is where the truth is 0.
const Rounding = 1e-5

// atOrigin reports whether a point is 0 but for a solver's error, and so says nothing
// of the problem's scale. A constraint that sets it apart from 0 makes it real.
func (region Region) atOrigin(centre []float64) bool {
	return Distance(centre, make([]float64, len(centre))) < Rounding && !slices.ContainsFunc(region, func(c Constraint) bool {
		return math.Abs(c.G(centre)) < math.Abs(c.G(make([]float64, len(centre))))/2
	})
}

// borderAround looks out from a point in all directions and at all scales, and
// returns the places where G first changes sign. The border is closed, as a
// circle is, if G has one sign far away on all sides.
func (c Constraint) borderAround(centre []float64) (border [][]float64, closed bool) {
	const nearest, farthest, growth, halvings, mostCrossings = 1e-12, 1e12, 1.3, 20, 2
	directions := 72
	if len(centre) == 1 {
		directions = 2
	}
	outside, outsideNearby := 0, 0
	for k := range directions {
		sin, cos := math.Sincos(2 * math.Pi * float64(k) / float64(directions))
		x := slices.Clone(centre)
		holds := func(r float64) bool {
			for j := range x {
				x[j] = centre[j] + r*[]float64{cos, sin}[j]
			}
			return c.G(x) <= 0
		}
		held, crossings := holds(nearest), 0
		if !held {
			outsideNearby++
		}
		for r := nearest; r < farthest; r *= growth {
			if holds(growth*r) == held {
				continue
			}
			low, high := r, growth*r
			for range halvings {
				if middle := (low + high) / 2; holds(middle) == held {
					low = middle
				} else {
					high = middle
				}
			}
			if held = !held; crossings < mostCrossings {
				border = append(border, slices.Clone(x))
			}
			if r > Rounding*Distance(centre, make([]float64, len(centre))) { // nearer ones may be noise
				crossings++
			}
		}
		if !held {
			outside++
		}
	}
	if outsideNearby%directions != 0 {
		border = append(border, centre)
	}
	return border, !c.Linear && outside%directions == 0
}

// enclosure returns two corners of the region of the plane where every G ≤ 0, if
// that ends within sight of a point: the lens between two curves, for one.
func (region Region) enclosure(near []float64, size float64) [][]float64 {
	const sight, samples = 8, 240
	view := Grid{Point{near[0] - sight*size, near[1] - sight*size}, Point{near[0] + sight*size, near[1] + sight*size}, samples}
	low, high, x := view.High, view.Low, make([]float64, 2)
	for k := range samples * samples {
		at := view.At(k)
		x[0], x[1] = at.X, at.Y
		if slices.ContainsFunc(region, func(c Constraint) bool { return !(c.G(x) <= 0) }) {
			continue
		}
		if row, column := k/samples, k%samples; min(row, column) == 0 || max(row, column) == samples-1 {
			return nil
		}
		low, high = Point{min(low.X, at.X), min(low.Y, at.Y)}, Point{max(high.X, at.X), max(high.Y, at.Y)}
	}
	if low.X > high.X {
		return nil
	}
	return [][]float64{{low.X, low.Y}, {high.X, high.Y}}
}
