package cli

import (
	"fmt"
	"strings"
)

// The examples that commands fall back on.
const (
	exampleSquare     = "square"
	exampleQuartic    = "quartic"
	exampleRosenbrock = "rosenbrock"
	exampleBound      = "bound"
)

// example is a textbook problem with its usual start.
type example struct {
	objective   string
	constraints []string
	start       []float64
	// terms, if the example scales, are repeated in turn for --dim, and so is the
	// start. In each, %[1]d numbers its own variable and %[2]d the one before.
	terms []string
}

var examples = map[string]example{
	exampleSquare:  {objective: "x^2", start: []float64{2}, terms: []string{"x%[1]d^2"}},
	exampleQuartic: {objective: "x^4", start: []float64{2}, terms: []string{"x%[1]d^4"}},
	exampleBound:   {objective: "x^2", constraints: []string{"x >= 1"}, start: []float64{1}},
	exampleRosenbrock: {
		objective: "100(y-x^2)^2 + (1-x)^2", start: []float64{-1.2, 1},
		terms: []string{"(1-x%[1]d)^2", "100(x%[1]d-x%[2]d^2)^2"},
	},
	"beale":      {objective: "(1.5-x+xy)^2 + (2.25-x+xy^2)^2 + (2.625-x+xy^3)^2", start: []float64{1, 1}},
	"himmelblau": {objective: "(x^2+y-11)^2 + (x+y^2-7)^2", start: []float64{0, 0}},
	"valley":     {objective: "½(20x^2 + y^2)", start: []float64{3, 2.5}},
	"bowl":       {objective: "0.1x^2 + 2y^2", start: []float64{-5, -2}},
	"saddle":     {objective: "x^2 - y^2", start: []float64{-1.5, 0.001}},
}

// mostDimensions keeps every scaled example within the length limit of a formula.
const mostDimensions = 50_000

// scaled returns the example in dim variables.
func (e example) scaled(name string, dim int) (example, error) {
	switch {
	case dim == len(e.start):
		return e, nil
	case e.terms == nil:
		return e, fmt.Errorf("--dim: the example %s does not scale; square, quartic and rosenbrock do", name)
	case dim < len(e.start) || dim > mostDimensions:
		return e, fmt.Errorf("--dim must be from %d to %d for %s, got %d", len(e.start), mostDimensions, name, dim)
	}
	terms, start := make([]string, dim), make([]float64, dim)
	for i := range dim {
		terms[i], start[i] = fmt.Sprintf(e.terms[i%len(e.terms)], i+1, i), e.start[i%len(e.start)]
	}
	return example{objective: strings.Join(terms, "+"), start: start}, nil
}
