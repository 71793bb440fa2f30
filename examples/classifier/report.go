package main

import (
	"fmt"
	"io"
	"text/tabwriter"
)

func report(out io.Writer, runs []run) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprint(table, "\ncross-entropy: training / validation\n")
	printCurves(table, runs)
	fmt.Fprint(table, "\nthe best checkpoint of each\noptimizer\tpeak rate\tepoch\ttraining\tvalidation\taccuracy\tstatus\n")
	for _, r := range runs {
		fmt.Fprintf(table, "%s\t%g\t%d\t%.4f\t%.4f\t%.1f%%\t%s after %d epochs\n",
			r.name, r.rate, r.Epoch, r.Loss, r.Validation, 100*r.accuracy, r.Status, r.Iterations)
	}
	return table.Flush()
}

// printCurves prints evenly spaced epochs, the first and the last among them.
func printCurves(table io.Writer, runs []run) {
	const mostIntervals = 10
	last := 0
	fmt.Fprint(table, "epoch")
	for _, r := range runs {
		fmt.Fprint(table, "\t", r.name)
		last = max(last, r.Iterations)
	}
	fmt.Fprintln(table)
	intervals := min(last, mostIntervals)
	for row := range intervals + 1 {
		epoch := row * last / max(intervals, 1)
		fmt.Fprint(table, epoch)
		for _, r := range runs {
			if epoch < len(r.train) {
				fmt.Fprintf(table, "\t%.3f / %.3f", r.train[epoch], r.validation[epoch])
			} else {
				fmt.Fprint(table, "\t-")
			}
		}
		fmt.Fprintln(table)
	}
}
