package firstorder

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"

	"github.com/optmath/optmath/internal/check"
)

// stateVersion is the version of the saved format.
const stateVersion = 1

// Stateful is a rule whose run can be saved and resumed.
type Stateful interface {
	Rule
	Memory() Memory
}

// Memory points to all that a rule carries from one step to the next. Before
// the first step the numbers are 0 and the vectors nil.
type Memory struct {
	// Rule names the rule, so that no other takes its state.
	Rule string
	// Steps counts the updates so far. It must not be nil.
	Steps *int
	// Vectors have one entry for each parameter.
	Vectors map[string]*[]float64
	Scalars map[string]*float64
}

func (m Memory) forget() {
	*m.Steps = 0
	for _, vector := range m.Vectors {
		*vector = nil
	}
	for _, scalar := range m.Scalars {
		*scalar = 0
	}
}

// State is a copy of a run: its parameters and its rule's memory. It holds no
// options, so a resumed run is set up as the first one was.
type State struct {
	Version int                  `json:"version"`
	Rule    string               `json:"rule"`
	Steps   int                  `json:"steps"`
	X       []float64            `json:"x"`
	Vectors map[string][]float64 `json:"vectors,omitempty"`
	Scalars map[string]float64   `json:"scalars,omitempty"`
	// Training is present in a state from [Train].
	Training *Progress `json:"training,omitempty"`
}

// Capture copies the state of a rule that has reached x.
func Capture(rule Stateful, x []float64) *State {
	memory := rule.Memory()
	s := &State{
		Version: stateVersion, Rule: memory.Rule, Steps: *memory.Steps, X: slices.Clone(x),
		Vectors: map[string][]float64{}, Scalars: map[string]float64{},
	}
	for name, vector := range memory.Vectors {
		s.Vectors[name] = make([]float64, len(x))
		copy(s.Vectors[name], *vector)
	}
	for name, scalar := range memory.Scalars {
		s.Scalars[name] = *scalar
	}
	return s
}

// Restore puts the state back into a rule and x. It refuses a state of another
// rule or size, and then changes neither.
func (s *State) Restore(rule Stateful, x []float64) error {
	memory := rule.Memory()
	if err := cmp.Or(s.validate(), s.fits(memory, len(x))); err != nil {
		return err
	}
	copy(x, s.X)
	*memory.Steps = s.Steps
	for name, vector := range memory.Vectors {
		*vector = slices.Clone(s.Vectors[name])
	}
	for name, scalar := range memory.Scalars {
		*scalar = s.Scalars[name]
	}
	return nil
}

func (s *State) fits(memory Memory, n int) error {
	saved, needed := keys(s.Vectors, s.Scalars), keys(memory.Vectors, memory.Scalars)
	switch {
	case s.Rule != memory.Rule:
		return check.BadInput("the state belongs to the rule %q, not to %q", s.Rule, memory.Rule)
	case len(s.X) != n:
		return check.BadInput("the state has %d parameters, but %d are expected", len(s.X), n)
	case !slices.Equal(saved, needed):
		return check.BadInput("the state holds %q, but %s with these options needs %q", saved, memory.Rule, needed)
	}
	return nil
}

func keys[V, S any](vectors map[string]V, scalars map[string]S) []string {
	return append(slices.Sorted(maps.Keys(vectors)), slices.Sorted(maps.Keys(scalars))...)
}

func (s *State) validate() error {
	switch {
	case s.Version != stateVersion:
		return check.BadInput("the state has format version %d, but only version %d can be read", s.Version, stateVersion)
	case s.Rule == "" || len(s.X) == 0:
		return check.BadInput("the state has no rule or no parameters")
	case s.Steps < 0:
		return check.BadInput("the state's count of steps is missing or negative")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Vectors)) {
		if err := check.Vector(fmt.Sprintf("the state's %q", name), s.Vectors[name], len(s.X)); err != nil {
			return err
		}
	}
	if s.Training != nil && s.Training.Best != nil {
		if err := check.Vector("the state's best", s.Training.Best, len(s.X)); err != nil {
			return err
		}
	}
	return check.Vector("the state's x", s.X, len(s.X))
}

// Save writes the state as JSON, whose numbers read back exactly.
func (s *State) Save(w io.Writer) error {
	if err := s.validate(); err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(s)
}

// nullValue finds what encoding/json would silently read as 0.
var nullValue = regexp.MustCompile(`[:,\[]\s*null\s*[,\]}]`)

// LoadState reads what [State.Save] wrote.
func LoadState(r io.Reader) (*State, error) {
	var text bytes.Buffer
	s := &State{Steps: -1} // which stays if the count is missing
	decoder := json.NewDecoder(io.TeeReader(r, &text))
	if err := decoder.Decode(s); err != nil {
		return nil, check.BadInput("not a saved state: %w", err)
	}
	// The plain search is far quicker, and nearly always settles it.
	if own := text.Bytes()[:decoder.InputOffset()]; bytes.Contains(own, []byte("null")) && nullValue.Match(own) {
		return nil, check.BadInput("the state has null in place of a value")
	}
	if err := s.validate(); err != nil {
		return nil, err
	}
	return s, nil
}
