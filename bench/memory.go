package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
)

// These rows are for the memory table. Each is a whole command, on a synthetic file.
func init() {
	rows = append(rows,
		row{work: "Command with a text column", size: "200000 rows, 100 levels", prepare: prepareTextColumn(200_000, 100)},
		row{work: "Command with a text column", size: "200000 rows, 1000 levels, the most allowed", prepare: prepareTextColumn(200_000, 1000)},
		row{work: "Command under `--max-memory`", size: "a lasso on 150 MB of numbers", prepare: prepareLimitedLasso},
	)
}

// solvingCommand runs optmath, whose exit code says that the answer passed its check.
func solvingCommand(l *lab, args ...string) (contender, error) {
	optmath, err := l.optmath()
	return command("optmath", slices.Concat([]string{optmath}, args, []string{"--json"}), func(stdout []byte) ([]float64, error) {
		var result struct{ Coefficients []float64 }
		err := json.Unmarshal(stdout, &result)
		return result.Coefficients, err
	}), err
}

func prepareTextColumn(height, levels int) func(l *lab) (contest, error) {
	return func(l *lab) (contest, error) {
		text, effects, noise := []byte("town,x,y\n"), normals(1, levels), normals(2, height)
		for i, x := range normals(3, height) {
			text = fmt.Appendf(text, "town%d,%.6f,%.6f\n", i%levels, x, effects[i%levels]+x+noise[i])
		}
		path := l.scratchFile("towns.csv")
		ours, err := solvingCommand(l, "linreg", path)
		c := contest{ours: ours, memoryLimit: 500 * float64(height), memoryRule: "500 bytes a row, however many levels"}
		return c, errors.Join(err, os.WriteFile(path, text, 0o600))
	}
}

// prepareLimitedLasso takes a lasso because it loads the whole table, which least squares does not.
func prepareLimitedLasso(l *lab) (contest, error) {
	const limit, fileSize = 200e6, 180e6 // a number takes 9.5 bytes in the file, and 8 in memory
	path := l.scratchFile("regression.csv")
	ours, err := solvingCommand(l, "linreg", path, "--lasso", "1", "--max-memory", fmt.Sprint(limit/1e6, "MB"))
	c := contest{ours: ours, memoryLimit: 1.1 * limit, memoryRule: "the limit and a tenth"}
	return c, errors.Join(err, writeRegressionCSV(path, fileSize))
}
