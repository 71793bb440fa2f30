package dataset

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	gzipMagic  = "\x1f\x8b"
	readBuffer = 64 << 10
)

// source gives the bytes of a file from the start, as often as asked. A stream
// can be read only once, so what is read of it is kept in a temporary file.
type source struct {
	file   *os.File
	size   int64
	stream *io.PipeReader // nil for a regular file
	origin io.Closer      // what the stream reads, if it was opened here
}

func openSource(ctx context.Context, path string) (*source, error) {
	if path == "-" {
		return spool(ctx, io.NopCloser(os.Stdin))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	if !info.Mode().IsRegular() {
		return spool(ctx, file)
	}
	return &source{file: file, size: info.Size()}, nil
}

func spool(ctx context.Context, origin io.ReadCloser) (*source, error) {
	file, err := os.CreateTemp("", "optmath-input-*")
	if err != nil {
		return nil, errors.Join(fmt.Errorf("no temporary file to hold the stream: %w", err), origin.Close())
	}
	// Where an open file can lose its name, not even a crash leaves it behind.
	_ = os.Remove(file.Name())

	// The pipe lets the context end a read that waits for a silent stream.
	stream, feed := io.Pipe()
	stop := context.AfterFunc(ctx, func() { feed.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(feed, origin)
		feed.CloseWithError(err)
	}()
	return &source{file: file, size: -1, stream: stream, origin: origin}, nil
}

// bytes returns a reader of the whole source.
func (s *source) bytes() (io.Reader, error) {
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	if s.stream == nil {
		return s.file, nil
	}
	return io.MultiReader(s.file, io.TeeReader(s.stream, s.file)), nil
}

// text returns a reader of the whole source, unpacked and decoded.
func (s *source) text(o *Options) (io.Reader, error) {
	decoder, err := decoderNamed(o.Encoding)
	if err != nil {
		return nil, err
	}
	raw, err := s.bytes()
	if err != nil {
		return nil, err
	}
	if o.Progress != nil {
		raw = &meter{Reader: raw, report: func(read int64) error {
			o.Progress(read, s.size)
			return nil
		}}
	}
	unpacked, err := unpack(bufio.NewReaderSize(raw, readBuffer), o.memoryLimit())
	if err != nil {
		return nil, err
	}
	return transform.NewReader(unpacked, unicode.BOMOverride(decoder)), nil
}

// decoderNamed leaves unnamed text as it is. The parsers check that it is
// UTF-8, since they know the line.
func decoderNamed(name string) (transform.Transformer, error) {
	if name == "" {
		return encoding.Nop.NewDecoder(), nil
	}
	named, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("unknown --encoding %q: try windows-1252, utf-16le, shift_jis or gbk", name)
	}
	return named.NewDecoder(), nil
}

func unpack(raw *bufio.Reader, limit int64) (io.Reader, error) {
	magic, err := raw.Peek(len(gzipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(magic) != gzipMagic {
		return raw, nil
	}
	unpacked, err := gzip.NewReader(raw)
	if err != nil {
		return nil, err
	}
	return &meter{Reader: unpacked, report: func(read int64) error {
		if read > limit {
			return fmt.Errorf("it unpacks to more than the memory limit (--max-memory) of %.3g GB; "+
				"raise the limit, or unpack it first", float64(limit)/1e9)
		}
		return nil
	}}, nil
}

// damage unpacks a gzipped file to its checksum, and returns an error if that fails.
// A stream is left alone, since it may never end.
func (s *source) damage(ctx context.Context, limit int64) error {
	if s.stream != nil {
		return nil
	}
	unpacked, err := gzip.NewReader(io.NewSectionReader(s.file, 0, s.size))
	if err == nil {
		_, err = io.CopyN(io.Discard, &meter{Reader: unpacked, report: func(int64) error { return ctx.Err() }}, limit)
	}
	if _, corrupt := errors.AsType[flate.CorruptInputError](err); corrupt || errors.Is(err, gzip.ErrChecksum) {
		return fmt.Errorf("the gzip data is damaged (%w)", err)
	}
	return nil
}

func (s *source) close() error {
	err := s.file.Close()
	if s.stream == nil {
		return err
	}
	_ = os.Remove(s.file.Name()) // already gone, except on Windows
	return errors.Join(err, s.stream.Close(), s.origin.Close())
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
