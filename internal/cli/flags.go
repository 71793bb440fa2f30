package cli

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/optmath/optmath/internal/catalog"
	"github.com/optmath/optmath/internal/report"
)

// vector is a flag's list of finite numbers: 1,2 or "(1, 2)" or "[1 2]". It is
// nil until it is given, and grows if the flag is repeated.
type vector []float64

func (v *vector) Set(text string) error {
	for part := range strings.SplitSeq(strings.Trim(text, " ()[]"), ",") {
		entries := strings.Fields(part)
		if len(entries) == 0 {
			return errors.New("an entry is empty: write numbers with commas between them, such as 1,2")
		}
		for _, entry := range entries {
			number, err := catalog.ParseNumber(entry)
			if err != nil {
				return err
			}
			*v = append(*v, number)
		}
	}
	return nil
}

func (v *vector) Type() string { return "numbers" }

func (v *vector) String() string {
	if len(*v) == 0 {
		return ""
	}
	return report.Vector(*v)
}

// duration is a flag's length of time: 90s, 2m, or plain seconds.
type duration time.Duration

func (d *duration) Set(text string) error {
	if seconds, err := catalog.ParseNumber(text); err == nil {
		text = strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
	}
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 {
		return errors.New("expected a length of time, such as 30s or 2m")
	}
	*d = duration(parsed)
	return nil
}

func (d *duration) Type() string { return "time" }

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

// byteSize is a flag's amount of memory: 500MB, 4GB, 1GiB, or plain bytes.
type byteSize int64

var byteUnits = map[string]float64{
	"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30, "ti": 1 << 40,
}

func (b *byteSize) Set(text string) error {
	text = strings.TrimSuffix(strings.ToLower(text), "b")
	digits := strings.TrimRight(text, "kmgti")
	count, err := catalog.ParseNumber(digits)
	size := count * byteUnits[text[len(digits):]]
	if err != nil || size < 1 || size >= math.MaxInt64 {
		return errors.New("expected a size, such as 500MB or 4GB")
	}
	*b = byteSize(size)
	return nil
}

func (b *byteSize) Type() string   { return "size" }
func (b *byteSize) String() string { return report.Number(float64(*b)/byteUnits["g"]) + "GB" }
