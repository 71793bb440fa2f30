package dataset

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/optmath/optmath/internal/seeded"
)

// manyChunks has a line break and a stray quote in every row, wherever it is cut.
func manyChunks(count int) (content string, rows [][]float64) {
	var text strings.Builder
	text.WriteString("x,note,size,y\r\n")
	for i := range count {
		fmt.Fprintf(&text, "%d,\"say \"\"hi\"\",\r\nthen %d\",5\" nail,%d.5\r\n", i, i%2, i)
		rows = append(rows, []float64{float64(i), float64(i % 2), float64(i) + 0.5})
	}
	return text.String(), rows
}

func scanAll(t *testing.T, f *File) (rows [][]float64) {
	t.Helper()
	err := f.Scan(t.Context(), func(block *Table) error {
		rows = append(rows, rowsOf(block)...)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func feedStandardInput(t *testing.T) *os.File {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	original := os.Stdin
	os.Stdin = r
	t.Cleanup(func() { os.Stdin, _, _ = original, w.Close(), r.Close() })
	return w
}

func TestStandardInputCanBeScannedAgainAndAgain(t *testing.T) {
	content, want := manyChunks(70_000)
	w := feedStandardInput(t)
	go func() {
		_, _ = w.WriteString(content)
		_ = w.Close()
	}()
	f, err := Open(t.Context(), "-", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = f.Close() }()
	for pass := range 2 {
		if !slices.EqualFunc(scanAll(t, f), want, slices.Equal) {
			t.Errorf("pass %d gives other rows", pass)
		}
	}
}

func TestTheContextEndsAWaitForSilentInput(t *testing.T) {
	feedStandardInput(t)
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := Open(ctx, "-", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}

func TestScanStopsAtTheVisitorsError(t *testing.T) {
	f, _ := load(t, numbered("", 150_000), nil)
	enough, visits := errors.New("enough"), 0
	err := f.Scan(t.Context(), func(*Table) error {
		visits++
		return enough
	})
	if !errors.Is(err, enough) || err.Error() != "enough" || visits != 1 {
		t.Errorf("error = %v after %d visits", err, visits)
	}
}

func TestScanAllocatesNoMoreForMoreRows(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	allocated := func(rows int) uint64 {
		f, _ := load(t, strings.Repeat("0.123456789,2.718281828\n", rows), nil)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if err := f.Scan(t.Context(), func(*Table) error { return nil }); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if few, many := allocated(150_000), allocated(600_000); many > few+few/4 {
		t.Errorf("%d bytes for four times the rows, against %d", many, few)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestAnEndlessLineIsRefused(t *testing.T) {
	text := io.MultiReader(strings.NewReader("x,y\n"), endless{})
	_, err := readSample(t.Context(), text, &Options{})
	wantRefusal(t, blame("data.csv", err), "line 2", "64 MB")
}

func TestSplitHoldsOutTheShareAndLosesNoRow(t *testing.T) {
	for _, content := range []string{numbered("", 200), strings.ReplaceAll(numbered("1 1:", 200), ",1", "")} {
		f, _ := load(t, content, nil)
		for _, share := range []float64{0.1, 0.3, 0.75} {
			train, heldOut, err := f.Split(share, 7)
			if err != nil {
				t.Fatal(err)
			}
			rows := append(scanAll(t, train), scanAll(t, heldOut)...)
			slices.SortFunc(rows, slices.Compare)
			if !slices.EqualFunc(rows, scanAll(t, f), slices.Equal) || math.Abs(float64(heldOut.Rows)-200*share) > 1 {
				t.Errorf("share %g: %d and %d rows", share, train.Rows, heldOut.Rows)
			}
		}
	}
}

func TestCellsAreThoseThatEncodingCSVWrote(t *testing.T) {
	cell := rapid.StringMatching(`[a"]([a,"\n ]{0,5}[a",])?`)
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.SliceOfN(cell, 1, 4), 1, 5).Draw(t, "records")
		var text strings.Builder
		if err := csv.NewWriter(&text).WriteAll(want); err != nil {
			t.Fatal(err)
		}
		s := sample{text: []byte(text.String())}
		records, err := s.records(',')
		same := func(r record, want []string) bool {
			return slices.EqualFunc(r.cells, want, func(got []byte, want string) bool { return string(got) == want })
		}
		if err != nil || !slices.EqualFunc(records, want, same) {
			t.Fatalf("%q is read as %v, %v", s.text, records, err)
		}
		cut := wholeRecords(s.text[:rapid.IntRange(0, len(s.text)).Draw(t, "read")], ',')
		if cut > 0 && !slices.ContainsFunc(records, func(r record) bool { return r.end == cut }) {
			t.Fatalf("%q is cut inside a record, at %d", s.text, cut)
		}
	})
}
