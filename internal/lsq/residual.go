package lsq

import (
	"context"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/kernel"
)

// residuals sums r² and r·z over the rows z, where r is a row's residual.
type residuals struct {
	squares  dd.Float
	products dd.Vector

	terms  Terms
	frame  *frame
	errors dd.Vector // [−β, 1], whose product with a row is its residual
	row    entries
}

// residuals makes a pass in double-double, and returns ‖r‖² and Aᵀr for
// r = y − Aβ. β has an entry for the ones and for each term.
func (m *Moments) residuals(ctx context.Context, scan Scan, beta dd.Vector) (dd.Float, dd.Vector, error) {
	errors := dd.NewVector(m.terms.padded())
	errors.Slice(0, beta.Len()).AddScaled(dd.Of(-1), beta)
	errors.Set(beta.Len(), dd.Of(1))
	squares, products, err := m.multiply(ctx, scan, errors)
	return squares, products.Slice(0, beta.Len()), err
}

// multiply returns ‖r‖² and Zᵀr for r = Z·errors, where Z has the padded rows [1, terms, y].
func (m *Moments) multiply(ctx context.Context, scan Scan, errors dd.Vector) (dd.Float, dd.Vector, error) {
	const keptRows = 40 // a lane has little but its chunk
	lanes, seen, err := sweep(ctx, scan, m.terms, keptRows, func() *residuals {
		return &residuals{products: dd.NewVector(errors.Len()), frame: &m.frame, errors: errors, terms: m.terms}
	})
	total := lanes[0]
	for _, part := range lanes[1:] {
		total.squares = total.squares.Add(part.squares)
		total.products.AddScaled(dd.Of(1), part.products)
	}
	return total.squares, total.products, m.checkRereading(seen, err)
}

// checkRereading returns the error of a later pass, which must see the same rows.
func (m *Moments) checkRereading(seen int, err error) error {
	if err == nil && seen != m.Rows {
		return check.BadInput("the data changed between passes: it had %d rows, and now has %d", m.Rows, seen)
	}
	return err
}

//nolint:unparam // a lane may fail, though this one cannot
func (s *residuals) add(c *chunk, b Block, from, to int) error {
	if b.mostlyZeros() {
		s.addSparse(b, from, to)
		return nil
	}
	c.load(b, from, to)
	c.transform(s.frame, b, from)
	squares := s.squares // kept off the cache line that another lane may share
	for i := range to - from {
		row := c.row(i)
		r := row.Dot(s.errors)
		squares = squares.Add(r.Mul(r))
		s.products.AddScaled(r, row)
	}
	s.squares = squares
	return nil
}

func (s *residuals) addSparse(b Block, from, to int) {
	row, squares, moves := s.row, s.squares, s.frame.movesAny()
	for i := from; i < to; i++ {
		row.reset()
		all := row.appendSample(&s.terms, &b, i)
		if moves {
			row.moveToFrame(s.frame)
		}
		row.weigh(all, b.Weight(i))
		var r dd.Float
		r.Hi, r.Lo = kernel.SparseDotExtended(row.column, row.Hi, row.Lo, s.errors.Hi, s.errors.Lo)
		squares = squares.Add(r.Mul(r))
		row.addTo(&s.products, r, all)
	}
	s.row, s.squares = row, squares
}
