package main

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
)

func TestBackpropagationAgreesWithFiniteDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	samples, net := spirals(random).samples[:5], newNetwork(2, 4, 3)
	x := net.start(random)
	got := make([]float64, len(x))
	net.loss(samples).Batch(got, x, []int{0, 1, 2, 3, 4})
	want := fd.Gradient(nil, func(x []float64) float64 {
		loss, _ := net.score(x, samples)
		return loss
	}, x, &fd.Settings{Formula: fd.Central})
	if !floats.EqualApprox(got, want, 1e-8) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSixOptimizersLearnFromOneStartAndKeepTheirBestCheckpoint(t *testing.T) {
	var out strings.Builder
	runs, err := compare(t.Context(), config{hidden: 16, epochs: 60, batchSize: 32, clip: 1, seed: 1}, &out)
	if err != nil || len(runs) != 6 {
		t.Fatalf("got %d runs and %v", len(runs), err)
	}
	for _, r := range runs {
		if r.train[0] != runs[0].train[0] || len(r.train) != 61 || r.accuracy < 0.8 || !strings.Contains(out.String(), r.name) {
			t.Errorf("%s has the accuracy %v and the curve %v", r.name, r.accuracy, r.train)
		}
		if r.Validation != slices.Min(r.validation) || r.Loss != r.train[r.Epoch] {
			t.Errorf("%s kept epoch %d of %v", r.name, r.Epoch, r.validation)
		}
	}
}

func tableConfig(t *testing.T, text string) config {
	t.Helper()
	path := filepath.Join(t.TempDir(), "table.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return config{file: path, hidden: 4, epochs: 20, batchSize: 4}
}

func TestATableWithWordLabelsAndAConstantColumnIsLearnt(t *testing.T) {
	runs, err := compare(t.Context(), tableConfig(t, "mass,legs,kind\n"+strings.Repeat("4000,4,cat\n30000,4,dog\n", 10)), io.Discard)
	if err != nil || runs[0].accuracy != 1 {
		t.Errorf("got %+v, %v", runs, err)
	}
}

func TestATableOfOneClassIsRefused(t *testing.T) {
	_, err := compare(t.Context(), tableConfig(t, "mass,kind\n1,7\n2,7\n3,7\n4,7\n"), io.Discard)
	if err == nil || !strings.Contains(err.Error(), "-target") {
		t.Errorf("got %v", err)
	}
}
