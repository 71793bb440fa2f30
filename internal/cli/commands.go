package cli

import "github.com/spf13/cobra"

// commands returns every command, in the order in which a course meets them.
// A command is one file, and one line here.
func commands() []*cobra.Command {
	return []*cobra.Command{
		newGrad(),
		newGD(),
		newNewton(),
		newMinimize(),
		newSolve(),
		newCompare(),
		newKKT(),
		newDual(),
		newQP(),
		newLinreg(),
		newLogreg(),
		newFit(),
		newSVM(),
		newPredict(),
	}
}
