package dataset

import (
	"math"
	"testing"
)

// readsOrRefuses holds for any file: it is refused as bad input, or gives finite
// rows that fit a valid schema.
func readsOrRefuses(t *testing.T, content string) {
	f, table, err := tryLoad(t, content, &Options{Labels: true, MaxMemory: 1e7})
	if err != nil {
		wantRefusal(t, err)
		return
	}
	if err := f.Schema.Validate(); err != nil {
		t.Fatal(err)
	}
	if rows, columns := table.X.Dims(); rows != len(table.Y) || columns != len(f.Schema.Terms()) {
		t.Fatalf("X is %d × %d, with %d targets and the terms %q", rows, columns, len(table.Y), f.Schema.Terms())
	}
	for _, row := range rowsOf(table) {
		for _, value := range row {
			if math.IsNaN(value) || math.IsInf(value, 0) {
				t.Fatalf("the row %v is not finite", row)
			}
		}
	}
	if _, _, err := tryLoad(t, content, &Options{Schema: f.Schema, KeepIncomplete: true}); err != nil {
		wantRefusal(t, err)
	}
}

func FuzzTable(f *testing.F) {
	for _, seed := range []string{clean, "Title\n\n;a;b\r0;1,5;\"x\"\"\"\r1;NA;y;\r", "sep=|\n1 | 2\n", "1  2\n3  4\n", "# x (m) y\n0 1\n#2 3\n1.500 840\n#"} {
		f.Add(seed)
	}
	f.Fuzz(readsOrRefuses)
}

func FuzzLIBSVM(f *testing.F) {
	f.Add("-1 qid:1 9:1e-3 0:2 # note\r\n1\n")
	f.Fuzz(func(t *testing.T, lines string) { readsOrRefuses(t, "1 1:1\n1 2:1\n"+lines) })
}
