package dataset

import (
	"math"
	"math/rand/v2"

	"github.com/optmath/optmath/internal/check"
)

// part is one side of a split.
type part struct {
	share   float64
	seed    uint64
	heldOut bool
}

// Split divides the rows at random, and holds out the given share of them, to
// within one row. It keeps nothing in memory, so it suits a file of any length.
// Both parts read f, and end when it is closed.
func (f *File) Split(share float64, seed uint64) (train, heldOut *File, err error) {
	if !(share > 0 && share < 1) {
		return nil, nil, check.BadInput("the share of rows to hold out must be between 0 and 1, got %g", share)
	}
	if f.part != nil {
		return nil, nil, check.BadInput("%s is already a part of a split", f.Name)
	}
	train, heldOut = new(*f), new(*f)
	train.part, heldOut.part = &part{share, seed, false}, &part{share, seed, true}
	return train, heldOut, nil
}

// members returns a function that says of each row in turn whether it belongs to
// the part. One row is held out of each stretch of 1/share rows.
func (p *part) members() func() bool {
	if p == nil {
		return func() bool { return true }
	}
	random := rand.New(rand.NewPCG(p.seed, 0))
	var row, stretches, stretchEnd, chosen float64
	return func() bool {
		if row >= stretchEnd {
			stretches++
			stretchEnd = math.Round(stretches / p.share)
			chosen = row + math.Floor(random.Float64()*(stretchEnd-row))
		}
		isChosen := row == chosen
		row++
		return isChosen == p.heldOut
	}
}
