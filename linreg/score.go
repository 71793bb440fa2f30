package linreg

import "github.com/optmath/optmath/model"

// Score measures predictions against their targets, a block at a time.
type Score = model.Errors
