package dataset

import (
	"math"
	"slices"
	"strconv"

	"github.com/optmath/optmath/internal/check"
)

// Schema says how a file's columns become X and Y. It can be saved as JSON
// beside a model, to read other files in the same way.
type Schema struct {
	// Features are the columns of a table that make up X, in order.
	Features []Column `json:"features,omitempty"`
	// Indices are those that occur in a LIBSVM file, ascending. Column j of X
	// holds the feature Indices[j].
	Indices []int  `json:"indices,omitempty"`
	Target  Column `json:"target"`
	// Columns names every column of a table, used or not, so that a later file
	// without a header can be matched by position.
	Columns []string `json:"columns,omitempty"`
	// Decimal is the table's decimal mark, if that was known, and Separator its
	// separator. They settle a later file whose own cells leave the mark open.
	Decimal   string `json:"decimal,omitempty"`
	Separator string `json:"separator,omitempty"`
	// FromOne says that the LIBSVM file had no index 0, chosen or not.
	FromOne bool `json:"from_one,omitempty"`
}

// Column is a column of a table. One with Levels holds text. As a feature, it
// gives X an indicator for each level but the first, which is the baseline. As
// the target, it gives Y the index of the level.
type Column struct {
	Name   string   `json:"name"`
	Levels []string `json:"levels,omitempty"` // sorted
	// NoBaseline gives the first level an indicator too.
	NoBaseline bool `json:"no_baseline,omitempty"`
}

func (c Column) isText() bool { return len(c.Levels) > 0 }

// width is the number of columns that a feature gives X.
func (c Column) width() int {
	if c.isText() {
		return len(c.Levels) - c.baselines()
	}
	return 1
}

func (c Column) baselines() int {
	if c.NoBaseline {
		return 0
	}
	return 1
}

// entry returns the one entry that a parsed cell gives the feature's columns of X.
func (c Column) entry(cell float64) (j int, value float64) {
	if !c.isText() {
		return 0, cell
	}
	if j = int(cell) - c.baselines(); j < 0 {
		return 0, 0
	}
	return j, 1
}

func (s *Schema) isSparse() bool { return len(s.Indices) > 0 }

// Width returns the number of columns of X.
func (s *Schema) Width() int {
	width := len(s.Indices)
	for _, feature := range s.Features {
		width += feature.width()
	}
	return width
}

// Terms names the columns of X. An indicator is named "column=level".
func (s *Schema) Terms() []string {
	terms := make([]string, 0, s.Width())
	for _, index := range s.Indices {
		terms = append(terms, strconv.Itoa(index))
	}
	for _, feature := range s.Features {
		if !feature.isText() {
			terms = append(terms, feature.Name)
			continue
		}
		for _, level := range feature.Levels[feature.baselines():] {
			terms = append(terms, feature.Name+"="+level)
		}
	}
	return terms
}

// Indicators reports, for each column of X, whether it stands for a level of a
// text column.
func (s *Schema) Indicators() []bool {
	indicators := make([]bool, len(s.Indices), s.Width())
	for _, feature := range s.Features {
		for range feature.width() {
			indicators = append(indicators, feature.isText())
		}
	}
	return indicators
}

// Label returns a value of Y as the file spells it: its level, or the number.
func (s *Schema) Label(y float64) string {
	if y >= 0 && y < float64(len(s.Target.Levels)) {
		return s.Target.Levels[int(y)]
	}
	const smallestPlain, largestPlain = 1e-4, 1e21
	if size := math.Abs(y); size >= smallestPlain && size < largestPlain {
		return strconv.FormatFloat(y, 'f', -1, 64)
	}
	return strconv.FormatFloat(y, 'g', -1, 64)
}

// Validate refuses a schema that no file could have given, such as a damaged
// saved one.
func (s *Schema) Validate() error {
	if s.isSparse() == (len(s.Features) > 0) || s.Width() == 0 {
		return check.BadInput("the schema must have either features or indices")
	}
	if !ascending(s.Indices) || s.isSparse() && (s.Indices[0] < 0 || slices.Max(s.Indices) > largestIndex) {
		return check.BadInput("the schema's indices must ascend within 0 to %d", largestIndex)
	}
	if s.Decimal != "" && s.Decimal != "." && s.Decimal != "," {
		return check.BadInput("the schema's decimal mark is %s", quote(s.Decimal))
	}
	seen := map[string]bool{}
	for _, column := range append([]Column{s.Target}, s.Features...) {
		if column.Name == "" || seen[column.Name] {
			return check.BadInput("the schema has an empty or repeated column name, %s", quote(column.Name))
		}
		if !ascending(column.Levels) || len(column.Levels) > mostLevels {
			return check.BadInput("column %s of the schema must have at most %d levels, sorted and distinct",
				quote(column.Name), mostLevels)
		}
		seen[column.Name] = true
	}
	return nil
}

func ascending[T int | int32 | string](values []T) bool {
	for i := 1; i < len(values); i++ {
		if values[i] <= values[i-1] {
			return false
		}
	}
	return true
}
