package chart

import (
	"encoding/binary"
	"iter"
	"slices"
	"strings"

	"golang.org/x/image/font/sfnt"
)

// spareFonts finds letters in other fonts, and reads no more of them than it must.
type spareFonts struct {
	next    func() ([]byte, bool)
	read    []*sfnt.Font
	missing []rune
}

func newSpareFonts(files iter.Seq[[]byte]) (spares *spareFonts, stop func()) {
	if files == nil {
		files = slices.Values([][]byte{})
	}
	spares = new(spareFonts)
	spares.next, stop = iter.Pull(files)
	return spares, stop
}

// find returns a font that has the letter, or nil.
func (s *spareFonts) find(letter rune) *sfnt.Font {
	for i := 0; ; i++ {
		for i == len(s.read) {
			file, more := s.next()
			if !more {
				if !slices.Contains(s.missing, letter) {
					s.missing = append(s.missing, letter)
				}
				return nil
			}
			if f, err := parseFont(file); err == nil {
				s.read = append(s.read, f)
			}
		}
		if glyphOf(s.read[i], letter) != 0 {
			return s.read[i]
		}
	}
}

// CheckFont refuses a file that is no TrueType or OpenType font.
func CheckFont(file []byte) error {
	_, err := parseFont(file)
	return err
}

// parseFont takes from a collection the font for Simplified Chinese, or the first.
func parseFont(file []byte) (*sfnt.Font, error) {
	collection, err := sfnt.ParseCollection(file)
	if err != nil {
		return nil, err
	}
	for i := range collection.NumFonts() {
		if f, err := collection.Font(i); err == nil {
			if family, _ := f.Name(nil, sfnt.NameIDFamily); strings.HasSuffix(family, " SC") {
				return f, nil
			}
		}
	}
	f, err := collection.Font(0)
	if err != nil {
		return sfnt.Parse(realigned(file))
	}
	return f, nil
}

// realigned copies the first font of a collection so that each table starts at a
// multiple of four bytes. Package sfnt insists on that, and WenQuanYi's fonts, the
// usual Chinese ones of Debian and Ubuntu, do not comply.
func realigned(file []byte) []byte {
	const firstFontAt, countAt, headerSize, recordSize, offsetAt, lengthAt = 12, 4, 12, 16, 8, 12
	part := func(from, length int) []byte {
		if from < 0 || length < 0 || length > len(file)-from {
			return make([]byte, headerSize) // a damaged font is for sfnt to refuse
		}
		return file[from : from+length]
	}
	number := func(b []byte) int { return int(binary.BigEndian.Uint32(b)) }
	start := number(part(firstFontAt, 4))
	tables := int(binary.BigEndian.Uint16(part(start+countAt, 2)))
	font := slices.Clone(part(start, headerSize+recordSize*tables))
	for record, end := headerSize, len(font); record < end && len(font) < 2*len(file); record += recordSize {
		table := part(number(font[record+offsetAt:]), number(font[record+lengthAt:]))
		font = append(font, make([]byte, -len(font)&3)...)
		binary.BigEndian.PutUint32(font[record+offsetAt:], uint32(len(font)))
		font = append(font, table...)
	}
	return font
}
