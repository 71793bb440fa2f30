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

func TestOnlyANearNameIsOffered(t *testing.T) {
	known := []string{"sin", "sgd", "--test", "--tol", "--x0", "--c"}
	for typed, want := range map[string]string{
		"sum": "", "--lasso": "", "--z": "", "": "", "sdg": "sgd", "--tolerance": "--tol", "--x": "--x0",
	} {
		if got := Nearest(typed, known); got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
	if got := Unknown("function", "sum", known[:1]).Error(); got != `unknown function "sum" (known: sin)` {
		t.Error(got)
	}
}
