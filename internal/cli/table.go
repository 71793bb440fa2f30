package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath/dataset"
)

// tableFlags are the flags of the commands that read a data file.
type tableFlags struct {
	options            dataset.Options
	testPath, savePath string
	// measuresDistances keeps a trace of the features that only the test file has.
	measuresDistances bool
}

// register adds the flags of a command that trains a model.
func (t *tableFlags) register(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &t.options
	flags.StringVar(&o.Target, "target", "", "the `column` to predict, by name or position (default: the last)")
	flags.Var((*nameList)(&o.Features), "features", "the `columns` to predict it from (default: all the others)")
	flags.Var((*nameList)(&o.Drop), "drop", "`columns` to leave out")
	flags.Var((*nameList)(&o.Categorical), "categorical", "`columns` to one-hot encode, whatever they hold")
	flags.StringVar(&t.testPath, "test", "", "score the model on this `file`")
	flags.StringVar(&t.savePath, "save", "", "write the model to this JSON `file`, for predict")
	t.registerFormat(cmd)
}

// open opens the training file, until the command ends.
func (t *tableFlags) open(inv *invocation, path string) (*dataset.File, error) {
	if path == "-" && t.testPath == "-" {
		return nil, errors.New("standard input cannot be both the training file and --test")
	}
	return inv.keepOpen(inv.openData(path, t.options))
}

// openTest opens the file of --test, to be read as the training file was. It
// returns nil if there is none.
func (t *tableFlags) openTest(inv *invocation, schema *dataset.Schema) (*dataset.File, error) {
	if t.testPath == "" {
		return nil, nil
	}
	o := t.options
	o.Schema, o.KeepUnseen = schema, t.measuresDistances
	return inv.keepOpen(inv.openData(t.testPath, o))
}

func (inv *invocation) keepOpen(file *dataset.File, err error) (*dataset.File, error) {
	if err == nil {
		inv.cleanUps = append(inv.cleanUps, func() { _ = file.Close() }) // it was only read
	}
	return file, err
}
