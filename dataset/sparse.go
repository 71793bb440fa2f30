package dataset

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/optmath/optmath/sparse"
)

// sparseRows is the content of a LIBSVM file, or of a chunk of one.
type sparseRows struct {
	sparse.CSR
	labels []float64
}

// libsvmTarget names the first number of each line. Calling it categorical changes nothing here.
const libsvmTarget = "label"

func (f *File) readLIBSVM(ctx context.Context, top *sample) error {
	o := &f.options
	if f.Schema == nil && (o.Target != "" || o.Weights != "" || len(o.Categorical) > 0 && !slices.Equal(o.Categorical, []string{libsvmTarget})) {
		return errors.New("a LIBSVM file starts each line with its target, and takes no Options.Target, Options.Weights or Options.Categorical")
	}
	rows, err := f.gatherLIBSVM(ctx, top)
	if err != nil {
		return err
	}
	if k := slices.IndexFunc(rows.labels, isLongLabel); o.Labels && k >= 0 {
		return fmt.Errorf("the label %g has more digits than a number holds; use shorter labels", rows.labels[k])
	}
	occurring := rows.renumber()
	if f.Schema == nil {
		f.Schema = &Schema{Target: Column{Name: libsvmTarget}, FromOne: len(occurring) > 0 && occurring[0] > 0}
		if f.Schema.Indices, err = chooseIndices(occurring, o); err != nil {
			return err
		}
	} else if o.IndexShift != nil {
		for k := range occurring {
			occurring[k] += *o.IndexShift
		}
	} else if err := f.Schema.checkIndexBase(occurring); err != nil {
		return err
	}
	unseen := rows.keepColumns(occurring, f.Schema.Indices, o.KeepUnseen && o.Schema != nil)
	if unseen > 0 && o.Schema != nil {
		f.Notes = append(f.Notes, fmt.Sprintf("%d of its features were not seen in training", unseen))
	}
	f.libsvm = rows
	return nil
}

// gatherLIBSVM reads the file's rows, with the file's own indices.
func (f *File) gatherLIBSVM(ctx context.Context, top *sample) (*sparseRows, error) {
	chunks, err := f.chunks(top.offset, top.line, wholeLines)
	if err != nil {
		return nil, err
	}
	all := &sparseRows{}
	all.Start = []int{0}
	var indices [][]int32
	var values [][]float64
	err = parseInOrder(ctx, chunks, parseLIBSVM, func(chunk *sparseRows) error {
		before := all.Start[len(all.labels)]
		for _, end := range chunk.Start {
			all.Start = append(all.Start, before+end)
		}
		all.labels = append(all.labels, chunk.labels...)
		indices, values = append(indices, slices.Clone(chunk.Index)), append(values, slices.Clone(chunk.Value))
		return f.options.fitsSparse(len(all.labels), before+len(chunk.Index))
	})
	if err != nil {
		return nil, err
	}
	all.Rows, all.Index, all.Value = len(all.labels), slices.Concat(indices...), slices.Concat(values...)
	return all, nil
}

// renumber replaces each index by its rank among those that occur, and returns
// these. Its memory follows the number of entries, not the largest index.
func (r *sparseRows) renumber() (occurring []int) {
	if len(r.Index) == 0 {
		return nil
	}
	const slotsPerEntry = 4 // up to this, a table of all indices costs no more than the entries
	largest := int(slices.Max(r.Index))
	if largest/slotsPerEntry > len(r.Index) {
		return r.renumberScattered()
	}
	ranks := make([]int32, largest+1)
	for _, index := range r.Index {
		ranks[index] = 1
	}
	for index, occurs := range ranks {
		if occurs == 1 {
			ranks[index], occurring = int32(len(occurring)), append(occurring, index)
		}
	}
	for k, index := range r.Index {
		r.Index[k] = ranks[index]
	}
	return occurring
}

// renumberScattered is renumber for indices that lie far apart, as hashes do.
func (r *sparseRows) renumberScattered() (occurring []int) {
	arrivals := map[int32]int32{} // the order in which the indices are first met
	for k, index := range r.Index {
		arrival, met := arrivals[index]
		if !met {
			arrival, occurring = int32(len(occurring)), append(occurring, int(index))
			arrivals[index] = arrival
		}
		r.Index[k] = arrival
	}
	slices.Sort(occurring)
	ranks := make([]int32, len(occurring))
	for rank, index := range occurring {
		ranks[arrivals[int32(index)]] = int32(rank)
	}
	for k, arrival := range r.Index {
		r.Index[k] = ranks[arrival]
	}
	return occurring
}

// chooseIndices applies Features and Drop to the indices that occur.
func chooseIndices(occurring []int, o *Options) ([]int, error) {
	wanted, featuresErr := indexSet("Options.Features", o.Features, occurring)
	dropped, dropErr := indexSet("Options.Drop", o.Drop, occurring)
	chosen := slices.DeleteFunc(slices.Clone(occurring), func(index int) bool {
		return dropped[index] || len(wanted) > 0 && !wanted[index]
	})
	if err := errors.Join(featuresErr, dropErr); err != nil {
		return nil, err
	}
	if len(chosen) == 0 {
		return nil, errors.New("it has no features")
	}
	return chosen, nil
}

func indexSet(option string, names []string, occurring []int) (map[int]bool, error) {
	set := map[int]bool{}
	for _, name := range names {
		index, err := strconv.Atoi(name)
		if _, occurs := slices.BinarySearch(occurring, index); err != nil || !occurs {
			return nil, fmt.Errorf("%s: %s is not an index that occurs in the file", option, quote(name))
		}
		set[index] = true
	}
	return set, nil
}

// keepColumns changes the columns from the occurring indices to the wanted ones,
// in place, and counts the occurring ones that are not wanted. With keepNorm, a
// last column holds the norm of what each row loses.
func (r *sparseRows) keepColumns(occurring, wanted []int, keepNorm bool) (unwanted int) {
	if r.Cols = len(wanted); keepNorm {
		r.Cols++
	}
	if slices.Equal(occurring, wanted) {
		return 0
	}
	columns := make([]int32, len(occurring))
	for rank, index := range occurring {
		column, found := slices.BinarySearch(wanted, index)
		if !found {
			column, unwanted = absent, unwanted+1
		}
		columns[rank] = int32(column)
	}
	read, kept := 0, 0
	for i := range r.Rows {
		lost := 0.0
		for ; read < r.Start[i+1]; read++ {
			if column := columns[r.Index[read]]; column == absent {
				lost = math.Hypot(lost, r.Value[read])
			} else {
				r.Index[kept], r.Value[kept], kept = column, r.Value[read], kept+1
			}
		}
		if keepNorm && lost > 0 {
			r.Index[kept], r.Value[kept], kept = int32(len(wanted)), min(lost, math.MaxFloat64), kept+1
		}
		r.Start[i+1] = kept
	}
	r.Index, r.Value = r.Index[:kept], r.Value[:kept]
	return unwanted
}

func (f *File) loadSparse(context.Context) (*Table, error) {
	rows := f.libsvm
	if f.part != nil {
		rows = rows.subset(f.part.members())
	}
	f.Rows = rows.Rows
	return &Table{X: &rows.CSR, Y: rows.labels}, f.checkNotEmpty()
}

func (r *sparseRows) subset(belongs func() bool) *sparseRows {
	s := &sparseRows{}
	s.Cols, s.Start = r.Cols, []int{0}
	for i, label := range r.labels {
		if belongs() {
			indices, values := r.Row(i)
			s.Index, s.Value = append(s.Index, indices...), append(s.Value, values...)
			s.Rows, s.Start, s.labels = s.Rows+1, append(s.Start, len(s.Index)), append(s.labels, label)
		}
	}
	return s
}
