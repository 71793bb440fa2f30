package qps_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/constrained/qps"
)

func ExampleRead() {
	file := strings.NewReader(`ROWS
 N cost
 G demand
COLUMNS
 coal cost 3 demand 1
 wind cost 1 demand 1
RHS
 rhs demand 10
BOUNDS
 UP bounds wind 4
ENDATA`)
	ctx := context.Background()
	model, err := qps.Read(ctx, file, nil)
	if err != nil {
		panic(err)
	}
	solution, err := constrained.SolveQP(ctx, model.QP, nil)
	fmt.Printf("%v = %.4g, %v\n", model.QP.VarNames, solution.X, err)
	// Output: [coal wind] = [6 4], <nil>
}

var inf = math.Inf(1)

const sample = `* synthetic
NAME          SAMPLE
ROWS
 N  COST
 L  CAP
 E  SUM
COLUMNS
    X         COST      1.5            CAP       2
    X         SUM       1
    Y         COST      -2D0           SUM       1
RHS
    RHS       COST      -7             CAP       4
    RHS       SUM       3
QUADOBJ
    X         X         2
    X         Y         -1
    Y         Y         4
ENDATA
`

func read(t *testing.T, text string) *qps.Model {
	t.Helper()
	model, err := qps.Read(t.Context(), strings.NewReader(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestReadsEveryPartOfAProblem(t *testing.T) {
	model := read(t, sample)
	qp := model.QP
	if model.Name != "SAMPLE" || qp.Constant != 7 || !slices.Equal(qp.Q, []float64{1.5, -2}) ||
		!mat.Equal(qp.P, mat.NewDense(2, 2, []float64{2, -1, -1, 4})) ||
		!mat.Equal(qp.A, mat.NewDense(2, 2, []float64{2, 0, 1, 1})) ||
		!reflect.DeepEqual(qp.Rows, optmath.Bounds{Lower: []float64{-inf, 3}, Upper: []float64{4, 3}}) ||
		!reflect.DeepEqual(qp.Vars, optmath.Bounds{Lower: []float64{0, 0}, Upper: []float64{inf, inf}}) ||
		!slices.Equal(qp.RowNames, []string{"CAP", "SUM"}) || !slices.Equal(qp.VarNames, []string{"X", "Y"}) {
		t.Errorf("got %+v", model)
	}
}

func TestOtherSpellingsReadAlike(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(sample))
	_ = w.Close()
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for name, text := range map[string]string{
		"gzip":              zipped.String(),
		"CRLF":              strings.ReplaceAll(sample, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(sample, "\n", "\r"),
		"byte-order mark":   "\ufeff" + sample,
		"UTF-16":            utf16,
		"tabs":              strings.ReplaceAll(sample, "  ", "\t"),
		"not indented":      strings.NewReplacer("\n    ", "\n", "\n ", "\n").Replace(sample),
		"blank set's name":  strings.ReplaceAll(sample, "    RHS", "       "),
		"trailing comment":  strings.Replace(sample, "SUM       3", "SUM       3 $ the total", 1),
		"QMATRIX":           strings.Replace(sample, "QUADOBJ", "QMATRIX\n Y X -1", 1),
		"QSECTION":          strings.Replace(sample, "QUADOBJ", "QSECTION COST", 1),
		"blank column name": strings.Replace(sample, "X         SUM", "          SUM", 1),
		"a column resumed":  strings.NewReplacer("    X         SUM       1\n", "", "RHS\n", " X SUM 1\nRHS\n").Replace(sample),
		"after ENDATA":      strings.Replace(sample, "QUADOBJ", "ENDATA\nNAME SAMPLE\nQUADOBJ", 1),
		"padded end":        sample + "* the end\n\x1a",
		"no last newline":   strings.TrimSpace(sample),
	} {
		if got := read(t, text); !reflect.DeepEqual(got, read(t, sample)) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestFixedFormAllowsSpacesInNames(t *testing.T) {
	got := read(t, strings.NewReplacer("CAP ", "C P ", "CAP\n", "C P\n", " X  ", " X 1").Replace(sample)).QP
	if got.RowNames[0] != "C P" || got.VarNames[0] != "X 1" || !mat.Equal(got.A, read(t, sample).QP.A) {
		t.Errorf("got %+v", got)
	}
}

func TestMaximumIsNegated(t *testing.T) {
	for _, sense := range []string{"OBJSENSE MAX\n", "OBJSENSE\n    MAXIMIZE\n", "OBJSENSE\nMAX\nNAME after it\n", "*SENSE:Maximize\n", "OBJSENSE MAX\n*SENSE:Minimize\n"} {
		model := read(t, strings.Replace(sample, "ROWS\n", sense+"ROWS\n", 1))
		if qp := model.QP; !model.Maximize || qp.Constant != -7 || qp.Q[0] != -1.5 || qp.P.At(1, 1) != -4 {
			t.Errorf("%q: got %+v", sense, model)
		}
	}
}

func TestAVariableMayOccurOnlyInBounds(t *testing.T) {
	model := read(t, "ROWS\n N f\nCOLUMNS\n x f 1\nBOUNDS\n LO b z 2\n UP b z 3\nENDATA")
	if lower, upper := model.QP.Vars.At(1); lower != 2 || upper != 3 || len(model.QP.Q) != 2 || len(model.Notes) != 1 {
		t.Errorf("got %+v", model)
	}
}

func TestRangeDependsOnTheRowType(t *testing.T) {
	for row, want := range map[string][2]float64{
		"L 2": {3, 5}, "L -2": {3, 5}, "G 2": {5, 7}, "G -2": {5, 7}, "E 2": {5, 7}, "E -2": {3, 5}, "N 2": {-inf, inf}, "E 1e30": {5, inf},
	} {
		text := fmt.Sprintf("ROWS\n N f\n %c r\nCOLUMNS\n x r 1\nRHS\n b r 5\nRANGES\n b r %s\nENDATA", row[0], row[2:])
		if lower, upper := read(t, text).QP.Rows.At(0); [2]float64{lower, upper} != want {
			t.Errorf("%s: [%g, %g], want %g", row, lower, upper, want)
		}
	}
}

func TestBoundTypes(t *testing.T) {
	for lines, want := range map[string][2]float64{
		"UP b x 0": {0, 0}, "UP x 3": {0, 3}, "LO b x -1": {-1, inf}, "FX b x 2": {2, 2},
		"FR b x": {-inf, inf}, "FR x": {-inf, inf}, "MI b x 0": {-inf, inf}, "LO b x 1\n PL b x": {1, inf}, "FR b x\n UP b x 2": {-inf, 2}, "FR x 0": {-inf, inf},
		"UP b x -1": {-inf, -1}, "UP b x -1\n LO b x 0": {0, -1}, "LO b x -1e30": {-inf, inf},
		"UP b x 1\n UP other x 2": {0, 1},
	} {
		model := read(t, "ROWS\n N f\nCOLUMNS\n x f 1\nBOUNDS\n "+lines+"\nENDATA")
		if lower, upper := model.QP.Vars.At(0); [2]float64{lower, upper} != want {
			t.Errorf("%q: [%g, %g], want %g", lines, lower, upper, want)
		}
		if chose := lines == "UP b x -1" || strings.Contains(lines, "other"); chose != (len(model.Notes) == 1) {
			t.Errorf("%q: notes %q", lines, model.Notes)
		}
	}
}

func TestMalformedFileNamesItsLine(t *testing.T) {
	for _, c := range []struct{ old, changed, want string }{
		{"1.5", "abc", `line 8: "abc" is not a number`},
		{"1.5", "NaN", `line 8: "NaN" is not a number`},
		{"1.5  ", "1e999", `line 8: the coefficient "1e999" is not finite`},
		{" L  CAP", " Z  CAP", "line 5: the row type"},
		{" E  SUM", " E  CAP", `line 6: row "CAP" is declared twice`},
		{"X         SUM", "X         SUN", `line 9: row "SUN" is not declared`},
		{"X         SUM", "X         CAP", "line 9: column \"X\" has two entries"},
		{"SUM       1\n", "SUM\n", "line 9: expected a column"},
		{"COLUMNS\n", "COLUMNS\n M 'MARKER' 'INTORG'\n", "line 8: integer variables"},
		{"QUADOBJ", "BOUNDS\n BV B X\nQUADOBJ", "line 15: integer variables"},
		{"QUADOBJ", "QCMATRIX CAP", `line 14: row "CAP" is quadratic`},
		{"QUADOBJ", "SOS", "line 14: the section SOS is not supported"},
		{"QUADOBJ", "QUADOBJ\n    Y         X         -1", "line 17: the term of \"X\" and \"Y\" is given twice"},
		{"Y         Y", "Y         Z", `line 17: column "Z" is not declared`},
		{"SUM       3", "CAP       3", `line 13: row "CAP" has two entries in RHS`},
		{"QUADOBJ", "RANGES\n R CAP 1 CAP 1\nQUADOBJ", `line 15: row "CAP" has two entries in RANGES`},
		{"RHS\n", " X COST 5\nRHS\n", `line 11: column "X" has two entries`},
		{"QUADOBJ", "BOUNDS\n UP B X 1\n UP B X 2\nQUADOBJ", `line 16: column "X" already has`},
		{"QUADOBJ", "BOUNDS\n LO B X 1\n FR B X\nQUADOBJ", `line 16: column "X" already has`},
		{"QUADOBJ", "BOUNDS\n UP B 1\nQUADOBJ", `line 15: column "B" is not declared`},
		{"ROWS", "OBJSENSE MAX\nOBJSENSE MIN\nROWS", "line 4: the objective's sense is given as both"},
		{"ENDATA\n", "ENDATA\nBOUNDS\n UP B X 1\nENDATA", "line 19: this comes after ENDATA"},
		{"ENDATA\n", "ENDATA\n UP B X 1\n", "line 19: this comes after ENDATA"},
		{"ENDATA\n", "ENDATA\n" + sample, "line 21: this comes after ENDATA"},
		{"ENDATA\n", "", "line 17: the file ends without ENDATA"},
		{sample, "", "line 1: the file ends without ENDATA"},
		{sample, "a, b\n1, 2\n", `line 1: "A," is not a section`},
		{sample, "ROWS\nENDATA", "line 2: the problem has no variables"},
		{sample, "\x1f\x8bnot gzip", "gzip data is damaged"},
	} {
		_, err := qps.Read(t.Context(), strings.NewReader(strings.Replace(sample, c.old, c.changed, 1)), nil)
		if !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.changed, err, c.want)
		}
	}
}

func TestReadHonoursItsLimitAndContext(t *testing.T) {
	if _, err := qps.Read(t.Context(), strings.NewReader(sample), &qps.Options{MaxMemory: 100}); !errors.Is(err, optmath.ErrBadInput) {
		t.Errorf("over the limit: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := qps.Read(ctx, strings.NewReader(sample), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("canceled: %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Add("OBJSENSE MAX\nROWS\n N f\n G r\nCOLUMNS\n x f 1 r 2\n y r -1\nRHS\n r 1\nRANGES\n r 2\nBOUNDS\n MI x\n UP y 4\nQMATRIX\n x x -1\nENDATA")
	f.Fuzz(func(t *testing.T, text string) {
		model, err := qps.Read(t.Context(), strings.NewReader(text), &qps.Options{MaxMemory: 1 << 16})
		if err == nil {
			var solution *constrained.QPSolution
			if solution, err = constrained.SolveQP(t.Context(), model.QP, nil); solution != nil {
				return
			}
		}
		if !errors.Is(err, optmath.ErrBadInput) {
			t.Errorf("neither a solution nor bad input: %v", err)
		}
	})
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte{'x'}, len(p))), nil }

func TestAnEndlessLineIsRefused(t *testing.T) {
	_, err := qps.Read(t.Context(), io.MultiReader(strings.NewReader("NAME\n"), endless{}), nil)
	if !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), "line 2: it is longer than 64 MB") {
		t.Error(err)
	}
}

func TestTheContextEndsAWaitForASilentStream(t *testing.T) {
	silent, feed := io.Pipe()
	defer func() { _ = feed.Close() }()
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := qps.Read(ctx, silent, nil); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestAHashBeginsAComment(t *testing.T) {
	if _, err := qps.Read(t.Context(), strings.NewReader("# a note\nROWS\n N f\nCOLUMNS\n x f 1\nENDATA"), nil); err != nil {
		t.Error(err)
	}
}
