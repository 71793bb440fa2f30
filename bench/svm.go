package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"

	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
	"github.com/optmath/optmath/svm"
)

func init() {
	const a9aFeatures = 123
	rows = append(rows,
		liblinearRow("a9a", false), liblinearRow("a1a", false), liblinearRow("reuters-acq", true),
		libsvmRow("Linear SVM, exact intercept", 100, svm.Options{C: 1}, "-t", "0"),
		libsvmRow("RBF SVM", 5, svm.Options{C: 1, Kernel: svm.RBF, Gamma: 1.0 / a9aFeatures}, "-t", "2", "-g", fmt.Sprint(1.0/a9aFeatures)),
		row{work: "Linear SVM, 20 classes", size: "news20", prepare: manyClassesContest},
		blobs{rows: 2000, features: 20, classes: 100, kernel: svm.Linear}.trainingRow(2),
		blobs{rows: 2000, features: 20, classes: 100, kernel: svm.RBF}.trainingRow(0),
		blobs{rows: 2000, features: 500, classes: 2, kernel: svm.RBF}.trainingRow(0),
		blobs{rows: 2000, features: 20, classes: 100, kernel: svm.Linear}.predictionRow(2000),
		blobs{rows: 2000, features: 50, classes: 2, kernel: svm.RBF}.predictionRow(2000),
		blobs{rows: 2000, features: 50, classes: 2, kernel: svm.RBF}.predictionRow(1),
		vectorRow("Decay", func(dst, x, _ []float64) { copy(dst, x); kernel.Decay(dst) }),
		vectorRow("Raise", func(dst, x, _ []float64) { copy(dst, x); kernel.Raise(dst, 3) }),
		vectorRow("Affine", func(dst, x, _ []float64) { kernel.Affine(dst, 0.5, x, 1) }),
		vectorRow("AddCombination", func(dst, x, y []float64) { kernel.AddCombination(dst, x[:4], [][]float64{x, y, x, y}) }),
		vectorRow("ArgMaxLess", func(dst, x, y []float64) { _, dst[0] = kernel.ArgMaxLess(1, x, y) }),
		vectorRow("ArgMaxGain", func(dst, x, y []float64) { dst[0] = float64(kernel.ArgMaxGain(1, x, y, 9, x, y, 1)) }),
	)
}

func loadLIBSVM(l *lab, name string) (path string, table *dataset.Table, err error) {
	if path, err = l.dataFile("libsvm/" + name + ".gz"); err != nil {
		return "", nil, err
	}
	file, err := dataset.Open(context.Background(), path, nil)
	if err != nil {
		return "", nil, err
	}
	table, err = file.Load(context.Background())
	return path, table, errors.Join(err, file.Close())
}

// trainSVM answers with the primal objective.
func trainSVM(table *dataset.Table, options svm.Options) contender {
	return inGo("optmath", func() ([]float64, error) {
		model, err := svm.Train(context.Background(), table.X, table.Y, &options)
		if err != nil {
			return nil, err
		}
		return []float64{model.Primal}, nil
	})
}

// liblinearRow tells the peer the optimum, so that it can take the loosest
// tolerance that comes within 1e-6 of it. Neither side's time includes reading.
// The system's library is faster than scikit-learn's copy, but stops after 1,000
// passes, so it takes part only where those reach the optimum.
func liblinearRow(name string, system bool) row {
	return row{work: "Linear SVM, no intercept", size: name, target: 2, prepare: func(l *lab) (contest, error) {
		path, table, err := loadLIBSVM(l, name)
		if err != nil {
			return contest{}, err
		}
		tight := svm.Options{C: 1, NoIntercept: true}
		tight.Tolerance = 1e-9
		model, err := svm.Train(context.Background(), table.X, table.Y, &tight)
		if err != nil {
			return contest{}, err
		}
		peer := func(name string, system bool) contender {
			return l.python(name, "svm.linear", inputs{"path": path, "optimum": model.Dual, "system": system})
		}
		peers := []contender{peer("scikit-learn's LIBLINEAR", false)}
		if system {
			peers = append(peers, peer("LIBLINEAR", true))
		}
		return contest{ours: trainSVM(table, svm.Options{C: 1, NoIntercept: true}), peers: peers, agree: within(1e-6)}, nil
	}}
}

// sumOf reads a command's answer as the sum of the numbers that a pattern captures.
func sumOf(pattern string) func(stdout []byte) ([]float64, error) {
	return func(stdout []byte) ([]float64, error) {
		matches, sum := regexp.MustCompile(pattern).FindAllSubmatch(stdout, -1), 0.0
		if matches == nil {
			return nil, errors.New("it printed no objective")
		}
		for _, match := range matches {
			value, err := strconv.ParseFloat(string(match[1]), 64)
			if err != nil {
				return nil, err
			}
			sum += value
		}
		return []float64{sum}, nil
	}
}

// libsvm runs svm-train at its default tolerance, which is looser than ours, and
// with ten times our cache. Its answer is its dual objective, summed over the pairs.
func libsvm(l *lab, path string, flags ...string) (contender, error) {
	plain := l.scratchFile("libsvm.txt")
	text, err := exec.Command("gzip", "-dc", path).Output()
	argv := slices.Concat([]string{"svm-train", "-m", "2000"}, flags, []string{plain, l.scratchFile("libsvm.model")})
	return command("LIBSVM", argv, sumOf(`obj = -([\d.]+)`)), errors.Join(err, os.WriteFile(plain, text, 0o600))
}

func libsvmRow(work string, target float64, options svm.Options, flags ...string) row {
	return row{work: work, size: "a9a", target: target, prepare: func(l *lab) (contest, error) {
		path, table, err := loadLIBSVM(l, "a9a")
		if err != nil {
			return contest{}, err
		}
		peer, err := libsvm(l, path, flags...)
		return contest{ours: trainSVM(table, options), peers: []contender{peer}, agree: within(1e-5)}, err
	}}
}

// manyClassesContest times whole commands, and measures their peak memory.
func manyClassesContest(l *lab) (contest, error) {
	path, table, err := loadLIBSVM(l, "news20")
	if err != nil {
		return contest{}, err
	}
	program, err := l.optmath()
	if err != nil {
		return contest{}, err
	}
	model, err := svm.Train(context.Background(), table.X, table.Y, nil)
	if err != nil {
		return contest{}, err
	}
	const bytesPerEntry, multiple = 12, 8
	entries := len(table.X.(*sparse.CSR).Value)
	for _, machine := range model.Machines {
		entries += len(machine.Terms)
	}
	peer, err := libsvm(l, path, "-t", "0")
	return contest{
		ours:        command("optmath", []string{program, "svm", path}, sumOf(`primal +([\d.]+) +summed`)),
		peers:       []contender{peer},
		agree:       within(1e-5),
		memoryLimit: multiple * bytesPerEntry * float64(entries),
		memoryRule:  fmt.Sprint(multiple, " × the non-zeros of the data and the weights"),
	}, err
}
