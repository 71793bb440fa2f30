package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/catalog"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/report"
)

// problemFlags is how a formula command is told its problem. The command sets
// the first four fields.
type problemFlags struct {
	fallback    string // the example to run if no problem is given
	point       string // the name of the point's flag: "x0" or "x"
	constrained bool   // whether there is --st
	maximizes   bool   // whether there is --maximize

	flags       *pflag.FlagSet
	start       vector
	constraints []string
	maximize    bool
	example     string
	dim         int
}

// problem is a problem to minimize: under --maximize, its Objective is negated.
type problem struct {
	*formula.Problem
	start    []float64
	maximize bool

	typed     *formula.Expr // the objective in the user's own sense
	example   string        // its name, if it is one
	pointFlag string
	verbose   bool
}

func (f *problemFlags) register(cmd *cobra.Command) {
	f.flags = cmd.Flags()
	f.flags.Var(&f.start, f.point, "the point, such as 1,2, with the variables in natural order (default zeros)")
	if f.constrained {
		f.flags.StringArrayVar(&f.constraints, "st", nil, "a `constraint` with <=, >= or =, or @FILE with one a line; repeat for more")
	}
	if f.maximizes {
		f.flags.BoolVar(&f.maximize, "maximize", false, "maximize the formula")
	}
	known := slices.Sorted(maps.Keys(examples))
	f.flags.StringVar(&f.example, "example", "", "use the textbook problem of this `name`: "+strings.Join(known, ", "))
	f.flags.IntVar(&f.dim, "dim", 0, "the number of variables, for an example that scales")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("example", cobra.FixedCompletions(known, cobra.ShellCompDirectiveNoFileComp)))
}

// load returns the problem that the operands and flags describe.
func (f *problemFlags) load(ctx context.Context, args []string) (*problem, error) {
	name, texts, err := f.choose(ctx, args)
	if err != nil {
		return nil, err
	}
	if f.constraints != nil {
		if texts.constraints, err = f.readConstraints(ctx); err != nil {
			return nil, err
		}
	} else if texts.constraints != nil && !f.constrained {
		return nil, fmt.Errorf("the example %s has a constraint: use minimize, kkt or dual", name)
	}
	parsed, err := formula.ParseProblem(texts.objective, texts.constraints...)
	if err != nil {
		return nil, err
	}
	if len(parsed.Variables) == 0 {
		return nil, errors.New("the formula has no variables")
	}

	p := &problem{Problem: parsed, start: f.start, maximize: f.maximize, typed: parsed.Objective, example: name, pointFlag: "--" + f.point}
	p.verbose, _ = f.flags.GetBool("verbose")
	if p.maximize {
		p.Objective = p.typed.Negate()
	}
	if p.start == nil {
		p.start = make([]float64, len(p.Variables))
		if len(texts.start) == len(p.start) {
			copy(p.start, texts.start)
		}
	}
	return p, p.checkStart()
}

// choose returns the typed formula, or else an example with its name.
func (f *problemFlags) choose(ctx context.Context, args []string) (name string, texts example, err error) {
	scales := f.flags.Changed("dim")
	if len(args) > 0 {
		if f.example != "" || scales {
			return "", texts, errors.New("give either a formula or --example and --dim, not both")
		}
		texts.objective, err = readFormula(ctx, args[0])
		return "", texts, err
	}
	if f.constraints != nil && f.example == "" {
		return "", texts, errors.New(`--st needs an objective: give a formula, such as "0" for any feasible point, or --example`)
	}
	name = strings.ToLower(cmp.Or(f.example, f.fallback))
	if texts, err = catalog.LookUp("example", name, examples); err == nil && scales {
		texts, err = texts.scaled(name, f.dim)
	}
	return name, texts, err
}

func (f *problemFlags) readConstraints(ctx context.Context) ([]string, error) {
	var constraints []string
	for _, given := range f.constraints {
		text, err := readFormula(ctx, given)
		if err != nil {
			return nil, fmt.Errorf("--st: %w", err)
		}
		lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
		if len(lines) == 0 {
			return nil, fmt.Errorf("--st %q is empty: expected a constraint with <=, >= or =", given)
		}
		constraints = append(constraints, lines...)
	}
	return constraints, nil
}

// readFormula returns its argument, or for @FILE the text of that file.
func readFormula(ctx context.Context, argument string) (string, error) {
	path, isFile := strings.CutPrefix(argument, "@")
	if !isFile {
		return argument, nil
	}
	return readFile(ctx, path, func(r io.Reader) (string, error) {
		decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
		text, err := io.ReadAll(io.LimitReader(decoded, formula.MaxLength))
		if len(text) == formula.MaxLength {
			return "", errors.New("it is too long: a formula must be under 1 MB")
		}
		return string(text), err
	})
}

// checkStart leaves the domain of a constrained problem to its solver, which
// may first move the start within the bounds.
func (p *problem) checkStart() error {
	n := len(p.Variables)
	if len(p.start) != n {
		return fmt.Errorf("%s has %s, but expected %d: one for each variable (%s)",
			p.pointFlag, report.Count(len(p.start), "number"), n, list(n, func(i int) string { return p.Variables[i] }))
	}
	if len(p.Constraints) > 0 {
		return nil
	}
	gradient := make([]float64, n)
	if value := p.typed.Function().FuncGrad(gradient, p.start); !check.Finite(value) {
		return p.refuseStart(fmt.Errorf("the formula is not finite, but %s, at the given point", report.Number(value)))
	}
	if i := slices.IndexFunc(gradient, func(slope float64) bool { return !check.Finite(slope) }); i >= 0 {
		return p.refuseStart(fmt.Errorf("the formula's slope in %s is not finite at the given point", p.Variables[i]))
	}
	return nil
}

// blameStart adds the point and its flag to a solver's refusal of that point.
func (p *problem) blameStart(err error) error {
	if errors.Is(err, constrained.ErrOutsideDomain) {
		return p.refuseStart(err)
	}
	return err
}

func (p *problem) refuseStart(reason error) error {
	return fmt.Errorf("%w (%s): give another point with %s", reason, p.describePoint(p.start), p.pointFlag)
}

// sign turns the minimized objective, and its derivatives, into the user's own.
func (p *problem) sign() float64 {
	if p.maximize {
		return -1
	}
	return 1
}

// inUserSense is sign times a value, but never −0.
func (p *problem) inUserSense(value float64) float64 { return p.sign()*value + 0 }

func (p *problem) allInUserSense(values []float64) []float64 {
	signed := make([]float64, len(values))
	for i, value := range values {
		signed[i] = p.inUserSense(value)
	}
	return signed
}
