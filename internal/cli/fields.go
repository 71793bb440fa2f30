package cli

import (
	"cmp"
	"regexp"
	"strings"
)

// flagsOfFields lists the flags that are not simply their field's name with
// hyphens, as --max-memory is for MaxMemory.
var flagsOfFields = map[string]string{
	"MaxEvaluations": "max-evals",
	"MaxIterations":  "max-iter",
	"Tolerance":      "tol",
}

var (
	fieldOrQuotation = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|\b(?:\w*Options|Settings)\.([A-Z]\w*)`)
	wordBreak        = regexp.MustCompile(`([a-z])([A-Z])`)
)

// inFlags rewords a message of the library, which names a field as in
// Options.MaxMemory or Settings.Tolerance, for the command line. Quoted text is
// the user's, and stays.
func inFlags(message string) string {
	return fieldOrQuotation.ReplaceAllStringFunc(message, func(match string) string {
		if match[0] == '"' {
			return match
		}
		_, field, _ := strings.Cut(match, ".")
		if flag := cmp.Or(flagsOfFields[field], strings.ToLower(wordBreak.ReplaceAllString(field, "$1-$2"))); isFlag(flag) {
			return "--" + flag
		}
		return match
	})
}

// isFlag reports whether any command has the flag.
func isFlag(name string) bool {
	for _, cmd := range commands() {
		if cmd.Flags().Lookup(name) != nil {
			return true
		}
	}
	return false
}
