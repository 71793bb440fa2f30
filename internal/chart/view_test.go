package chart

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font/gofont/goregular"
)

func disc(x0, radius float64) Constraint {
	return Constraint{G: func(x []float64) float64 { return math.Hypot(x[0]-x0, x[1]) - radius }}
}

func line(a, b, c float64) Constraint {
	return Constraint{G: func(x []float64) float64 { return a*x[0] + b*x[1] - c }, Linear: true}
}

func TestTheFrameFitsTheProblem(t *testing.T) {
	for name, c := range map[string]struct {
		constraints []Constraint
		at          []float64
		least, most float64 // of the frame's width
	}{
		"discs that touch":       {[]Constraint{disc(1, 1), disc(-1, 1)}, []float64{1e-17, -1e-16}, 4, 8},
		"tiny discs":             {[]Constraint{disc(1e-4, 1e-4), disc(-1e-4, 1e-4)}, []float64{0, 0}, 4e-4, 8e-4},
		"the tip of a cone":      {[]Constraint{line(-1, 0, 0), line(0, -1, 0)}, []float64{1e-9, 1e-9}, 1, 4},
		"a triangle from 0":      {[]Constraint{line(-1, 0, 0), line(0, -1, 0), line(1, 1, 500)}, []float64{0, 0}, 500, 1500},
		"a bound far away":       {[]Constraint{line(-1, -1, -2), line(1, 0, 1e6)}, []float64{1, 1}, 1, 8},
		"lines that never cross": {[]Constraint{line(1, 1, 1), line(-1, -1, -3)}, []float64{1.5, 1.5}, 1, 8},
	} {
		problem := bowl
		problem.Constraints, problem.Start = c.constraints, []float64{0, 0}
		if width := Balance(problem, Forces{At: c.at, Gradient: []float64{1, 1}}).panels[0].x.length(); width < c.least || width > c.most {
			t.Errorf("%s: the frame is %g wide", name, width)
		}
	}
}

func TestVerticesAreWhereFeasibleLinesMeet(t *testing.T) {
	problem := bowl
	problem.Constraints = []Constraint{line(1, 0, 4), line(0, 2, 12), line(3, 2, 18), line(-1, 0, 0), line(0, -1, 0), line(1, 1, 8)}
	shown := words(t, Balance(problem, Forces{At: []float64{2, 6}, Gradient: []float64{3, 5}}))
	shown = slices.DeleteFunc(shown, func(word string) bool { return !strings.HasPrefix(word, "(") })
	if slices.Sort(shown); !slices.Equal(shown, []string{"(0, 0)", "(0, 6)", "(2, 6)", "(4, 0)", "(4, 3)"}) {
		t.Errorf("the vertices are %q", shown)
	}
}

func TestAViewChoosesPanelsAndLimits(t *testing.T) {
	problem := bowl
	problem.Optimum = &Optimum{X: []float64{0, 0}}
	draw := func() *Figure { return Descent(problem, descend("short", 0.2, 5), descend("long", 0.001, 5000)) }
	f := draw()
	if err := f.Show(View{Title: "Errors", Panels: []string{"x-error", "2"}, Y: []float64{1e-3, 10}}); err != nil {
		t.Fatal(err)
	}
	shown := words(t, f)
	for _, word := range []string{"Errors", "‖x − x*‖ (log scale)", "f − f* (log scale)", "iteration (log scale)"} {
		if !slices.Contains(shown, word) {
			t.Errorf("%q is not among %q", word, shown)
		}
	}
	if y := f.panels[0].y; len(f.panels) != 2 || math.Abs(y.low+3)+math.Abs(y.high-1) > 1e-12 {
		t.Errorf("%d panels, the first of %v", len(f.panels), y.span)
	}
	for _, bad := range []View{{Panels: []string{"9"}}, {Panels: []string{"mop"}}, {Panels: []string{"2"}, Y: []float64{0, 1}}, {X: []float64{1, 1 + 1e-15}}} {
		if draw().Show(bad) == nil {
			t.Errorf("%+v is accepted", bad)
		}
	}
}

// The Go font has a letter that the built-in one lacks: its gopher.
func TestMissingLettersComeFromOtherFontsOrAreNamed(t *testing.T) {
	const gopher = "\uf800"
	face := textStyle(textSize).Handler.Cache().Lookup(textStyle(textSize).Font, textSize)
	unaligned := slices.Concat([]byte("ttcf\x00\x01\x00\x00\x00\x00\x00\x01\x00\x00\x00\x11 "), goregular.TTF)
	for record := range int(goregular.TTF[5]) {
		offset := unaligned[17+12+16*record+8:]
		for carry, k := 17, 3; k >= 0; k-- {
			carry += int(offset[k])
			offset[k], carry = byte(carry), carry>>8
		}
	}
	spares, stop := newSpareFonts(slices.Values([][]byte{[]byte("no font"), unaligned[:100], unaligned}))
	defer stop()
	if !lacksAny(face, gopher) || spares.find('\uf800') == nil {
		t.Error("the gopher is not found in the spare font alone")
	}

	f := Convergence("最小 ∇f ‖x₁‖", descend("sgd", 0.1, 3))
	if render(t, f, "png"); f.Missing != "最小" {
		t.Errorf("the missing letters are %q", f.Missing)
	}
	if svg := render(t, f, "svg"); f.Missing != "" || !bytes.Contains(svg.Bytes(), []byte("最小")) {
		t.Error("an SVG does not keep its text")
	}
}
