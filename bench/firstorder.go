package main

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/firstorder"
)

func init() {
	const rate = 1e-3
	rows = append(rows, adamRow(1e3, 10), adamRow(1e5, 2), adamRow(1e7, 0.9),
		row{work: "Momentum to convergence, κ = 100", size: "n = 10000", prepare: prepareDescent},
		row{work: "Load a saved Adam state", size: "n = 100000", prepare: prepareLoadState},
		stepTwinRow("SGD", func() firstorder.Rule { return firstorder.NewSGD(rate) }),
		stepTwinRow("momentum", func() firstorder.Rule { return firstorder.NewMomentum(rate) }),
		stepTwinRow("RMSProp", func() firstorder.Rule { return firstorder.NewRMSProp(rate) }),
		stepTwinRow("AdaDelta", func() firstorder.Rule { return firstorder.NewAdaDelta(rate) }),
		stepTwinRow("Adam", func() firstorder.Rule { return firstorder.NewAdam(rate) }),
	)
}

// adamRow times a step beside PyTorch's fused one. An earlier step with another
// gradient sets up the state, so that the answers depend on all of the formula.
func adamRow(n int, target float64) row {
	const rate, compared = 1e-3, 100
	return row{work: "One Adam step", size: fmt.Sprint("n = ", n), target: target, prepare: func(l *lab) (contest, error) {
		x, earlier, grad := normals(1, n), normals(2, n), normals(3, n)
		peer := l.python("PyTorch fused", "firstorder.adam", inputs{"x": x, "earlier": earlier, "grad": grad, "rate": rate, "compared": compared})

		adam, ourX := firstorder.NewAdam(rate), slices.Clone(x)
		adam.Step(ourX, earlier)
		ours := inGo("optmath", func() ([]float64, error) {
			adam.Step(ourX, grad)
			return ourX[:compared], nil
		})
		const threadStart = 4096
		return contest{
			ours: ours, peers: []contender{peer}, agree: within(1e-14),
			memoryLimit: threadStart, memoryRule: "nothing per step, bar the start of a thread",
		}, nil
	}}
}

func prepareDescent(*lab) (contest, error) {
	x0 := normals(1, 10000)
	bowl := optmath.Function{FuncGrad: func(grad, x []float64) (f float64) {
		for i, v := range x {
			grad[i] = float64(1+i%100) * (v - 1)
			f += grad[i] * (v - 1) / 2
		}
		return f
	}}
	return contest{ours: inGo("optmath", func() ([]float64, error) {
		_, err := firstorder.Descent{Rule: firstorder.NewMomentum(0.01)}.Minimize(context.Background(), bowl, x0, nil)
		return nil, err
	})}, nil
}

func prepareLoadState(*lab) (contest, error) {
	const n = 100000
	adam, x := firstorder.NewAdam(1e-3), normals(1, n)
	adam.Step(x, normals(2, n))
	var saved bytes.Buffer
	err := firstorder.Capture(adam, x).Save(&saved)
	return contest{ours: inGo("optmath", func() ([]float64, error) {
		_, err := firstorder.LoadState(bytes.NewReader(saved.Bytes()))
		return nil, err
	})}, err
}

func stepTwinRow(name string, newRule func() firstorder.Rule) row {
	const n = 1000
	return twinRow(name+" step", fmt.Sprint("n = ", n), func() func() []float64 {
		rule, x, grad := newRule(), normals(1, n), normals(2, n)
		return func() []float64 { rule.Step(x, grad); return x }
	})
}
