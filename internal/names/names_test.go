package names

import "testing"

func TestAMistypedNameGetsTheNearestKnownOne(t *testing.T) {
	known := []string{"adam", "adamw", "rmsprop", "θ"}
	for typed, want := range map[string]string{"adan": "adam", "AdamW": "adamw", "rms-prop": "rmsprop", "Θ": "θ"} {
		if got := Nearest(typed, known); got != want {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
	}
}
