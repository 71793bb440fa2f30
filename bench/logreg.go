package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/linreg"
	"github.com/optmath/optmath/logreg"
)

func init() {
	rows = append(rows,
		logisticRow("Logistic regression, ridge 0.5", "a9a", 4, logreg.Options{Ridge: 0.5}),
		row{work: "Logistic regression with standard errors", size: "1000000 × 50", target: 2, prepare: denseLogisticContest},
		logisticRow("Logistic lasso at 10", "a9a", 4, logreg.Options{Lasso: 10}),
		logisticRow("Logistic regression, ridge 0.5", "reuters-acq", 0, logreg.Options{Ridge: 0.5}),
		logisticRow("Logistic lasso at 0.2", "reuters-acq", 0, logreg.Options{Lasso: 0.2}),
		lassoPathRow(10000, 500, 5), lassoPathRow(500, 10000, 2),
		lassoMemoryRow(10000, 500), lassoMemoryRow(500, 10000),
	)
}

// asLowAs accepts objectives that are no higher than the peer's, to our gap, and not far below.
func asLowAs(ours, peer []float64) error {
	if len(ours) != len(peer) {
		return fmt.Errorf("answers of %d and %d entries", len(ours), len(peer))
	}
	for k, value := range peer {
		if !(ours[k] <= value*(1+1e-6) && ours[k] >= value*(1-1e-2)) {
			return fmt.Errorf("objectives of %.9g and %.9g", ours[k], value)
		}
	}
	return nil
}

func fitLogistic(x mat.Matrix, y []float64, options logreg.Options) contender {
	return inGo("optmath", func() ([]float64, error) {
		m, err := logreg.Fit(context.Background(), x, y, &options)
		if err != nil {
			return nil, err
		}
		return []float64{m.Objective}, nil
	})
}

// logisticRow tells the peers the optimum, so that each can take the loosest
// tolerance that comes within 1e-6 of it. Neither side's time includes reading.
func logisticRow(work, name string, target float64, options logreg.Options) row {
	return row{work: work, size: name, target: target, prepare: func(l *lab) (contest, error) {
		path, table, err := loadLIBSVM(l, name)
		if err != nil {
			return contest{}, err
		}
		tight := options
		tight.Tolerance = 1e-9
		m, err := logreg.Fit(context.Background(), table.X, table.Y, &tight)
		if err != nil {
			return contest{}, err
		}
		peer := func(name, solver string) contender {
			return l.python(name, "logreg.penalized", inputs{"path": path, "ridge": options.Ridge, "lasso": options.Lasso, "optimum": m.Dual, "solver": solver})
		}
		peers := []contender{peer("LIBLINEAR", "liblinear"), peer("glmnet", "glmnet")}
		if options.Lasso == 0 {
			peers = []contender{peer("scikit-learn's L-BFGS", "lbfgs"), peer("its Newton-CG", "newton-cg"), peers[0]}
			if m.Features < 1000 {
				peers = append(peers, peer("its Newton-Cholesky", "newton-cholesky"))
			}
		}
		return contest{ours: fitLogistic(table.X, table.Y, options), peers: peers, agree: asLowAs}, nil
	}}
}

func denseLogisticContest(l *lab) (contest, error) {
	const n, d = 1_000_000, 50
	x, beta, y, random := mat.NewDense(n, d, normals(1, n*d)), normals(2, d), make([]float64, n), rand.New(rand.NewPCG(3, 0))
	for i := range y {
		if logOdds := 0.5 + 2*kernel.Dot(x.RawRowView(i), beta)/math.Sqrt(d); random.Float64()*(1+math.Exp(-logOdds)) < 1 {
			y[i] = 1
		}
	}
	return contest{
		ours: fitLogistic(x, y, logreg.Options{}), agree: asLowAs, memoryLimit: 8 * n * d / 2, memoryRule: "half the data",
		peers: []contender{l.python("scikit-learn, without them", "logreg.unpenalized", inputs{"x": x, "y": y})},
	}, nil
}

// correlatedDesign has a correlation of 0.5 between any two columns, and coefficients
// that alternate in sign and decay, with noise a third of the signal, as in Friedman,
// Hastie and Tibshirani, J. Stat. Softw. 33, 2010.
func correlatedDesign(n, d int) (*mat.Dense, []float64) {
	x, beta, y := mat.NewDense(n, d, normals(1, n*d)), make([]float64, d), make([]float64, n)
	for j := range beta {
		beta[j] = float64(1-2*(j%2)) * math.Exp(-float64(j)/10)
	}
	for i, shared := range normals(2, n) {
		row := x.RawRowView(i)
		kernel.Affine(row, math.Sqrt(0.5), row, math.Sqrt(0.5)*shared)
		y[i] = kernel.Dot(row, beta)
	}
	kernel.AddScaled(y, kernel.Norm(y)/math.Sqrt(float64(n))/3, normals(3, n))
	return x, y
}

// lassoPathRow leaves the peers at their default tolerances, which are far looser than our gap.
func lassoPathRow(n, d int, target float64) row {
	return row{work: "Lasso path of 100, correlated columns", size: fmt.Sprintf("%d × %d", n, d), target: target, prepare: func(l *lab) (contest, error) {
		x, y := correlatedDesign(n, d)
		lassos, err := linreg.Lassos(context.Background(), x, y, nil)
		ours := inGo("optmath", func() (objectives []float64, _ error) {
			for m, err := range linreg.Path(context.Background(), x, y, nil, nil) {
				if err != nil {
					return nil, err
				}
				objectives = append(objectives, m.Objective)
			}
			return objectives, nil
		})
		peer := func(name string) contender {
			return l.python(name, "logreg.path", inputs{"x": x, "y": y, "lassos": lassos, "solver": name})
		}
		peers := []contender{peer("glmnet")}
		if n > d { // otherwise it takes many seconds
			peers = append(peers, peer("scikit-learn"))
		}
		return contest{ours: ours, peers: peers, agree: asLowAs}, err
	}}
}

// lassoMemoryRow fits the last and fullest model of the path, from nothing.
func lassoMemoryRow(n, d int) row {
	return row{work: "One lasso, correlated columns", size: fmt.Sprintf("%d × %d", n, d), prepare: func(l *lab) (contest, error) {
		x, y := correlatedDesign(n, d)
		lassos, err := linreg.Lassos(context.Background(), x, y, nil)
		if err != nil {
			return contest{}, err
		}
		last := lassos[len(lassos)-1:]
		ours := inGo("optmath", func() ([]float64, error) {
			m, err := linreg.Fit(context.Background(), x, y, &linreg.Options{Lasso: last[0]})
			if err != nil {
				return nil, err
			}
			return []float64{m.Objective}, nil
		})
		peer := l.python("glmnet", "logreg.path", inputs{"x": x, "y": y, "lassos": last, "solver": "glmnet"})
		return contest{ours: ours, peers: []contender{peer}, agree: asLowAs, memoryLimit: float64(8 * n * d / 2), memoryRule: "half the data"}, nil
	}}
}
