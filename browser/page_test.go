package browser_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// patience only ends a test that hangs. No test passes or fails by its speed.
const patience = 90 * time.Second

// page is a tab with a plain file server of its own, as a teacher's would be.
type page struct {
	*testing.T
	ctx     context.Context
	address string
	// folder takes the downloads, and the commands run in it.
	folder string
	// commandGate, while it is locked, keeps the largest program from arriving.
	commandGate sync.Mutex

	mutex      sync.Mutex
	requests   []string
	complaints []string
}

// open shows a state at a desktop's size. The test fails if the page throws an
// exception, or the browser blocks or misses something that it asks for.
func open(t *testing.T, state string, setUp ...chromedp.Action[chromedp.Void]) *page {
	t.Helper()
	p := newPage(t, setUp...)
	p.act(chromedp.Navigate(p.address + "#" + state))
	return p
}

func newPage(t *testing.T, setUp ...chromedp.Action[chromedp.Void]) *page {
	t.Helper()
	p := &page{T: t, folder: t.TempDir()}
	files := http.FileServer(http.Dir(built))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/command.bin") {
			p.commandGate.Lock()
			defer p.commandGate.Unlock()
		}
		p.record(&p.requests, r.Method+" "+r.URL.RequestURI())
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	tab, closeTab := chromedp.NewContext(chromium)
	t.Cleanup(closeTab)
	p.check(chromedp.Listen(tab, func(event any) {
		switch event := event.(type) {
		case *runtime.EventExceptionThrown:
			p.record(&p.complaints, fmt.Sprintf("%s %+v", event.ExceptionDetails.Text, event.ExceptionDetails.Exception))
		case *log.EventEntryAdded:
			if event.Entry.Level == "error" {
				p.record(&p.complaints, event.Entry.Text+" "+event.Entry.URL)
			}
		}
	}))
	t.Cleanup(func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if p.complaints != nil {
			t.Errorf("the browser complained: %q", p.complaints)
		}
	})
	p.ctx, p.address = tab, server.URL+"/course/"
	p.do(desktop)
	p.do(setUp...)
	return p
}

func (p *page) record(list *[]string, entry string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	*list = append(*list, entry)
}

func (p *page) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func get[T any](p *page, action chromedp.Action[T]) T {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	p.check(err)
	return value
}

func (p *page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	get(p, chromedp.Steps(actions...))
}

// eval runs a script whose %q verbs take the strings.
func eval[T any](p *page, script string, args ...any) T {
	p.Helper()
	return get(p, chromedp.Evaluate[T](fmt.Sprintf(script, args...), chromedp.EvalAwaitPromise))
}

// until waits for something to be so.
func (p *page) until(what string, holds func() bool) {
	p.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("still waiting for %s; the page says\n%s", what, p.text("main"))
		}
	}
}

func (p *page) has(selector string) bool {
	p.Helper()
	return eval[bool](p, `document.querySelector(%q) !== null`, selector)
}

func (p *page) await(selector string) {
	p.Helper()
	p.until(selector, func() bool { return p.has(selector) })
}

// act does something, and waits for the page to answer.
func (p *page) act(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	p.do(actions...)
	eval[bool](p, `new Promise((done) => requestAnimationFrame(() => done(true)))`) // moves of the pointer arrive with a frame
	p.await(`main[aria-busy="false"]`)
}

func (p *page) text(selector string) string {
	p.Helper()
	return eval[string](p, `[...document.querySelectorAll(%q)].map((e) => e.innerText ?? e.textContent).join("\n")`, selector)
}

func (p *page) wantText(selector, want string) {
	p.Helper()
	if got := p.text(selector); !strings.Contains(got, want) {
		p.Errorf("%s says %q, without %q", selector, got, want)
	}
}

func (p *page) value(name string) string {
	p.Helper()
	return eval[string](p, `document.querySelector("[name=%s]:not(fieldset)").value`, name)
}

func (p *page) click(selector string) {
	p.Helper()
	p.act(chromedp.Click(chromedp.CSS(selector)))
}

// enter types over all that a box holds.
func (p *page) enter(name, text string) {
	p.Helper()
	eval[bool](p, `{ const box = document.querySelector("[name=%s]:not(fieldset)"); box.focus(); box.select(); true }`, name)
	p.act(chromedp.KeyEvent(strings.ReplaceAll(text, "\n", "\r")))
}

// set gives a menu or a slider a value, as choosing or sliding does.
func (p *page) set(selector string, value any) {
	p.Helper()
	eval[bool](p, `{ const e = document.querySelector(%q); e.value = %q; e.dispatchEvent(new Event("input")); e.dispatchEvent(new Event("change")) }`,
		selector, fmt.Sprint(value))
	p.act()
}

func (p *page) press(selector, keys string) {
	p.Helper()
	eval[bool](p, `document.querySelector(%q).focus(), true`, selector)
	for _, key := range keys {
		p.act(chromedp.KeyEvent(string(key)))
	}
}

// link waits for the address to hold some text, and returns the state in it.
func (p *page) link(part string) (state string) {
	p.Helper()
	p.until(part+" in the address", func() bool {
		state = eval[string](p, `location.hash.slice(1)`)
		return strings.Contains(state, part)
	})
	return state
}

// pixel returns where a point of the main picture is on the screen, by its axes' own labels.
func (p *page) pixel(x, y float64) (left, top float64) {
	p.Helper()
	at := eval[[2]float64](p, `{
		const map = document.querySelector("#map .canvas");
		map.scrollIntoView({ block: "nearest" });
		const box = map.querySelector(".paper").getBoundingClientRect();
		const place = (axis, v) => {
			const ticks = [...map.querySelectorAll(".tick." + axis)].map((t) => [Number(t.textContent.replace("−", "-")), Number(t.getAttribute(axis))]);
			const [[a, from], [b, to]] = [ticks[0], ticks.at(-1)];
			return box[axis] + from + ((v - a) / (b - a)) * (to - from);
		};
		[place("x", %g), place("y", %g)]
	}`, x, y)
	return at[0], at[1]
}

func (p *page) drag(fromX, fromY, toX, toY float64) {
	p.Helper()
	fromX, fromY = p.pixel(fromX, fromY)
	toX, toY = p.pixel(toX, toY)
	p.act(chromedp.DragAndDropXY(fromX, fromY, toX, toY, 4))
}

func (p *page) clickAt(x, y float64) {
	p.Helper()
	p.act(chromedp.MouseClickXY(p.pixel(x, y)))
}

// rows returns the cells of a card's table, without its titles and lamps.
func (p *page) rows(card string) [][]string {
	p.Helper()
	return eval[[][]string](p, `[...document.querySelectorAll("[data-name=%s] tbody tr")].map((row) => [...row.cells].map((c) => c.lastChild?.textContent ?? ""))`, card)
}

// row returns the cells after the one that names a row.
func (p *page) row(card, name string) []string {
	p.Helper()
	for _, row := range p.rows(card) {
		if row[0] == name {
			return row[1:]
		}
	}
	p.Fatalf("the card %s has no row %q:\n%s", card, name, p.text("#stage"))
	return nil
}

// wantNumber compares a cell with a number, to the digits that a page shows.
func (p *page) wantNumber(cell string, want float64) {
	p.Helper()
	if got, err := strconv.ParseFloat(cell, 64); err != nil || !(math.Abs(got-want) <= 1e-5*math.Abs(want)+1e-12) {
		p.Errorf("the page shows %s, but expected %g", cell, want)
	}
}

// shell runs the command that the page offers under a name, with more flags.
func (p *page) shell(name, flags string) string {
	p.Helper()
	line := eval[string](p, `[...document.querySelectorAll("#commands code")].map((e) => e.textContent).find((line) => line.startsWith(%q)) ?? ""`, "optmath "+name)
	if line == "" {
		p.Fatalf("the page offers no %s, but\n%s", name, p.text("#commands"))
	}
	cmd := exec.Command("sh", "-c", line+" "+flags)
	cmd.Dir, cmd.Env = p.folder, []string{"PATH=" + built}
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if len(out) == 0 {
		p.Fatalf("%s: %v\n%s", line, err, &complaint)
	}
	return string(out)
}

// answer has the keys of the command's JSON that the tests compare.
type answer struct {
	Objective, Dual, Gap    float64
	X, Lambda, Coefficients []float64
	Satisfied               bool
	Runs                    []answer
}

func (p *page) command(name string) (a answer) {
	p.Helper()
	p.check(json.Unmarshal([]byte(p.shell(name, "--json")), &a))
	return a
}

// download presses a button, and returns the file that it gives.
func (p *page) download(button, name string) (content []byte) {
	p.Helper()
	path := filepath.Join(p.folder, name)
	_ = os.Remove(path) // an earlier one
	_, err := chromedp.CallBrowser(p.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: p.folder})
	p.check(err)
	p.click(button)
	p.until(name, func() bool {
		content, _ = os.ReadFile(path)
		return len(content) > 0
	})
	return content
}

// give opens a file in the page, and leaves it for the commands as well.
func (p *page) give(name, content string) {
	p.Helper()
	path := filepath.Join(p.folder, name)
	p.check(os.WriteFile(path, []byte(content), 0o600))
	p.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{path}))
}
