package dataset

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestLIBSVMFilesAreReadAsTheyOccur(t *testing.T) {
	content := "# synthetic\r\n+1 qid:3 0:1.5 7:2 # first\r\n\r\n-1\r\n2\t7:-1e-3  0:4#last"
	for _, content := range []string{content, gzipped(content)} {
		f, table := load(t, content, nil)
		wantRows(t, table, [][]float64{{1.5, 2, 1}, {0, 0, -1}, {4, -0.001, 2}})
		if !f.Sparse() || !slices.Equal(f.Schema.Indices, []int{0, 7}) {
			t.Errorf("indices = %v", f.Schema.Indices)
		}
	}
}

func TestAHugeIndexTakesOneColumn(t *testing.T) {
	f, table := load(t, "1 70000:3 2000000000:4\n-1 2:5 70000:6\n", nil)
	wantRows(t, table, [][]float64{{0, 3, 4, 1}, {5, 6, 0, -1}})
	if terms := f.Schema.Terms(); !slices.Equal(terms, []string{"2", "70000", "2000000000"}) {
		t.Errorf("terms = %v", terms)
	}
}

func TestLIBSVMRowsSurviveChunking(t *testing.T) {
	var content strings.Builder
	var want [][]float64
	for i := range 40_000 {
		fmt.Fprintf(&content, "%d %d:%d\n", i, i%2+1, i)
		want = append(want, []float64{float64(i * (1 - i%2)), float64(i * (i % 2)), float64(i)})
	}
	if _, table := load(t, content.String(), nil); !slices.EqualFunc(rowsOf(table), want, slices.Equal) {
		t.Error("the rows differ")
	}
}

func TestFeaturesUnseenInTrainingAreLeftOutOrSummedUp(t *testing.T) {
	training, table := load(t, "1 2:1 4:1 6:9\n", &Options{Drop: []string{"6"}})
	wantRows(t, table, [][]float64{{1, 1, 1}})
	const test = "1 1:3 4:7 9:4\n-1 2:8\n"
	_, table = load(t, test, &Options{Schema: training.Schema})
	wantRows(t, table, [][]float64{{0, 7, 1}, {8, 0, -1}})
	_, table = load(t, test, &Options{Schema: training.Schema, KeepUnseen: true})
	wantRows(t, table, [][]float64{{0, 7, 5, 1}, {8, 0, 0, -1}})
}

func TestBadLIBSVMLinesAreRefusedWithTheirCause(t *testing.T) {
	for line, part := range map[string]string{
		"1 3:1 2:1 3:2":            "index 3 is repeated",
		"1 -3:1":                   `"-3:1"`,
		"1 2.5:1":                  `"2.5:1"`,
		"1 3":                      `"3"`,
		"1 3:":                     `"3:"`,
		"1 3:nan":                  "not a finite number",
		"1 3:1e999":                "not a finite number",
		"1 3:1,000":                "not a finite number",
		"spam 3:1":                 `"spam"`,
		"1,2 3:1":                  `"1,2"`,
		"1 3000000000:1":           "limit",
		"1 18446744073709551617:1": "limit",
	} {
		_, _, err := tryLoad(t, "1 1:1\n"+line+"\n", nil)
		wantRefusal(t, err, "line 2", part)
	}
}

func TestTimesOfDayDoNotMakeATableLIBSVM(t *testing.T) {
	f, _ := load(t, "5,1,2024-01-01 12:30\n6,2,2024-01-01 12:45\n", &Options{Drop: []string{"3"}})
	if f.Sparse() {
		t.Error("it is read as LIBSVM")
	}
}
