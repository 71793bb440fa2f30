package playground

import (
	"regexp"
	"strings"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/report"
)

// Scene is what the page shows. cmd/playground/web/scene.d.ts has the same types.
type Scene struct {
	// State is the request's, with its gaps filled.
	State    State     `json:"state"`
	Controls []Control `json:"controls,omitempty"`
	Mistake  *Mistake  `json:"mistake,omitempty"`
	// Understood is the problem as it was read.
	Understood string    `json:"understood,omitempty"`
	Panels     []*Panel  `json:"panels,omitempty"`
	Timeline   *Timeline `json:"timeline,omitempty"`
	Cards      []Card    `json:"cards,omitempty"`
	// Commands give the same numbers in a terminal.
	Commands []string `json:"commands,omitempty"`
	// Offers names the file that WantFiles would give, and File is its text.
	Offers string `json:"offers,omitempty"`
	File   string `json:"file,omitempty"`
}

// Mistake is bad input, with the key of the control that holds it, if that is known.
type Mistake struct {
	Key   string `json:"key"`
	Text  string `json:"text"`
	Caret string `json:"caret"`
}

// Control edits one key of the state.
type Control struct {
	// Kind is examples, formula, editor, text, slider, menu, choice, chips, toggle, button or file.
	Kind  string `json:"kind"`
	Key   string `json:"key"`
	Label string `json:"label"`
	Value string `json:"value"`
	Help  string `json:"help,omitempty"`
	// Group is "problem" for what comes before the picture on a phone.
	Group   string   `json:"group,omitempty"`
	Options []Option `json:"options,omitempty"`
	Range   *Range   `json:"range,omitempty"`
	// Sets holds what else changes when this control does.
	Sets State `json:"sets,omitempty"`
}

// Option is one entry of a menu, a choice or a row of chips.
type Option struct {
	Value string `json:"value"`
	Label string `json:"label"`
	Style string `json:"style,omitempty"`
	Sets  State  `json:"sets,omitempty"`
}

// Range is the reach of a slider. Without a Step, its scale is logarithmic, and
// then Zero says that its low end means 0.
type Range struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	Step float64 `json:"step"`
	Zero bool    `json:"zero"`
}

func slider(key, label string, r Range) Control {
	return Control{Kind: "slider", Key: key, Label: label, Range: &r}
}

// options takes each value, and then its label.
func options(pairs ...string) (all []Option) {
	for i := 0; i < len(pairs); i += 2 {
		all = append(all, Option{Value: pairs[i], Label: pairs[i+1]})
	}
	return all
}

// Timeline lets the user play the steps from 0 to Last. The key "step" holds the
// one that is shown, and is empty for the last.
type Timeline struct {
	Last int `json:"last"`
	// Sets, if it is not nil, holds what else changes at each step.
	Sets []State `json:"sets,omitempty"`
}

// Card is a box of results.
type Card struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// Beside puts the card next to the main picture, and not below it.
	Beside bool       `json:"beside,omitempty"`
	Head   []string   `json:"head,omitempty"`
	Rows   [][]string `json:"rows,omitempty"`
	// Styles has one for each row, or is nil: a series, "holds" or "fails".
	Styles []string `json:"styles,omitempty"`
	// Timed says that row k belongs to step k.
	Timed bool `json:"timed,omitempty"`
	// Report is text whose spaces matter.
	Report string `json:"report,omitempty"`
	Notes  []Note `json:"notes,omitempty"`
}

// Note is a sentence under a card's table.
type Note struct {
	Text  string `json:"text"`
	Style string `json:"style,omitempty"`
}

func (c *Card) row(style string, cells ...string) {
	c.Rows, c.Styles = append(c.Rows, cells), append(c.Styles, style)
}

func (c *Card) note(style, clause string) {
	c.Notes = append(c.Notes, Note{report.Sentence(withoutFields(report.Line(clause))), style})
}

// verdict adds a solver's own words.
func (c *Card) verdict(outcome optmath.Outcome) {
	c.note(holdsIf(outcome.Err() == nil), outcome.Message)
}

// verdictOf is verdict for one of several methods.
func (c *Card) verdictOf(method string, outcome optmath.Outcome) {
	c.note(holdsIf(outcome.Err() == nil), "by "+method+": "+outcome.Message)
}

func holdsIf(good bool) string {
	if good {
		return "holds"
	}
	return "fails"
}

func statusOf(outcome optmath.Outcome) string {
	return strings.ReplaceAll(string(outcome.Status), "_", " ")
}

var plainWord = regexp.MustCompile(`^[\w.,:=+/-]+$`)

// command adds a command line. Double quotes suit every shell, but only single ones
// keep all characters as they are.
func (d *drawing) command(args ...string) {
	line := "optmath"
	for _, arg := range args {
		switch {
		case plainWord.MatchString(arg):
			line += " " + arg
		case !strings.ContainsAny(arg, "\"$`\\!\n"):
			line += ` "` + arg + `"`
		default:
			line += " '" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	d.scene.Commands = append(d.scene.Commands, line)
}

// operand keeps a user's text from being taken for a flag or a file's name.
func operand(text string) string {
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "-") || strings.HasPrefix(text, "@") {
		return " " + text
	}
	return text
}
