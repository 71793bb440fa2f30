package run

import (
	"context"
	"time"
)

// Punctual returns ctx with an Err that compares the clock with the deadline. A
// plain context waits for a timer, which in WebAssembly never gets a turn while
// a solver is busy. A context derived from the result has to be wrapped again.
func Punctual(ctx context.Context) context.Context {
	deadline, ok := ctx.Deadline()
	if _, already := ctx.(*punctual); already || !ok {
		return ctx
	}
	return &punctual{ctx, deadline}
}

type punctual struct {
	context.Context
	deadline time.Time
}

func (p *punctual) Err() error {
	if time.Until(p.deadline) <= 0 {
		<-p.Done() // waiting gives the timer, which is due, its turn
	}
	return p.Context.Err()
}
