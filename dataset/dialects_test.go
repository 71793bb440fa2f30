package dataset

import (
	"encoding/hex"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/sparse"
)

var lineRows = [][]float64{{1, 7}, {2, 9}, {3, 11}}

func TestCommentsRowNamesAndIndicesAreNoData(t *testing.T) {
	for content, names := range map[string]string{
		"# made by a script\n# name: A\n# rows: 3\n# columns: 2\n 1 7\n 2 9\n 3 11\n# end\n": "column1|column2",
		"# x (m) y [m / s]\n1 7\n2 9\n3 11\n":                                                "x (m)|y [m / s]",
		"# run 4, \"cold\n# columns: x y\n# --- ---\n1 7\n#5 5\n2 9\n#\n3 11\n#end":          "x|y",
		"#x y\n1 7\n2 9\n3 11\n":                                           "x|y",
		"#\tx\ty\n1\t7\n2\t9\n3\t11\n":                                     "x|y",
		"# x, y\n1\t7\n2\t9\n3\t11\n":                                      "x|y",
		"# one, two\n#three\nx,y\n1,7\n# 4,\"4\n2,9\n3,11\n":               "x|y",
		strings.Repeat("# a, b, c\n", 600) + "x;y\n1;7\n2;9\n3;11\n":       "x|y",
		"x\ty\n1\t1\t7\n2\t2\t9\n3\t3\t11\n":                               "x|y",
		"x,y\nann,1,7\nbob,2,9\ncy,3,11\n":                                 "x|y",
		",Unnamed: 0.1,Unnamed: 0,x,y\n0,0,0,1,7\n1,1,1,2,9\n2,2,2,3,11\n": "x|y",
		"0,target\n1,7\n2,9\n3,11\n":                                       "0|target",
	} {
		f, table := load(t, content, nil)
		wantRows(t, table, lineRows)
		if got := f.Schema.Terms()[0] + "|" + f.Schema.Target.Name; got != names {
			t.Errorf("%.60q has the columns %s", content, got)
		}
	}
}

func TestACellThatStartsWithAHashIsNoComment(t *testing.T) {
	for _, content := range []string{"k,y\n#f00,1\n#0f0,2\n#f00,3\n", "k,y\n#2,1\n#1,2\n#2,3\n", "k,y\nred,1\n#0f0,2\nred,3\n"} {
		_, table := load(t, content, nil)
		wantRows(t, table, [][]float64{{1, 1}, {0, 2}, {1, 3}})
	}
}

func TestAQuoteInACommentOpensNoCell(t *testing.T) {
	if f, _ := load(t, "x,y\n"+strings.Repeat("1,2\n# a,\"b\n\"3\",4\n", 40_000), nil); f.Rows != 80_000 || f.Comments != 40_000 {
		t.Errorf("%d rows and %d comments", f.Rows, f.Comments)
	}
}

func TestNumbersThatCountTheColumnsMayBeAHeader(t *testing.T) {
	for content, rows := range map[string]int{
		"0,1,target\n1,2,a\n2,1,a\n5,6,b\n6,5,b\n":     4,
		"0,1,target\n1,2,0\n2,1,1\n":                   2,
		"2019,2020,total\n1,2,3\n2,1,3\n":              2,
		"0,1,2\n1.5,2.5,0\n0.5,1.0,1\n2.5,0.1,1\n":     3,
		"0,1\n1,3\n2,5\n3,7\n":                         4,
		"0,1\n1,2.72\n2,7.39\n3,20.09\n":               4,
		"0,1,a\n2,1,a\n5,6,b\n6,5,b\n":                 4,
		"1,2\n1.5,3.1\n2.5,4.9\n3.5,7.2\n":             4,
		"0,1\n1.0,7.0\n2.5,10.0\n3.0,11.0\n":           0,
		"0,1\n1,7.0\n2,9.5\n3,11.0\n":                  0,
		"0,1,2\n1,3,0\n2,0,1\n":                        0,
		"2019,2020\n5,6\n7,9\n3,4\n":                   0,
		"2019,2020,kind\n1,2,a\n2,1,a\n5,6,b\n6,5,b\n": 0,
	} {
		f, _, err := tryLoad(t, content, &Options{Labels: true})
		if rows == 0 {
			wantRefusal(t, err, "line 1", "Options.Header")
		} else if err != nil || f.Rows != rows {
			t.Errorf("%q: got %+v, %v", content, f, err)
		}
	}
	training, _ := load(t, "0,1,target\n1,2,0\n2,1,1\n", nil)
	_, table := load(t, "0,1\n3,4\n", &Options{Schema: training.Schema, KeepIncomplete: true})
	wantRows(t, table, [][]float64{{3, 4}})
}

func TestAPointThatMayStandBetweenThousandsIsNotGuessed(t *testing.T) {
	for _, content := range []string{"a;y\n1;2\n2;1.120\n", "a\ty\n1\t840\n2\t1.120\n", "a,y\n1,840\n2,1.120\n"} {
		_, _, err := tryLoad(t, content, nil)
		wantRefusal(t, err, "line 3", `"1.120"`, "Options.Decimal")
		if _, table := load(t, content, &Options{Decimal: ","}); table.Y[1] != 1120 {
			t.Errorf("%q: y = %v", content, table.Y)
		}
	}
	for _, content := range []string{"a;y\n0.5;2\n2;1.120\n", "a\ty\n840\t1\n2\t1.120\n"} {
		if _, table := load(t, content, nil); table.Y[1] != 1.12 {
			t.Errorf("%q: y = %v", content, table.Y)
		}
	}
}

func TestALaterFileInheritsTheDecimalMark(t *testing.T) {
	const german, english = "x;y\n1.000;5,5\n2.000;7,5\n", "x;y\n1.5;5\n2.5;7\n"
	for _, c := range []struct {
		training, later string
		want            float64 // or 0 for a refusal
	}{
		{german, "x\n1.500\n", 1500}, {german, "1,5\n2,5\n", 1.5}, {german, "x\n1,5\n2\n", 1.5},
		{german, "x;z\n1.500;1\n", 1500}, {german, "x,z\n1.5,1\n", 1.5}, {german, "x,z\n1.500,1\n", 0},
		{english, "x;z\n1.500;1\n", 1.5}, {"x,y\n1.5,5\n", "x;z\n1,500;1\n", 0},
	} {
		training, _ := load(t, c.training, nil)
		_, table, err := tryLoad(t, c.later, &Options{Schema: training.Schema, KeepIncomplete: true})
		if c.want == 0 {
			wantRefusal(t, err, "Options.Decimal")
		} else if err != nil || table.X.At(0, 0) != c.want {
			t.Errorf("%q after %q: got %v, %v", c.later, c.training, table, err)
		}
	}
}

func TestLongLabelsStayApart(t *testing.T) {
	const long = "1,9007199254740993\n2,9007199254740992\n"
	if f, _ := load(t, "x,y\n"+long+"3,5\n", &Options{Labels: true}); len(f.Schema.Target.Levels) != 3 {
		t.Errorf("the target is %+v", f.Schema.Target)
	}
	_, _, err := tryLoad(t, "x,y\n"+numbered("", 600)+long, &Options{Labels: true})
	wantRefusal(t, err, "Options.Categorical")
	_, _, err = tryLoad(t, "9007199254740993 1:1\n", &Options{Labels: true})
	wantRefusal(t, err, "digits")
}

func TestIndicesThatCountFromAnotherBaseAreRefusedOrShifted(t *testing.T) {
	const fromZero, fromOne = "1 0:5 1:6\n", "1 1:5 2:6\n"
	for shift, files := range map[int][2]string{1: {fromOne, fromZero}, -1: {fromZero, fromOne}} {
		training, _ := load(t, files[0], nil)
		_, _, err := tryLoad(t, files[1], &Options{Schema: training.Schema})
		wantRefusal(t, err, "Options.IndexShift")
		_, table := load(t, files[1], &Options{Schema: training.Schema, IndexShift: &shift})
		wantRows(t, table, [][]float64{{5, 6, 1}})
	}
	training, _ := load(t, fromZero, &Options{Drop: []string{"0"}})
	_, table := load(t, fromZero, &Options{Schema: training.Schema})
	wantRows(t, table, [][]float64{{6, 1}})
}

func TestWithoutABaselineOnlyTheFirstTextColumnKeepsAllLevels(t *testing.T) {
	f, table := load(t, "g,h,y\nu,a,1\nv,b,2\nu,b,3\n", &Options{NoBaseline: true})
	wantRows(t, table, [][]float64{{1, 0, 0, 1}, {0, 1, 1, 2}, {1, 0, 1, 3}})
	if terms := f.Schema.Terms(); !slices.Equal(terms, []string{"g=u", "g=v", "h=b"}) {
		t.Errorf("terms = %q", terms)
	}
}

func TestManyLevelsTakeMemoryByTheRow(t *testing.T) {
	content := "k,x,w,y\n" + strings.ReplaceAll(strings.Repeat(numbered("k", 200), 3), "\n", ",2,3\n")
	_, dense := load(t, content, &Options{Weights: "w"})
	_, compact := load(t, content, &Options{Weights: "w", Compact: true, MaxMemory: 50 * 600})
	if _, ok := compact.X.(*sparse.CSR); !ok || !mat.Equal(compact.X, dense.X) || !slices.Equal(compact.Y, dense.Y) || !slices.Equal(compact.Weights, dense.Weights) {
		t.Errorf("the compact table, a %T, differs", compact.X)
	}
	_, _, err := tryLoad(t, content, &Options{Compact: true, MaxMemory: 10 * 600})
	wantRefusal(t, err, "MaxMemory")
}

func TestAnyReaderGivesTheSameRows(t *testing.T) {
	const text = "x,y\n1,7\n2,9\n3,11\n"
	bzipped, _ := hex.DecodeString("425a6839314159265359832dcf99000007d8800010000438a000602000221ea06420c9887cb509d264101e2ee48a70a121065b9f32") // the text, by Python's bz2
	begun := strings.NewReader("junk" + text)
	_, _ = begun.Seek(int64(len("junk")), io.SeekStart)
	for _, r := range []io.Reader{begun, iotest.OneByteReader(strings.NewReader(text)), strings.NewReader(string(bzipped))} {
		f, err := Read(t.Context(), "sample", r, nil)
		if err != nil {
			t.Fatal(err)
		}
		table, err := f.Load(t.Context())
		if closeErr := f.Close(); err != nil || closeErr != nil {
			t.Fatal(err, closeErr)
		}
		wantRows(t, table, lineRows)
	}
	_, _, err := tryLoad(t, string(bzipped[:len(bzipped)-9]), nil)
	wantRefusal(t, err, "bzip2", "cut short")
}
