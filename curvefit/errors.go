package curvefit

import (
	"errors"
	"fmt"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/nls"
)

// RowError is bad input in one row of the data. It matches [optmath.ErrBadInput].
type RowError struct {
	Row    int // counted from 0, and in the message from 1
	Reason string
}

func (e *RowError) Error() string {
	return fmt.Sprintf("%v: in row %d, %s", optmath.ErrBadInput, e.Row+1, e.Reason)
}

func (e *RowError) Unwrap() error { return optmath.ErrBadInput }

func rowError(row int, format string, args ...any) error {
	return &RowError{row, fmt.Sprintf(format, args...)}
}

// explain words a model that is not finite in the fit's own terms, with the place at which it was tried.
func (f *fitter) explain(err error, where string) error {
	var bad *nls.NotFiniteError
	switch {
	case !errors.As(err, &bad) || bad.Row < 0:
		return err
	case bad.Parameter < 0:
		return rowError(bad.Row, "the model is not finite (%g) %s", bad.Value, where)
	}
	return rowError(bad.Row, "the model's slope in %s is not finite (%g) %s", f.names[bad.Parameter], bad.Value, where)
}
