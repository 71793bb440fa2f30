// Package catalog names the methods and their options as users type them, for the
// command and the playground alike.
package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/names"
)

// Spec is a method or schedule as it is typed: name:key=value,key=value.
type Spec struct {
	Name          string
	text, options string
}

// ParseSpec splits a spec into its name and its options.
func ParseSpec(text string) Spec {
	name, options, _ := strings.Cut(text, ":")
	return Spec{text: text, Name: strings.ToLower(strings.TrimSpace(name)), options: options}
}

// Keys maps each key of a spec to its place: a *float64, *int, *bool, *string,
// *optmath.LineSearch, [Positive] or [Either].
type Keys map[string]any

// Positive is the place of a number for which 0 would mean the default.
type Positive struct{ Place *float64 }

// Either is the place of a choice between two words.
type Either struct {
	Place       *bool
	True, False string
}

// Bind stores the spec's values in their places, and refuses any other key.
func (s Spec) Bind(places Keys) error {
	if strings.TrimSpace(s.options) == "" {
		return nil
	}
	for option := range strings.SplitSeq(s.options, ",") {
		key, value, _ := strings.Cut(option, "=")
		key = strings.TrimSpace(key)
		place, err := LookUp("key", key, places)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		if err := store(place, strings.TrimSpace(value)); err != nil {
			return fmt.Errorf("%s: %s %w, got %q", s.Name, key, err, value)
		}
	}
	return nil
}

// needs is the error for a value of the wrong kind.
type needs string

func (n needs) Error() string { return "needs " + string(n) }

func store(place any, value string) (err error) {
	var kind needs
	switch place := place.(type) {
	case *float64:
		*place, err = ParseNumber(value)
		kind = "a finite number"
	case *int:
		*place, err = strconv.Atoi(value)
		kind = "a whole number"
	case *bool:
		*place, err = strconv.ParseBool(value)
		kind = "true or false"
	case Positive:
		if *place.Place, err = ParseNumber(value); err != nil || *place.Place <= 0 {
			return needs("a positive number")
		}
	case Either:
		if *place.Place = value == place.True; !*place.Place && value != place.False {
			return needs(place.True + " or " + place.False)
		}
	case *optmath.LineSearch:
		*place, err = NewLineSearch(ParseSpec(value))
		kind = "backtracking, exact or wolfe"
	case *string:
		*place = value
	}
	if err != nil {
		return kind
	}
	return nil
}

// LookUp returns a table's entry, or an error with the nearest known name.
func LookUp[V any](kind, name string, table map[string]V) (V, error) {
	entry, known := table[name]
	if !known {
		return entry, names.Unknown(kind, name, slices.Sorted(maps.Keys(table)))
	}
	return entry, nil
}

// ParseNumber reads a finite number. It takes the minus sign of pasted text too.
func ParseNumber(text string) (float64, error) {
	v, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(text), "−", "-"), 64)
	if err != nil || !check.Finite(v) {
		return 0, fmt.Errorf("%q is not a finite number", text)
	}
	return v, nil
}
