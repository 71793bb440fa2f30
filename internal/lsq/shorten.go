package lsq

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/optmath/optmath/internal/dd"
)

// unitsOf returns the least and the largest power of two among a direction's terms, in the user's units.
func (s *system) unitsOf(v dd.Vector) (least, most int) {
	least, most = math.MaxInt, math.MinInt
	for j := 1; j < s.last; j++ {
		if v.Hi[j] != 0 {
			power := math.Ilogb(v.Hi[j]) + s.frame.exponent[j]
			least, most = min(least, power), max(most, power)
		}
	}
	return least, most
}

// projector puts each direction in the user's units, with its largest term near 1. It uses the basis up.
func (s *system) projector(ctx context.Context, basis dd.Matrix) (*dd.Projector, error) {
	for k := range basis.Size() {
		v := basis.Row(k)
		_, most := s.unitsOf(v)
		for j := range s.last {
			v.Set(j, v.At(j).Ldexp(s.frame.exponent[j]-most))
		}
	}
	return dd.NewProjector(ctx, basis, 1)
}

// likelyError returns how far rounding is likely to have moved Av through any one term.
func (v *direction) likelyError() float64 {
	const margin = 10 // of the bound
	return v.relativeError / margin * v.extent
}

// isSensitive reports whether the least norm could magnify the error of a direction until it shows.
func (s *system) isSensitive(v *direction) bool {
	least, most := s.unitsOf(v.Vector)
	magnified := math.Ldexp(v.likelyError(), most-least)
	for j := 1; j < s.last; j++ {
		if v.Hi[j] != 0 && magnified > goal*math.Abs(v.Hi[j])*s.sizes[j] {
			return true
		}
	}
	return false
}

// perturb returns the directions, each moved at random by its likely error. No formula
// bounds closely what that does to the least norm, so it is tried.
func (s *system) perturb(directions []direction) dd.Matrix {
	perturbed, random := dd.NewMatrix(len(directions), s.last), rand.New(rand.NewPCG(1, 1))
	for k, v := range directions {
		row := perturbed.Row(k)
		row.AddScaled(dd.Of(1), v.Vector)
		reach := v.likelyError()
		for j := 1; j < s.last; j++ {
			if j != v.dependent && v.Hi[j] != 0 {
				row.AddAt(j, dd.Of(random.NormFloat64()*reach/s.sizes[j]))
			}
		}
	}
	return perturbed
}

// shorten moves the user's β to the least norm, and returns the relative error of that.
func (s *system) shorten(user dd.Vector, e *estimate) (worst float64) {
	var other dd.Vector
	if s.null.perturbed != nil {
		other = dd.NewVector(s.last)
		other.AddScaled(dd.Of(1), user)
		s.null.perturbed.Shorten(other)
	}
	s.null.Shorten(user)
	for j := 1; j < other.Len(); j++ {
		_, scale := s.coefficient(e, j)
		scale = math.Ldexp(scale, s.frame.exponent[j]-s.frame.exponent[s.last])
		if moved := math.Abs(user.At(j).Sub(other.At(j)).Hi); moved != 0 {
			worst = max(worst, moved/max(math.Abs(user.Hi[j]), scale))
		}
	}
	return max(worst, s.null.relativeError)
}
