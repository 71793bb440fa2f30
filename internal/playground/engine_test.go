package playground

import (
	"context"
	"encoding/json"
	"flag"
	"maps"
	"math"
	"math/rand/v2"
	"os/exec"
	"reflect"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/optmath/optmath/internal/cli"
	"github.com/optmath/optmath/internal/safefile"
)

func runCommand(ctx context.Context, args []string, files map[string][]byte) (stdout, stderr string, code int) {
	var out, errs strings.Builder
	code = cli.Run(ctx, args, strings.NewReader(""), cli.Output{Stdout: &out, Stderr: &errs}, safefile.Memory(files))
	return out.String(), errs.String(), code
}

func wholeEngine() *Engine {
	return NewEngine(Descent(), Constraints(), WithFiles(Data(Line, Curve, Logistic, SVM)), Problem(runCommand))
}

func draw(t *testing.T, r Request) *Scene {
	t.Helper()
	s := wholeEngine().Answer(t.Context(), r)
	if s.Mistake != nil {
		t.Fatalf("%v: %+v", r.State, s.Mistake)
	}
	return s
}

func (s *Scene) card(t *testing.T, name string) Card {
	t.Helper()
	i := slices.IndexFunc(s.Cards, func(c Card) bool { return c.Name == name })
	if i < 0 {
		t.Fatalf("no card %s in %+v", name, s.Cards)
	}
	return s.Cards[i]
}

func (c Card) cell(t *testing.T, row string, column int) string {
	t.Helper()
	i := slices.IndexFunc(c.Rows, func(cells []string) bool { return cells[0] == row })
	if i < 0 {
		t.Fatalf("no row %s in %+v", row, c)
	}
	return c.Rows[i][column]
}

func wantNear(t *testing.T, cell string, want, tolerance float64) {
	t.Helper()
	if got, err := strconv.ParseFloat(cell, 64); err != nil || !(math.Abs(got-want) <= tolerance*math.Abs(want)+1e-12) {
		t.Errorf("the page shows %s, but expected %g", cell, want)
	}
}

// words splits a command line as a shell does.
func words(t *testing.T, line string) []string {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the commands are written for sh")
	}
	cmd := exec.Command("sh", "-c", `printf '%s\0' `+line)
	cmd.Dir = t.TempDir()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

func eachExample(t *testing.T, test func(t *testing.T, state State)) {
	for name, v := range wholeEngine().views {
		for _, e := range v.examples {
			t.Run(name+"/"+e.name, func(t *testing.T) { test(t, State{"view": name, "example": e.name}) })
		}
	}
}

func TestEveryExampleShowsTheNumbersOfItsCommands(t *testing.T) {
	eachExample(t, func(t *testing.T, state State) {
		s, files := draw(t, Request{State: state}), map[string][]byte{}
		if s.Offers == pointsFile {
			files[pointsFile] = []byte(draw(t, Request{Want: WantFiles, State: state}).File)
		}
		if len(s.Commands) == 0 {
			t.Fatalf("no command beside %+v", s.Cards)
		}
		for _, line := range s.Commands {
			args := words(t, line)[1:]
			stdout, stderr, code := runCommand(t.Context(), append(args, "--json"), files)
			var got map[string]any
			if err := json.Unmarshal([]byte(stdout), &got); err != nil {
				t.Fatalf("%s: %v\n%s", line, err, stderr)
			}
			same := func(cell string, value any) {
				t.Helper()
				if v, finite := value.(float64); finite {
					wantNear(t, cell, v, 1e-5)
				} else if !strings.Contains(cell, "∞") {
					t.Errorf("%s gives %v, and the page %s", line, value, cell)
				}
			}
			runs, _ := got["runs"].([]any)
			if runs == nil {
				runs = []any{got}
			}
			switch args[0] {
			case "gd", "compare":
				for i, row := range s.card(t, "summary").Rows {
					same(row[2], runs[i].(map[string]any)["iterations"])
					same(row[len(row)-1], runs[i].(map[string]any)["objective"])
				}
			case "kkt":
				if holds := !slices.Contains(s.card(t, "kkt").Styles, "fails"); holds != got["satisfied"] {
					t.Errorf("%s gives %s, and the page %+v", line, stdout, s.card(t, "kkt"))
				}
				for i, row := range s.card(t, "constraints").Rows {
					same(row[3], got["lambda"].([]any)[i])
				}
			case "dual":
				same(s.card(t, "duality").cell(t, "dual", 2), got["dual"])
				same(s.card(t, "duality").cell(t, "primal", 2), got["primal"])
			case "minimize":
				same(strconv.Itoa(s.Timeline.Last), got["iterations"])
			case "svm":
				same(s.card(t, "fit").cell(t, "primal", 1), got["objective"])
			case "solve":
				if code != 0 {
					t.Errorf("%s has no answer: %s", line, stdout)
				}
			default:
				for i, r := range runs {
					same(s.card(t, "fit").cell(t, "objective", 1+i), r.(map[string]any)["objective"])
				}
			}
		}
	})
}

func TestTheStateOfASceneReproducesIt(t *testing.T) {
	eachExample(t, func(t *testing.T, state State) {
		if state["view"] == "problem" {
			return // a report may hold a time
		}
		first := draw(t, Request{State: state})
		if second := draw(t, Request{State: first.State}); !reflect.DeepEqual(first, second) {
			t.Errorf("%v gives another scene", first.State)
		}
	})
}

func TestABackdropIsSentOnlyOnce(t *testing.T) {
	first := draw(t, Request{State: State{"view": "descent"}}).Panels[0]
	moved := draw(t, Request{State: State{"view": "descent", "start": "1,1"}, Backdrops: []string{first.BackdropKey}}).Panels[0]
	zoomed := draw(t, Request{State: State{"view": "descent", "frame": "0,1,0,1"}, Backdrops: []string{first.BackdropKey}}).Panels[0]
	if first.Backdrop == nil || moved.Backdrop != nil || zoomed.Backdrop == nil {
		t.Errorf("the backdrops have %d, %d and %d marks", len(first.Backdrop), len(moved.Backdrop), len(zoomed.Backdrop))
	}
}

func TestAMistakeNamesItsControl(t *testing.T) {
	for _, c := range []struct{ view, key, value, says string }{
		{"descent", "f", "x^2 + )", "^"},
		{"descent", "f", "x + y + z", "two variables"},
		{"descent", "methods", "adamm", "adam"},
		{"descent", "steps", "1000000", "10000"},
		{"descent", "rate", "fast", "number"},
		{"constraints", "st", "x >= 1\nx <", "^"},
		{"constraints", "st", "", "from 1 to 16"},
		{"data", "c", "0", "above 0"},
		{"data", "points", "1,2,7", "Point 1"},
		{"problem", "text", "min x^2 +* 1", "^"},
	} {
		s := wholeEngine().Answer(t.Context(), Request{State: State{"view": c.view, c.key: c.value}})
		if s.Mistake == nil || s.Mistake.Key != c.key || !strings.Contains(s.Mistake.Text+s.Mistake.Caret, c.says) || s.Panels != nil || s.Controls == nil {
			t.Errorf("%s=%q gives %+v", c.key, c.value, s.Mistake)
		}
	}
}

func TestACommandGivesAShellTheUsersTextAsItIs(t *testing.T) {
	for _, text := range []string{"x^2", "a b", "$(echo no)", "`echo no`", "x'y", `"`, `\frac{1}{2}`, "a\nb", "!x", "*", "~", "a;b", "#", ""} {
		d := &drawing{scene: &Scene{}}
		if d.command(text); !slices.Equal(words(t, d.scene.Commands[0]), []string{"optmath", text}) {
			t.Errorf("%q became %s", text, d.scene.Commands[0])
		}
	}
	s := draw(t, Request{State: State{"view": "problem", "text": "min x^2 # \x1b[2J"}})
	if strings.Contains(s.Commands[0], "\x1b") {
		t.Errorf("%q can control a terminal", s.Commands[0])
	}
}

func TestAnyStateGivesASceneThatCanBeSent(t *testing.T) {
	values := []string{"", "0", "1", "-1", "0.5", "1e300", "1e-300", "inf", "yes", "no", "0,0", "1e308,-1e308", "1e-320,0", "1,2,3,4", "0,1e-200,0,1e300", ";", "1,1", "1,1;1,1,1",
		"1e308,1;-1e308,2,1", "log(x)", "1/x", "sqrt(-1-x^2)", "exp(exp(x*y))", "0x", "abs(x)+abs(y)", "x+y", "x>=1\nx<=0", "x=1", "0x<=1", "x*y>=1", "log(x)>=y", "maximize",
		"newton golden secant", "sgd:lr=1e200", "line", "curve", "logreg", "svm", "rbf", "log(y)=a*x", "y=a/x", "y=x"}
	random, engine := rand.New(rand.NewPCG(1, 2)), wholeEngine()
	for range *states {
		v := engine.views[[]string{"descent", "constraints", "data"}[random.IntN(3)]]
		state := v.complete(State{"view": v.name, "example": v.examples[random.IntN(len(v.examples))].name})
		keys := slices.DeleteFunc(slices.Sorted(maps.Keys(v.defaults)), func(key string) bool { return key > "lambda1" && key < "lambda:" })
		r := Request{State: state, Dragged: random.IntN(2) == 0}
		for range 1 + random.IntN(3) {
			r.Moved = keys[random.IntN(len(keys))]
			state[r.Moved] = values[random.IntN(len(values))]
		}
		func() {
			defer func() {
				if failure := recover(); failure != nil {
					t.Fatalf("%v: %v\n%s", state, failure, debug.Stack())
				}
			}()
			if _, err := json.Marshal(engine.Answer(t.Context(), r)); err != nil {
				t.Fatalf("%v: %v", state, err)
			}
		}()
	}
}

var states = flag.Int("states", 300, "the number of random states to draw")
