package browser_test

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"flag"
	"image/png"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

func TestALinkReproducesTheView(t *testing.T) {
	p := open(t, "view=constraints&example=corner")
	p.enter("f", "x^2 + 3y^2 - xy")
	p.clickAt(0, 1)
	p.click(`[aria-label="Zoom in"]`)
	p.enter("lambda2", "0.375")
	const drawn = `[...document.querySelectorAll("#stage path[class]")].map((e) => e.getAttribute("d")).join() + document.querySelector("main").innerText`
	state, want := p.link("lambda2=0.375"), eval[string](p, drawn)

	p.click("nav [data-view=descent]")
	p.wantText("#understood", "f(x, y)")
	eval[bool](p, `history.back(), true`)
	p.await("[data-name=kkt]")
	p.wantText("#understood", "x² + 3y²")

	if got := eval[string](open(t, state), drawn); got != want {
		t.Errorf("%s shows another view", state)
	}
}

func TestAMistakeShowsItsCaretAndKeepsThePicture(t *testing.T) {
	p := open(t, "")
	p.enter("f", "x^2 + 3y^2")
	want := eval[string](p, `document.querySelector("#map .canvas").innerHTML`)
	p.press("[name=f]", "+*")
	lines := strings.Split(eval[string](p, `document.querySelector(".formula #mistake pre").textContent`), "\n")
	if len(lines) != 2 || strings.Index(lines[0], "*") != strings.Index(lines[1], "^") || !p.has(`[name=f][aria-invalid="true"]`) {
		t.Errorf("the mistake is shown as %q", lines)
	}
	if eval[string](p, `document.querySelector("#map .canvas").innerHTML`) != want {
		t.Error("the picture changed")
	}
	p.press("[name=f]", "\b1")
	if !p.has("#mistake[hidden]") {
		t.Errorf("the page still says %s", p.text("#mistake"))
	}
}

func TestTextFromALinkStaysText(t *testing.T) {
	text := url.QueryEscape(markup)
	for _, state := range []string{"f=" + text, "view=" + text, "view=data&xname=" + text + "&labels=" + text + "%0AB"} {
		p := open(t, state)
		p.wantText("main", markup)
		if p.has("main img[onerror]") {
			t.Errorf("%s became an element", state)
		}
	}
}

func TestALongRunCanBeStoppedAndLeavesThePageAlive(t *testing.T) {
	p := open(t, "")
	// Sixteen runs of 10,000 steps on a million terms would take hours.
	p.enter("methods", strings.Repeat("sgd ", 16))
	p.enter("steps", "10000")
	eval[bool](p, `{ const f = document.querySelector("[name=f]"); f.value = "sum(i = 1..1000000, sin(x/i) + cos(y/i))"; f.dispatchEvent(new Event("input")) }`)
	p.until("the offer to stop", func() bool { return p.text("#status:not([hidden]) span") == "Working…" })
	p.click("#stop")
	p.wantText("#status", "Stopped")
	p.wantText("#understood", "½(20x² + y²)")

	p.do(chromedp.Click(chromedp.CSS("#stop")))
	p.until("the run to start again", func() bool { return p.text("#status:not([hidden]) span") == "Working…" })
	p.set("[name=example]", "square") // newer work takes its place
	p.wantText("#understood", "f(x) = x²")
}

func TestThePictureDownloads(t *testing.T) {
	p := open(t, "view=constraints&example=corner")
	var drawing struct {
		Texts []string `xml:"text"`
	}
	p.check(xml.Unmarshal(p.download("#save-svg", "constraints.svg"), &drawing))
	if !strings.Contains(strings.Join(drawing.Texts, " "), "subject to") {
		t.Errorf("the SVG has no title among %q", drawing.Texts)
	}
	file := p.download("#save-png", "constraints.png")
	picture, err := png.Decode(bytes.NewReader(file))
	p.check(err)
	colours := map[any]bool{}
	for x := range picture.Bounds().Dx() {
		colours[picture.At(x, picture.Bounds().Dy()/2)] = true
	}
	if len(colours) < 20 {
		t.Errorf("the middle of the PNG has only %d colours", len(colours))
	}
	if *screenshots != "" {
		p.check(os.WriteFile(filepath.Join(*screenshots, "download.png"), file, 0o666))
	}
}

func TestAFingerDragsTheStart(t *testing.T) {
	p := open(t, "", phone)
	touch := func(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
		_, err := chromedp.Call(p.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)})
		p.check(err)
	}
	at := func(x, y float64) *input.TouchPoint {
		x, y = p.pixel(x, y)
		return &input.TouchPoint{X: x, Y: y}
	}
	from, to := at(3, 2.5), at(1, -1)
	p.act()
	touch("touchStart", from)
	touch("touchMove", to)
	touch("touchEnd")
	p.act()
	p.wantValues("start", 1, -1)
}

// openWithoutCommand shows a state to which the command does not arrive until release is called.
func openWithoutCommand(t *testing.T, state string) (p *page, release func()) {
	t.Helper()
	p = newPage(t)
	p.commandGate.Lock()
	release = sync.OnceFunc(p.commandGate.Unlock)
	t.Cleanup(release)
	p.do(chromedp.Navigate(p.address + "#" + state))
	p.await("#map .canvas path")
	return p, release
}

func TestAProblemIsSolvedAndCanBeEditedWhileTheCommandLoads(t *testing.T) {
	p, release := openWithoutCommand(t, "view=problem&text="+url.QueryEscape("max x*y s.t. x + 2y <= 8; x, y >= 0; start x = 1; start y = 1"))
	p.wantNumber(p.row("answer", "objective")[0], 8)
	eval[bool](p, `{ const e = document.querySelector("[name=text]"); e.value = "min (z - 3)^2 s.t. z <= 2"; e.dispatchEvent(new Event("input")) }`)
	p.until("the new answer", func() bool { return p.rows("answer")[1][0] == "z" })
	p.wantNumber(p.row("answer", "z")[0], 2)

	release()
	p.await("[data-name=report]")
	p.wantText("[data-name=report]", "z = 2, f = 1")
	if p.has("[data-name=answer]") {
		t.Error("the first answer stays beside the report")
	}
}

func TestTheFirstPictureTakesAtMostFourMegabytes(t *testing.T) {
	for _, state := range []string{"", "view=constraints", "view=data", "view=data&model=curve&example=enzyme", "view=problem", "view=problem&example=cart"} {
		p, _ := openWithoutCommand(t, state)
		var total int64
		p.mutex.Lock()
		for _, request := range p.requests {
			path := strings.TrimPrefix(request, "GET ")
			if strings.HasSuffix(path, "/") {
				path += "index.html"
			}
			info, err := os.Stat(filepath.Join(built, path))
			p.check(err)
			total += info.Size()
		}
		p.mutex.Unlock()
		if t.Logf("#%s takes %d bytes", state, total); total > 4e6 {
			t.Fail()
		}
	}
}

func TestTheServerListensOnTheLoopbackAddress(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), filepath.Join(built, "playground"), "-port", "0")
	cmd.Dir = ".."
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has ended it
	var address string
	for lines := bufio.NewScanner(out); address == "" && lines.Scan(); {
		address = regexp.MustCompile(`http://\S+`).FindString(lines.Text())
	}
	if !strings.HasPrefix(address, "http://127.0.0.1:") {
		t.Fatalf("it listens on %q", address)
	}
	p := open(t, "")
	p.act(chromedp.Navigate(address + "#view=descent&example=square"))
	p.wantText("#understood", "f(x) = x²")
}

var redraws = flag.Bool("redraws", false, "time the redraws of every example")

// A redraw runs from the input event to the laid-out page. The times are only reported.
func TestRedrawTimes(t *testing.T) {
	if !*redraws {
		t.Skip("give -redraws -v to see them")
	}
	spread := func(times []float64) []float64 { return []float64{times[0], times[len(times)/2], times[len(times)-1]} }
	p := open(t, "")
	for _, view := range []string{"descent", "constraints", "data", "problem"} {
		p.click("nav [data-view=" + view + "]")
		for _, example := range eval[[]string](p, `[...document.querySelector("[name=example]").options].map((o) => o.value)`) {
			p.set("[name=example]", example)
			const script = `(async () => {
				const [main, map, times] = [document.querySelector("main"), document.querySelector("#map .canvas"), []];
				for (let i = 0; i < 21; i++) {
					const start = performance.now();
					const drawn = new Promise((done) => new MutationObserver((_, o) => done(o.disconnect())).observe(main.querySelector("#commands"), { childList: true }));
					map?.dispatchEvent(new KeyboardEvent("keydown", { key: i %% 8 < 4 ? "ArrowLeft" : "ArrowRight", shiftKey: %t })) ?? main.querySelector("textarea").dispatchEvent(new Event("input"));
					await drawn;
					main.getBoundingClientRect();
					times.push(performance.now() - start);
					await new Promise(requestAnimationFrame);
				}
				return times.sort((a, b) => a - b);
			})()`
			point, frame := eval[[]float64](p, script, false), eval[[]float64](p, script, true)
			t.Logf("%-12s %-12s least, median and most, in ms: %3.0f as the point moves, %3.0f as the frame does", view, example, spread(point), spread(frame))
		}
	}
}
