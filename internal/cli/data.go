package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/report"
)

// registerFormat adds the flags that settle what a file leaves ambiguous.
func (t *tableFlags) registerFormat(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &t.options
	flags.StringVar(&o.Encoding, "encoding", "", "the file's text encoding, a `name` such as windows-1252 (default: UTF-8, or UTF-16 by its mark)")
	flags.StringVar(&o.Separator, "separator", "", "the `mark` between cells: , ; | tab or space (default: as the file shows)")
	flags.StringVar(&o.Decimal, "decimal", "", "the decimal `mark`: . or , (default: as the file shows)")
	flags.StringVar((*string)(&o.Header), "header", "", "whether the first row names the columns: `yes|no` (default: as the file shows)")
	flags.IntVar(&o.Skip, "skip", 0, "skip this many `lines` at the top of the file")
	flags.Var((*nameList)(&o.Missing), "missing", "`words` for a missing cell, besides NA, NaN and ?")
	flags.Func("index-shift", "add this `number`, -1, 0 or 1, to the indices of a LIBSVM file to score or predict", func(text string) error {
		shift, err := strconv.Atoi(text)
		o.IndexShift = &shift
		return err
	})
}

// nameList is a flag's list of names, with commas between them. It grows if the
// flag is repeated. A name that holds a comma goes in double quotes.
type nameList []string

func (l *nameList) Set(text string) error {
	reader := csv.NewReader(strings.NewReader(text))
	reader.LazyQuotes, reader.TrimLeadingSpace = true, true
	names, err := reader.Read()
	if err != nil {
		return fmt.Errorf("expected names with commas between them: %w", err)
	}
	*l = append(*l, names...)
	return nil
}

func (l *nameList) Type() string   { return "names" }
func (l *nameList) String() string { return strings.Join(*l, ",") }

// openData opens a table or a LIBSVM file.
func (inv *invocation) openData(path string, o dataset.Options) (*dataset.File, error) {
	o.MaxMemory = int64(inv.maxMemory)
	o.Progress = func(read, size int64) { inv.progress.advance("reading "+path, read, size) }
	o.Spool, o.Compact = inv.files.Spool, true
	file, err := inv.openInput(path)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w", path, failed.Err)
	} else if err != nil {
		return nil, err
	}
	return dataset.Read(inv.ctx, inputName(path), file, &o)
}

// describeTable says how a file was understood, once it has been read. Each
// line ends in a line break.
func describeTable(f *dataset.File) string {
	features := len(f.Schema.Features) + len(f.Schema.Indices)
	text := fmt.Sprintf("%s: %s, %s", report.Line(f.Name), report.Count(f.Rows, "row"), report.Count(features, "feature"))
	if f.Sparse() {
		text += ", in LIBSVM format\n"
	} else {
		text += ", target " + report.Line(f.Schema.Target.Name) + "\n"
	}
	for _, note := range tableNotes(f) {
		text += "  " + report.Line(note) + "\n"
	}
	return text
}

// tableNotes lists what was assumed, left out or encoded.
func tableNotes(f *dataset.File) []string {
	notes := []string{}
	for _, note := range f.Notes {
		notes = append(notes, inFlags(note))
	}
	if f.Dropped > 0 {
		notes = append(notes, fmt.Sprintf("dropped %s with a missing value", report.Count(f.Dropped, "row")))
	}
	if f.Comments > 0 {
		notes = append(notes, fmt.Sprintf("skipped %s among the rows", report.Count(f.Comments, "# comment")))
	}
	for _, feature := range f.Schema.Features {
		if feature.NoBaseline {
			notes = append(notes, fmt.Sprintf("column %q is one-hot encoded: %s, with no baseline", feature.Name, report.Count(len(feature.Levels), "level")))
		} else if len(feature.Levels) > 0 {
			notes = append(notes, fmt.Sprintf("column %q is one-hot encoded: %s, with %q as the baseline",
				feature.Name, report.Count(len(feature.Levels), "level"), feature.Levels[0]))
		}
	}
	return notes
}

// setTableJSON adds the keys that say how a file was read.
func setTableJSON(object *report.Object, f *dataset.File) {
	object.Set("rows", f.Rows)
	object.Set("dropped_rows", f.Dropped)
	object.Set("target", f.Schema.Target.Name)
	object.Set("notes", tableNotes(f))
}
