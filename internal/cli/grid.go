package cli

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// axis is a flag whose list of values is one side of a grid.
type axis struct {
	name, title, usage string
	// values holds the default until the flag is given.
	values []float64
	// penalty says that a larger value gives a simpler model, and that 0 is allowed.
	penalty bool
	// mayBeInfinite allows inf.
	mayBeInfinite bool
	// word may stand in place of the list, as in --lasso path. The command then
	// sees wordGiven, and fills in the values before it chooses.
	word             string
	given, wordGiven bool
}

// addAxis adds a flag to the grid. The last one varies fastest.
func (t *trainingFlags) addAxis(cmd *cobra.Command, a axis) *axis {
	a.title = cmp.Or(a.title, a.name)
	cmd.Flags().Var(&a, a.name, a.usage+"; of several, --cv chooses")
	t.axes = append(t.axes, &a)
	return &a
}

func (a *axis) Set(text string) error {
	if !a.given {
		a.values, a.given = nil, true
	}
	for part := range strings.SplitSeq(strings.Trim(text, " ()[]"), ",") {
		switch word := strings.ToLower(strings.TrimSpace(part)); {
		case a.word != "" && word == a.word:
			a.wordGiven = true
		case a.mayBeInfinite && slices.Contains([]string{"inf", "+inf", "infinity", "∞"}, word):
			a.values = append(a.values, math.Inf(1))
		default:
			if err := (*vector)(&a.values).Set(part); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *axis) Type() string { return "numbers" }

func (a *axis) String() string {
	if len(a.values) == 1 && a.values[0] == 0 {
		return ""
	}
	return (*vector)(&a.values).String()
}

func (a *axis) check() error {
	if a.wordGiven && len(a.values) > 0 {
		return fmt.Errorf("--%s takes either %s or numbers", a.name, a.word)
	}
	for _, v := range a.values {
		if a.penalty && v < 0 {
			return fmt.Errorf("--%s must not be negative, got %g", a.name, v)
		} else if !a.penalty && a.given && v <= 0 {
			return fmt.Errorf("--%s must be positive, got %g", a.name, v)
		}
	}
	return nil
}

// simplestFirst returns the distinct values, from the one that restrains the model most.
func (a *axis) simplestFirst() []float64 {
	values := slices.Compact(slices.Sorted(slices.Values(a.values)))
	if a.penalty {
		slices.Reverse(values)
	}
	return values
}

// gridPoint holds a value for each axis, by its name. An axis with no values has 0.
type gridPoint map[string]float64

// grid returns every combination of the axes' values, from the simplest model on.
func (t *trainingFlags) grid() []gridPoint {
	points := []gridPoint{{}}
	for _, a := range t.axes {
		if len(a.values) == 0 {
			continue
		}
		var longer []gridPoint
		for _, point := range points {
			for _, v := range a.simplestFirst() {
				next := maps.Clone(point)
				next[a.name], longer = v, append(longer, next)
			}
		}
		points = longer
	}
	return points
}

// asTyped compares two points by the order in which their values were given.
func (t *trainingFlags) asTyped(p, q gridPoint) (order int) {
	for _, a := range t.axes {
		order = cmp.Or(order, slices.Index(a.values, p[a.name])-slices.Index(a.values, q[a.name]))
	}
	return order
}
