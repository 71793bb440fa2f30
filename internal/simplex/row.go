package simplex

import "math/big"

// row holds fractions as integers over one positive denominator. That takes one
// greatest common divisor for a row, where big.Rat would take one for each entry.
type row struct {
	entries     []big.Int // the last is the right-hand side
	denominator big.Int
}

func newRow(width int, fractions map[int]*big.Rat) *row {
	r := &row{entries: make([]big.Int, width)}
	r.denominator.SetInt64(1)
	var factor big.Int
	for _, f := range fractions {
		if !f.IsInt() {
			factor.Quo(f.Denom(), factor.GCD(nil, nil, &r.denominator, f.Denom()))
			r.denominator.Mul(&r.denominator, &factor)
		}
	}
	for j, f := range fractions {
		r.entries[j].Mul(f.Num(), factor.Quo(&r.denominator, f.Denom()))
	}
	return r
}

func (r *row) sign(j int) int { return r.entries[j].Sign() }

func (r *row) at(j int) *big.Rat {
	if r.sign(j) == 0 || isOne(&r.denominator) {
		return new(big.Rat).SetInt(&r.entries[j])
	}
	return new(big.Rat).SetFrac(&r.entries[j], &r.denominator)
}

func isOne(n *big.Int) bool { return n.BitLen() == 1 && n.Sign() > 0 }

// arithmetic does row operations, and counts their work in products of machine words.
type arithmetic struct {
	work    int
	a, b, c big.Int
}

// normalize divides a row by its entry in column j.
func (z *arithmetic) normalize(r *row, j int) {
	r.denominator.Abs(&r.entries[j])
	if r.sign(j) < 0 {
		for k := range r.entries {
			r.entries[k].Neg(&r.entries[k])
		}
	}
	z.reduce(r)
}

// eliminate subtracts the multiple of pivot, whose entry in column j is 1, that
// clears that column of r. The support lists the pivot's non-zero entries.
func (z *arithmetic) eliminate(r, pivot *row, j int, support []int) {
	if r.sign(j) == 0 {
		return
	}
	factor := z.a.Set(&r.entries[j])
	if scale := &pivot.denominator; !isOne(scale) {
		r.denominator.Mul(&r.denominator, scale)
		for k := range r.entries {
			if r.sign(k) != 0 {
				r.entries[k].Set(z.multiply(&z.b, &r.entries[k], scale))
			}
		}
	}
	for _, k := range support {
		r.entries[k].Sub(&r.entries[k], z.multiply(&z.b, factor, &pivot.entries[k]))
	}
	z.reduce(r)
}

// reduce brings a row to lowest terms.
func (z *arithmetic) reduce(r *row) {
	divisor := z.a.Set(&r.denominator)
	for k := 0; k < len(r.entries) && !isOne(divisor); k++ {
		if r.sign(k) == 0 {
			continue
		}
		z.count(&r.entries[k], divisor)
		if z.b.QuoRem(&r.entries[k], divisor, &z.c); z.c.Sign() != 0 {
			divisor.GCD(nil, nil, divisor, &z.c)
		}
	}
	if isOne(divisor) {
		return
	}
	r.denominator.Quo(&r.denominator, divisor)
	for k := range r.entries {
		if r.sign(k) != 0 {
			z.count(&r.entries[k], divisor)
			r.entries[k].QuoRem(&r.entries[k], divisor, &z.c)
		}
	}
}

// compareRatios returns the sign of |a/b| − |c/d|.
func (z *arithmetic) compareRatios(a, b, c, d *big.Int) int {
	return z.multiply(&z.b, a, d).CmpAbs(z.multiply(&z.c, c, b))
}

func (z *arithmetic) multiply(product, x, y *big.Int) *big.Int {
	z.count(x, y)
	return product.Mul(x, y)
}

// count adds the work of one product or quotient. Words are counted by bits, so
// that the count is the same on every processor.
func (z *arithmetic) count(x, y *big.Int) {
	const overhead, wordBits = 8, 64 // a call costs about as much as eight products
	z.work += overhead + (1+x.BitLen()/wordBits)*(1+y.BitLen()/wordBits)
}

func (r *row) support() (columns []int) {
	for k := range r.entries {
		if r.sign(k) != 0 {
			columns = append(columns, k)
		}
	}
	return columns
}
