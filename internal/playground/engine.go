// Package playground works out all that the page in cmd/playground shows. The page
// sends its state, and gets back a scene: controls, marks to draw, tables and words.
package playground

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/optmath/optmath/internal/catalog"
	"github.com/optmath/optmath/internal/report"
)

// Request is one question from the page.
type Request struct {
	Want  Want  `json:"want"`
	State State `json:"state"`
	// Moved is the key that the user changed last, and Dragged says that it was by
	// hand, and so only roughly.
	Moved   string `json:"moved"`
	Dragged bool   `json:"dragged"`
	// Backdrops are the keys of those that the page has, and needs no more.
	Backdrops []string `json:"backdrops"`
	// Files, if it is not nil, replaces the files that the user has given.
	Files map[string][]byte `json:"files"`
}

// Want says how much of a scene is asked for.
type Want string

// A form takes no time, whatever the state. Files are what is too slow to make at
// every move: the command's picture, or the table of the points.
const (
	WantForm  Want = "form"
	WantScene Want = "scene"
	WantFiles Want = "files"
)

// Engine answers requests, one at a time.
type Engine struct {
	views map[string]*View
	files map[string][]byte
	kept  map[string]memo
}

// NewEngine returns an engine for some of the views. A program holds the solvers of those alone.
func NewEngine(views ...*View) *Engine {
	e := &Engine{views: map[string]*View{}}
	for _, v := range views {
		e.views[v.name] = v
	}
	return e
}

// View is one tab of the page.
type View struct {
	name     string
	defaults State
	examples []example
	// subject is the key whose change turns an example into the user's own problem.
	subject  string
	controls func(d *drawing) []Control
	draw     func(d *drawing) error
}

// drawing is a request with the scene that is being made for it.
type drawing struct {
	*Engine
	Request
	ctx   context.Context
	view  *View
	scene *Scene
	// invalid is the first value of the state that could not be read.
	invalid error
}

// Serve answers each request in a stream of JSON with a line of JSON, until the stream ends.
func (e *Engine) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	requests, scenes := json.NewDecoder(in), json.NewEncoder(out)
	for {
		var r Request
		if err := requests.Decode(&r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := scenes.Encode(e.Answer(ctx, r)); err != nil {
			return err
		}
	}
}

// Answer returns the scene of a request. After a mistake it has controls, but no picture.
func (e *Engine) Answer(ctx context.Context, r Request) *Scene {
	if r.Files != nil {
		e.files, e.kept = r.Files, nil
	}
	v, err := catalog.LookUp("view", r.State["view"], e.views)
	if err != nil {
		return &Scene{State: r.State, Mistake: &Mistake{Text: report.Sentence(err.Error())}}
	}
	r.State = v.complete(r.State)
	d := &drawing{Engine: e, Request: r, ctx: ctx, view: v, scene: &Scene{}}
	if r.Want != WantForm {
		if err := v.draw(d); err != nil {
			d.scene = &Scene{Mistake: mistakeOf(err)}
		}
	}
	d.scene.State = d.State
	d.scene.Controls = slices.Concat([]Control{v.menu(d.State)}, v.controls(d), d.scene.Controls)
	for i, c := range d.scene.Controls {
		d.scene.Controls[i].Value = d.State[c.Key]
	}
	return d.scene
}

// example is an entry of a view's menu.
type example struct {
	name, title, lesson string
	state               State
}

// complete fills in what a state leaves out, from its example or else the view's first.
func (v *View) complete(given State) State {
	chosen := v.examples[max(0, slices.IndexFunc(v.examples, func(e example) bool { return e.name == given["example"] }))]
	s := maps.Clone(v.defaults)
	maps.Copy(s, chosen.state)
	if subject, has := given[v.subject]; has && subject != s[v.subject] {
		s["frame"] = ""
	}
	for key := range s {
		if value, has := given[key]; has {
			s[key] = report.Lines(value) // so that nothing in a link can control a terminal
		}
	}
	s["view"], s["example"] = given["view"], chosen.name
	return s
}

// menu lists the examples. It shows one as chosen while its subject is untouched.
func (v *View) menu(s State) Control {
	c := Control{Kind: "examples", Key: "example", Label: "Example", Group: "problem"}
	own := true
	for _, e := range v.examples {
		c.Options = append(c.Options, Option{Value: e.name, Label: e.title})
		if e.name == s["example"] && e.state[v.subject] == s[v.subject] {
			c.Help, own = e.lesson, false
		}
	}
	if own {
		c.Options = append(c.Options, Option{Label: "Your own"})
	}
	return c
}

// memo is a result with the inputs that it was worked out from.
type memo struct {
	inputs string
	value  any
}

// remember returns the last result of this name, if its inputs were the same.
func remember[T any](d *drawing, name string, work func() T, inputs ...any) T {
	key := fmt.Sprintf("%#v", inputs)
	if last, has := d.kept[name]; has && last.inputs == key {
		return last.value.(T)
	}
	if d.kept == nil {
		d.kept = map[string]memo{}
	}
	value := work()
	d.kept[name] = memo{key, value}
	return value
}
