package constrained_test

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
)

// publishedProblem is a problem of Hock and Schittkowski.
type publishedProblem struct {
	Name, Objective string
	Constraints     []string
	Start           []float64
	Minimum         float64
}

func publishedProblems(t testing.TB) []publishedProblem {
	t.Helper()
	text, err := os.ReadFile("testdata/hock_schittkowski.json")
	if err != nil {
		t.Fatal(err)
	}
	var file struct{ Problems []publishedProblem }
	if err := json.Unmarshal(text, &file); err != nil {
		t.Fatal(err)
	}
	return file.Problems
}

func typedProblem(t testing.TB, objective string, constraints ...string) constrained.Problem {
	t.Helper()
	parsed, err := formula.ParseProblem(objective, constraints...)
	if err != nil {
		t.Fatal(err)
	}
	return constrained.FromFormula(parsed)
}

// closeTo is equality to six digits, or to 1e-6 for small numbers.
func closeTo(got, want float64) bool { return math.Abs(got-want) <= 1e-6*max(1, math.Abs(want)) }
