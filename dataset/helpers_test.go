package dataset

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
)

func writeFile(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func gzipped(content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return packed.String()
}

func tryLoad(t testing.TB, content string, o *Options) (*File, *Table, error) {
	t.Helper()
	f, err := Open(t.Context(), writeFile(t, content), o)
	if err != nil {
		return nil, nil, err
	}
	t.Cleanup(func() { _ = f.Close() })
	table, err := f.Load(t.Context())
	return f, table, err
}

func load(t testing.TB, content string, o *Options) (*File, *Table) {
	t.Helper()
	f, table, err := tryLoad(t, content, o)
	if err != nil {
		t.Fatal(err)
	}
	return f, table
}

// rowsOf returns each row of X, followed by its target if there is one.
func rowsOf(table *Table) (rows [][]float64) {
	height, _ := table.X.Dims()
	for i := range height {
		row := mat.Row(nil, i, table.X)
		if table.Y != nil {
			row = append(row, table.Y[i])
		}
		rows = append(rows, row)
	}
	return rows
}

func wantRows(t testing.TB, table *Table, want [][]float64) {
	t.Helper()
	same := func(a, b []float64) bool { return slices.Compare(a, b) == 0 } // NaN equals NaN
	if got := rowsOf(table); !slices.EqualFunc(got, want, same) {
		t.Errorf("rows = %v, want %v", got, want)
	}
}

func wantRefusal(t testing.TB, err error, parts ...string) {
	t.Helper()
	if !errors.Is(err, optmath.ErrBadInput) {
		t.Fatalf("error = %v, want bad input", err)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q does not name %q", err, part)
		}
	}
}
