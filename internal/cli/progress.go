package cli

import (
	"cmp"
	"fmt"
	"time"

	"github.com/rivo/uniseg"
	"github.com/schollz/progressbar/v3"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/report"
)

const (
	progressDelay    = 400 * time.Millisecond // quick work shows no bar
	progressInterval = 100 * time.Millisecond

	usualColumns = 80
	barColumns   = 10
	// Beside the description stand a spinner and a time, or a bar, a share and two times.
	spinnerRoom, barRoom = 14, barColumns + 26
)

// progress is a bar on standard error for work that takes a while. A nil
// progress shows nothing.
type progress struct {
	out  Output
	bar  *progressbar.ProgressBar
	next time.Time // when to draw again
}

// advance shows that done of total units of some work are finished. A total of
// -1 means that it is not known.
func (p *progress) advance(what string, done, total int64) {
	if p.due() {
		p.draw(what, done, total)
	}
}

func (p *progress) iterate(method string, it optmath.Iteration) {
	if p.due() {
		p.draw(fmt.Sprintf("%s: iteration %d, objective %s", method, it.Index, report.Number(it.F)), int64(it.Index), -1)
	}
}

func (p *progress) due() bool {
	if p == nil {
		return false
	}
	if p.next.IsZero() {
		p.next = time.Now().Add(progressDelay)
	}
	return time.Until(p.next) <= 0
}

// draw ignores errors, as a bar that cannot be drawn is no reason to stop.
func (p *progress) draw(what string, done, total int64) {
	if p.bar != nil && (total < 0) != (p.bar.GetMax64() < 0) {
		p.clear()
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(p.out.Stderr),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionClearOnFinish(), progressbar.OptionSetWidth(barColumns))
	}
	p.bar.Describe(fitProgress(what, cmp.Or(p.out.Columns(), usualColumns), total))
	_ = p.bar.Set64(done)
	p.next = time.Now().Add(progressInterval)
}

// fitProgress keeps the end of a description, where the numbers are. A line that
// wrapped could not be drawn over.
func fitProgress(what string, columns int, total int64) string {
	room := columns - barRoom
	if total < 0 {
		room = columns - spinnerRoom
	}
	what = report.Line(what)
	for rest := []rune(what); uniseg.StringWidth(what) > room && len(rest) > 0; what = "…" + string(rest) {
		rest = rest[1:]
	}
	return what
}

func (p *progress) clear() {
	if p != nil && p.bar != nil {
		_ = p.bar.Clear()
		*p = progress{out: p.out}
	}
}
