package playground

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/report"
)

const pictureFile = "picture.svg"

// Command runs the optmath command on files in memory, and adds those that it writes.
type Command func(ctx context.Context, args []string, files map[string][]byte) (stdout, stderr string, code int)

// Problem returns the view that runs the command on a text in the problem language.
func Problem(command Command) *View {
	return problemView(func(d *drawing) error { return drawProblem(d, command) })
}

func problemView(draw func(*drawing) error) *View {
	return &View{
		name:     "problem",
		defaults: State{"text": "", "method": "", "sweep": "", "verbose": "no", "errors": "no", "file": ""},
		examples: problemExamples, subject: "text", controls: problemControls, draw: draw,
	}
}

func problemControls(d *drawing) []Control {
	methods := options("", "chosen by the problem")
	for _, m := range append(constrained.Methods(), constrained.Method(constrained.Simplex)) {
		methods = append(methods, options(string(m), string(m))...)
	}
	files := "Or drop one on the page, and name it in the problem, as in data @marks.csv. It stays on your device."
	if len(d.files) > 0 {
		files = "The problem can name @" + report.Line(strings.Join(slices.Sorted(maps.Keys(d.files)), ", @")) + "."
	}
	return []Control{
		{Kind: "editor", Key: "text", Label: "Problem", Group: "problem"},
		{Kind: "menu", Key: "method", Label: "Method", Options: methods},
		{Kind: "text", Key: "sweep", Label: "Solve for each value of a constant", Help: "For example, b=1,2,3 after let b = 1."},
		{Kind: "toggle", Key: "verbose", Label: "Show every row, and the rewriting of kinks"},
		{Kind: "toggle", Key: "errors", Label: "Give standard errors of a likelihood"},
		{Kind: "file", Key: "file", Label: "Open a data file", Help: files},
	}
}

func (d *drawing) solveArguments() []string {
	args := []string{"solve", operand(d.State["text"])}
	for _, key := range []string{"method", "sweep"} {
		if value := strings.TrimSpace(d.State[key]); value != "" {
			args = append(args, "--"+key, value)
		}
	}
	if d.on("verbose") {
		args = append(args, "--verbose")
	}
	if d.on("errors") {
		args = append(args, "--standard-errors")
	}
	return args
}

func drawProblem(d *drawing, command Command) error {
	const answered, badInput = 0, 2 // the command's exit codes
	args, files := d.solveArguments(), map[string][]byte{}
	maps.Copy(files, d.files)
	if d.Want == WantFiles {
		delete(files, pictureFile)
		command(d.ctx, append(args, "--plot", pictureFile), files)
		d.scene.File = string(files[pictureFile])
		return nil
	}
	stdout, stderr, code := command(d.ctx, args, files)
	if code == badInput {
		return mistakeIn("text", "%s", strings.TrimSpace(strings.TrimPrefix(stderr, "optmath: ")))
	}
	// The verdict is the last paragraph of a report.
	stdout = strings.TrimRight(stdout, "\n")
	cut := strings.LastIndex(stdout, "\n\n") + 1
	c := Card{Name: "report", Title: "Report", Report: stdout[:cut], Notes: []Note{{strings.TrimSpace(stdout[cut:]), holdsIf(code == answered)}}}
	if stderr != "" {
		c.Notes = append(c.Notes, Note{Text: stderr})
	}
	d.scene.Cards, d.scene.Offers = []Card{c}, pictureFile
	d.command(args...)
	return nil
}
