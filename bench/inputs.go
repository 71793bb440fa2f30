package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/eigen"
)

func init() {
	rows = append(rows,
		row{work: "Load a wide CSV file", size: "100 × 10000", prepare: prepareWideCSV},
		row{work: "Load a LIBSVM file with hashed indices", size: "10000 rows of 60", prepare: prepareHashedLIBSVM},
		row{work: "Quadratic form of a typed sum of squares", size: "200 squares of 200 variables", prepare: prepareQuadratic},
		row{work: "Eigenvalues of a Hessian", size: "n = 1000", prepare: prepareEigenvalues},
	)
}

// load times a file's way into a matrix. Its answer is the target.
func load(path string) contender {
	return inGo("optmath", func() ([]float64, error) {
		file, err := dataset.Open(context.Background(), path, nil)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		table, err := file.Load(context.Background())
		if err != nil {
			return nil, err
		}
		return table.Y, nil
	})
}

func prepareWideCSV(l *lab) (contest, error) {
	const height, width = 100, 10000
	var text []byte
	for k, value := range normals(1, height*width) {
		text = fmt.Appendf(text, "%.6f,", value)
		if k%width == width-1 {
			text[len(text)-1] = '\n'
		}
	}
	path := l.scratchFile("wide.csv")
	peers := []contender{l.python("pandas", "inputs.pandas_csv", inputs{"path": path}), l.python("Polars", "inputs.polars_csv", inputs{"path": path})}
	return contest{ours: load(path), peers: peers, agree: within(1e-15)}, os.WriteFile(path, text, 0o600)
}

func prepareHashedLIBSVM(l *lab) (contest, error) {
	const height, entries, choices, spacing = 10000, 60, 800, 40000
	var text []byte
	for i, label := range normals(1, height) {
		text = fmt.Appendf(text, "%.3f", label)
		for k, value := range normals(uint64(i), entries) {
			text = fmt.Appendf(text, " %d:%.5f", spacing*(k*choices+i*(k+1)%choices), value)
		}
		text = append(text, '\n')
	}
	path := l.scratchFile("hashed.txt")
	peer := l.python("scikit-learn", "inputs.scikit_libsvm", inputs{"path": path})
	return contest{ours: load(path), peers: []contender{peer}, agree: within(0)}, os.WriteFile(path, text, 0o600)
}

func prepareQuadratic(*lab) (contest, error) {
	const n = 200
	var text strings.Builder
	for i := range n {
		text.WriteString("+(1")
		for j, weight := range normals(uint64(i), n) {
			fmt.Fprintf(&text, "%+.2fx%d", weight, j)
		}
		text.WriteString(")^2")
	}
	expr, err := formula.Parse(text.String())
	return contest{ours: inGo("optmath", func() ([]float64, error) {
		_, q, _, ok := expr.Quadratic()
		if !ok {
			return nil, errors.New("not recognized as quadratic")
		}
		return q, nil
	})}, err
}

func prepareEigenvalues(l *lab) (contest, error) {
	const n = 1000
	entries := normals(1, n*n)
	ours := inGo("optmath", func() ([]float64, error) {
		return eigen.Values(context.Background(), mat.NewSymDense(n, entries)), nil
	})
	peer := l.python("NumPy", "inputs.eigenvalues", inputs{"upper": mat.NewDense(n, n, entries)})
	return contest{ours: ours, peers: []contender{peer}, agree: within(1e-13)}, nil
}
