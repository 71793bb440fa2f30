package browser_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func (p *page) wantValues(name string, want ...float64) {
	p.Helper()
	for i, text := range strings.Split(p.value(name), ",") {
		if got, err := strconv.ParseFloat(text, 64); err != nil || math.Abs(got-want[i]) > 0.03 {
			p.Errorf("%s is %s, but expected about %v", name, p.value(name), want)
		}
	}
}

func TestDescentFollowsTheStartAndTheSliders(t *testing.T) {
	p := open(t, "")
	p.wantText("#understood", "½(20x² + y²)")
	before := eval[string](p, `document.querySelector("#map .path .line").getAttribute("d")`)
	p.drag(3, 2.5, -2, 1)
	p.wantValues("start", -2, 1)
	if eval[string](p, `document.querySelector("#map .path .line").getAttribute("d")`) == before {
		t.Error("the path stayed where it was")
	}
	p.set(`input[aria-label="Rate"]`, -2)
	p.set(`input[aria-label^="Momentum"]`, 0.8)
	p.click(".chips [value=adam]")
	p.click(".chips [value=nag]")
	p.wantText("#commands", "--lr 0.01 --steps 40 --method sgd --method momentum:beta=0.8 --method nag:beta=0.8")
	runs := p.command("compare").Runs
	for i, method := range []string{"gradient descent", "momentum", "Nesterov"} {
		row := p.row("summary", method)
		p.wantNumber(row[2], runs[i].X[0])
		p.wantNumber(row[3], runs[i].X[1])
		p.wantNumber(row[4], runs[i].Objective)
	}

	p.set("[name=example]", "square")
	p.wantNumber(p.row("summary", "gradient descent")[2], 2*math.Pow(0.8, 100))
	p.enter("f", "(t-1)^4")
	p.wantText("#understood", "f(t) = (t − 1)⁴")
	p.wantNumber(p.row("summary", "gradient descent")[2], p.command("gd").X[0])
}

func TestPlayingAndSteppingMarkTheTablesRow(t *testing.T) {
	p := open(t, "view=descent&example=square&step=0")
	marked := func() []string { return strings.Fields(p.text("tr[aria-current]")) }
	p.click("#forward")
	p.click("#forward")
	p.click("#back")
	if got := marked(); !slices.Equal(got, []string{"1", "1.6", "2.56", "3.2"}) {
		t.Errorf("the marked row is %q", got)
	}
	p.link("step=1&")

	// The page itself presses Pause, so that the test's own pace does not matter.
	eval[bool](p, `new Promise((done) => {
		const play = document.querySelector("#play");
		new MutationObserver((_, observer) => { observer.disconnect(); play.click(); done(true) }).observe(document.querySelector("#step-number"), { childList: true });
		play.click();
	})`)
	if p.text("#play") != "Play" || marked()[0] != "2" {
		t.Errorf("after a pause, the button says %s at step %s", p.text("#play"), marked()[0])
	}
	p.set("#step", 97)
	p.click("#play")
	p.until("the last step", func() bool { return marked()[0] == "100" && p.text("#play") == "Play" })
}

func (p *page) wantLamps(want string) {
	p.Helper()
	if got := strings.ReplaceAll(p.text("[data-name=kkt] .lamp"), "\n", ""); got != want {
		p.Errorf("the conditions are %s, but expected %s", got, want)
	}
	if satisfied := p.command("kkt").Satisfied; satisfied != (want == "✓✓✓✓") {
		p.Errorf("beside %s, the command says %v", want, satisfied)
	}
}

func TestConstraintsFollowThePointAndTheMultiplier(t *testing.T) {
	p := open(t, "view=constraints")
	p.wantLamps("✓✓✓✓")
	p.set(`input[aria-label^="λ"]`, 1)
	p.wantLamps("✕✓✓✓")
	p.wantNumber(p.row("duality", "dual")[1], 0.75) // λ − λ²/4
	p.wantNumber(p.row("duality", "gap")[1], p.command("dual").Gap)
	p.drag(1, 1, 0, 0)
	p.wantLamps("✕✕✓✕")

	p.set("[name=example]", "line")
	p.wantLamps("✕✓✓✓")
	p.wantText("#map .arrow", "sum")
	p.drag(0, 1, 1.03, -0.02)
	p.wantLamps("✓✓✓✓")
	if got := p.text("#map .arrow"); got != "∇f\nλ∇g" || p.value("point") != "1,0" {
		t.Errorf("at %s the arrows are %q", p.value("point"), got)
	}
	p.wantNumber(p.value("lambda1"), p.command("kkt").Lambda[0])
	p.wantNumber(p.row("duality", "dual")[1], p.command("dual").Dual)
}

func TestALinearProgramStepsBesideItsTableau(t *testing.T) {
	p := open(t, "view=constraints&example=simplex")
	printed := strings.Join(strings.Fields(p.shell("minimize", "")), " ")
	for _, vertex := range []string{"0,0", "0,6", "2,6"} {
		shown := strings.Join(strings.Fields(p.text("[data-name=tableau] :is(table, .note)")), " ")
		if p.value("point") != vertex || len(shown) < 50 || !strings.Contains(printed, shown) {
			t.Errorf("at %s, and not %s, or else the command lacks the tableau %s", p.value("point"), vertex, shown)
		}
		if vertex != "2,6" {
			p.click("#forward")
		}
	}
	p.wantLamps("✓✓✓✓")
}

// fitted runs the page's command on the page's points.
func (p *page) fitted(name string) answer {
	p.Helper()
	p.download("#save-points", "points.csv")
	return p.command(name)
}

func TestClassifiersFollowThePoints(t *testing.T) {
	p := open(t, "view=data")
	p.wantText("[data-name=fit]", "(0.5, 0.5)")
	left, top := p.pixel(2, 3)
	p.act(chromedp.MouseClickXY(left, top), chromedp.MouseClickXY(left, top, chromedp.ClickCount(2)))
	p.wantText("[data-name=fit]", "3 of 3")
	p.drag(1, 1, 2, 1)
	p.clickAt(2.5, 3.5)
	p.click("[name=add] [value='1']")
	p.clickAt(-2, 2)
	p.wantText("[data-name=fit]", "of 5")
	p.set(`input[aria-label^="C,"]`, 1)
	p.wantNumber(p.row("fit", "primal")[0], p.fitted("svm").Objective)

	p.click("[name=kernel] [value=rbf]")
	p.set(`input[aria-label^="γ"]`, -1)
	p.wantText("#commands", "--c 10 --kernel rbf --gamma 0.1")
	p.wantNumber(p.row("fit", "primal")[0], p.command("svm").Objective)

	p.click("[name=model] [value=logreg]")
	p.set(`input[aria-label^="Ridge"]`, 0)
	p.enter("lasso", "0.5")
	p.wantText("#commands", "--ridge 1 --lasso 0.5")
	p.wantNumber(p.row("fit", "objective")[0], p.command("logreg").Objective)
}

func TestLinesAndCurvesAreTheCommands(t *testing.T) {
	p := open(t, "view=data&example=line")
	for i, r := range p.fitted("linreg").Runs {
		p.wantNumber(p.row("fit", "x")[i], r.Coefficients[1])
	}
	p.click("[name=model] [value=curve]")
	p.enter("curve", "y = a*x^k")
	p.wantNumber(p.row("fit", "k")[0], p.command("fit").Coefficients[1])
}

// drop lets go of a file over the page.
func (p *page) drop(name, content string) {
	p.Helper()
	eval[bool](p, `{
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([%q], %q));
		document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
	}`, content, name)
}

const markup = `<img src=x onerror=alert(1)>`

func TestFilesAreFittedAndStayInThePageAsText(t *testing.T) {
	p := open(t, "")
	p.drop(markup+".csv", "x,"+markup+",kind\n1,1,<b>pear\n2,3,<b>pear\n-1,-1,<b>apple\n-3,-2,<b>apple\n")
	p.await("[data-name=file]")
	p.wantText("[data-name=fit]", "(0.5, 0.5)")
	p.wantText("#map", markup)
	p.wantText("#map .legend", "class <b>pear")
	if p.has("main img[onerror], main b") {
		t.Error("the file's text became elements")
	}

	var rents strings.Builder
	rents.WriteString("area;floor;rent\n")
	for i := range 5000 {
		fmt.Fprintf(&rents, "%d,5;%d;%d\n", 20+i%97, i%11, 300+9*(i%97)+i%13)
	}
	p.give("rents.csv", rents.String())
	p.await("#long-link:not([hidden])")
	p.set("[name=xname]", "floor")
	p.wantText("#map figcaption", "of the 5000 rows")
	p.wantNumber(p.row("fit", "floor")[0], p.fitted("linreg").Coefficients[1])
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, request := range p.requests {
		if !strings.HasPrefix(request, "GET /course/") || strings.Contains(request, "?") {
			t.Errorf("the page sent %s", request)
		}
	}
}

func TestProblemShowsTheCommandsReport(t *testing.T) {
	p := open(t, "view=problem&example=simplex")
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	if got, want := squeeze(p.text("[data-name=report] :is(pre, .note)")), squeeze(p.shell("solve", "")); got != want {
		t.Errorf("the page reports\n%s\nand the command\n%s", got, want)
	}
	p.await("#picture:not([hidden]) img[src^='blob:']")
	if picture := p.download("#save-svg", "problem.svg"); !strings.Contains(string(picture), "<svg") {
		t.Errorf("the picture is %.100s", picture)
	}

	p.set("[name=method]", "")
	p.give("marks.csv", "mark\n3\n4\n11\n")
	p.until("the file", func() bool { return strings.Contains(p.text(".file .help"), "can name @marks.csv") })
	p.enter("text", "data @marks.csv\nmin sum((mark - m)^2)")
	p.wantText("[data-name=report]", "m = 6")
	p.wantNumber("6", p.command("solve").X[0])
	p.press("[name=text]", "+*")
	p.wantText("#mistake pre", "^")
	p.wantText("[data-name=report]", "m = 6")
}

func TestTheKeyboardReachesAndMovesEverything(t *testing.T) {
	p := open(t, "view=data")
	unreached := func() int {
		return eval[int](p, `[...document.querySelectorAll("a, button, input, select, .canvas[role=application]")].filter((e) => e.checkVisibility() && !e.reached).length`)
	}
	eval[bool](p, `addEventListener("focusin", (event) => { event.target.reached = true }), true`)
	p.do(chromedp.KeyEvent(strings.Repeat(kb.Tab, unreached())))
	if n := unreached(); n > 0 {
		t.Errorf("Tab misses %d controls", n)
	}
	p.press("#map .canvas", kb.ArrowRight+kb.PageDown+kb.Delete+kb.Enter+kb.ArrowDown)
	p.link("points=1.2,1,1;-1,-1,0;-3,-2,0;-0.6,-0.8,0&")
	p.press(`input[aria-label^="C,"]`, kb.ArrowRight+kb.ArrowRight)
	p.wantText("#commands", "--c 1.1")

	p.press("nav [data-view=constraints]", kb.Enter)
	p.press("#map .canvas", kb.ArrowRight)
	p.wantLamps("✕✓✓✓")
	p.press("#map .canvas", kb.ArrowLeft)
	p.wantLamps("✓✓✓✓")
}
