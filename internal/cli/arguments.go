package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/optmath/optmath/internal/names"
)

// protectFormulas moves a command's operands behind "--", so that a formula
// such as -x^2 is not read as a flag. For this, -h is the only short flag.
func protectFormulas(root *cobra.Command, args []string) []string {
	cmd, _, err := root.Find(args[:min(1, len(args))])
	if err != nil || cmd == root {
		return args
	}
	var flags, operands []string
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			operands, i = append(operands, args[i+1:]...), len(args)
		case arg == "-h" || strings.HasPrefix(arg, "--"):
			flags = append(flags, arg)
			if takesValue(cmd.Flags().Lookup(arg[2:])) {
				if i++; i == len(args) || strings.HasPrefix(args[i], "--") && flagNamed(cmd, args[i]) != nil {
					return []string{args[0], arg} // cobra reports the missing value
				}
				flags = append(flags, args[i])
			}
		default:
			operands = append(operands, arg)
		}
	}
	return append(append(append(args[:1:1], flags...), "--"), operands...)
}

func takesValue(flag *pflag.Flag) bool { return flag != nil && flag.NoOptDefVal == "" }

// flagNamed returns the flag that arg names after dashes of any kind, or nil.
func flagNamed(cmd *cobra.Command, arg string) *pflag.Flag {
	undashed := strings.TrimLeft(arg, "-–—−")
	if undashed == arg {
		return nil
	}
	name, _, _ := strings.Cut(undashed, "=")
	return cmd.Flags().Lookup(name)
}

// noMistypedFlag refuses an operand such as -json, or the –lr of a word processor.
// Alone, -x0 has no value to take, and so is a formula.
func noMistypedFlag(cmd *cobra.Command, operands []string) error {
	for _, operand := range operands {
		flag := flagNamed(cmd, operand)
		if flag != nil && (!takesValue(flag) || len(operands) > 1 || strings.Contains(operand, "=")) {
			return fmt.Errorf("%s: a flag begins with two hyphens, as in --%s", operand, flag.Name)
		}
	}
	return nil
}

func atMostOneOperand(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return fmt.Errorf("%s takes one formula or file, but got %d: %q; put quotes around one that has spaces", cmd.Name(), len(args), args)
	}
	return nil
}

// explainFlagError rewords the flag parser's errors for people who do not know Go.
func explainFlagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		name := "--" + unknown.GetSpecifiedName()
		if !cmd.HasParent() {
			return fmt.Errorf("%s needs a command before it; optmath --help lists them", name)
		}
		var known []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
		if hint := names.Hint(name, known); hint != "" {
			return fmt.Errorf("unknown flag %q%s", name, hint)
		}
		return fmt.Errorf("unknown flag %q; %s --help lists its flags", name, cmd.CommandPath())
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && errors.Is(err, strconv.ErrSyntax) {
		flag, kind := invalid.GetFlag(), "a whole number in digits, such as 1000"
		switch {
		case !takesValue(flag):
			kind = "true or false"
		case strings.HasPrefix(flag.Value.Type(), "float"):
			kind = "a number, such as 0.5 or 1e-6"
		}
		return fmt.Errorf("--%s needs %s, got %q", flag.Name, kind, invalid.GetValue())
	}
	return err
}
