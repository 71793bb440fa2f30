package cli

import (
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/optmath/optmath/internal/safefile"
)

// outputFlags name the files that a command writes.
var outputFlags = []string{"trace", "plot", "save", "output"}

// replaced is an existing file that an output flag names.
type replaced struct {
	flag, path string
	info       fs.FileInfo
}

// writeFile replaces a file with what fill writes, whole or not at all.
func (h *host) writeFile(path string, fill func(io.Writer) error) error {
	return safefile.WriteTo(h.files, path, fill)
}

func (h *host) exists(path string) bool {
	_, err := h.files.Stat(path)
	return err == nil
}

// checkOutputs refuses, before any work, an output that cannot be written or
// that would replace an input or another output.
func (h *host) checkOutputs(flags *pflag.FlagSet, operands []string) error {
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
		if old, err := h.files.Stat(path); err == nil && !old.IsDir() {
			if !old.Mode().IsRegular() {
				continue // a pipe or device holds nothing to lose
			}
			if stdout := redirection(h.Stdout); stdout != nil && h.files.SameFile(stdout, old) {
				return fmt.Errorf("--%s %s would replace the file that standard output goes to: choose another name", name, path)
			}
			h.replaced = append(h.replaced, replaced{name, path, old})
		}
		trial, err := h.files.Create(path)
		if err != nil {
			return fmt.Errorf("--%s: %w", name, err)
		}
		trial.Discard()
		if other := writers[trial.Target()]; other != "" {
			return fmt.Errorf("--%s and --%s both name %s", other, name, path)
		}
		writers[trial.Target()] = name
	}
	for _, input := range h.inputFiles(flags, operands) {
		if err := h.checkInput(input); err != nil {
			return err
		}
	}
	return nil
}

// checkInput refuses to read a file that an output will replace.
func (h *host) checkInput(input fs.FileInfo) error {
	for _, old := range h.replaced {
		if h.files.SameFile(input, old.info) {
			return fmt.Errorf("--%s %s would overwrite an input file: choose another name", old.flag, old.path)
		}
	}
	return nil
}

// inputFiles returns every file that the command line could have it read.
func (h *host) inputFiles(flags *pflag.FlagSet, operands []string) (files []fs.FileInfo) {
	paths := slices.Clone(operands)
	flags.Visit(func(flag *pflag.Flag) {
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			paths = append(paths, list.GetSlice()...)
		} else if value := flag.Value.String(); flag.Name == "test" || flag.Name == "resume" || strings.HasPrefix(value, "@") {
			paths = append(paths, value)
		}
	})
	if stdin := redirection(h.stdin); stdin != nil {
		files = append(files, stdin)
	}
	for _, path := range paths {
		for _, spelling := range []string{path, strings.TrimPrefix(path, "@")} {
			if info, err := h.files.Stat(spelling); err == nil {
				files = append(files, info)
			}
		}
	}
	return files
}

// redirection describes the file behind a standard stream, if there is one.
func redirection(stream any) fs.FileInfo {
	if file, ok := stream.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			return info
		}
	}
	return nil
}
