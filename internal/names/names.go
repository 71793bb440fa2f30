// Package names answers a mistyped name with the nearest known one.
package names

import (
	"fmt"
	"strings"
)

// Longer names are compared by their start, which keeps the cost bounded.
const longestCompared = 64

// Nearest returns the known name that the fewest edits turn name into,
// whatever its case. The first wins a tie. It returns "" if known is empty.
func Nearest(name string, known []string) string {
	nearest, fewest := "", 0
	for i, candidate := range known {
		if edits := editDistance(letters(name), letters(candidate)); i == 0 || edits < fewest {
			nearest, fewest = candidate, edits
		}
	}
	return nearest
}

// Unknown words the refusal of a name, as in `unknown method "adan": did you
// mean "adam"?`, and lists the known names if they are few.
func Unknown(kind, name string, known []string) error {
	const mostListed = 24
	if len(known) == 0 {
		return fmt.Errorf("unknown %s %q: there are none to choose from", kind, name)
	}
	choices := ""
	if len(known) > 1 && len(known) <= mostListed {
		choices = " (known: " + strings.Join(known, ", ") + ")"
	}
	return fmt.Errorf("unknown %s %q: did you mean %q?%s", kind, name, Nearest(name, known), choices)
}

func letters(name string) []rune {
	runes := []rune(strings.ToLower(name))
	return runes[:min(len(runes), longestCompared)]
}

// editDistance counts insertions, deletions and substitutions (Levenshtein).
func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			substitution := diagonal
			if a[i] != b[j] {
				substitution++
			}
			diagonal = row[j+1]
			row[j+1] = min(substitution, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
