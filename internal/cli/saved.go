package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"

	"github.com/optmath/optmath/curvefit"
	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/unpack"
	"github.com/optmath/optmath/linreg"
	"github.com/optmath/optmath/logreg"
	"github.com/optmath/optmath/model"
	"github.com/optmath/optmath/svm"
)

// modelKinds returns an empty model of each kind that predict opens.
func modelKinds() []model.Model {
	return []model.Model{
		new(curvefit.Model),
		new(linreg.Model),
		new(logreg.Model),
		new(svm.Model),
	}
}

// save writes the model if --save asks for it.
func (t *tableFlags) save(inv *invocation, schema *dataset.Schema, m model.Model) error {
	if t.savePath == "" {
		return nil
	}
	return inv.writeFile(t.savePath, func(w io.Writer) error { return model.Save(w, m, schema) })
}

func loadModel(ctx context.Context, path string, limit int64) (*model.Saved, error) {
	return readFile(ctx, path, func(r io.Reader) (*model.Saved, error) {
		text, err := unpack.Text(r, encoding.Nop, limit)
		if err != nil {
			return nil, err
		}
		limited := &io.LimitedReader{R: text, N: limit}
		saved, err := model.Load(limited, modelKinds()...)
		if err != nil && limited.N == 0 {
			return nil, errors.New("it is larger than the memory limit (--max-memory)")
		}
		if _, notJSON := errors.AsType[*json.SyntaxError](err); notJSON {
			return nil, fmt.Errorf("%w (the model comes before the data file)", err)
		}
		return saved, err
	})
}
