package cli

import "testing"

func TestPlottedRowsComeFromBothOfTwoAlternatingClasses(t *testing.T) {
	sampler := rowSampler{total: 4 * mostPlottedRows}
	var chosen [2]int
	for row := range sampler.total {
		if sampler.chooses(row) {
			chosen[row%2]++
		}
	}
	for _, count := range chosen {
		if count < 0.45*mostPlottedRows || count > 0.55*mostPlottedRows {
			t.Errorf("the classes have %v rows", chosen)
		}
	}
}
