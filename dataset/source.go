package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/optmath/optmath/internal/unpack"
)

// source gives the bytes of a file from the start, as often as asked. A stream
// can be read only once, so what is read of it is kept in a spool.
type source struct {
	stored      io.ReaderAt
	start, size int64 // of the file's bytes in stored

	stream  io.ReadCloser // nil for a file that can be read again
	spool   io.WriteCloser
	closers []io.Closer
}

func newSource(ctx context.Context, r io.Reader, o *Options) (*source, error) {
	if s := inPlace(r); s != nil {
		return s, nil
	}
	spool, err := o.Spool()
	if err != nil {
		return nil, fmt.Errorf("no temporary file to hold the stream: %w", err)
	}
	stream := unpack.Interruptible(ctx, r)
	return &source{stored: spool, stream: stream, spool: spool, closers: []io.Closer{stream, spool}}, nil
}

// inPlace returns the source of what is left in r, or nil if r is a stream.
func inPlace(r io.Reader) *source {
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
			return nil
		}
	}
	stored, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil
	}
	start, errStart := stored.Seek(0, io.SeekCurrent)
	end, errEnd := stored.Seek(0, io.SeekEnd)
	if errStart != nil || errEnd != nil {
		return nil
	}
	return &source{stored: stored, start: start, size: end - start}
}

// Write adds to what is stored of a stream.
func (s *source) Write(p []byte) (int, error) {
	n, err := s.spool.Write(p)
	s.size += int64(n)
	return n, err
}

// bytes returns a reader of the whole source, and its size, which is -1 for a stream.
func (s *source) bytes() (io.Reader, int64) {
	stored := io.NewSectionReader(s.stored, s.start, s.size)
	if s.stream == nil {
		return stored, s.size
	}
	return io.MultiReader(stored, io.TeeReader(s.stream, s)), -1
}

// text returns a reader of the whole source, unpacked and decoded.
func (s *source) text(o *Options) (io.Reader, error) {
	enc, err := encodingNamed(o.Encoding)
	if err != nil {
		return nil, err
	}
	raw, size := s.bytes()
	if o.Progress != nil {
		raw = &meter{Reader: raw, report: func(read int64) error {
			o.Progress(read, size)
			return nil
		}}
	}
	return unpack.Text(raw, enc, o.memoryLimit())
}

// encodingNamed leaves unnamed text as it is. The parsers check that it is
// UTF-8, since they know the line.
func encodingNamed(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	named, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("unknown Options.Encoding %q: try windows-1252, utf-16le, shift_jis or gbk", name)
	}
	return named, nil
}

// damage unpacks a compressed file to its checksum, and returns an error if that fails.
// A stream is left alone, since it may never end.
func (s *source) damage(ctx context.Context, limit int64) error {
	if s.stream != nil {
		return nil
	}
	raw, _ := s.bytes()
	content, compressed, err := unpack.Bytes(raw, limit)
	if compressed && err == nil {
		_, err = io.Copy(io.Discard, &meter{Reader: content, report: func(int64) error { return ctx.Err() }})
	}
	if errors.Is(err, unpack.ErrDamaged) {
		return err
	}
	return nil
}

func (s *source) close() (err error) {
	for _, closer := range s.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// meter reports how much has been read, and fails if the report does.
type meter struct {
	io.Reader
	read   int64
	report func(read int64) error
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.read += int64(n)
	if refusal := m.report(m.read); refusal != nil {
		return 0, refusal
	}
	return n, err
}
