package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/optmath/optmath/internal/safefile"
)

// outputFlags name the files that a command writes.
var outputFlags = []string{"trace", "plot", "save", "output"}

// checkOutputs refuses, before any work, an output that cannot be written or
// that would replace an input or another output.
func checkOutputs(flags *pflag.FlagSet, operands []string) error {
	inputs := inputFiles(flags, operands)
	writers := map[string]string{}
	for _, name := range outputFlags {
		flag := flags.Lookup(name)
		if flag == nil || flag.Value.String() == "" || flag.Value.String() == "-" && name == "output" {
			continue
		}
		path := flag.Value.String()
		if err := checkPictureFormat(path); name == "plot" && err != nil {
			return err
		}
		if path == "-" {
			return fmt.Errorf("--%s needs a file's name, as standard output holds the report", name)
		}
		if old, err := os.Stat(path); err == nil && !old.IsDir() {
			if !old.Mode().IsRegular() {
				continue // a pipe or device holds nothing to lose
			}
			if slices.ContainsFunc(inputs, func(input os.FileInfo) bool { return os.SameFile(input, old) }) {
				return fmt.Errorf("--%s %s would overwrite an input file: choose another name", name, path)
			}
			if stdout, err := os.Stdout.Stat(); err == nil && os.SameFile(stdout, old) {
				return fmt.Errorf("--%s %s would replace the file that standard output goes to: choose another name", name, path)
			}
		}
		trial, err := safefile.Create(path)
		if err != nil {
			return fmt.Errorf("--%s: %w", name, err)
		}
		trial.Discard()
		if other := writers[trial.Target]; other != "" {
			return fmt.Errorf("--%s and --%s both name %s", other, name, path)
		}
		writers[trial.Target] = name
	}
	return nil
}

// inputFiles returns every file that the command line could have it read.
func inputFiles(flags *pflag.FlagSet, operands []string) []os.FileInfo {
	paths := slices.Clone(operands)
	flags.Visit(func(flag *pflag.Flag) {
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			paths = append(paths, list.GetSlice()...)
		} else if value := flag.Value.String(); flag.Name == "test" || flag.Name == "resume" || strings.HasPrefix(value, "@") {
			paths = append(paths, value)
		}
	})
	var files []os.FileInfo
	if info, err := os.Stdin.Stat(); err == nil {
		files = append(files, info)
	}
	for _, path := range paths {
		for _, spelling := range []string{path, strings.TrimPrefix(path, "@")} {
			if info, err := os.Stat(spelling); err == nil {
				files = append(files, info)
			}
		}
	}
	return files
}
