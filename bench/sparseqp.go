package main

import (
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/constrained/qps"
	"github.com/optmath/optmath/sparse"
)

func init() {
	isInfeasible := func(path string) bool { return strings.Contains(filepath.Base(path), "infeasible") }
	rows = append(rows,
		row{work: "Sparse QP", size: "Maros–Mészáros", target: 2, prepareSet: modelFiles("qp", "Clarabel", "sparseqp.clarabel_qp", nil)},
		row{work: "Sparse LP", size: "Netlib", target: 3, prepareSet: modelFiles("lp", "HiGHS", "sparseqp.highs_lp", isInfeasible)},
		row{work: "Sparse LP", size: "Netlib, infeasible", target: 1, prepareSet: modelFiles("lp", "HiGHS", "sparseqp.highs_lp", func(path string) bool { return !isInfeasible(path) })},
	)
}

// modelFiles times the QPS and MPS files in a folder of the data, but for those to skip. Neither side's time includes reading them.
func modelFiles(folder, peer, function string, skip func(path string) bool) func(*lab) iter.Seq2[contest, error] {
	return func(l *lab) iter.Seq2[contest, error] {
		return func(yield func(contest, error) bool) {
			folder, err := l.dataFile(folder)
			if err != nil {
				yield(contest{}, err)
				return
			}
			paths, _ := filepath.Glob(filepath.Join(folder, "*.[qQmM][pP][sS]*"))
			for _, path := range paths {
				if (skip == nil || !skip(path)) && !yield(sparseQPContest(l, path, peer, function)) {
					return
				}
			}
		}
	}
}

// sparseQPContest compares the minimum, or no number at all for an infeasible problem.
func sparseQPContest(l *lab, path, peer, function string) (contest, error) {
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
		if errors.Is(err, optmath.ErrInfeasible) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		return []float64{solution.F}, nil
	})
	theirs := l.python(peer, function, inputs{
		"p": sparse.From(qp.P), "q": qp.Q, "constant": qp.Constant, "a": sparse.From(qp.A),
		"lower": slices.Concat(qp.Rows.Lower, qp.Vars.Lower), "upper": slices.Concat(qp.Rows.Upper, qp.Vars.Upper),
	})
	return contest{name: filepath.Base(path), ours: ours, peers: []contender{theirs}, agree: within(1e-6)}, nil
}
