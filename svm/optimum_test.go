package svm

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	_ "github.com/optmath/optmath/internal/seeded"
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

// dualQP is the textbook's dual in α, as a minimization.
func dualQP(x *mat.Dense, y []float64, o *Options) constrained.QP {
	n, signs := len(y), make([]float64, len(y))
	for i, label := range y {
		signs[i] = 2*label - 1
	}
	var p mat.SymDense
	p.SymOuterK(1, mapped(x, func(i, _ int, v float64) float64 { return signs[i] * v }))
	qp := constrained.QP{
		P: &p, Q: slices.Repeat([]float64{-1}, n),
		Vars: optmath.Bounds{Lower: make([]float64, n), Upper: slices.Repeat([]float64{o.C}, n)},
	}
	if !o.NoIntercept {
		qp.A, qp.Rows = mat.NewDense(1, n, signs), optmath.Bounds{Lower: []float64{0}, Upper: []float64{0}}
	}
	return qp
}

func TestTheLinearSolverTheLinearKernelAndSolveQPAgree(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		x, y := blobs(rapid.Uint64().Draw(r, "seed"), rapid.IntRange(2, 30).Draw(r, "n"), rapid.IntRange(1, 8).Draw(r, "d"), 2)
		o := Options{C: rapid.SampledFrom([]float64{0.01, 1, 100}).Draw(r, "C"), NoIntercept: rapid.Bool().Draw(r, "no intercept")}
		solution, err := constrained.SolveQP(t.Context(), dualQP(x, y, &o), nil)
		if err != nil {
			r.Fatal(err)
		}
		linear := mustTrain(t, x, y, &o)
		o.Kernel, o.Degree, o.Gamma = Polynomial, 1, 1
		kernel := mustTrain(t, x, y, &o)
		if want := -solution.F; !near(linear.Primal, want, 1e-5) || !near(kernel.Primal, want, 1e-5) {
			r.Fatalf("linear %.9g, kernel %.9g, QP %.9g", linear.Primal, kernel.Primal, want)
		}
	})
}

func TestOneFeatureInAnyUnitsConverges(t *testing.T) {
	for _, unit := range []float64{1e-4, 1, 1e4, 1e7} {
		// Alternating labels: the optimum has w = 2/(3·unit), and a loss of 8/3, once w is cheap.
		x := mat.NewDense(4, 1, []float64{unit, 2 * unit, 3 * unit, 4 * unit})
		model := mustTrain(t, x, []float64{0, 1, 0, 1}, nil)
		if want := 8.0/3 + 2/(9*unit*unit); unit >= 1 && !near(model.Primal, want, 1e-6) {
			t.Errorf("unit %g: objective %.10g, want %.10g", unit, model.Primal, want)
		}
		// Separable: w = 1/unit, and no loss.
		model = mustTrain(t, mat.NewDense(3, 1, []float64{-unit, unit, 2 * unit}), []float64{0, 1, 1}, &Options{C: 1e9})
		if want := 0.5 / (unit * unit); !near(model.Primal, want, 1e-6) {
			t.Errorf("unit %g: objective %.10g, want %.10g", unit, model.Primal, want)
		}
	}
}

func TestTheInterceptMovesWhenNoMultiplierIsFree(t *testing.T) {
	for seed := range uint64(200) {
		x, y := blobs(seed, 110, 1, 2)
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(y), func(i, j int) { y[i], y[j] = y[j], y[i] })
		x.Scale(0.1, x)
		checkCertificate(t, x, y, &Options{C: 0.1})
	}
}

func TestEqualSamplesWithOppositeLabelsEndAtTheirCost(t *testing.T) {
	x := awkwardSets()["counts"]
	_, y := blobs(9, 120, 1, 2)
	x.SetRow(1, x.RawRowView(0))
	for seed := range uint64(8) {
		m := mustTrain(t, sparse.From(x), y, &Options{C: 1e4, Seed: seed}).Machines[0]
		if m.Support[1] != 1 || !near(m.Alpha[0], 1e4, 1e-5) || !near(m.Alpha[1], 1e4, 1e-5) || m.Iterations > 8 {
			t.Errorf("seed %d: after %d iterations, rows %v have α = %v", seed, m.Iterations, m.Support[:2], m.Alpha[:2])
		}
	}
}

func TestTheGapIsRealWhenKernelRowsComeInBatches(t *testing.T) {
	const n = 300
	x, y := blobs(12, n, 100, 2)
	for _, kernel := range []Kernel{RBF, Polynomial} {
		// The smaller cache holds enough rows for batches, but not all of them.
		for _, cached := range []int64{260, n} {
			checkCertificate(t, x, y, &Options{C: 1, Kernel: kernel, CacheBytes: 8 * n * cached})
		}
	}
}

func TestAKernelLostToRoundingIsNotCalledConverged(t *testing.T) {
	x, y := blobs(14, 40, 30, 2) // too many monomials to write out
	x = mapped(x, func(_, _ int, v float64) float64 { return v + 1e7 })
	model, err := Train(t.Context(), x, y, &Options{C: 1, Kernel: Polynomial, Gamma: 1})
	if !errors.Is(err, optmath.ErrStalled) || model.Dual > model.Primal {
		t.Errorf("%+v, error = %v; want a stall", model.Evidence, err)
	}
}

func TestAToleranceBelowRoundingStalls(t *testing.T) {
	for seed := range uint64(10) {
		x, y := blobs(seed, 150, 5, 2)
		model, _ := Train(t.Context(), x, y, &Options{C: 1, Settings: optmath.Settings{Tolerance: 1e-30}})
		if model.Status != optmath.Stalled && model.RelativeGap != 0 {
			t.Errorf("seed %d: %s", seed, model.Message)
		}
	}
}

func TestRowsWithNoFeaturesTakeTheMajority(t *testing.T) {
	x := &sparse.CSR{Rows: 3, Start: make([]int, 4)}
	for _, kernel := range []Kernel{Linear, RBF, Polynomial} {
		model := mustTrain(t, x, []float64{1, 0, 1}, &Options{C: 1, Kernel: kernel})
		if labels, err := model.Predict(t.Context(), x); err != nil || labels[1] != 1 || !near(model.Primal, 2, 1e-6) {
			t.Errorf("%s: labels %v, objective %g, error %v", kernel, labels, model.Primal, err)
		}
	}
}
