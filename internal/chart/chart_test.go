package chart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"flag"
	"image/gif"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
)

var gallery = flag.String("gallery", "", "a folder in which to keep the pictures, to look at them")

var bowl = Problem{
	Title:     "minimize x² + 4y²",
	Variables: []string{"x", "y"},
	Objective: func(x []float64) float64 { return x[0]*x[0] + 4*x[1]*x[1] },
}

// descend follows plain gradient descent on the bowl.
func descend(name string, rate float64, steps int) *Path {
	p, x := &Path{Name: name}, []float64{2, 1}
	for i := range steps + 1 {
		norm := math.Hypot(2*x[0], 8*x[1])
		p.Record(optmath.Iteration{Index: i, X: x, F: bowl.Objective(x), GradNorm: norm, StepLength: rate * norm})
		x[0], x[1] = x[0]*(1-2*rate), x[1]*(1-8*rate)
	}
	return p
}

func render(t *testing.T, f *Figure, format string) *bytes.Buffer {
	t.Helper()
	var out bytes.Buffer
	if err := f.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	if *gallery != "" {
		if err := os.WriteFile(filepath.Join(*gallery, filepath.Base(t.Name())+"."+format), out.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return &out
}

// words returns the text that a figure shows, and fails if its SVG is not well formed.
func words(t *testing.T, f *Figure) (words []string) {
	t.Helper()
	svg := render(t, f, "svg")
	if bytes.Contains(svg.Bytes(), []byte("NaN,")) || bytes.Contains(svg.Bytes(), []byte("Inf,")) {
		t.Error("a coordinate is not finite")
	}
	for decoder := xml.NewDecoder(svg); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return words
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(text)) > 0 {
			words = append(words, string(text))
		}
	}
}

func TestEachPictureLabelsItsAxesAndNamesWhatItShows(t *testing.T) {
	quartic := Problem{
		Variables:   []string{"θ"},
		Objective:   func(x []float64) float64 { return math.Pow(x[0], 4) },
		Derivatives: func(x float64) (float64, float64) { return 4 * x * x * x, 12 * x * x },
	}
	newton := &Path{Name: "newton"}
	for i := range 8 {
		x := 2 * math.Pow(2.0/3, float64(i))
		newton.Record(optmath.Iteration{Index: i, X: []float64{x}, F: math.Pow(x, 4), GradNorm: 4 * x * x * x})
	}
	fenced := bowl
	fenced.Constraints = []Constraint{{Name: "x + y ≥ 1", G: func(x []float64) float64 { return 1 - x[0] - x[1] }}}
	rows := []Row{{1, [2]float64{1, 1}, 1, 1, true}, {2, [2]float64{2, 3}, 1, 2.5, false}, {3, [2]float64{-1, -1}, 0, -1, true}}
	halfSum := func(X *mat.Dense) ([]float64, error) {
		var decided mat.VecDense
		decided.MulVec(X, mat.NewVecDense(2, []float64{0.5, 0.5}))
		return decided.RawVector().Data, nil
	}
	classified := func(c Classifier) *Figure {
		f, err := Classification(c)
		if err != nil {
			t.Fatal(err)
		}
		return f
	}
	for name, c := range map[string]struct {
		figure *Figure
		want   []string
	}{
		"contours":    {Descent(bowl, descend("slow", 0.02, 30), descend("fast", 0.2, 30)), []string{"x", "y", "slow", "fast", "start"}},
		"parabolas":   {Descent(quartic, newton), []string{"θ", "objective", "Newton's parabola"}},
		"convergence": {Convergence("", descend("sgd", 0.1, 90)), []string{"iteration", "step length (log scale)"}},
		"arrows": {Balance(fenced, Forces{At: []float64{0.8, 0.2}, Gradient: []float64{1.6, 1.6}, pulls: []pull{{0, []float64{-1.6, -1.6}}}}),
			[]string{"feasible region", "∇f", "λ∇g", "x + y ≥ 1", "(0.8, 0.2)", "f = 0.8"}},
		"bars": {Balance(Problem{Variables: []string{"a", "b", "c"}}, Forces{Gradient: []float64{1, 2, 3}, pulls: []pull{{0, []float64{-1, -2, 0}}}}),
			[]string{"c", "what is left"}},
		"dual": {Duality(Dual{Axis: "λ", Lambdas: []float64{0, 1, 2, 3, 4}, Values: []float64{0, 0.75, 1, 0.75, 0}, Primal: 1, Lambda: 1, Value: 0.75}),
			[]string{"λ", "gap = 0.25", "primal optimum p* = 1"}},
		"regression": {Regression(Fit{Target: "y", Actual: []float64{1, 3}, Predicted: []float64{1.5, 2.5}, Losses: []Loss{{Path: descend("batch", 0.1, 9)}}}),
			[]string{"predicted y", "Residuals", "batch"}},
		"boundary": {classified(Classifier{Features: []string{"a", "b"}, Classes: []string{"no", "yes"}, Rows: rows, Decide: halfSum}),
			[]string{"a", "boundary", "margins", "support vectors", "class yes"}},
		"decisions": {classified(Classifier{Features: make([]string, 3), Classes: []string{"no", "yes"}, Rows: rows}),
			[]string{"decision value", "support vectors"}},
		"confusion": {classified(Classifier{Classes: []string{"a", "b", "c"}, Confusion: [][]int{{47, 3, 0}, {0, 9, 0}, {0, 0, 0}}}),
			[]string{"actual class", "47"}},
	} {
		t.Run(name, func(t *testing.T) {
			shown := words(t, c.figure)
			for _, word := range c.want {
				if !slices.Contains(shown, word) {
					t.Errorf("%q is not among %q", word, shown)
				}
			}
			if *gallery != "" {
				render(t, c.figure, "png")
			}
		})
	}
}

func TestEachFormatIsWhatItsNameSays(t *testing.T) {
	f := Descent(bowl, descend("λ ≥ 0", 0.1, 3))
	if _, err := png.Decode(render(t, f, "png")); err != nil {
		t.Error(err)
	}
	if !bytes.HasPrefix(render(t, f, "pdf").Bytes(), []byte("%PDF")) {
		t.Error("the PDF has no header")
	}
	race, err := gif.DecodeAll(render(t, f, "gif"))
	if err != nil || len(race.Image) != 4 || bytes.Equal(race.Image[1].Pix, race.Image[2].Pix) {
		t.Errorf("the race does not move through its 4 points: %v", err)
	}
	if err := f.Write(io.Discard, "bmp"); err == nil {
		t.Error("an unknown format is accepted")
	}
}

func TestADivergingPathLeavesASensibleFrame(t *testing.T) {
	f := Descent(bowl, descend("diverging", 0.3, 3000))
	if drawn := len(f.race[0].points); drawn > 10 {
		t.Errorf("%d of its points are drawn", drawn)
	}
	p := f.panels[0]
	if p.x.high < 2 || p.y.high < 1 || p.y.low > -1.4 || p.y.length() > 20 {
		t.Errorf("the frame is %v by %v", p.x.span, p.y.span)
	}
}

func TestArrowsAtTheEndOfAPathStayInTheFrame(t *testing.T) {
	p := Balance(bowl, Forces{At: []float64{0, 0}, Gradient: []float64{-1, 0}}, descend("sgd", 0.1, 50)).panels[0]
	if tip := (point{-longestArrow * p.x.length(), 0}); p.excludes(tip) {
		t.Errorf("%v is outside %v", tip, p.x.span)
	}
}

func TestAnyNumbersAndAnyTextCanBeDrawn(t *testing.T) {
	for _, v := range []float64{0, 1e-320, 1e-200, 1e299, math.MaxFloat64, math.Inf(-1), math.NaN()} {
		path := &Path{Name: "<b>\x00\x1b[31m&" + strings.Repeat("long ", 1000)}
		for i, v := range []float64{v, math.Nextafter(v, 0), -v} {
			path.Record(optmath.Iteration{Index: i, X: []float64{v}, F: v, GradNorm: v, StepLength: v})
		}
		problem := Problem{Title: path.Name, Variables: []string{"x"}, Objective: func(x []float64) float64 { return math.Log(x[0]) }}
		for _, f := range []*Figure{Descent(problem, path), Regression(Fit{Title: path.Name, Actual: []float64{v, 1}, Predicted: []float64{v, v}})} {
			if !strings.HasPrefix(words(t, f)[0], "<b>  [31m&long") {
				t.Errorf("with %g, the title is %q", v, words(t, f)[0])
			}
		}
	}
}

func TestALongRunKeepsItsStartAndEndInBoundedMemory(t *testing.T) {
	stops := descend("long", 1e-6, 200_000).stops
	if len(stops) > mostStops || stops[100].Index != 100 || stops[len(stops)-1].Index != 200_000 {
		t.Errorf("%d stops, ending at %d", len(stops), stops[len(stops)-1].Index)
	}
}

func TestSVGTextKeepsItsLengthInAnyFont(t *testing.T) {
	// In Helvetica's metrics a digit is 0.556 of the size, so ten of them in a title take 72.3 points.
	if svg := render(t, &Figure{title: "0123456789"}, "svg").String(); !strings.Contains(svg, `<text textLength="72.3`) {
		t.Error(svg)
	}
	if svg := render(t, &Figure{title: "最小"}, "svg").String(); strings.Contains(svg, "textLength") {
		t.Error("letters that the font lacks were given a length:", svg)
	}
}
