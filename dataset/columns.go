package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/optmath/optmath/internal/names"
)

const absent = -1

// selection gives the positions of the columns that are used.
type selection struct {
	features        []int
	target, weights int // or absent
}

// all lists the used columns: the features, then the target and the weights.
func (s selection) all() []int {
	return slices.DeleteFunc(append(slices.Clone(s.features), s.target, s.weights), func(j int) bool { return j == absent })
}

// finder looks columns up by name, in time that does not grow with their number.
type finder struct {
	names         []string
	exact, folded map[string][]int
}

func newFinder(names []string) finder {
	f := finder{names, map[string][]int{}, map[string][]int{}}
	for j, name := range names {
		f.exact[name] = append(f.exact[name], j)
		f.folded[fold(name)] = append(f.folded[fold(name)], j)
	}
	return f
}

// fold forgets case, and the # that starts a commented header.
func fold(name string) string { return strings.ToLower(strings.TrimPrefix(name, "#")) }

// named finds a column by its name, or failing that, by its name in another case.
func (f finder) named(name string) (int, error) {
	name = canonical(trim([]byte(name)))
	found := f.exact[name]
	if len(found) == 0 {
		found = f.folded[fold(name)]
	}
	switch len(found) {
	case 0:
		return absent, nil
	case 1:
		return found[0], nil
	}
	return absent, repeatedName(name, found[0], found[1])
}

func repeatedName(name string, first, second int) error {
	return fmt.Errorf("columns %d and %d are both named %s; rename one, or leave it out by its position, as in Options.Drop %d",
		first+1, second+1, quote(name), second+1)
}

// find takes names, or positions from 1, that were given in an option.
func (f finder) find(option string, wanted ...string) ([]int, error) {
	var found []int
	for _, name := range wanted {
		j, err := f.named(name)
		if err != nil {
			return nil, err
		}
		if position, _ := strconv.Atoi(name); j == absent && position >= 1 && position <= len(f.names) {
			j = position - 1
		}
		if j == absent {
			return nil, fmt.Errorf("%s: %w", option, names.Unknown("column", name, f.names))
		}
		found = append(found, j)
	}
	return found, nil
}

// findOne is find for an option that takes one name, or none.
func (f finder) findOne(option, name string) (int, error) {
	if name == "" {
		return absent, nil
	}
	found, err := f.find(option, name)
	if err != nil {
		return absent, err
	}
	return found[0], nil
}

// choose selects the columns that the options ask for, and those of them that
// are to be categories.
func (l *layout) choose(o *Options) (s selection, categorical []int, err error) {
	f := newFinder(l.names)
	target, targetErr := f.findOne("Options.Target", o.Target)
	weights, weightsErr := f.findOne("Options.Weights", o.Weights)
	features, featuresErr := f.find("Options.Features", o.Features...)
	dropped, dropErr := f.find("Options.Drop", o.Drop...)
	categorical, categoricalErr := f.find("Options.Categorical", o.Categorical...)
	if err := errors.Join(targetErr, weightsErr, featuresErr, dropErr, categoricalErr); err != nil {
		return s, nil, err
	}
	isDropped := make([]bool, len(l.names))
	for _, j := range dropped {
		isDropped[j] = true
	}
	for j := len(l.names) - 1; j >= 0 && target == absent; j-- {
		if !isDropped[j] && j != weights {
			target = j
		}
	}
	if target == absent || isDropped[target] {
		return s, nil, errors.New("Options.Drop leaves out the target")
	}
	if len(features) == 0 {
		features = l.otherColumns(target, weights)
	}
	s = selection{slices.DeleteFunc(features, func(j int) bool { return isDropped[j] }), target, weights}
	return s, categorical, l.checkDistinct(s)
}

func (l *layout) otherColumns(target, weights int) (others []int) {
	for j := range l.names {
		switch {
		case j == target || j == weights:
		case j == 0 && l.unnamedFirst:
			l.notef("left out the unnamed first column, as an index")
		case indexName.MatchString(l.names[j]):
			l.notef("left out column %s, as an index", quote(l.names[j]))
		default:
			others = append(others, j)
		}
	}
	return others
}

func (l *layout) checkDistinct(s selection) error {
	used := map[string]int{}
	for _, j := range s.all() {
		name := l.names[j]
		if earlier, repeated := used[name]; repeated && earlier == j {
			return fmt.Errorf("column %s is used twice among Options.Features, Options.Target (by default the last column) and Options.Weights", quote(name))
		} else if repeated {
			return repeatedName(name, earlier, j)
		}
		used[name] = j
	}
	return nil
}

// match selects the columns that a schema names.
func (l *layout) match(schema *Schema, needTarget bool) (selection, error) {
	s := selection{weights: absent}
	if !l.hasHeader {
		if err := l.borrowNames(schema); err != nil {
			return s, err
		}
	}
	f := newFinder(l.names)
	lacks := func(name string) error {
		return fmt.Errorf("it lacks the column %s, which the model needs%s", quote(name), names.Hint(name, l.names))
	}
	for _, feature := range schema.Features {
		j, err := f.named(feature.Name)
		if err != nil {
			return s, err
		}
		if j == absent {
			return s, lacks(feature.Name)
		}
		s.features = append(s.features, j)
	}
	var err error
	if s.target, err = f.named(schema.Target.Name); err == nil && s.target == absent && needTarget {
		err = lacks(schema.Target.Name)
	}
	if err != nil {
		return s, err
	}
	return s, l.checkDistinct(s)
}

// borrowNames gives a table without a header the columns of the schema's own
// file, with or without the target.
func (l *layout) borrowNames(schema *Schema) error {
	borrowed := slices.Clone(schema.Columns)
	if len(l.names) < len(borrowed) {
		borrowed = slices.DeleteFunc(borrowed, func(name string) bool { return name == schema.Target.Name })
	}
	if len(l.names) != len(borrowed) {
		return fmt.Errorf("it has no header, and %d columns where the model's own file had %d; add a header that names %s",
			len(l.names), len(schema.Columns), quote(schema.Features[0].Name)+" and any other features")
	}
	l.names = borrowed
	l.notef("no header: the columns are taken in the order of the model's own file")
	return nil
}
