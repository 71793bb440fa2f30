package feature

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
)

// Monomials returns the number of entries in a polynomial kernel's feature map φ.
func (f Function) Monomials(features int) float64 {
	count := 1.0
	for k := range f.Degree {
		count = count * float64(f.variables(features)+k) / float64(k+1)
	}
	return math.Round(count)
}

func (f Function) variables(features int) int {
	if f.Coef0 > 0 {
		return features + 1
	}
	return features
}

// Expand returns the rows φ(x) whose inner products are the polynomial kernel's
// values. By the multinomial theorem, φ holds each monomial of v = (√Gamma·x,
// √Coef0) times the root of its coefficient. Columns beyond the features are ignored.
//
// The kernel adds up terms of very different sizes, and rounding loses the small
// ones. Here each keeps its own digits.
func (f Function) Expand(x *rows.Matrix, features int) *rows.Matrix {
	count, v := int(f.Monomials(features)), make([]float64, f.variables(features))
	products := multiplications(len(v), f.Degree)
	expanded := &rows.Matrix{Rows: x.Rows, Cols: count, Dense: kernel.NewMatrix(x.Rows, count)}
	monomials, rootGamma := make([]float64, len(products)), math.Sqrt(f.Gamma)
	for i := range x.Rows {
		if clear(v); len(v) > features {
			v[features] = math.Sqrt(f.Coef0)
		}
		index, value := x.Row(i)
		for k, entry := range value {
			if j := rows.Column(index, k); j < features {
				v[j] = rootGamma * entry
			}
		}
		monomials[0] = 1
		for k, p := range products[1:] {
			monomials[1+k] = monomials[p.lower] * v[p.variable] * p.factor
		}
		copy(expanded.Dense.Row(i), monomials[len(monomials)-count:])
	}
	return expanded
}

// product makes a monomial from one of lower degree and a variable, which then has this power in it.
type product struct {
	lower, variable, power int
	factor                 float64
}

// multiplications lists the monomials of each degree in turn, from the constant 1 on.
func multiplications(variables, degree int) []product {
	products, from := []product{{}}, 0
	for level := 1; level <= degree; level++ {
		to := len(products)
		for lower := from; lower < to; lower++ {
			power := products[lower].power + 1
			for j := products[lower].variable; j < variables; j, power = j+1, 1 {
				products = append(products, product{lower, j, power, math.Sqrt(float64(level) / float64(power))})
			}
		}
		from = to
	}
	return products
}
