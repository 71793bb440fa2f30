package main

import (
	"context"
	"math/rand/v2"

	"github.com/optmath/optmath/linreg"
	"github.com/optmath/optmath/sparse"
)

func init() {
	rows = append(rows,
		sparseRegressionRow("Least squares, sparse", 1e5, 1000, 2, linreg.Options{}, "linreg.sparse_lsqr"),
		sparseRegressionRow("SGD regression, sparse, 5 epochs", 1e5, 5000, 0, linreg.Options{Method: linreg.SGD, Epochs: 5}, "linreg.sparse_sgd"),
	)
}

// sparseRegressionRow has 20 normal entries in each row, and y = 1 + x·w + noise.
func sparseRegressionRow(work string, n, p int, target float64, o linreg.Options, peer string) row {
	const stored = 20
	return row{work: work, size: shapeName(n, p), target: target, prepare: func(l *lab) (contest, error) {
		x := &sparse.CSR{Rows: n, Cols: p, Start: []int{0}, Value: normals(1, n*stored)}
		w, y, columns, rng := normals(4, p), normals(5, n), make([]float64, n*stored), rand.New(rand.NewPCG(6, 0))
		for k, value := range x.Value {
			j := k%stored*(p/stored) + rng.IntN(p/stored)
			x.Index, columns[k] = append(x.Index, int32(j)), float64(j)
			y[k/stored] += value * w[j]
		}
		for i := range y {
			x.Start, y[i] = append(x.Start, (i+1)*stored), y[i]+1
		}
		c := contest{agree: within(1e-11), ours: fitter(x, y, o)}
		c.peers = []contender{l.python("scikit-learn", peer, inputs{"values": x.Value, "columns": columns, "y": y})}
		if o.Method.Direct() {
			return c, nil
		}
		exact, err := linreg.Fit(context.Background(), x, y, &linreg.Options{Method: linreg.CG})
		c.agree = noFurtherFrom(exact)
		return c, err
	}}
}
