// Package dataset reads CSV, TSV and LIBSVM files into matrices, as people
// save them: plain or compressed, with any of the usual separators, decimal commas,
// title rows, comments, padded cells and missing values.
//
// [Open], or [Read] for an io.Reader, works out a file's layout and its [Schema], which says how columns
// become a matrix. [File.Load] then reads the whole file, and [File.Scan] reads
// it block by block in bounded memory, as often as needed. Both parse on all
// cores, and round every number correctly. To read another file in the same
// way, such as a test set, pass the schema in [Options].
//
// Every fault of a file is an error that matches optmath.ErrBadInput, and names
// the file, line and column where they apply.
package dataset
