package cli

import "testing"

func TestAProgressLineKeepsItsNumbersAndNeverWraps(t *testing.T) {
	const line = "adam:beta1=0.9: iteration 12"
	for columns, want := range map[int]string{80: line, spinnerRoom + 13: "…iteration 12", 1: "…"} {
		if got := fitProgress(line, columns, -1); got != want {
			t.Errorf("in %d columns: got %q, want %q", columns, got, want)
		}
	}
}
