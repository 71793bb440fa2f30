// Package safefile writes a file whole or not at all.
package safefile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// File collects its content under a temporary name until Commit.
type File struct {
	*bufio.Writer
	// Target is where the content goes, however the path was spelt or linked.
	Target string
	path   string
	file   *os.File
}

// Create starts a file that will replace path. A link keeps pointing at the new
// content, and a device or pipe, which cannot be replaced, is written directly.
func Create(path string) (*File, error) {
	f := &File{path: path, Target: path}
	if err := f.open(); err != nil {
		return nil, f.failure(err)
	}
	f.Writer = bufio.NewWriterSize(f.file, 1<<16)
	return f, nil
}

func (f *File) open() (err error) {
	const ownerWrites = 0o200
	mode := fs.FileMode(0o666)
	if old, err := os.Stat(f.path); err == nil {
		if mode = old.Mode(); !mode.IsRegular() {
			f.file, err = os.OpenFile(f.path, os.O_WRONLY, 0)
			return err
		}
	}
	if mode&ownerWrites == 0 {
		return errors.New("it is read-only")
	}
	if f.Target, err = resolve(f.path); err != nil {
		return err
	}
	unfinished.Lock()
	defer unfinished.Unlock()
	f.file, err = os.OpenFile(filepath.Join(filepath.Dir(f.Target), ".optmath-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		unfinished.files = append(unfinished.files, f)
	}
	return err
}

// unfinished lists every file that was begun under a temporary name.
var unfinished struct {
	sync.Mutex
	files []*File
}

// Abandon discards all files that are not committed, for a program that is about
// to end without its deferred calls. From then on, Create never returns.
func Abandon() {
	unfinished.Lock()
	for _, f := range unfinished.files {
		f.Discard()
	}
}

// resolve returns the absolute name, free of links, of a file that need not exist.
func resolve(path string) (string, error) {
	existing, rest := path, ""
	if _, err := os.Lstat(path); err != nil {
		existing, rest = filepath.Split(path)
	}
	if !filepath.IsAbs(existing) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		existing = here + string(filepath.Separator) + existing // Join would cancel a link against ".."
	}
	resolved, err := filepath.EvalSymlinks(existing)
	return filepath.Join(resolved, rest), err
}

func (f *File) temporary() bool { return f.file.Name() != f.Target }

// failure words an error by the caller's name for the file, not the temporary one.
func (f *File) failure(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}

// Commit puts the content in place.
func (f *File) Commit() error {
	err := f.Flush()
	if err == nil && f.temporary() {
		err = f.file.Sync()
	}
	if err = errors.Join(err, f.file.Close()); err == nil && f.temporary() {
		err = os.Rename(f.file.Name(), f.Target)
	}
	if err != nil {
		return f.failure(err)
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
	// If writing is what failed, Flush says so again, and Commit words it.
	if err := fill(f); err != nil && f.Flush() == nil {
		return err
	}
	return f.Commit()
}
