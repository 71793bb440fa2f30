package chart

import (
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

const (
	mostFrames            = 80
	frameDelay, lastDelay = 8, 200 // hundredths of a second
	shortestRace          = 400    // the same; few frames are shown for longer
)

func (f *Figure) writeGIF(w io.Writer, spares *spareFonts) error {
	if len(f.race) > 0 {
		return gif.EncodeAll(w, f.animate(spares))
	}
	canvas := f.rasterCanvas()
	f.draw(letteredCanvas(canvas, spares, false))
	return gif.Encode(w, newQuantizer().convert(canvas.Image().(*image.RGBA)), nil)
}

// animate draws the first panel without its tracks once, and lets them grow on it.
func (f *Figure) animate(spares *spareFonts) *gif.GIF {
	stage := *f.panels[0]
	stage.layers = stage.layers[:len(stage.layers)-len(f.race)]
	still := &Figure{title: f.title, panels: []*panel{&stage}}
	canvas := still.rasterCanvas()
	on := still.draw(letteredCanvas(canvas, spares, false))
	picture := canvas.Image().(*image.RGBA)
	background := slices.Clone(picture.Pix)

	animation, colors, moments := &gif.GIF{}, newQuantizer(), f.moments()
	for _, moment := range moments {
		copy(picture.Pix, background)
		for _, t := range f.race {
			t.drawUntil(on, moment)
		}
		on.FillText(textStyle(textSize), vg.Point{X: on.Min.X + margin/2, Y: on.Max.Y - 1.5*margin}, fmt.Sprintf("step %d", moment))
		animation.Image = append(animation.Image, colors.convert(picture))
		animation.Delay = append(animation.Delay, max(frameDelay, shortestRace/len(moments)))
	}
	animation.Delay[len(moments)-1] = lastDelay
	keepOnlyChanges(animation.Image)
	return animation
}

// keepOnlyChanges lets each frame show through the next, which packs far smaller.
func keepOnlyChanges(frames []*image.Paletted) {
	for k := len(frames) - 1; k > 0; k-- {
		for i, index := range frames[k-1].Pix {
			if frames[k].Pix[i] == index {
				frames[k].Pix[i] = transparentIndex
			}
		}
	}
}

// moments picks the iterations to show, more closely at the start, where the
// steps are long.
func (f *Figure) moments() (moments []int) {
	last := 0
	for _, t := range f.race {
		last = max(last, t.numbers[len(t.numbers)-1])
	}
	for i := range mostFrames {
		moments = append(moments, int(math.Round(float64(last)*math.Pow(float64(i)/(mostFrames-1), 2))))
	}
	return slices.Compact(moments)
}

func (t track) drawUntil(on surface, moment int) {
	reached, _ := slices.BinarySearch(t.numbers, moment+1)
	if reached == 0 {
		return
	}
	head := style{glyph: t.glyph}
	head.glyph.Radius = spot
	on.plot(style{line: t.line}, t.points[:reached])
	on.plot(head, t.points[reached-1:reached])
}

const whiteIndex, transparentIndex = 0, 1

// quantizer maps pixels to a GIF's palette, which holds the tints of our colours.
type quantizer struct {
	palette color.Palette
	indices map[color.RGBA]uint8
}

func newQuantizer() *quantizer {
	const tints = 24
	q := &quantizer{palette: color.Palette{white, color.Transparent}, indices: map[color.RGBA]uint8{}}
	for i := range tints {
		for _, c := range palette {
			q.palette = append(q.palette, tint(c, float64(i+1)/tints))
		}
	}
	for i := range 3 * tints {
		q.palette = append(q.palette, tint(grey, float64(i+1)/(3*tints)))
	}
	return q
}

// convert remembers each colour's index, as a picture has few, and mostly in runs.
func (q *quantizer) convert(picture *image.RGBA) *image.Paletted {
	converted := image.NewPaletted(picture.Bounds(), q.palette)
	previous, index := white, uint8(whiteIndex)
	for i := range converted.Pix {
		pixel := picture.Pix[4*i : 4*i+4]
		if c := (color.RGBA{pixel[0], pixel[1], pixel[2], pixel[3]}); c != previous {
			known := false
			if index, known = q.indices[c]; !known {
				index = uint8(q.palette.Index(c))
				q.indices[c] = index
			}
			previous = c
		}
		converted.Pix[i] = index
	}
	return converted
}
