package lsq

import (
	"context"
	"math"

	"github.com/optmath/optmath/internal/dd"
)

// nullSpace holds the directions in which the coefficients can move and fit as
// well, in the user's units. Shorten moves them to the least norm of the terms'.
type nullSpace struct {
	*dd.Projector
	relativeError float64       // of the directions
	moves         []bool        // for each coefficient, whether the data leave it open
	constant      []int         // the terms that are multiples of the ones
	perturbed     *dd.Projector // on directions moved by their errors; nil if those cannot matter
}

// direction is a v with Av = 0, which is 1 in a dependent column. Entries that move Av
// by no more than doubt may be only rounding: that of the data, or if they are exactly
// dependent, that of the arithmetic.
type direction struct {
	dd.Vector
	dependent     int
	uncertainty   float64
	extent        float64 // Σ‖aⱼ‖|vⱼ|
	relativeError float64
}

func (s *system) findNullSpace(ctx context.Context, scan Scan) (_ *nullSpace, err error) {
	f := s.plain
	found, sensitivity := f.NullSpace(ctx), s.sensitivities(f)
	basis, directions := dd.NewMatrix(found.Size(), s.last), make([]direction, found.Size())
	for k := range directions {
		dependent := s.first + f.Order[f.Rank+k]
		directions[k] = direction{Vector: basis.Row(k), dependent: dependent, uncertainty: s.noise[dependent], extent: s.extent(found.Row(k))}
		s.unknowns(basis.Row(k)).AddScaled(dd.Of(1), found.Row(k))
	}
	if err := s.trustIfExact(ctx, scan, directions, sensitivity); err != nil {
		return nil, err
	}
	null, nullRefiner := &nullSpace{moves: make([]bool, s.last)}, nullRefiner{system: s}
	var sensitive bool
	for k := range directions {
		v := &directions[k]
		if v.relativeError = f.contraction; f.contraction > goal {
			v.relativeError = nullRefiner.refine(ctx, *v)
			null.relativeError = max(null.relativeError, v.relativeError)
		}
		s.clearRoundingOf(*v, sensitivity)
		null.note(v)
		sensitive = sensitive || s.isSensitive(v)
		if least, most := s.unitsOf(v.Vector); most-least > widestSpan && len(directions) > 1 {
			null.relativeError = 1
		}
	}
	if sensitive {
		if null.perturbed, err = s.projector(ctx, s.perturb(directions)); err != nil {
			return nil, err
		}
	}
	null.Projector, err = s.projector(ctx, basis)
	return null, err
}

// note records which coefficients a direction moves. A constant column has the
// coefficient 0 at the least norm, so it counts as left out, and the intercept stays determined.
func (n *nullSpace) note(v *direction) {
	terms := 0
	for j, entry := range v.Hi[1:] {
		if entry != 0 {
			n.moves[1+j], terms = true, terms+1
		}
	}
	switch {
	case v.Hi[0] != 0 && terms == 1:
		n.constant = append(n.constant, v.dependent-1)
	case v.Hi[0] != 0:
		n.moves[0] = true
	}
}

// If a direction's entries span more powers of two than this, their products underflow.
const widestSpan = 480

// trustIfExact lowers the doubt of directions that have entries below the rounding of the
// data, if those are real. In a total of decimals they are not, but with too few rows they
// are, however small beside a column's offset. One pass tells, for a mix of the directions.
func (s *system) trustIfExact(ctx context.Context, scan Scan, directions []direction, sensitivity []float64) error {
	var faint []*direction
	mix := dd.NewVector(s.terms.padded())
	errorOf := func(v *direction) float64 { return s.plain.leftBy(math.Inf(1), v.extent) }
	for k := range directions {
		if v, least := &directions[k], errorOf(&directions[k]); s.hasEntryBetween(v, sensitivity, least) {
			faint = append(faint, v)
			mix.Slice(0, s.last).AddScaled(dd.Of((2+math.Sin(float64(k)))/least), v.Vector)
		}
	}
	exact := s.plain.Rank == s.Rows
	if !exact && len(faint) > 0 && scan != nil {
		squares, _, err := s.multiply(ctx, scan, mix)
		if err != nil {
			return err
		}
		exact = squares.Hi <= float64(len(faint))
	}
	for k := 0; k < len(faint) && exact; k++ {
		faint[k].uncertainty = errorOf(faint[k])
	}
	return nil
}

// hasEntryBetween reports whether an entry of v moves Av by more than least, but is in doubt.
func (s *system) hasEntryBetween(v *direction, sensitivity []float64, least float64) bool {
	for j := s.first; j < s.last; j++ {
		entry := math.Abs(v.Hi[j])
		if j == 0 {
			entry = math.Abs(s.intercept(v.Vector).Hi)
		}
		if least*sensitivity[j] < entry && entry <= v.uncertainty*sensitivity[j] {
			return true
		}
	}
	return false
}

// clearRoundingOf clears the entries that are only rounding: in other units they could
// outweigh the real ones. It also makes the first entry that of the user's intercept.
func (s *system) clearRoundingOf(v direction, sensitivity []float64) {
	for j := s.last - 1; j >= 0; j-- {
		if j == 0 {
			v.Set(0, s.intercept(v.Vector))
		}
		if entry := math.Abs(v.Hi[j]); j != v.dependent && entry*s.sizes[j] <= s.noise[v.dependent] && entry <= v.uncertainty*sensitivity[j] {
			v.Set(j, dd.Float{})
		}
	}
}
