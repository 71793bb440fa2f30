package report

import (
	"encoding/json"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestTextIsFormattedForPeopleAndStaysText(t *testing.T) {
	for _, c := range [][2]string{
		{Number(4.074071952668995e-10), "4.07407e-10"},
		{Number(2e8), "2e8"},
		{Number(math.Copysign(0, -1)), "0"},
		{Vector([]float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}), "(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)"},
		{Vector(make([]float64, SmallAnswer+1)), "(0, 0, 0, 0, 0, 0, …, 0)"},
		{Sentence("the gap is 0"), "The gap is 0."},
		{Sentence("x is free"), "x is free."},
		{Line("a\x1b[2Jb\n\u202e"), `a\x1b[2Jb\n\u202e`},
		{Lines("a\rb\n"), "a\\rb\n"},
		{Cell("=1+1"), "'=1+1"},
		{Cell("\t@SUM(A1)"), "'\t@SUM(A1)"},
		{Cell("-1"), "-1"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestTablesAlignNumbersRightAndWordsLeft(t *testing.T) {
	var table Table
	table.Header("term", "value")
	table.Row("θ₁", 1.5)
	table.Row("面積値", 100)
	if want := "  term    value\n  θ₁        1.5\n  面積値    100\n"; table.String() != want {
		t.Fatalf("got\n%s", table.String())
	}
}

func TestJSONKeepsOrderAndSpellsOutNonFiniteNumbers(t *testing.T) {
	var inner, o Object
	inner.Set("f", math.Inf(-1))
	o.Set("x", []float64{1, math.NaN()})
	o.Set("hessian", mat.NewSymDense(1, []float64{math.Inf(1)}))
	o.Set("step", []float64{math.Copysign(0, -1), 1e-7})
	o.Set("runs", []Object{inner})
	got, err := json.Marshal(o)
	if want := `{"x":[1,"nan"],"hessian":[["inf"]],"step":[0,1e-7],"runs":[{"f":"-inf"}]}`; err != nil || string(got) != want {
		t.Fatalf("got %s, %v", got, err)
	}
}
