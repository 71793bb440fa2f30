package dataset

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/safefile"
)

// Table holds rows of a file.
type Table struct {
	// X is a *mat.Dense, or a *sparse.CSR for a LIBSVM file and with Options.Compact.
	X mat.Matrix
	// Y is the target. It is nil only if Options.KeepIncomplete let it be absent.
	Y []float64
	// Weights is nil unless Options.Weights names a column.
	Weights []float64
}

// File is an open data file. It is not safe for concurrent use.
type File struct {
	// Name is what messages call the file, such as its path.
	Name   string
	Schema *Schema
	// Notes says in plain words what was assumed or left out.
	Notes []string
	// Rows were read in the last pass, and Dropped were left out of it because
	// they miss a used cell. Comments counts the lines below the header that were skipped
	// for their #.
	Rows, Dropped, Comments int

	options Options
	source  *source
	part    *part // nil for the whole file

	unchosen  bool    // whether the columns are chosen only when they are loaded
	layout    *layout // of a table
	selection selection
	libsvm    *sparseRows // or the content of a LIBSVM file
}

// Open is Read for the file at path, or for standard input if path is "-".
func Open(ctx context.Context, path string, o *Options) (*File, error) {
	if path == "-" {
		return Read(ctx, "standard input", os.Stdin, o)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, blame(path, err)
	}
	f, err := Read(ctx, path, file, o)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	f.source.closers = append(f.source.closers, file)
	return f, nil
}

// Read works out how to read r, which messages call by the name. That takes a
// pass over a table only if it has text columns. A LIBSVM file is read into
// memory at once. The options may be nil.
//
// The File reads r until it is closed, and does not close r. A reader that can
// seek, such as a strings.Reader, is read in place. Any other is kept in
// Options.Spool as it is read.
func Read(ctx context.Context, name string, r io.Reader, o *Options) (*File, error) {
	return read(ctx, &File{Name: name}, r, o)
}

func read(ctx context.Context, f *File, r io.Reader, o *Options) (*File, error) {
	if o != nil {
		f.options = *o
	}
	if f.options.Spool == nil {
		f.options.Spool = safefile.Disk{}.Spool
	}
	err := f.options.check()
	if err != nil {
		return nil, err
	}
	if f.source, err = newSource(ctx, r, &f.options); err != nil {
		return nil, blame(f.Name, err)
	}
	if err := f.examine(ctx); err != nil {
		return nil, errors.Join(f.blame(ctx, err), f.Close())
	}
	return f, nil
}

func (f *File) examine(ctx context.Context) error {
	text, err := f.source.text(&f.options)
	if err != nil {
		return err
	}
	top, err := readSample(ctx, text, &f.options)
	if err != nil {
		return err
	}
	f.Schema = f.options.Schema
	isSparse := f.options.Separator == "" && looksLikeLIBSVM(top.text)
	switch {
	case f.unchosen && isSparse:
		return errors.New("it is a LIBSVM file, but a formula takes a table")
	case f.unchosen:
		f.Schema = &Schema{}
		f.layout, err = findLayout(top, &f.options)
		return err
	case f.Schema == nil && isSparse, f.Schema != nil && f.Schema.isSparse():
		return f.readLIBSVM(ctx, top)
	case isSparse:
		return errors.New("it is a LIBSVM file, but the model was trained on a table")
	}
	return f.examineTable(ctx, top)
}

func (f *File) examineTable(ctx context.Context, top *sample) (err error) {
	if f.layout, err = findLayout(top, &f.options); err != nil {
		return err
	}
	defer func() { f.Notes, f.layout.sampled = f.layout.notes, nil }()
	if f.Schema != nil {
		f.selection, err = f.layout.match(f.Schema, !f.options.KeepIncomplete)
		f.layout.checkThousands(f.selection)
		return err
	}
	if !f.layout.hasHeader {
		f.layout.notef("no header: the columns are named column1, column2, … (see Options.Header)")
	}
	var categorical []int
	if f.selection, categorical, err = f.layout.choose(&f.options); err != nil {
		return err
	}
	if target := f.selection.target; f.options.Labels && hasLongLabel(f.layout.columnOf(f.layout.sampled, target)) {
		categorical = append(categorical, target)
	}
	f.layout.checkThousands(f.selection)
	doubtful, err := f.survey(ctx, f.selection, categorical)
	if err != nil {
		return err
	}
	f.Schema, err = f.layout.settle(&f.selection, doubtful, &f.options)
	return err
}

// blame words an error in reading the open file. If it is compressed, damage may be what garbled a line.
func (f *File) blame(ctx context.Context, err error) error {
	if _, inLine := errors.AsType[*lineError](err); inLine {
		err = cmp.Or(f.source.damage(ctx, f.options.memoryLimit()), err)
	}
	return blame(f.Name, err)
}

// chunks starts a pass over the file's text at an offset, which is at a line.
func (f *File) chunks(offset, line int, whole func([]byte) int) (*chunker, error) {
	text, err := f.source.text(&f.options)
	if err != nil {
		return nil, err
	}
	_, err = io.CopyN(io.Discard, text, int64(offset))
	return &chunker{text: text, encoding: f.options.Encoding, whole: whole, line: line}, err
}

// Sparse reports whether the file is in LIBSVM format, so that X is sparse.
func (f *File) Sparse() bool { return f.libsvm != nil }

// Close releases the file. Tables that were loaded from it stay valid.
func (f *File) Close() error { return f.source.close() }

// Load reads the whole file. The table has at least one row.
func (f *File) Load(ctx context.Context) (*Table, error) {
	load := f.loadDense
	if f.Sparse() {
		load = f.loadSparse
	} else if f.options.Compact && !f.options.KeepIncomplete && f.Schema.isMostlyZeros() {
		load = f.loadLevels
	}
	table, err := load(ctx)
	if err != nil {
		return nil, f.blame(ctx, err)
	}
	return table, nil
}

// Scan calls visit with consecutive blocks of rows, in the file's order and on
// the caller's goroutine, while other threads parse ahead. A block is valid only
// during its visit. Scan returns visit's first error as it is. A LIBSVM file is
// one block.
func (f *File) Scan(ctx context.Context, visit func(block *Table) error) error {
	if f.Sparse() {
		table, err := f.Load(ctx)
		if err != nil {
			return err
		}
		return visit(table)
	}
	var visitErr error
	err := f.scanDense(ctx, func(block *Table) error {
		visitErr = visit(block)
		return visitErr
	})
	if err != nil && visitErr == nil {
		return f.blame(ctx, err)
	}
	return err
}
