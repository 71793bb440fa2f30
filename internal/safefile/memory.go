package safefile

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"time"
)

// Memory is a file system without folders or links: each file's content, by its
// clean path. It is not safe for concurrent writes.
type Memory map[string][]byte

// Open implements FS.
func (m Memory) Open(name string) (io.ReadCloser, error) {
	content, ok := m[path.Clean(name)]
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return memoryReader{bytes.NewReader(content)}, nil
}

// Stat implements FS.
func (m Memory) Stat(name string) (fs.FileInfo, error) {
	content, ok := m[path.Clean(name)]
	if !ok {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
	}
	return memoryInfo{path.Clean(name), int64(len(content))}, nil
}

// SameFile implements FS.
func (Memory) SameFile(a, b fs.FileInfo) bool {
	info, ok := a.(memoryInfo)
	return ok && b == info
}

// Create implements FS.
func (m Memory) Create(name string) (Draft, error) {
	return &memoryFile{files: m, path: path.Clean(name)}, nil
}

// Spool implements FS.
func (Memory) Spool() (Spool, error) { return new(memoryFile), nil }

// memoryReader can seek, which io.NopCloser would hide.
type memoryReader struct{ *bytes.Reader }

func (memoryReader) Close() error { return nil }

// memoryFile is a draft or a spool.
type memoryFile struct {
	bytes.Buffer
	files Memory
	path  string
}

func (f *memoryFile) Commit() error {
	f.files[f.path] = f.Bytes()
	return nil
}

func (f *memoryFile) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(f.Bytes()).ReadAt(p, offset)
}

func (f *memoryFile) Target() string { return f.path }
func (*memoryFile) Flush() error     { return nil }
func (*memoryFile) Close() error     { return nil }
func (*memoryFile) Discard()         {}

type memoryInfo struct {
	path string
	size int64
}

func (i memoryInfo) Name() string     { return path.Base(i.path) }
func (i memoryInfo) Size() int64      { return i.size }
func (memoryInfo) Mode() fs.FileMode  { return 0o666 }
func (memoryInfo) ModTime() time.Time { return time.Time{} }
func (memoryInfo) IsDir() bool        { return false }
func (memoryInfo) Sys() any           { return nil }
