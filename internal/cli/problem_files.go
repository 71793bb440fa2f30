package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/internal/unpack"
)

// readFormula returns its argument, or for @FILE the text of that file.
func readFormula(ctx context.Context, argument string) (string, error) {
	path, isFile := strings.CutPrefix(argument, "@")
	if !isFile {
		return argument, nil
	}
	return readFile(ctx, path, func(r io.Reader) (string, error) {
		decoded, err := unpack.Text(r, encoding.Nop, 4*formula.MaxLength)
		if err != nil {
			return "", err
		}
		text, err := io.ReadAll(io.LimitReader(decoded, formula.MaxLength))
		if len(text) == formula.MaxLength {
			return "", errors.New("it is too long: a formula must be under 1 MB")
		}
		return string(text), err
	})
}

// problemFiles reads the matrices and the data that a problem names.
type problemFiles struct {
	inv     *invocation
	options dataset.Options
	folder  string // of the problem's file
	read    []*dataset.File
}

// Matrix implements formula.Files.
func (f *problemFiles) Matrix(path string) (mat.Matrix, error) { return f.matrix(f.beside(path)) }

// Data implements formula.Files.
func (f *problemFiles) Data(path string) (formula.Data, error) { return f.data(f.beside(path)) }

func (f *problemFiles) beside(path string) string {
	if filepath.IsAbs(path) || path == standardInput {
		return path
	}
	return filepath.Join(f.folder, path)
}

// matrix takes a file of one row for a vector.
func (f *problemFiles) matrix(path string) (mat.Matrix, error) {
	file, err := f.inv.openNumbers(path, f.options)
	if err != nil {
		return nil, err
	}
	m, err := file.Matrix(f.inv.ctx)
	if err != nil {
		return nil, err
	}
	if f.read = append(f.read, file); file.Rows == 1 {
		return m.T(), nil
	}
	return m, nil
}

func (f *problemFiles) data(path string) (formula.Data, error) {
	file, err := f.inv.openNumbers(path, f.options)
	if err != nil {
		return nil, err
	}
	f.read = append(f.read, file)
	return fileColumns{file, f.inv.ctx}, nil
}

// describe has a line for each file, with what was assumed or left out.
func (f *problemFiles) describe(p *formula.Problem) (text string) {
	for _, file := range f.read {
		text += fmt.Sprintf("\n%s: %s, %s", report.Line(file.Name), report.Count(file.Rows, "row"), report.Count(len(file.Schema.Features), "column"))
		for _, note := range append(tableNotes(file), caseSlips(p, file.Names())...) {
			text += "; " + report.Line(note)
		}
	}
	return text
}

// caseSlips names each implicit variable that differs from a column only in case.
func caseSlips(p *formula.Problem, columns []string) (notes []string) {
	for _, name := range p.Implicit() {
		if j := slices.IndexFunc(columns, func(column string) bool { return column != name && strings.EqualFold(column, name) }); j >= 0 {
			notes = append(notes, fmt.Sprintf("%s is no column, so it was taken for an unknown, and not for the column %s", name, columns[j]))
		}
	}
	return notes
}

// openNumbers opens a table with no target, until the command ends.
func (inv *invocation) openNumbers(path string, o dataset.Options) (*dataset.File, error) {
	o.MaxMemory, o.Spool = int64(inv.maxMemory), inv.files.Spool
	o.Progress = func(read, size int64) { inv.progress.advance("reading "+path, read, size) }
	file, err := inv.openInput(path)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w", path, failed.Err)
	} else if err != nil {
		return nil, err
	}
	return inv.keepOpen(dataset.ReadNumbers(inv.ctx, inputName(path), file, &o))
}

// fileColumns is a file from openNumbers as formula.Data.
type fileColumns struct {
	*dataset.File
	ctx context.Context
}

func (c fileColumns) Load(names []string) ([][]float64, error) { return c.Columns(c.ctx, names) }

// constants reads the NAME=VALUE of each --let.
func (f *problemFiles) constants(lets []string) (map[string]any, error) {
	constants := map[string]any{}
	for _, let := range lets {
		name, text, found := strings.Cut(let, "=")
		if name = strings.TrimSpace(name); !found || name == "" {
			return nil, fmt.Errorf("--let %q: expected a name and a value, as in N=500 or A=@A.csv", let)
		}
		constants[name] = text
		if path, isFile := strings.CutPrefix(strings.TrimSpace(text), "@"); isFile {
			m, err := f.matrix(path)
			if err != nil {
				return nil, fmt.Errorf("--let %s: %w", name, err)
			}
			if constants[name] = m; isSingleNumber(m) {
				constants[name] = m.At(0, 0)
			}
		}
	}
	return constants, nil
}

func isSingleNumber(m mat.Matrix) bool {
	rows, cols := m.Dims()
	return rows*cols == 1
}
