package main

import (
	"context"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/constrained/qps"
	"github.com/optmath/optmath/sparse"
)

func init() {
	rows = append(rows, row{work: "Sparse QP", size: "Maros–Mészáros", target: 2, prepareSet: marosMeszaros})
}

// marosMeszaros times each QPS file in the data's qp folder. Neither side's time includes reading it.
func marosMeszaros(l *lab) iter.Seq2[contest, error] {
	return func(yield func(contest, error) bool) {
		folder, err := l.dataFile("qp")
		if err != nil {
			yield(contest{}, err)
			return
		}
		paths, _ := filepath.Glob(filepath.Join(folder, "*.[qQ][pP][sS]*"))
		for _, path := range paths {
			if !yield(sparseQPContest(l, path)) {
				return
			}
		}
	}
}

func sparseQPContest(l *lab, path string) (contest, error) {
	file, err := os.Open(path)
	if err != nil {
		return contest{}, err
	}
	defer func() { _ = file.Close() }()
	model, err := qps.Read(context.Background(), file, nil)
	if err != nil {
		return contest{}, err
	}
	qp := model.QP
	ours := inGo("optmath", func() ([]float64, error) {
		solution, err := constrained.SolveQP(context.Background(), qp, nil)
		if err != nil {
			return nil, err
		}
		return []float64{solution.F}, nil
	})
	clarabel := l.python("Clarabel", "sparseqp.clarabel_qp", inputs{
		"p": sparse.From(qp.P), "q": qp.Q, "constant": qp.Constant, "a": sparse.From(qp.A),
		"lower": slices.Concat(qp.Rows.Lower, qp.Vars.Lower), "upper": slices.Concat(qp.Rows.Upper, qp.Vars.Upper),
	})
	return contest{name: filepath.Base(path), ours: ours, peers: []contender{clarabel}, agree: within(1e-6)}, nil
}
