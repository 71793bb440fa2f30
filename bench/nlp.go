package main

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
)

func init() {
	for _, name := range []string{"chain", "film", "oscillator", "rocket", "transport", "valleys"} {
		rows = append(rows,
			row{work: "Sparse nonlinear program", size: name, target: 2, prepare: func(l *lab) (contest, error) { return largeProgram(l, name) }},
			row{work: "Sparse nonlinear program, from text", size: name, target: 5, prepare: func(l *lab) (contest, error) { return largeText(l, name) }})
	}
	rows = append(rows,
		row{work: "CUTEst, nonlinear and constrained", size: "51 to 200 variables", target: 3, prepareSet: cutest(51, 200)},
		row{work: "CUTEst, nonlinear and constrained", size: "over 200 variables", target: 3, prepareSet: cutest(201, math.MaxInt)})
}

// solving times a typed problem. Reading it and finding its patterns are left out, as CasADi's set-up is.
func solving(typed *formula.Problem, start []float64) contender {
	problem := constrained.FromFormula(typed)
	return inGo("optmath", func() ([]float64, error) {
		solution, err := constrained.Solve(context.Background(), problem, start, nil)
		if err != nil {
			return nil, err
		}
		return []float64{solution.F}, nil
	})
}

func largeProgram(l *lab, name string) (contest, error) {
	path, err := l.dataFile("large/" + name + ".opt")
	if err != nil {
		return contest{}, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return contest{}, err
	}
	typed, err := formula.Read(string(text), nil)
	if err != nil {
		return contest{}, err
	}
	peer := l.python("Ipopt", "nlp.large", inputs{"name": name, "with_setup": false})
	return contest{ours: solving(typed, typed.Start), peers: []contender{peer}, agree: within(1e-7)}, nil
}

// largeText times the whole command, and measures its memory.
func largeText(l *lab, name string) (contest, error) {
	path, err := l.dataFile("large/" + name + ".opt")
	if err != nil {
		return contest{}, err
	}
	optmath, err := l.optmath()
	ours := command("optmath", []string{optmath, "solve", "@" + path}, func(stdout []byte) ([]float64, error) {
		_, after, _ := strings.Cut(string(stdout), ", f = ")
		var f float64
		_, err := fmt.Sscan(after, &f)
		if name == "rocket" { // it maximizes
			f = -f
		}
		return []float64{f}, err
	})
	peer := l.python("CasADi and Ipopt", "nlp.large", inputs{"name": name, "with_setup": true})
	return contest{ours: ours, peers: []contender{peer}, agree: within(1e-5), memoryLimit: 300e6, memoryRule: "300 MB"}, err
}

// cutestCase is a command line whose --x0 is the start of the problem in cutest/NAME.f and NAME.st.
type cutestCase struct {
	Name string
	Args []string
}

// cutest times the problems with so many variables, a nonlinear term and a constraint. Each side may find
// its own local minimum. The list of starts is kept beside the data.
func cutest(fewest, most int) func(*lab) iter.Seq2[contest, error] {
	return func(l *lab) iter.Seq2[contest, error] {
		return func(yield func(contest, error) bool) {
			var list struct{ Cases []cutestCase }
			if err := l.readJSON("../cases/open/cutest.json", &list); err != nil {
				yield(contest{}, err)
				return
			}
			for _, c := range list.Cases {
				start := strings.Split(c.Args[slices.Index(c.Args, "--x0")+1], ",")
				if len(start) < fewest || len(start) > most || !slices.Contains(c.Args, "--st") {
					continue
				}
				if found, err := c.contest(l, start); (err != nil || found.peers != nil) && !yield(found, err) {
					return
				}
			}
		}
	}
}

func (l *lab) readJSON(name string, into any) error {
	path, err := l.dataFile(name)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// contest has no peers if the problem is a linear program.
func (c cutestCase) contest(l *lab, entries []string) (contest, error) {
	var texts [2]string
	for k, extension := range []string{".f", ".st"} {
		text, err := os.ReadFile(l.data + "/cutest/" + c.Name + extension)
		if err != nil {
			return contest{}, err
		}
		texts[k] = strings.TrimSpace(string(text))
	}
	constraints := strings.Split(texts[1], "\n")
	typed, err := formula.ParseProblem(texts[0], constraints...)
	if err != nil || typed.Objective.Affine() && !slices.ContainsFunc(typed.Constraints, func(c formula.Constraint) bool { return !c.G.Affine() }) {
		return contest{}, err
	}
	start := make([]float64, len(entries))
	for j, entry := range entries {
		if start[j], err = strconv.ParseFloat(entry, 64); err != nil {
			return contest{}, err
		}
	}
	peer := l.python("Ipopt", "nlp.typed", inputs{"objective": texts[0], "constraints": constraints, "variables": typed.Variables, "start": start})
	return contest{name: c.Name, ours: solving(typed, start), peers: []contender{peer}, agree: func(_, _ []float64) error { return nil }}, nil
}
