package svm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/sparse"
)

// The functions here judge a model of the classes 0 and 1 by the textbook's
// formulas, with none of the solvers' code.

func innerProduct(model *Model, x, z []float64) float64 {
	switch model.Kernel {
	case RBF:
		return math.Exp(-model.Gamma * math.Pow(floats.Distance(x, z, 2), 2))
	case Polynomial:
		return math.Pow(model.Gamma*floats.Dot(x, z)+model.Coef0, float64(model.Degree))
	default:
		return floats.Dot(x, z)
	}
}

func objective(t *testing.T, model *Model, x *mat.Dense, y []float64) float64 {
	t.Helper()
	norm := model.Machines[0].WeightNorm
	if model.Kernel == Linear {
		norm = floats.Norm(model.Weights(), 2)
	}
	primal := norm * norm / 2
	for i, value := range decisions(t, model, x) {
		primal += model.C * max(0, 1-(2*y[i]-1)*value)
	}
	return primal
}

// dualObjective also returns Σ αᵢyᵢ.
func dualObjective(model *Model, x *mat.Dense, y []float64) (dual, imbalance float64) {
	m := model.Machines[0]
	w := make([]float64, model.Features)
	for k, i := range m.Support {
		signed := m.Alpha[k] * (2*y[i] - 1)
		dual, imbalance = dual+m.Alpha[k], imbalance+signed
		if model.Kernel == Linear {
			floats.AddScaled(w, signed, x.RawRowView(i))
			continue
		}
		for l, j := range m.Support {
			dual -= signed * m.Alpha[l] * (2*y[j] - 1) * innerProduct(model, x.RawRowView(i), x.RawRowView(j)) / 2
		}
	}
	return dual - floats.Dot(w, w)/2, imbalance
}

func checkCertificate(t *testing.T, x *mat.Dense, y []float64, o *Options) {
	t.Helper()
	model := mustTrain(t, sparse.From(x), y, o)
	primal := objective(t, model, x, y)
	dual, imbalance := dualObjective(model, x, y)
	alpha := model.Machines[0].Alpha
	if slices.Max(alpha) > o.C || !o.NoIntercept && math.Abs(imbalance) > 1e-12*floats.Sum(alpha) {
		t.Errorf("the multipliers are not feasible: the largest is %g, and Σαy = %g", slices.Max(alpha), imbalance)
	}
	if !near(primal, dual, 1.1e-6) || !near(model.Primal, primal, 1e-7) || !near(model.Dual, dual, 1e-7) {
		t.Errorf("the model claims %+v; its primal is %.10g and its dual %.10g", model.Evidence, primal, dual)
	}
}

// awkwardSets are synthetic sets of the kinds on which coordinate descent crawls.
func awkwardSets() map[string]*mat.Dense {
	x, _ := blobs(9, 120, 6, 2)
	wide, _ := blobs(10, 120, 300, 2)
	random := rand.New(rand.NewPCG(11, 0))
	return map[string]*mat.Dense{
		"scaled":     x,
		"unscaled":   mapped(x, func(_, j int, v float64) float64 { return v * math.Pow(10, float64(j-1)) }),
		"tiny":       mapped(x, func(_, _ int, v float64) float64 { return v * 1e-6 }),
		"far":        mapped(x, func(_, _ int, v float64) float64 { return v + 1e4 }),
		"duplicates": mapped(x, func(_, j int, v float64) float64 { return float64(j%2) * math.Round(v/2) }),
		"empty":      mat.NewDense(120, 2, nil),
		"wide":       mapped(wide, func(_, _ int, v float64) float64 { return v + 10 }),
		"counts": mapped(wide, func(i, _ int, v float64) float64 {
			return math.Floor(max(0, v-1) * float64(1+i%7*random.IntN(20)))
		}),
	}
}

func TestTheGapIsRealOnAwkwardData(t *testing.T) {
	_, y := blobs(9, 120, 1, 2)
	for name, x := range awkwardSets() {
		for _, kernel := range []Kernel{Linear, RBF} {
			for _, c := range []float64{1e-3, 1, 1e4} {
				for _, noIntercept := range []bool{false, true} {
					t.Run(fmt.Sprint(name, " ", kernel, " ", c, noIntercept), func(t *testing.T) {
						checkCertificate(t, x, y, &Options{C: c, Kernel: kernel, NoIntercept: noIntercept})
					})
				}
			}
		}
	}
}

func TestTheGapIsRealInLittleMemory(t *testing.T) {
	x, y := blobs(12, 400, 3, 2)
	checkCertificate(t, x, y, &Options{C: 10, Kernel: RBF, CacheBytes: 1})
	checkCertificate(t, x, y, &Options{C: 10, Kernel: Polynomial, Coef0: 1, CacheBytes: 20_000})
	o := NewOptions()
	o.MaxMemory = 4000
	checkCertificate(t, awkwardSets()["counts"], y[:120], o)
}

func TestSupportVectorsLieWhereComplementarySlacknessPutsThem(t *testing.T) {
	x, y := blobs(13, 150, 3, 2)
	o := NewOptions()
	o.Tolerance = 1e-10
	model := mustTrain(t, x, y, o)
	on, inside := 0, 0
	for i, value := range decisions(t, model, x) {
		switch margin := (2*y[i] - 1) * value; {
		case margin < 1-1e-6:
			inside++
		case margin < 1+1e-6:
			on++
		}
	}
	if m := model.Machines[0]; m.OnMargin != on || m.InsideMargin != inside {
		t.Errorf("the multipliers put %d on the margin and %d inside, but %d and %d are", m.OnMargin, m.InsideMargin, on, inside)
	}
}
