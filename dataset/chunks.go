package dataset

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"
	"unicode/utf8"
)

const (
	chunkSize    = 256 << 10 // small enough to stay in a core's cache
	longestLine  = 64_000_000
	mostInFlight = 16 // chunks; this bounds the memory on many cores
)

// countLines counts line ends: LF, CR or CRLF.
func countLines(text []byte) int {
	lines := bytes.Count(text, []byte("\n"))
	if returns := bytes.Count(text, []byte("\r")); returns > 0 {
		lines += returns - bytes.Count(text, []byte("\r\n"))
	}
	return lines
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// nextLine returns where the line after the one at text[from] starts.
func nextLine(text []byte, from int) int {
	length := bytes.IndexAny(text[from:], "\r\n")
	if length < 0 {
		return len(text)
	}
	if bytes.HasPrefix(text[from+length:], []byte("\r\n")) {
		length++
	}
	return from + length + 1
}

// wholeLines returns the length of the lines that are complete in text. A last
// CR may be half of a CRLF, so it waits.
func wholeLines(text []byte) int {
	return bytes.LastIndexAny(bytes.TrimSuffix(text, []byte("\r")), "\r\n") + 1
}

// checkDecoded refuses bytes that did not fit the encoding. A named decoder has
// left U+FFFD in their place.
func checkDecoded(text []byte, encoding string) error {
	if utf8.Valid(text) && (encoding == "" || !bytes.Contains(text, []byte("\uFFFD"))) {
		return nil
	}
	if encoding == "" {
		encoding = "UTF-8"
	}
	return errorAt(text, bytes.IndexRune(text, utf8.RuneError),
		"this is not %s text; name its encoding with Options.Encoding, such as Options.Encoding windows-1252", encoding)
}

// chunker cuts text into chunks of whole records.
type chunker struct {
	text     io.Reader
	encoding string
	whole    func(text []byte) int // the length of the records that are complete in text
	line     int                   // the number of the first line
	rest     []byte                // read, but not yet handed out
	ended    bool
}

// next returns the next chunk in buffer's storage, or an empty one at the end.
func (c *chunker) next(buffer []byte) ([]byte, error) {
	buffer = append(buffer[:0], c.rest...)
	c.rest = c.rest[:0]
	for !c.ended {
		if len(buffer) >= longestLine {
			return nil, &lineError{message: "this line is longer than the limit of 64 MB, or a quote in it is never closed"}
		}
		more := min(max(chunkSize, len(buffer)), longestLine-len(buffer))
		var err error
		if buffer, err = c.fill(buffer, more); err != nil {
			return nil, err
		}
		if length := c.whole(buffer); length > 0 && !c.ended {
			c.rest = append(c.rest, buffer[length:]...)
			return buffer[:length], nil
		}
	}
	return buffer, nil
}

// fill appends more bytes to buffer, or as many as are left. io.ReadFull would
// report the end of the text and a truncated gzip file by the same error.
func (c *chunker) fill(buffer []byte, more int) ([]byte, error) {
	full := len(buffer) + more
	buffer = slices.Grow(buffer, more)
	for len(buffer) < full && !c.ended {
		n, err := c.text.Read(buffer[len(buffer):full])
		buffer = buffer[:len(buffer)+n]
		if c.ended = errors.Is(err, io.EOF); err != nil && !c.ended {
			return nil, err
		}
	}
	return buffer, nil
}

// job is a chunk on its way through a parser.
type job[T any] struct {
	text   []byte
	lines  int
	parsed T
	err    error
	done   sync.WaitGroup
}

// parseInOrder parses chunks on all cores, and hands the results to use in the
// file's order, on the caller's goroutine. Each T is used for many chunks.
func parseInOrder[T any](ctx context.Context, chunks *chunker, parse func([]byte, *T) error, use func(*T) error) error {
	jobs := make([]job[T], min(2*runtime.GOMAXPROCS(0)+2, mostInFlight))
	defer func() {
		for i := range jobs {
			jobs[i].done.Wait()
		}
	}()
	started, more, line := 0, true, chunks.line
	for finished := 0; ctx.Err() == nil; finished++ {
		for ; more && started < finished+len(jobs); started++ {
			more = jobs[started%len(jobs)].start(chunks, parse)
		}
		if finished == started {
			return nil
		}
		oldest := &jobs[finished%len(jobs)]
		if oldest.done.Wait(); oldest.err != nil {
			return below(line, oldest.err)
		}
		if err := use(&oldest.parsed); err != nil {
			return err
		}
		line += oldest.lines
	}
	return ctx.Err()
}

// start reads a chunk and starts to parse it. It reports whether more may follow.
func (j *job[T]) start(chunks *chunker, parse func([]byte, *T) error) bool {
	if j.text, j.err = chunks.next(j.text); j.err != nil {
		return false
	}
	j.done.Go(func() {
		j.lines = countLines(j.text)
		if j.err = checkDecoded(j.text, chunks.encoding); j.err == nil {
			j.err = parse(j.text, &j.parsed)
		}
	})
	return !chunks.ended
}
