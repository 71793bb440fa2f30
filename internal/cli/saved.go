package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/optmath/optmath/dataset"
)

const (
	modelFormat  = "optmath-model"
	modelVersion = 1
)

// savedModel is the file that --save writes and predict reads.
type savedModel struct {
	Format  string          `json:"format"`
	Version int             `json:"version"`
	Kind    string          `json:"kind"` // the command that made it
	Schema  *dataset.Schema `json:"schema"`
	Model   json.RawMessage `json:"model"`
}

// save writes the model if --save asks for it.
func (t *tableFlags) save(inv *invocation, kind string, schema *dataset.Schema, model any) error {
	if t.savePath == "" {
		return nil
	}
	encoded, err := json.Marshal(model)
	if err != nil {
		return fmt.Errorf("--save: the model cannot be saved: %w", err)
	}
	return inv.writeFile(t.savePath, func(w io.Writer) error {
		return json.NewEncoder(w).Encode(savedModel{modelFormat, modelVersion, kind, schema, encoded})
	})
}

func loadModel(ctx context.Context, path string, limit int64) (*savedModel, error) {
	return readFile(ctx, path, func(r io.Reader) (*savedModel, error) {
		limited := &io.LimitedReader{R: r, N: limit}
		saved, err := decodeModel(limited)
		if err != nil && limited.N == 0 {
			err = errors.New("it is larger than the memory limit (--max-memory)")
		}
		return saved, err
	})
}

func decodeModel(r io.Reader) (*savedModel, error) {
	var saved savedModel
	decoder := json.NewDecoder(r)
	// A field of the wrong type leaves the others decoded, so a newer file is still recognized.
	err := decoder.Decode(&saved)
	switch {
	case saved.Format != modelFormat && err != nil:
		return nil, fmt.Errorf("it is damaged, or not a model that --save wrote (the model comes before the data file): %w", err)
	case saved.Format != modelFormat:
		return nil, errors.New("it is not a model that --save wrote")
	case saved.Version > modelVersion:
		return nil, fmt.Errorf("its format version is %d, which is newer than this optmath's %d: update optmath", saved.Version, modelVersion)
	case err != nil:
	case saved.Version < 1 || saved.Schema == nil || saved.Model == nil:
		err = errors.New("it lacks its version, schema or model")
	case decoder.More():
		err = errors.New("more text follows the model")
	default:
		err = saved.Schema.Validate()
	}
	if err != nil {
		return nil, fmt.Errorf("the model is damaged: %w", err)
	}
	return &saved, nil
}
