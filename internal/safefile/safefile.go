// Package safefile gives file systems, on disk and in memory, that write a file
// whole or not at all.
package safefile

import (
	"io"
	"io/fs"
)

// FS is all that a command asks of a file system.
type FS interface {
	Open(path string) (io.ReadCloser, error)
	Stat(path string) (fs.FileInfo, error)
	// SameFile reports whether two descriptions are of one file, by whatever names.
	SameFile(a, b fs.FileInfo) bool
	// Create starts a file that will replace path.
	Create(path string) (Draft, error)
	// Spool returns a nameless file, which is gone when it is closed.
	Spool() (Spool, error)
}

// Draft collects a file's content until Commit.
type Draft interface {
	io.Writer
	// Flush returns the first error in writing, if there was one.
	Flush() error
	// Commit puts the content in place.
	Commit() error
	// Discard drops what was not committed. It is meant to be deferred.
	Discard()
	// Target is where the content goes, however the path was spelt or linked.
	Target() string
}

// Spool keeps what is written to it, to be read again.
type Spool = interface {
	io.WriteCloser
	io.ReaderAt
}

// Write replaces a file on disk with what fill writes, unless fill fails.
func Write(path string, fill func(io.Writer) error) error { return WriteTo(Disk{}, path, fill) }

// WriteTo is Write for any file system.
func WriteTo(files FS, path string, fill func(io.Writer) error) error {
	f, err := files.Create(path)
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
