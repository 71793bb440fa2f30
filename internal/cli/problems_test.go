//go:build !js

package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/optmath/optmath/internal/cli"
	"github.com/optmath/optmath/internal/safefile"
)

func TestTheExampleProblemsReachTheirKnownOptima(t *testing.T) {
	cake := 0.0
	for day := range 10 {
		weight := math.Pow(0.8, float64(day))
		cake += weight * math.Log(weight*0.2/(1-math.Pow(0.8, 10)))
	}
	optima := map[string]float64{
		// Closed forms.
		"cake": cake, "consumer": math.Log(15)/4 + 3*math.Log(18)/4, "game": 1.0 / 7, "largest-circle": 1, "likelihood": 7*math.Log(7.0/48) - 7,
		"maximum-entropy": math.Log(7) - 10*math.Ln2/7, "water-filling": math.Log(0.8 * 0.8 * 0.8 / (0.1 * 0.4 * 0.7)),
		// CVXPY with Clarabel, and Ipopt for the pendulum.
		"diet": 4.019230769, "lasso": 2.880752914, "portfolio": 0.04517017972, "support-vectors": 5.22, "transport": 535,
		"warehouse": 23.40656276, "pendulum": 2.656272906,
	}
	paths, _ := filepath.Glob("../../examples/problems/*.opt")
	if len(paths) != len(optima) {
		t.Errorf("there are %d problems, and %d optima", len(paths), len(optima))
	}
	for _, path := range paths {
		var out bytes.Buffer
		code := cli.Run(context.Background(), []string{"solve", "@" + path, "--json"}, strings.NewReader(""), cli.Output{Stdout: &out, Stderr: &out}, safefile.Disk{})
		var result struct{ Objective float64 }
		want := optima[strings.TrimSuffix(filepath.Base(path), ".opt")]
		if err := json.Unmarshal(out.Bytes(), &result); code != 0 || err != nil || math.Abs(result.Objective-want) > 1e-8*math.Abs(want) {
			t.Errorf("%s: want %v, got %.300s", path, want, &out)
		}
	}
}
