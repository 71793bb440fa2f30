package constrained

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/internal/run"
)

// A sum in a certificate counts as zero within this share of its terms.
const certificateRounding = 1e-11

// crossedBounds returns a constraint that its own bounds rule out, if any.
func (d *qpData) crossedBounds() (k int, found bool) {
	for k, lower := range d.lower {
		if upper := d.upper[k]; !(lower < upper) && check.Crossed(lower, upper) {
			return k, true
		}
	}
	return 0, false
}

func (d *qpData) crossedSolution(k int) (*QPSolution, error) {
	p := d.origin("")
	lower, upper := d.interval(k)
	p.Conflict = []int{k}
	return p.finish(&run.Monitor{}, optmath.Infeasible, fmt.Sprintf("%s, from %g to %g", d.describeConflict(p.Conflict), lower, upper))
}

// recession returns the rates at which constraint k can change for ever.
func (d *qpData) recession(k int) (lower, upper float64) {
	lower, upper = d.interval(k)
	if !math.IsInf(lower, 0) {
		lower = 0
	}
	if !math.IsInf(upper, 0) {
		upper = 0
	}
	return lower, upper
}

// withoutNoise clears the small entries of a candidate certificate, as many as
// leave it a proof, and scales it to a largest entry of 1. It returns nil if
// it is no proof.
func withoutNoise(candidate []float64, weight func(int) float64, proves func([]float64) bool) []float64 {
	sizes := make([]float64, len(candidate))
	for i, v := range candidate {
		sizes[i] = math.Abs(v) * weight(i)
	}
	largest, cleaned := kernel.MaxAbs(sizes), make([]float64, len(candidate))
	for _, noise := range [...]float64{1e-2, 1e-4, 1e-6, 1e-8, 1e-10, 1e-12, 1e-14, 0} {
		for i, size := range sizes {
			if size > noise*largest {
				cleaned[i] = candidate[i]
			}
		}
		if proves(cleaned) {
			kernel.Scale(cleaned, 1/kernel.MaxAbs(cleaned), cleaned)
			return cleaned
		}
	}
	return nil
}

// proveInfeasible makes p hold a certificate, if the rows' multipliers y give one.
func (d *qpData) proveInfeasible(p *qpPoint, y []float64) bool {
	proof := make([]float64, d.m+d.n)
	weight := func(i int) float64 { return cmp.Or(d.normalSize(i), 1) }
	y = withoutNoise(y, weight, func(y []float64) bool { return d.isFarkas(proof, y) })
	if y == nil || !d.isFarkas(proof, y) {
		return false
	}
	copy(p.multipliers, proof)
	for k, multiplier := range proof {
		if multiplier != 0 {
			p.Conflict = append(p.Conflict, k)
		}
	}
	return true
}

// isFarkas completes y with z = −Aᵀy, and reports whether they add the
// constraints up to 0 ≤ a negative number.
func (d *qpData) isFarkas(proof, y []float64) bool {
	copy(proof, y)
	d.clip(proof[:d.m])
	z, terms := proof[d.m:], make([]float64, d.n)
	d.combineRows(z, terms, proof[:d.m])
	kernel.Scale(z, -1, z)
	for j := range z {
		if math.Abs(z[j]) <= certificateRounding*terms[j] {
			z[j] = 0
		}
	}
	total, size := 0.0, 0.0
	for k, multiplier := range proof {
		if multiplier != 0 {
			term := multiplier * d.side(k, multiplier) // +Inf if there is no such side
			total, size = total+term, size+math.Abs(term)
		}
	}
	return total < -certificateRounding*size
}

// isRay reports whether the objective falls for ever along a direction.
func (d *qpData) isRay(direction []float64) bool {
	within := func(m *rows.Matrix, i int, lower, upper float64) bool {
		rate, rounding := m.Dot(i, direction), certificateRounding*termSize(m, i, direction)
		return lower-rounding <= rate && rate <= upper+rounding
	}
	for i := range d.m {
		if lower, upper := d.recession(i); !within(&d.a, i, lower, upper) {
			return false
		}
	}
	for j, rate := range direction {
		if lower, upper := d.recession(d.m + j); rate < lower || rate > upper || !within(&d.p, j, 0, 0) {
			return false
		}
	}
	return kernel.Dot(d.Q, direction) < -certificateRounding*absDot(d.Q, direction)
}

func (d *qpData) describeConflict(conflict []int) string {
	if len(conflict) == 1 {
		return "no point satisfies " + d.constraintName(conflict[0])
	}
	return "no point satisfies " + listNames(conflict, d.constraintName) + " together"
}

func (d *qpData) describeRay(ray []float64) string {
	var moving []int
	for j, rate := range ray {
		if rate != 0 {
			moving = append(moving, j)
		}
	}
	return "the objective improves without limit along a feasible ray that moves " + listNames(moving, d.VarName)
}

// listNames writes "a, b and c", and counts what is too many to write.
func listNames(indices []int, name func(int) string) string {
	const most = 6
	var words []string
	for _, k := range indices[:min(len(indices), most)] {
		words = append(words, name(k))
	}
	if len(indices) > most {
		words = append(words, fmt.Sprintf("%d more", len(indices)-most))
	}
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
