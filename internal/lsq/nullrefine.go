package lsq

import (
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/dd"
)

// nullRefiner computes directions of the null space again from the few columns
// that take part in each. A dummy trap is then as exact beside an
// ill-conditioned polynomial as it is alone.
type nullRefiner struct {
	*system
	support []int // the latest, which the next direction often shares
	factor  *factor
}

// refine improves a direction, and returns its relative error.
func (s *nullRefiner) refine(ctx context.Context, v direction) float64 {
	var support []int
	dependent := v.dependent
	for k, variance := range s.plain.variance {
		// Without column j, the distance of the dependent one would grow by |vⱼ|/√variance.
		if j := s.first + k; j == 0 || variance > 0 && math.Abs(v.Hi[j]) > v.uncertainty*math.Sqrt(variance) {
			support = append(support, j)
		}
	}
	if s.factor == nil || !slices.Equal(support, s.support) {
		s.factorizeSupport(ctx, support)
	}
	if s.factor == nil {
		return s.plain.contraction
	}
	products := dd.NewVector(len(support))
	for k, j := range support {
		products.Set(k, s.gram.Symmetric(j, dependent))
	}
	multiples := s.factor.Solve(products)
	if left := s.gram.At(dependent, dependent).Sub(multiples.Dot(products)); left.Hi > s.noise[dependent]*s.noise[dependent] {
		return s.plain.contraction // columns that could each be spared are needed together
	}
	clear(v.Hi)
	clear(v.Lo)
	v.Set(dependent, dd.Of(1))
	for k, j := range support {
		v.Set(j, multiples.At(k).Neg())
	}
	return s.factor.contraction
}

func (s *nullRefiner) factorizeSupport(ctx context.Context, support []int) {
	n := len(support)
	gram, sizes, noise := dd.NewMatrix(n, n), make([]float64, n), make([]float64, n)
	for k, j := range support {
		sizes[k], noise[k] = s.sizes[j], s.noise[j]
		for l := k; l < n; l++ {
			gram.Set(k, l, s.gram.At(j, support[l]))
		}
	}
	s.support = support
	s.factor, _ = factorize(ctx, nil, gram, extended, sizes, noise) // only the context can fail it, and the projector reports that
}
