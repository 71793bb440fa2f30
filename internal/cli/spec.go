package cli

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/optmath/optmath/internal/names"
)

// spec is a method or schedule as it is typed: name:key=value,key=value.
type spec struct {
	text, name, options string
}

func parseSpec(text string) spec {
	name, options, _ := strings.Cut(text, ":")
	return spec{text: text, name: strings.ToLower(strings.TrimSpace(name)), options: options}
}

// keys maps each key of a spec to its place: a *float64, *int, *bool or *string.
type keys map[string]any

// bind stores the spec's values in their places, and refuses any other key.
func (s spec) bind(places keys) error {
	if strings.TrimSpace(s.options) == "" {
		return nil
	}
	for option := range strings.SplitSeq(s.options, ",") {
		key, value, _ := strings.Cut(option, "=")
		key = strings.TrimSpace(key)
		place, err := lookUp("key", key, places)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		if err := store(place, strings.TrimSpace(value)); err != nil {
			return fmt.Errorf("%s: %s %w, got %q", s.name, key, err, value)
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
		*place, err = parseNumber(value)
		kind = "a finite number"
	case *int:
		*place, err = strconv.Atoi(value)
		kind = "a whole number"
	case *bool:
		*place, err = strconv.ParseBool(value)
		kind = "true or false"
	case *string:
		*place = value
	}
	if err != nil {
		return kind
	}
	return nil
}

// lookUp returns a table's entry, or an error with the nearest known name.
func lookUp[V any](kind, name string, table map[string]V) (V, error) {
	entry, known := table[name]
	if !known {
		return entry, names.Unknown(kind, name, slices.Sorted(maps.Keys(table)))
	}
	return entry, nil
}
