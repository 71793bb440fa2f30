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

// Disk is the operating system's file system.
type Disk struct{}

// Open implements FS.
func (Disk) Open(path string) (io.ReadCloser, error) { return os.Open(path) }

// Stat implements FS.
func (Disk) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

// SameFile implements FS.
func (Disk) SameFile(a, b fs.FileInfo) bool { return os.SameFile(a, b) }

// Spool implements FS.
func (Disk) Spool() (Spool, error) {
	file, err := os.CreateTemp("", "optmath-input-*")
	if err != nil {
		return nil, err
	}
	// Where an open file can lose its name, not even a crash leaves it behind.
	_ = os.Remove(file.Name())
	return diskSpool{file}, nil
}

type diskSpool struct{ *os.File }

func (s diskSpool) Close() error {
	err := s.File.Close()
	_ = os.Remove(s.Name()) // already gone, except on Windows
	return err
}

// diskDraft collects its content under a temporary name.
type diskDraft struct {
	*bufio.Writer
	target string
	path   string
	file   *os.File
}

// Create implements FS. A link keeps pointing at the new
// content, and a device or pipe, which cannot be replaced, is written directly.
func (Disk) Create(path string) (Draft, error) {
	f := &diskDraft{path: path, target: path}
	if err := f.open(); err != nil {
		return nil, f.failure(err)
	}
	f.Writer = bufio.NewWriterSize(f.file, 1<<16)
	return f, nil
}

func (f *diskDraft) open() (err error) {
	const ownerWrites = 0o200
	mode := fs.FileMode(0o666)
	old, missing := os.Stat(f.path)
	if missing == nil {
		if mode = old.Mode(); !mode.IsRegular() {
			f.file, err = os.OpenFile(f.path, os.O_WRONLY, 0)
			return err
		}
	}
	if mode&ownerWrites == 0 {
		return errors.New("it is read-only")
	}
	if f.target, err = resolve(f.path); err != nil {
		return err
	}
	unfinished.Lock()
	defer unfinished.Unlock()
	f.file, err = os.OpenFile(filepath.Join(filepath.Dir(f.target), ".optmath-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	unfinished.files = append(unfinished.files, f)
	if missing == nil {
		_ = f.file.Chmod(mode) // which the umask has narrowed; some file systems keep no modes
	}
	return nil
}

// unfinished lists every file that was begun under a temporary name.
var unfinished struct {
	sync.Mutex
	files []*diskDraft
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

func (f *diskDraft) temporary() bool { return f.file.Name() != f.target }

// failure words an error by the caller's name for the file, not the temporary one.
func (f *diskDraft) failure(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}

func (f *diskDraft) Target() string { return f.target }

func (f *diskDraft) Commit() error {
	err := f.Flush()
	if err == nil && f.temporary() {
		err = f.file.Sync()
	}
	if err = errors.Join(err, f.file.Close()); err == nil && f.temporary() {
		err = os.Rename(f.file.Name(), f.target)
	}
	if err != nil {
		return f.failure(err)
	}
	return nil
}

func (f *diskDraft) Discard() {
	_ = f.file.Close()
	if f.temporary() {
		_ = os.Remove(f.file.Name())
	}
}
