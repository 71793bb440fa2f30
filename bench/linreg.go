package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/linreg"
)

func init() {
	rows = append(rows,
		leastSquaresRow(1e3, 10), leastSquaresRow(1e6, 50), leastSquaresRow(1e5, 500),
		hardLeastSquaresRow("ill-conditioned", 1e6, 50, nearlyParallel), hardLeastSquaresRow("ill-conditioned", 1e5, 500, nearlyParallel),
		hardLeastSquaresRow("collinear", 1e6, 50, dummyTrap), hardLeastSquaresRow("collinear", 1e5, 500, dummyTrap),
		hardLeastSquaresRow("1000 levels", 20_000, 1008, manyLevels),
		hardLeastSquaresRow("wide", 1000, 20_000, func(int, []float64) {}),
		methodRow(linreg.QR, "LAPACK gels", "linreg.gels"), methodRow(linreg.SVD, "LAPACK gelsd", "linreg.gelsd"),
		normalEquationRow(1e6, 50, 1.5), normalEquationRow(1e5, 500, 1), sgdRegressionRow(1e6, 50),
		row{work: "CSV file to fitted model", size: "200 MB", prepare: prepareCSVFit(1)},
		row{work: "CSV stream to fitted model", size: "2 GB", prepare: prepareCSVFit(10)},
	)
	rows = append(rows, regressionKernelRows()...)
}

// regressionProblem returns normal features, which shape may change row by row,
// and y = 1 + x·w + noise.
func regressionProblem(n, p int, shape func(i int, x []float64)) (*mat.Dense, []float64) {
	x, w, y := randomDense(n, p), normals(4, p), normals(5, n)
	for i := range y {
		if shape != nil {
			shape(i, x.RawRowView(i))
		}
		y[i] += 1 + kernel.Dot(x.RawRowView(i), w)
	}
	return x, y
}

// nearlyParallel gives a condition number near 1e8.
func nearlyParallel(_ int, x []float64) {
	for j := 1; j < len(x); j++ {
		x[j] = x[0] + 1e-7*x[j]
	}
}

// dummyTrap makes the first columns one-hot, so that they add up to the intercept's.
func dummyTrap(i int, x []float64) {
	const levels = 10
	clear(x[:levels])
	x[i%levels] = 1
}

// manyLevels makes all but a few columns one-hot.
func manyLevels(i int, x []float64) {
	const numeric = 8
	clear(x[numeric:])
	x[numeric+i%(len(x)-numeric)] = 1
}

func fitter(x mat.Matrix, y []float64, o linreg.Options) contender {
	return inGo("optmath", func() ([]float64, error) {
		model, err := linreg.Fit(context.Background(), x, y, &o)
		if err != nil {
			return nil, err
		}
		return model.Coefficients(), nil
	})
}

// fitContest pits Fit against peers, given as names and functions in turns.
func fitContest(l *lab, x *mat.Dense, y []float64, o linreg.Options, tolerance float64, peers ...string) contest {
	c := contest{agree: within(tolerance), ours: fitter(x, y, o)}
	for k := 0; k < len(peers); k += 2 {
		c.peers = append(c.peers, l.python(peers[k], peers[k+1], inputs{"x": x, "y": y}))
	}
	const manyRows = 1e5
	if n, p := x.Dims(); n >= manyRows {
		c.memoryLimit, c.memoryRule = float64(8*n*p)/10, "a tenth of X"
	}
	return c
}

func shapeName(n, p int) string { return fmt.Sprintf("%d × %d", n, p) }

func leastSquaresRow(n, p int) row {
	return row{work: "Least squares", size: shapeName(n, p), target: 4, prepare: func(l *lab) (contest, error) {
		x, y := regressionProblem(n, p, nil)
		c := fitContest(l, x, y, linreg.Options{}, 1e-11,
			"LAPACK gels", "linreg.gels", "LAPACK gelsd", "linreg.gelsd", "scikit-learn", "linreg.scikit")
		c.peers = append(c.peers, gonumLeastSquares(x, y))
		return c, nil
	}}
}

// gonumLeastSquares solves by gonum's QR. The column of ones is added outside the timing.
func gonumLeastSquares(x *mat.Dense, y []float64) contender {
	var design mat.Dense
	design.Augment(mat.NewDense(len(y), 1, slices.Repeat([]float64{1}, len(y))), x)
	return inGo("gonum", func() ([]float64, error) {
		var w mat.VecDense
		err := w.SolveVec(&design, mat.NewVecDense(len(y), y))
		return w.RawVector().Data, err
	})
}

// hardLeastSquaresRow has only the peers that allow for a low rank. LAPACK loses
// digits in proportion to the condition number, hence the looser agreement.
func hardLeastSquaresRow(kind string, n, p int, shape func(int, []float64)) row {
	return row{work: "Least squares, " + kind, size: shapeName(n, p), prepare: func(l *lab) (contest, error) {
		x, y := regressionProblem(n, p, shape)
		return fitContest(l, x, y, linreg.Options{}, 1e-5, "LAPACK gelsd", "linreg.centred_gelsd"), nil
	}}
}

func methodRow(method linreg.Method, peer ...string) row {
	const n, p = 5000, 1000
	return row{work: "Least squares by " + string(method), size: shapeName(n, p), prepare: func(l *lab) (contest, error) {
		x, y := regressionProblem(n, p, nil)
		return fitContest(l, x, y, linreg.Options{Method: method}, 1e-11, peer...), nil
	}}
}

func normalEquationRow(n, p int, target float64) row {
	return row{work: "Normal equation", size: shapeName(n, p), target: target, prepare: func(l *lab) (contest, error) {
		x, y := regressionProblem(n, p, nil)
		return fitContest(l, x, y, linreg.Options{Method: linreg.Normal}, 1e-11, "NumPy", "linreg.normal"), nil
	}}
}

func sgdRegressionRow(n, p int) row {
	return row{work: "SGD regression, 5 epochs", size: shapeName(n, p), target: 3, prepare: func(l *lab) (contest, error) {
		x, y := regressionProblem(n, p, nil)
		exact, err := linreg.Fit(context.Background(), x, y, nil)
		c := fitContest(l, x, y, linreg.Options{Method: linreg.SGD, Epochs: 5}, 0, "scikit-learn", "linreg.sgd")
		c.agree = noFurtherFrom(exact)
		return c, err
	}}
}

// noFurtherFrom wants our descent to end at least as near the exact fit as the peer's.
func noFurtherFrom(exact *linreg.Model) func(ours, peer []float64) error {
	return func(ours, peer []float64) error {
		want := exact.Coefficients()
		if miss, peerMiss := floats.Distance(ours, want, 2), floats.Distance(peer, want, 2); miss > peerMiss {
			return fmt.Errorf("optmath is %.2g from the exact fit, and the peer %.2g", miss, peerMiss)
		}
		return nil
	}
}

// prepareCSVFit times the whole command on a multiple of 200 MB. The peers'
// times leave out starting Python and its imports. They run on 200 MB only.
func prepareCSVFit(multiple int) func(l *lab) (contest, error) {
	return func(l *lab) (contest, error) {
		path := l.scratchFile("regression.csv")
		optmath, err := l.optmath()
		c := contest{agree: within(1e-11), memoryLimit: 100e6, memoryRule: "100 MB, however many rows"}
		c.ours = command("optmath", []string{optmath, "linreg", path, "--json"}, func(stdout []byte) ([]float64, error) {
			var result struct{ Coefficients []float64 }
			err := json.Unmarshal(stdout, &result)
			return result.Coefficients, err
		})
		if multiple == 1 {
			pandas := l.python("pandas and scikit-learn", "linreg.pandas_scikit", inputs{"path": path})
			pandas.target = 2
			c.peers = []contender{pandas, l.python("Polars and NumPy", "linreg.polars_numpy", inputs{"path": path})}
		}
		return c, errors.Join(err, writeRegressionCSV(path, multiple*200e6))
	}
}

// writeRegressionCSV writes 50 features and a target, each with six decimals.
func writeRegressionCSV(path string, size int) error {
	const features = 50
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, w, rng := bufio.NewWriterSize(file, 1<<20), normals(4, features), rand.New(rand.NewPCG(6, 0))
	var line []byte
	for j := range features {
		line = fmt.Appendf(line, "x%d,", j)
	}
	line = append(line, "y\n"...)
	for written := 0; written < size; {
		_, _ = out.Write(line) // Flush reports it
		written, line = written+len(line), line[:0]
		y := 1 + rng.NormFloat64()
		for j := range features {
			x := rng.NormFloat64()
			y, line = y+w[j]*x, append(strconv.AppendFloat(line, x, 'f', 6, 64), ',')
		}
		line = append(strconv.AppendFloat(line, y, 'f', 6, 64), '\n')
	}
	return errors.Join(out.Flush(), file.Close())
}

func regressionKernelRows() []row {
	const n, side = 1000, 64
	extendedRow := func(name string, call func(dst, lo, x, y []float64)) row {
		return twinRow(name, fmt.Sprint("n = ", n), func() func() []float64 {
			dst, lo, x, y := normals(3, n), make([]float64, n), normals(1, n), normals(2, n)
			return func() []float64 { call(dst, lo, x, y); return dst }
		})
	}
	matrixRow := func(name string, call func(hi, lo, a kernel.Matrix)) row {
		return twinRow(name, shapeName(side, side), func() func() []float64 {
			hi, lo, a := kernel.NewMatrix(side, side), kernel.NewMatrix(side, side), kernel.Matrix(randomDense(side, side).RawMatrix())
			return func() []float64 { call(hi, lo, a); return hi.Row(0) }
		})
	}
	zeros, norms := make([]float64, n), make([]float64, side)
	for j := range norms {
		norms[j] = side // above the norm of any column
	}
	return []row{
		extendedRow("DotExtended", func(dst, lo, x, y []float64) { dst[0], _ = kernel.DotExtended(x, lo, y, lo) }),
		extendedRow("AddScaledExtended", func(dst, lo, x, _ []float64) { kernel.AddScaledExtended(dst, lo, 0.3, 0, x, zeros) }),
		extendedRow("ScaleExtended", func(dst, lo, _, _ []float64) { kernel.ScaleExtended(dst, lo, -1, 0) }),
		extendedRow("StandardizeDot", func(dst, _, x, y []float64) { dst[0] = kernel.StandardizeDot(dst, x, y, y, x) }),
		matrixRow("AddExtendedGram", func(hi, lo, a kernel.Matrix) { kernel.AddExtendedGram(hi, lo, a, norms, side) }),
		matrixRow("AddRowsExtended", func(hi, lo, a kernel.Matrix) {
			kernel.AddRowsExtended(hi.Row(0), lo.Row(0), &a, &kernel.Matrix{Data: zeros}, norms, zeros[:side])
		}),
		matrixRow("SurveyColumns", func(hi, lo, a kernel.Matrix) { kernel.SurveyColumns(lo.Row(0), lo.Row(1), hi.Row(0), a) }),
	}
}
