// Command bench times optmath beside its peers, in turns and on the same input,
// checks that the answers agree, and prints Markdown tables. It runs on Linux,
// from this folder. See docs/performance.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"iter"
	"log"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
)

// row is one line of the table. Each area's file adds its rows in init.
type row struct {
	work, size string
	// target is the least ratio of the fastest peer's time to ours; 0 if there is none.
	target float64
	// prepare makes the input. A row that covers a set of problems has prepareSet
	// instead, and gives geometric means over those that every side solves.
	prepare    func(l *lab) (contest, error)
	prepareSet func(l *lab) iter.Seq2[contest, error]
}

var rows []row

// errAbsent marks a peer or data set that is not installed.
var errAbsent = errors.New("absent")

func main() {
	log.SetFlags(0)
	var l lab
	flag.StringVar(&l.data, "data", "", "`folder` with the public data sets, in libsvm/, qp/ and lp/")
	flag.StringVar(&l.interpreter, "python", "python3", "Python `program` that has the peers")
	flag.IntVar(&l.rounds, "rounds", 5, "turns for each side; a slow side takes fewer")
	flag.BoolVar(&l.verbose, "v", false, "log each problem of a set")
	flag.BoolVar(&l.pureGo, "purego", false, "time optmath on its pure-Go kernels too")
	flag.BoolVar(&l.alone, "alone", false, "time optmath without the peers")
	only := flag.String("only", "", "run the rows whose work and size match this `regexp`")
	flag.Parse()
	if err := runRows(&l, *only); err != nil {
		log.Fatal(err)
	}
}

func runRows(l *lab, only string) error {
	wanted, err := regexp.Compile("(?i)" + only)
	if err != nil {
		return err
	}
	chosen := slices.DeleteFunc(rows, func(r row) bool { return !wanted.MatchString(r.work + " " + r.size) })
	if len(chosen) == 0 {
		return fmt.Errorf("no row matches -only %s", only)
	}
	if !l.alone {
		l.checkPython()
	}
	if l.scratch, err = os.MkdirTemp("", "optmath-bench"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(l.scratch) }()

	var memoryLines []string
	var failures []error
	printHeader(l)
	for _, r := range chosen {
		result, err := l.runRow(r)
		l.dismissPython()
		debug.FreeOSMemory()
		if err != nil {
			fmt.Printf("| %s | %s | %v |\n", r.work, r.size, err)
			if !errors.Is(err, errAbsent) {
				failures = append(failures, fmt.Errorf("%s, %s: %w", r.work, r.size, err))
			}
			continue
		}
		fmt.Println(timeLine(l, r, result))
		if result.memoryLimit > 0 {
			memoryLines = append(memoryLines, memoryLine(r, result))
		}
	}
	printMemory(memoryLines)
	return errors.Join(failures...)
}
