package svm

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/sparse"
)

// expansion returns a machine's Σ αᵢyᵢK(xᵢ, z) + b.
func expansion(model *Model, m *Machine, x *mat.Dense, y, z []float64) float64 {
	value := m.Intercept
	for k, i := range m.Support {
		term := m.Alpha[k] * innerProduct(model, x.RawRowView(i), z)
		if y[i] == m.Negative {
			term = -term
		}
		value += term
	}
	return value
}

func TestDecisionsFollowTheSupportVectorsInEveryLayout(t *testing.T) {
	const n = 150
	for _, shape := range []struct{ features, classes int }{{3, 2}, {20, 2}, {20, 3}, {40, 6}} {
		full, y := blobs(9, n, shape.features, shape.classes)
		// Each class keeps to columns of its own.
		thin := mapped(full, func(i, j int, v float64) float64 {
			if j%shape.classes != i%shape.classes {
				return 0
			}
			return v
		})
		for _, kernel := range []Kernel{Linear, RBF, Polynomial} {
			o := &Options{C: 1, Kernel: kernel, Settings: optmath.Settings{Tolerance: 1e-11}}
			for _, x := range []mat.Matrix{full, sparse.From(thin)} {
				model, training := mustTrain(t, x, y, o), mat.DenseCopyOf(x)
				var want []float64
				for i := range n {
					for k := range model.Machines {
						want = append(want, expansion(model, &model.Machines[k], training, y, full.RawRowView(i)))
					}
				}
				for _, z := range []mat.Matrix{full, sparse.From(full), full.Slice(0, 1, 0, shape.features)} {
					if got := decisions(t, model, z); !floats.EqualApprox(got, want[:len(got)], 1e-4) {
						t.Errorf("%s, %+v, from %T: wrong values for %d rows of a %T", kernel, shape, x, len(got)/len(model.Machines), z)
					}
				}
			}
		}
	}
}

func TestATiedVoteGoesToTheFirstClass(t *testing.T) {
	// The pairs are (0, 1), (0, 2), (0, 3), (1, 2), (1, 3) and (2, 3). Classes 1 and 3 win two each.
	model := &Model{Classes: []float64{0, 1, 2, 3}, Features: 1, Kernel: Linear}
	for _, b := range []float64{1, -1, 1, 1, -1, 1} {
		model.Machines = append(model.Machines, Machine{Intercept: b})
	}
	if labels, err := model.Predict(t.Context(), mat.NewDense(1, 1, nil)); err != nil || labels[0] != 1 {
		t.Errorf("predicted %v (%v), want 1", labels, err)
	}
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestPredictingARowDoesNotCopyTheModelAgain(t *testing.T) {
	const features = 20000
	x, y := blobs(10, 6, features, 3)
	model, row := mustTrain(t, x, y, nil), x.Slice(0, 1, 0, features)
	first := decisions(t, model, row)
	model.Machines[0].Intercept++
	var second []float64
	if bytes := allocated(func() { second = decisions(t, model, row) }); bytes > features {
		t.Errorf("one row took %d bytes", bytes)
	}
	if !near(second[0]-first[0], 1, 1e-9) {
		t.Errorf("a new intercept moved the value from %g to %g", first[0], second[0])
	}
}

func TestAModelWithNoSupportVectorsPredictsItsIntercept(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	x, y := blobs(11, 30, 20, 3)
	model, _ := Train(ctx, x, y, &Options{C: 1, Kernel: RBF})
	if got := decisions(t, model, x); len(model.Support()) > 0 || !slices.Equal(got[:2], []float64{model.Machines[0].Intercept, model.Machines[1].Intercept}) {
		t.Errorf("support %v, values %v", model.Support(), got[:3])
	}
}

func TestASmallFileCannotClaimAHugeModel(t *testing.T) {
	x, y := fourPoints()
	text, err := json.Marshal(mustTrain(t, x, y, nil))
	if err != nil {
		t.Fatal(err)
	}
	wide := strings.Replace(string(text), `"features":2`, `"features":2147483647`, 1)
	// Its Weights would take 17 GB.
	if err := json.Unmarshal([]byte(wide), new(Model)); !errors.Is(err, optmath.ErrBadInput) {
		t.Errorf("error = %v", err)
	}
}
