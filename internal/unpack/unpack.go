// Package unpack turns the bytes of a file into text, for every reader of files.
package unpack

import (
	"bufio"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrDamaged matches the error of compressed data that is corrupt or cut short.
var ErrDamaged = errors.New("damaged")

const gzipMagic = "\x1f\x8b"

// bzip2Magic includes the mark of the first block, or of the end, since "BZh" alone is text.
var bzip2Magic = regexp.MustCompile(`^BZh[1-9](1AY&SY|\x17rE8P)`)

// Text returns the content of r, which may be compressed, as UTF-8. A byte-order
// mark overrides the encoding.
func Text(r io.Reader, enc encoding.Encoding, limit int64) (io.Reader, error) {
	content, _, err := Bytes(r, limit)
	if err != nil {
		return nil, err
	}
	return transform.NewReader(content, unicode.BOMOverride(enc.NewDecoder())), nil
}

// Bytes returns the content of r, and whether it is compressed by gzip or bzip2.
// If so, reading fails after limit bytes.
func Bytes(r io.Reader, limit int64) (content io.Reader, compressed bool, err error) {
	const bufferSize, longestMagic = 64 << 10, 10
	raw := bufio.NewReaderSize(r, bufferSize)
	magic, err := raw.Peek(longestMagic)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, false, err
	case bzip2Magic.Match(magic):
		return &unpacker{Reader: bzip2.NewReader(raw), format: "bzip2", limit: limit}, true, nil
	case string(magic[:min(len(magic), len(gzipMagic))]) == gzipMagic:
		u := &unpacker{format: "gzip", limit: limit}
		u.Reader, err = gzip.NewReader(raw)
		return u, true, u.explain(err)
	}
	return raw, false, nil
}

// unpacker limits a decompressor, and words its errors.
type unpacker struct {
	io.Reader
	format      string
	read, limit int64
}

func (u *unpacker) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if u.read += int64(n); u.read > u.limit {
		return 0, fmt.Errorf("it unpacks to more than the memory limit (Options.MaxMemory) of %.3g GB; "+
			"raise the limit, or unpack it first", float64(u.limit)/1e9)
	}
	return n, u.explain(err)
}

func (u *unpacker) explain(err error) error {
	if err == nil {
		return nil
	}
	_, badDeflate := errors.AsType[flate.CorruptInputError](err)
	_, badBzip2 := errors.AsType[bzip2.StructuralError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the %s data is %w: it is cut short, or stray bytes follow it", u.format, ErrDamaged)
	case badDeflate, badBzip2, errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader):
		return fmt.Errorf("the %s data is %w (%w)", u.format, ErrDamaged, err)
	}
	return err
}

// Interruptible returns a reader of r that fails when the context ends, even
// while it waits for a silent stream. Closing it leaves r open.
func Interruptible(ctx context.Context, r io.Reader) io.ReadCloser {
	stream, feed := io.Pipe()
	stop := context.AfterFunc(ctx, func() { feed.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(feed, r)
		feed.CloseWithError(err)
	}()
	return stream
}
