package chart

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/optmath/optmath/internal/plane"
	"github.com/optmath/optmath/internal/report"
)

const (
	mostSteps = 8 // between the ticks of an axis
	// A span cannot be drawn if it is finer, beside its ends, or smaller than these.
	finestSpan, smallestSpan = 1e-12, 1e-290
)

func drawable(v float64) bool { return plane.Drawable(v) }

// span is an interval that grows to hold values. The zero span is empty.
type span struct {
	low, high float64
	used      bool
}

func spanOf(values ...float64) (s span) {
	s.include(values...)
	return s
}

func (s *span) include(values ...float64) {
	for _, v := range values {
		switch {
		case !drawable(v):
		case s.used:
			s.low, s.high = min(s.low, v), max(s.high, v)
		default:
			*s = span{v, v, true}
		}
	}
}

func (s span) length() float64          { return s.high - s.low }
func (s span) at(share float64) float64 { return s.low + share*s.length() }

// widened returns a span of the given length around the same middle.
func (s span) widened(length float64) span {
	return span{s.at(0.5) - length/2, s.at(0.5) + length/2, true}
}

// padded adds a share of the length at each end, and opens up a span that is too
// short to be told from a point.
func (s span) padded(share float64) span {
	size := max(-s.low, s.high)
	if size < smallestSpan {
		return s.widened(2)
	}
	if s.length() <= finestSpan*size {
		return s.widened(2 * size)
	}
	return s.widened((1 + 2*share) * s.length())
}

// axis is a labelled span. On a logarithmic one, the span holds exponents.
type axis struct {
	label string
	span
	log   bool
	whole bool     // it counts: its ticks are whole, and a log scale is that of 1 + the count
	names []string // if set, it names the places 0, 1, 2, …
}

// place returns a value's coordinate, which is NaN if it has none.
func (a *axis) place(v float64) float64 {
	if !a.log {
		return v
	}
	if a.whole {
		v++
	}
	if v <= 0 {
		return math.NaN()
	}
	return math.Log10(v)
}

// value is the inverse of place.
func (a *axis) value(place float64) float64 {
	if a.log && a.whole {
		return math.Pow(10, place) - 1
	} else if a.log {
		return math.Pow(10, place)
	}
	return place
}

// Ticks makes an axis a plot.Ticker, with steps of 1, 2 or 5 times a power of
// ten. Unlike gonum's own, it takes any span that padded returns.
func (a *axis) Ticks(low, high float64) (ticks []plot.Tick) {
	if a.names != nil {
		for i, name := range a.names {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: name})
		}
		return ticks
	}
	if a.log && a.whole && high-low >= 1 {
		for count := 0.0; a.place(count) <= high && drawable(count); count = max(1, 10*count) {
			ticks = append(ticks, plot.Tick{Value: a.place(count), Label: tickLabel(count, count)})
		}
		return ticks
	}
	if a.log && high-low >= 1 { // within a decade, evenly spaced values read better
		return decadeTicks(low, high)
	}
	const mostLongSteps, longLabel = 4, 7
	low, high = a.value(low), a.value(high)
	ticks = a.ticksEvery(plane.RoundStep((high-low)/mostSteps), low, high)
	if slices.ContainsFunc(ticks, func(tick plot.Tick) bool { return len(tick.Label) > longLabel }) {
		return a.ticksEvery(plane.RoundStep((high-low)/mostLongSteps), low, high)
	}
	return ticks
}

func (a *axis) ticksEvery(step, low, high float64) (ticks []plot.Tick) {
	if a.whole {
		step = max(step, 1)
	}
	for k := math.Ceil(low / step); k*step <= high && len(ticks) <= mostSteps; k++ {
		ticks = append(ticks, plot.Tick{Value: a.place(k * step), Label: tickLabel(k*step, step)})
	}
	return ticks
}

func decadeTicks(low, high float64) (ticks []plot.Tick) {
	const fewDecades = 2.5
	step, factors := max(1, plane.RoundStep((high-low)/mostSteps)), []float64{1}
	if high-low < fewDecades {
		factors = []float64{1, 2, 5}
	}
	for exponent := step * math.Floor(low/step); exponent <= high; exponent += step {
		for _, factor := range factors {
			if place := exponent + math.Log10(factor); place >= low && place <= high {
				ticks = append(ticks, plot.Tick{Value: place, Label: decadeLabel(factor, exponent)})
			}
		}
	}
	return ticks
}

func decadeLabel(factor, exponent float64) string {
	const plainDecades = 3
	if math.Abs(exponent) <= plainDecades {
		return fmt.Sprintf("%.4g", factor*math.Pow10(int(exponent)))
	}
	return fmt.Sprintf("%ge%g", factor, exponent)
}

// tickLabel writes a value with the digits that tell it from one a step away.
func tickLabel(v, step float64) string {
	const smallestPlain, largestPlain = 1e-4, 1e7
	if v == 0 {
		return "0"
	}
	digits := max(1, int(math.Log10(math.Abs(v)/step))+2)
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	if size := math.Abs(v); size >= smallestPlain && size < largestPlain {
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return report.Digits(rounded, -1)
}

// name makes the axis one of categories, whose names share the given room.
func (a *axis) name(names []string, room vg.Length) {
	a.names, a.span = make([]string, len(names)), spanOf(-0.5, float64(len(names))-0.5)
	for i, name := range names {
		a.names[i] = fitted(name, textStyle(textSize), room/vg.Length(len(names)))
	}
}
