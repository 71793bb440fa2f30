package formula

import (
	"fmt"
	"strconv"
)

// form is what kind of thing an expression is.
type form uint8

const (
	scalar form = iota
	vector      // a column
	row         // a transposed vector
	matrix
)

// shape is the form and the size of an expression. Its entries go row after row.
type shape struct {
	form       form
	rows, cols int
	first      [2]int // the lowest index of each dimension, less 1
}

var scalarShape = shape{rows: 1, cols: 1}

func vectorOf(length int) shape { return shape{form: vector, rows: length, cols: 1} }

func matrixOf(rows, cols int) shape { return shape{form: matrix, rows: rows, cols: cols} }

func (s shape) size() int { return s.rows * s.cols }

// lengths has an entry for each index that the shape takes.
func (s shape) lengths() []int {
	switch s.form {
	case scalar:
		return nil
	case matrix:
		return []int{s.rows, s.cols}
	}
	return []int{s.size()}
}

func (s shape) transposed() shape {
	switch s.form {
	case vector:
		s.form = row
	case row:
		s.form = vector
	default:
		s.first[0], s.first[1] = s.first[1], s.first[0]
	}
	s.rows, s.cols = s.cols, s.rows
	return s
}

// appendIndices appends the indices of an entry, as in "2,3".
func (s shape) appendIndices(text []byte, entry int) []byte {
	if s.form != matrix {
		return strconv.AppendInt(text, int64(entry+s.first[0]+1), 10)
	}
	text = append(strconv.AppendInt(text, int64(entry/s.cols+s.first[0]+1), 10), ',')
	return strconv.AppendInt(text, int64(entry%s.cols+s.first[1]+1), 10)
}

func (s shape) String() string {
	switch s.form {
	case scalar:
		return "a scalar"
	case vector:
		return fmt.Sprintf("a vector of %d", s.rows)
	case row:
		return fmt.Sprintf("a row of %d", s.cols)
	}
	return fmt.Sprintf("a %d × %d matrix", s.rows, s.cols)
}
