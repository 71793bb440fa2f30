package main

import (
	"bytes"
	"fmt"
)

func init() {
	rows = append(rows, row{work: "Whole process", size: "`optmath kkt --x 1 --lambda 2`", target: 30, prepare: prepareStartup})
}

func prepareStartup(l *lab) (contest, error) {
	optmath, err := l.optmath()
	prints := func(want string) func([]byte) ([]float64, error) {
		return func(stdout []byte) ([]float64, error) {
			if !bytes.Contains(stdout, []byte(want)) {
				return nil, fmt.Errorf("printed %q", stdout)
			}
			return nil, nil
		}
	}
	return contest{
		ours:  command("optmath", []string{optmath, "kkt", "--x", "1", "--lambda", "2"}, prints("conditions hold")),
		peers: []contender{command("importing scipy.optimize", []string{l.interpreter, "-c", "import scipy.optimize"}, prints(""))},
		agree: within(0),
	}, err
}
