package run

// Epochs returns the length of a run that has both a number of epochs and an
// iteration limit: the smaller of those that are set, or 0 if neither is.
func Epochs(epochs, maxIterations int) int {
	if epochs == 0 || maxIterations == 0 {
		return epochs + maxIterations
	}
	return min(epochs, maxIterations)
}
