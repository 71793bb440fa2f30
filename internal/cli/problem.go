package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/catalog"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/report"
)

// problemFlags is how a formula command is told its problem. The command sets
// the first five fields.
type problemFlags struct {
	fallback    string // the example to run if no problem is given
	point       string // the name of the point's flag: "x0" or "x"
	constrained bool   // whether there is --st
	maximizes   bool   // whether there is --maximize
	statesSense bool   // whether a text with no min or max is constraints alone

	flags       *pflag.FlagSet
	start       []string
	constraints []string
	lets        []string
	dataPath    string
	format      tableFlags
	maximize    bool
	example     string
	dim         int
}

// problem is a problem to minimize: for a maximum, its Objective is negated.
type problem struct {
	*formula.Problem
	start    []float64
	maximize bool

	typed     *formula.Expr // the objective in the user's own sense
	convex    func() bool
	files     *problemFiles
	example   string // its name, if it is one
	pointFlag string
	verbose   bool

	// What was reported: the point, and for a constrained problem its solution.
	answer   []float64
	solution *constrained.Solution
}

func (f *problemFlags) register(cmd *cobra.Command) {
	f.flags = cmd.Flags()
	f.flags.StringArrayVar(&f.start, f.point, nil, "the `point`: 1,2 in the variables' natural order, y=2,x=1 by name, or one number for all (default zeros)")
	if f.constrained {
		f.flags.StringArrayVar(&f.constraints, "st", nil, "a `constraint` with <=, >= or =, or @FILE with one a line; repeat for more")
	}
	if f.maximizes {
		f.flags.BoolVar(&f.maximize, "maximize", false, "maximize the formula")
	}
	f.flags.StringArrayVar(&f.lets, "let", nil, "define or override a `constant`, as in N=500 or A=@A.csv; repeat for more")
	f.flags.StringVar(&f.dataPath, "data", "", "a table `file` whose columns the formula may name")
	known := slices.Sorted(maps.Keys(examples))
	f.flags.StringVar(&f.example, "example", "", "use the textbook problem of this `name`: "+strings.Join(known, ", "))
	f.flags.IntVar(&f.dim, "dim", 0, "the number of variables, for an example that scales")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("example", cobra.FixedCompletions(known, cobra.ShellCompDirectiveNoFileComp)))
	// The flags that describe a file are the same everywhere, and only solve lists them.
	format := &cobra.Command{}
	f.format.registerFormat(format)
	format.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden = !f.statesSense; flag.Name != "index-shift" {
			f.flags.AddFlag(flag)
		}
	})
}

// load returns the problem that the operands and flags describe.
func (f *problemFlags) load(inv *invocation, args []string) (*problem, error) {
	name, texts, err := f.choose(inv.ctx, args)
	if err != nil {
		return nil, err
	}
	p := &problem{files: &problemFiles{inv: inv, options: f.format.options}, example: name, pointFlag: "--" + f.point, verbose: inv.verbose}
	if len(args) > 0 && strings.HasPrefix(args[0], "@") {
		p.files.folder = filepath.Dir(args[0][1:])
	}
	options, err := f.options(p.files)
	if err != nil {
		return nil, err
	}
	if options.Formula = !f.statesSense || f.maximize || name != ""; options.Constraints == nil {
		options.Constraints = texts.constraints
	}
	parsed, err := formula.Read(texts.objective, options)
	switch {
	case err != nil:
		return nil, err
	case len(parsed.Variables) == 0:
		return nil, errors.New("the formula has no variables")
	case len(parsed.Constraints) > 0 && !f.constrained && name != "":
		return nil, fmt.Errorf("the example %s has a constraint: use minimize, kkt or dual", name)
	case len(parsed.Constraints) > 0 && !f.constrained:
		return nil, errors.New("the problem has constraints: use solve, minimize, kkt or dual")
	case parsed.Maximize && !f.maximizes && f.point == "x0":
		return nil, errors.New("this command only minimizes: write min and negate the formula")
	}
	p.adopt(parsed)
	return p, f.chooseStart(inv, p, texts.start)
}

// options reads what --st, --let and --data give the text.
func (f *problemFlags) options(files *problemFiles) (o *formula.Options, err error) {
	o = &formula.Options{Files: files, Maximize: f.maximize, MaxMemory: int64(files.inv.maxMemory)}
	if o.Constraints, err = f.readConstraints(files.inv.ctx); err != nil {
		return nil, err
	}
	if o.Let, err = files.constants(f.lets); err == nil && f.dataPath != "" {
		o.Data, err = files.data(strings.TrimPrefix(f.dataPath, "@"))
	}
	return o, err
}

func (p *problem) adopt(parsed *formula.Problem) {
	p.Problem, p.maximize, p.typed, p.convex = parsed, parsed.Maximize, parsed.Objective, sync.OnceValue(parsed.ConvexWithinBounds)
	if p.maximize {
		p.typed = parsed.Objective.Negate()
	}
}

// chooseStart takes the point from its flag, or else from an example or the text. A solver's
// start is moved into the domain, as far as it was not given.
func (f *problemFlags) chooseStart(inv *invocation, p *problem, usual []float64) error {
	if f.start == nil && len(usual) == len(p.Variables) {
		p.start = slices.Clone(usual)
		return p.checkStart()
	}
	if f.start != nil {
		if err := p.SetStart(startText(f.start)); err != nil {
			return fmt.Errorf("%s: %w", p.pointFlag, err)
		}
	}
	if f.point == "x0" {
		p.FindStart(inv.ctx)
	}
	p.start = p.Start
	return p.checkStart()
}

// startText joins the uses of the flag, and takes plain numbers as in "(1, 2)" or "[1 2]" too.
func startText(given []string) string {
	parts := slices.Clone(given)
	for i, text := range given {
		if numbers := (vector{}); numbers.Set(text) == nil {
			parts[i] = strings.ReplaceAll(strings.Trim(fmt.Sprint([]float64(numbers)), "[]"), " ", ",")
		}
	}
	return strings.Join(parts, ",")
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
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" || strings.TrimSpace(line)[0] == '#' })
		if len(lines) == 0 {
			return nil, fmt.Errorf("--st %q is empty: expected a constraint with <=, >= or =", given)
		}
		constraints = append(constraints, lines...)
	}
	return constraints, nil
}

// checkStart leaves the domain of a constrained problem to its solver, which
// may first move the start within the bounds.
func (p *problem) checkStart() error {
	if len(p.Constraints) > 0 {
		return nil
	}
	gradient := make([]float64, len(p.start))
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
