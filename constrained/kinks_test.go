package constrained_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
)

func readProblem(t *testing.T, text string, constants map[string]any) *formula.Problem {
	t.Helper()
	p, err := formula.Read(text, &formula.Options{Let: constants})
	if err != nil {
		t.Fatal(err)
	}
	p.FindStart(context.Background())
	return p
}

func TestKinksAreSolvedAtTheirClosedForms(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		v, length := make([]float64, 7), 0.0
		for i := range v {
			v[i] = 2 * random.NormFloat64()
			length = math.Hypot(length, v[i])
		}
		each := func(f func(float64) float64) (mapped []float64) {
			for _, entry := range v {
				mapped = append(mapped, f(entry))
			}
			return mapped
		}
		shrunk, sorted := each(func(u float64) float64 { return u * max(0, 1-5/length) }), slices.Sorted(slices.Values(v))
		for text, want := range map[string][]float64{
			"var x[7]; min norm(x - v)^2/2 + norm(x, 1)":               each(func(u float64) float64 { return u - max(-1, min(u, 1)) }),
			"var x[7]; min norm(x - v)^2/2 + 5norm(x)":                 shrunk,
			"var x[7], z; min norm(x - v)^2/2 + 5norm(x) + exp(z) - z": append(slices.Clone(shrunk), 0),
			"var x[7]; min norm(x - v)^2 s.t. norm(x, inf) <= 1":       each(func(u float64) float64 { return max(-1, min(u, 1)) }),
			"var x[7]; max v'x s.t. norm(x) <= 1":                      each(func(u float64) float64 { return u / length }),
			"var x[7]; min sum(huber(x - v, 1)) + norm(x)^2":           each(func(u float64) float64 { return max(-1, min(u/2, 1)) }),
			"min sum(|m - v|)":                                                {sorted[3]},
			"min max(|m - v|)":                                                {(sorted[0] + sorted[6]) / 2},
			"min sum(max(0.8(v - m), 0.2(m - v)))":                            {sorted[5]},
			"var x[5]; min sum(|sum(x) - v|) s.t. x[1..4] = 0":                {0, 0, 0, 0, sorted[3]},
			"var x[5]; let r = v - sum(x); min sum(max(4r, -r)); x[1..4] = 0": {0, 0, 0, 0, sorted[5]},
		} {
			p := readProblem(t, text, map[string]any{"v": v})
			s, err := constrained.SolveFormula(context.Background(), p, p.Start, nil)
			if err != nil || !slices.EqualFunc(s.X, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
				t.Fatalf("%s with %v: got %+v, %v; want %v", text, v, s, err, want)
			}
			if k := s.Kinks; !(k.Gap <= 1e-6) || math.Abs(k.Dual-s.F) > 1e-6*math.Abs(s.F) || len(s.Lambda) != len(p.Constraints) {
				t.Errorf("%s: f is %v, with %+v", text, s.F, k)
			}
			if _, err := constrained.CheckFormulaKKT(context.Background(), p, want, nil, nil); err != nil {
				t.Errorf("%s at its minimum %v: %v", text, want, err)
			}
			moved := slices.Clone(want)
			moved[len(moved)-1] += 0.01
			if _, err := constrained.CheckFormulaKKT(context.Background(), p, moved, nil, nil); !errors.Is(err, optmath.ErrNotSatisfied) {
				t.Errorf("%s beside its minimum: %v", text, err)
			}
		}
	}
}

func TestTheTipOfAConeIsStationaryJustIfItsBallHoldsTheGradient(t *testing.T) {
	for weight, want := range map[float64]bool{5.01: true, 4.99: false} {
		p := readProblem(t, "min 3x + 4y + c norm([x, y])", map[string]any{"c": weight})
		if _, err := constrained.CheckFormulaKKT(context.Background(), p, []float64{0, 0}, nil, nil); (err == nil) != want {
			t.Errorf("with the weight %v: %v", weight, err)
		}
	}
}

func TestVerdictsOnKinksSpeakOfTheTypedProblem(t *testing.T) {
	for text, want := range map[string]string{
		"min |x| - 2x": "ray that moves x\n",
		"min x s.t. norm([x, y]) <= 1; x + y >= 3": "no point satisfies norm([x, y]) ≤ 1 and x + y ≥ 3 together",
		"min (x - 1)^2 + |y| s.t. |x| = 0":         "the kink of abs(x) is not convex",
	} {
		p := readProblem(t, text, nil)
		if s, err := constrained.SolveFormula(context.Background(), p, p.Start, nil); err == nil || !strings.Contains(s.Message+"\n", want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

// The two rows are parallel, but their float64 coefficients are not.
func TestAnUnprovedConflictNamesOnlyTypedConstraints(t *testing.T) {
	p := readProblem(t, "min x s.t. norm([pi*y + sqrt(3)z, 1]) <= 2; pi*y/3 + z/sqrt(3) >= 3; x >= 0", nil)
	s, err := constrained.SolveFormula(t.Context(), p, make([]float64, 3), nil)
	if s == nil || err == nil || !strings.Contains(err.Error(), "it seems that no point satisfies norm([pi·y + sqrt(3)·z, 1]) ≤ 2 and pi·y/3 + z/sqrt(3) ≥ 3 together") {
		t.Error(err)
	}
}

// The hyperbola comes as close to its asymptote as one likes, so there is no Farkas certificate.
func TestAConflictWithoutACertificateStalls(t *testing.T) {
	p := readProblem(t, "min x s.t. norm([y,1]) <= z; z <= y; x >= 0", nil)
	if s, err := constrained.SolveFormula(t.Context(), p, make([]float64, 3), nil); s == nil || s.Status != optmath.Stalled {
		t.Error(err)
	}
}
