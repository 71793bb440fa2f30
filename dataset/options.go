package dataset

import (
	"cmp"
	"io"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
)

// Options says which columns to read, and settles what a file leaves ambiguous.
// A column is given by its name, or by its position from 1. In a LIBSVM file,
// Features and Drop hold indices.
type Options struct {
	Target      string   // the column to predict; by default the last
	Features    []string // the columns to predict it from; by default all the others
	Drop        []string // columns to leave out
	Weights     string   // a column of row weights
	Categorical []string // columns to one-hot encode, whatever they hold
	Labels      bool     // the target holds class labels, so it may be text
	// NoBaseline gives every level of the first text column an indicator, as a
	// model without an intercept needs.
	NoBaseline bool
	// Compact lets Load return a *sparse.CSR for a table whose text columns have
	// so many levels that X is mostly zeros.
	Compact bool

	// Schema reads the file as an earlier one was read. Columns are matched by
	// name, and the choices above are ignored.
	Schema *Schema
	// KeepIncomplete keeps rows with missing cells, which are NaN in X and Y, and
	// with a Schema, lets the file lack the target. A label that the schema does
	// not know is -1.
	KeepIncomplete bool
	// KeepUnseen gives a LIBSVM file that is read by a Schema one more column: the
	// Euclidean norm of each row's features that the schema does not know.
	// Distances between rows need it.
	KeepUnseen bool
	// IndexShift is added to the indices of a LIBSVM file that is read by a
	// Schema. If it is nil, a file whose indices seem shifted by one is refused.
	IndexShift *int

	Encoding  string   // such as "windows-1252"; by default UTF-8, or UTF-16 by its mark
	Separator string   // one of , ; | tab space
	Decimal   string   // the decimal mark: . or ,
	Header    Header   // whether the first row names the columns
	Skip      int      // lines to skip at the top
	Missing   []string // words for a missing cell, besides NA, NaN and ?

	// MaxMemory limits, in bytes, a loaded table and the unpacked size of a
	// compressed file. Zero is optmath.DefaultMaxMemory.
	MaxMemory int64
	// Progress is told, during each pass, how many of the file's bytes have been
	// read. The size of a stream is -1.
	Progress func(read, size int64)
	// Spool makes the place that keeps a stream for later passes. By default it
	// is a temporary file.
	Spool func() (Spool, error)
}

// Spool keeps what is written to it until it is closed, to be read again.
type Spool = interface {
	io.WriteCloser
	io.ReaderAt
}

// Header says whether a table's first row names its columns. The zero value
// decides by the row's content.
type Header string

// The two answers.
const (
	WithHeader Header = "yes"
	NoHeader   Header = "no"
)

var separatorsByName = map[string]byte{
	",": ',', ";": ';', "|": '|', "tab": '\t', "\t": '\t', `\t`: '\t', "space": ' ', " ": ' ',
}

func (o *Options) check() error {
	switch {
	case o.Separator != "" && separatorsByName[o.Separator] == 0:
		return check.BadInput("Options.Separator must be one of , ; | tab space, got %q", o.Separator)
	case o.Decimal != "" && o.Decimal != "." && o.Decimal != ",":
		return check.BadInput(`Options.Decimal must be "." or ",", got %q`, o.Decimal)
	case o.Header != "" && o.Header != WithHeader && o.Header != NoHeader:
		return check.BadInput("Options.Header must be yes or no, got %q", o.Header)
	case o.Skip < 0:
		return check.BadInput("Options.Skip must not be negative, got %d", o.Skip)
	case o.IndexShift != nil && max(*o.IndexShift, -*o.IndexShift) > 1:
		return check.BadInput("Options.IndexShift must be -1, 0 or 1, got %d", *o.IndexShift)
	case o.MaxMemory < 0:
		return check.BadInput("the memory limit must not be negative, got %d", o.MaxMemory)
	case o.Schema != nil:
		return o.Schema.Validate()
	}
	return nil
}

func (o *Options) memoryLimit() int64 { return cmp.Or(o.MaxMemory, optmath.DefaultMaxMemory) }
