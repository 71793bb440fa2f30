// Command optmath runs classical optimization methods on typed formulas and on
// data files, and shows each answer with its evidence. Try optmath --help.
package main

import (
	"os"

	"github.com/optmath/optmath/internal/process"
)

func main() { os.Exit(process.Main()) }
