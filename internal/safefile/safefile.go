// Package safefile writes a file whole or not at all.
package safefile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// File collects its content under a temporary name until Commit.
type File struct {
	*bufio.Writer
	file   *os.File
	target string
}

// Create starts a file that will replace path. A link keeps pointing at the new
// content, and a device or pipe, which cannot be replaced, is written directly.
func Create(path string) (*File, error) {
	name, flags, mode := path, os.O_WRONLY, os.FileMode(0o666)
	old, err := os.Stat(path)
	if exists := err == nil; !exists || old.Mode().IsRegular() {
		if exists {
			mode = old.Mode().Perm()
			if path, err = filepath.EvalSymlinks(path); err != nil {
				return nil, err
			}
		}
		name, flags = filepath.Join(filepath.Dir(path), ".optmath-"+rand.Text()), flags|os.O_CREATE|os.O_EXCL
	}
	file, err := os.OpenFile(name, flags, mode)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return &File{Writer: bufio.NewWriterSize(file, 1<<16), file: file, target: path}, nil
}

func (f *File) temporary() bool { return f.file.Name() != f.target }

// Commit puts the content in place.
func (f *File) Commit() error {
	err := f.Flush()
	if err == nil && f.temporary() {
		err = f.file.Sync()
	}
	if err = errors.Join(err, f.file.Close()); err == nil && f.temporary() {
		err = os.Rename(f.file.Name(), f.target)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", f.target, err)
	}
	return nil
}

// Discard drops what was not committed. It is meant to be deferred.
func (f *File) Discard() {
	_ = f.file.Close()
	if f.temporary() {
		_ = os.Remove(f.file.Name())
	}
}

// Write replaces path with what fill writes, unless fill fails.
func Write(path string, fill func(io.Writer) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := fill(f); err != nil {
		return err
	}
	return f.Commit()
}
