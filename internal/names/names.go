// Package names answers a mistyped name with a known one that is near it.
package names

import (
	"fmt"
	"slices"
	"strings"
)

// Longer names are compared by their start, which keeps the cost bounded.
const longestCompared = 64

// Nearest returns the known name that the fewest edits turn name into, whatever
// its case, or "" if none is near. The first wins a tie.
func Nearest(name string, known []string) string {
	typed, nearest, fewest := letters(name), "", 0
	for _, candidate := range known {
		other := letters(candidate)
		if edits := editDistance(typed, other); isNear(typed, other, edits) && (nearest == "" || edits < fewest) {
			nearest, fewest = candidate, edits
		}
	}
	return nearest
}

// isNear holds for a slip in up to a third of the letters, and for a name that
// is the start of the other, as tol is of tolerance, or x of x0.
func isNear(a, b []rune, edits int) bool {
	const shortestAbbreviation = 3
	shorter, longer := min(len(a), len(b)), max(len(a), len(b))
	abbreviates := shorter > 0 && slices.Equal(a[:shorter], b[:shorter])
	return 3*edits <= longer || abbreviates && (shorter >= shortestAbbreviation || edits == 1)
}

// Hint returns `: did you mean "adam"?`, or "" if no known name is near.
func Hint(name string, known []string) string {
	if nearest := Nearest(name, known); nearest != "" {
		return fmt.Sprintf(": did you mean %q?", nearest)
	}
	return ""
}

// Unknown words the refusal of a name, as in `unknown method "adan": did you
// mean "adam"?`, and lists the known names if they are few.
func Unknown(kind, name string, known []string) error {
	const mostListed = 24
	if len(known) == 0 {
		return fmt.Errorf("unknown %s %q: there are none to choose from", kind, name)
	}
	choices := ""
	if len(known) <= mostListed {
		choices = " (known: " + strings.Join(known, ", ") + ")"
	}
	return fmt.Errorf("unknown %s %q%s%s", kind, name, Hint(name, known), choices)
}

// letters leaves out the hyphens of a flag, which all flags share.
func letters(name string) []rune {
	runes := []rune(strings.ToLower(strings.TrimPrefix(name, "--")))
	return runes[:min(len(runes), longestCompared)]
}

// editDistance counts insertions, deletions, substitutions and swaps of
// neighbours (the optimal string alignment distance).
func editDistance(a, b []rune) int {
	before, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			substitution := last[j]
			if a[i] != b[j] {
				substitution++
			}
			row[j+1] = min(substitution, row[j]+1, last[j+1]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], before[j-1]+1)
			}
		}
		before, last, row = last, row, before
	}
	return last[len(b)]
}
