package linreg

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/lsq"
	"github.com/optmath/optmath/internal/rows"
)

// Source reads a data set from its start, and calls visit with one block of
// rows after another. The weights may be nil. It stops at visit's first error,
// and returns it. It may reuse a block once visit has returned.
type Source func(visit func(x mat.Matrix, y, weights []float64) error) error

// FitStream is [Fit] for rows that need not fit in memory, by a direct method.
// It reads the source once, and again wherever more digits need it, so every
// reading must give the same rows. The weights come from the source, not from
// the options. An error of the source is returned as it is, with no model.
func FitStream(ctx context.Context, features int, source Source, options *Options) (*Model, error) {
	f, err := newStreamFitter(ctx, features, options)
	if err != nil {
		return nil, err
	}
	if source == nil {
		return nil, check.BadInput("the source is nil")
	}
	surveyed := false
	scan := func(visit func(lsq.Block) error) error {
		if !surveyed {
			f.survey = newSurvey(&f.Options)
		}
		err := source(func(x mat.Matrix, y, weights []float64) error {
			block, err := f.nextBlock(x, y, weights)
			if err != nil {
				return err
			}
			if !surveyed {
				f.survey.add(block)
			}
			return visit(block)
		})
		surveyed = surveyed || err == nil
		return err
	}
	if f.wide(1) {
		if data, err := f.collectIfWide(scan); err == nil {
			return f.direct(f.inMemory(data))
		} else if !errors.Is(err, errTall) {
			return f.interrupted(nil, err)
		}
	}
	return f.direct(f.scanning(scan, true))
}

func newStreamFitter(ctx context.Context, features int, options *Options) (*fitter, error) {
	f, err := newFitter(ctx, features, *cmp.Or(options, &Options{}))
	switch {
	case err != nil:
		return nil, err
	case !f.Method.Direct():
		return nil, check.BadInput("the method %s needs its rows in memory: use Fit", f.Method)
	case f.Lasso > 0:
		return nil, check.BadInput("Options.Lasso needs its rows in memory: use Fit")
	case f.Standardize && f.Ridge > 0:
		return nil, check.BadInput("Options.Standardize needs its rows in memory: use Fit")
	case f.Weights != nil:
		return nil, check.BadInput("weights come with each block of rows, not in the options")
	}
	return f, nil
}

func (f *fitter) nextBlock(x mat.Matrix, y, weights []float64) (lsq.Block, error) {
	block, err := newBlock(x, y, weights, f.MaxMemory)
	if err != nil {
		return block, err
	}
	if _, features := block.Dims(); features != f.terms.Features {
		return block, check.BadInput("a block has %d columns, but %d are expected", features, f.terms.Features)
	}
	return block, nil
}

var errTall = errors.New("there are as many rows as terms")

// collectIfWide returns all rows if they are fewer than the terms, and so take
// less room than XᵀX would. Otherwise it stops with errTall.
func (f *fitter) collectIfWide(scan lsq.Scan) (lsq.Block, error) {
	var all lsq.Block
	var entries []float64
	features := f.terms.Features
	err := scan(func(b lsq.Block) error {
		samples := len(all.Y) + len(b.Y)
		if !f.wide(samples) {
			return errTall
		}
		if err := cmp.Or(f.ctx.Err(), f.monitor.Fits(samples, features, "Fit takes a sparse X as it is")); err != nil {
			return err
		}
		x := b.ByRows()
		entries = slices.Grow(entries, x.Rows*features)[:samples*features]
		for i := range x.Rows {
			x.CopyRow(entries[(len(all.Y)+i)*features:][:features], i)
			all.Weights = append(all.Weights, b.Weight(i))
		}
		all.Y = append(all.Y, b.Y...)
		return nil
	})
	samples := len(all.Y)
	all.X = &rows.Matrix{Rows: samples, Cols: features, Dense: kernel.Matrix{Rows: samples, Cols: features, Stride: features, Data: entries}}
	return all, err
}
