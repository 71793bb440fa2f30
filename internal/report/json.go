package report

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/kernel"
)

// Object is a JSON object that keeps its keys in order. In float64, []float64
// and mat.Matrix values, numbers that are not finite become "inf", "-inf" and "nan".
type Object []field

type field struct {
	key   string
	value any
}

// Set adds a key, or replaces its value.
func (o *Object) Set(key string, value any) {
	if i := slices.IndexFunc(*o, func(f field) bool { return f.key == key }); i >= 0 {
		(*o)[i].value = value
		return
	}
	*o = append(*o, field{key, value})
}

// Add is Set for a key that is known to be new, and takes no search.
func (o *Object) Add(key string, value any) { *o = append(*o, field{key, value}) }

// MarshalJSON implements json.Marshaler.
func (o Object) MarshalJSON() ([]byte, error) {
	text := []byte("{")
	for i, f := range o {
		key, _ := json.Marshal(f.key) // a string always encodes
		value, err := json.Marshal(encodable(f.value))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.key, err)
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(append(text, key...), ':'), value...)
	}
	return append(text, '}'), nil
}

// Write puts the object on one line. An Encoder would scan all of it again.
func (o Object) Write(w io.Writer) error {
	text, err := o.MarshalJSON()
	if err == nil {
		_, err = w.Write(append(text, '\n'))
	}
	return err
}

func encodable(value any) any {
	switch v := value.(type) {
	case float64:
		switch {
		case math.IsNaN(v):
			return "nan"
		case math.IsInf(v, 1):
			return "inf"
		case math.IsInf(v, -1):
			return "-inf"
		case v == 0:
			return 0 // never -0
		}
	case []float64:
		if !kernel.AllFinite(v) {
			return list(len(v), func(i int) any { return v[i] })
		}
		plain := make([]float64, len(v))
		for i, entry := range v {
			plain[i] = entry + 0 // never -0
		}
		return plain
	case [][]float64:
		return list(len(v), func(i int) any { return v[i] })
	case mat.Matrix:
		rows, _ := v.Dims()
		return list(rows, func(i int) any { return mat.Row(nil, i, v) })
	}
	return value
}

func list(n int, entry func(i int) any) []any {
	entries := make([]any, n)
	for i := range entries {
		entries[i] = encodable(entry(i))
	}
	return entries
}
