package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/check"
)

// Version is that of the saved format. It changes when an older reader would misread a model.
const Version = 1

const format = "optmath-model"

// CheckVersion refuses a format that is missing, or newer than this package.
func CheckVersion(version int) error {
	switch {
	case version > Version:
		return check.BadInput("its format version is %d, which is newer than this optmath's %d: update optmath", version, Version)
	case version < 1:
		return check.BadInput("the model is damaged: it lacks its format version")
	}
	return nil
}

// file is what is saved.
type file struct {
	Format  string          `json:"format"`
	Version int             `json:"version"`
	Kind    string          `json:"kind"`
	Schema  *dataset.Schema `json:"schema"`
	Model   json.RawMessage `json:"model"`
}

// Saved is a model with the schema by which a data file becomes its X.
type Saved struct {
	Model  Model
	Schema *dataset.Schema
}

// Columns returns the schema of a table of numbers with these names.
func Columns(features []string, target string) *dataset.Schema {
	s := &dataset.Schema{Target: dataset.Column{Name: target}, Columns: append(slices.Clone(features), target)}
	for _, name := range features {
		s.Features = append(s.Features, dataset.Column{Name: name})
	}
	return s
}

// FeatureNames returns x1, x2, …, which stand for features that have no names.
func FeatureNames(features int) []string {
	names := make([]string, features)
	for j := range names {
		names[j] = fmt.Sprint("x", j+1)
	}
	return names
}

func unnamedColumns(features int) *dataset.Schema { return Columns(FeatureNames(features), "y") }

// Save writes a model as the file that optmath predict reads. The schema comes
// from the [dataset.File] that the model was fitted to, or from [Columns]. If it
// is nil, the features are x1, x2, … and the target is y.
func Save(w io.Writer, m Model, schema *dataset.Schema) error {
	if m == nil {
		return check.BadInput("the model is nil")
	}
	if schema == nil {
		schema = unnamedColumns(m.Signature().Features)
	}
	if err := checkSchema(m.Signature(), schema); err != nil {
		return check.BadInput("the model cannot be saved: %w", err)
	}
	encoded, err := m.MarshalJSON()
	if err != nil {
		return check.BadInput("the model cannot be saved: %w", err)
	}
	return json.NewEncoder(w).Encode(file{format, Version, m.Signature().Kind, schema, encoded})
}

// Load reads what [Save] or optmath's --save wrote. Pass an empty model of each
// kind that is welcome: the one of the file's kind is filled in, and returned.
//
//	var m linreg.Model
//	saved, err := model.Load(r, &m)
//
// A model's bare JSON form loads too, as if it had been saved with a nil schema.
func Load(r io.Reader, kinds ...Model) (*Saved, error) {
	var text json.RawMessage
	decoder := json.NewDecoder(r)
	if err := decoder.Decode(&text); err != nil {
		return nil, check.BadInput("it is damaged, or not a saved model: %w", err)
	}
	var f file
	// A field of the wrong type leaves the others decoded, so a newer file is still recognized.
	err := json.Unmarshal(text, &f)
	switch {
	case decoder.More():
		return nil, check.BadInput("it is damaged, or not a saved model: more text follows the model")
	case f.Format != format:
		return loadBare(text, f.Version, kinds)
	case f.Version > Version || err == nil && f.Version < 1:
		return nil, CheckVersion(f.Version)
	case err != nil:
		return nil, damaged(err)
	case f.Schema == nil || f.Model == nil:
		return nil, damaged(errors.New("it lacks its schema or model"))
	}
	return f.decode(kinds)
}

func (f *file) decode(kinds []Model) (*Saved, error) {
	var known []string
	for _, m := range kinds {
		if known = append(known, m.Signature().Kind); m.Signature().Kind != f.Kind {
			continue
		}
		if err := m.UnmarshalJSON(f.Model); err != nil {
			return nil, damaged(err)
		}
		if err := checkSchema(m.Signature(), f.Schema); err != nil {
			return nil, damaged(err)
		}
		return &Saved{m, f.Schema}, nil
	}
	return nil, check.BadInput("its kind is %q, not %s", f.Kind, strings.Join(known, " or "))
}

// loadBare takes the text for the one kind of model that accepts it.
func loadBare(text []byte, version int, kinds []Model) (*Saved, error) {
	const mostUnnamed = 1 << 24 // a few bytes can claim any number of features
	if version > Version {
		return nil, CheckVersion(version)
	}
	kinds = slices.DeleteFunc(slices.Clone(kinds), func(m Model) bool { return m.UnmarshalJSON(text) != nil })
	if len(kinds) != 1 {
		return nil, check.BadInput("it is not a saved model")
	}
	features := kinds[0].Signature().Features
	if features < 1 || features > mostUnnamed {
		return nil, check.BadInput("a model with no schema needs from 1 to %d features, but it has %d", mostUnnamed, features)
	}
	return &Saved{kinds[0], unnamedColumns(features)}, nil
}

func damaged(err error) error { return check.BadInput("the model is damaged: %w", err) }

func checkSchema(s Signature, schema *dataset.Schema) error {
	if err := schema.Validate(); err != nil {
		return err
	}
	levels := float64(len(schema.Target.Levels))
	isNoLevel := func(class float64) bool { return class < 0 || class >= levels || class != math.Floor(class) }
	switch {
	case s.Features != schema.Width():
		return fmt.Errorf("it does not fit its schema: it takes %d features, and the schema gives %d", s.Features, schema.Width())
	case levels > 0 && (s.Classes == nil || slices.ContainsFunc(s.Classes, isNoLevel)):
		return errors.New("it does not fit its schema: it does not predict the target's levels")
	}
	return nil
}
