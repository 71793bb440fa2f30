package cli

import (
	"strconv"
	"strings"

	"github.com/optmath/optmath/internal/report"
)

// describe states the problem as it was understood.
func (p *problem) describe() string {
	const mostStated = 10 // the table of constraints has the rest
	var stated []string   // the rows of a vector constraint share their text
	for i, c := range p.Constraints {
		if i == 0 || c.Text != p.Constraints[i-1].Text {
			stated = append(stated, wordIf(c.Label() == "", "", c.Label()+": ")+c.Text)
		}
	}
	constraints := listUpTo(mostStated, len(stated), func(i int) string { return shorten(stated[i]) })
	text := wordIf(p.maximize, "maximize ", "minimize ") + shorten(p.typed.String())
	if p.NoObjective {
		text = "solve " + constraints
	} else if stated != nil {
		text += "  subject to  " + constraints
	}
	return text + p.describeExample() + p.files.describe(p.Problem)
}

func (p *problem) describeExample() string {
	if p.example == "" {
		return ""
	}
	return "  (example: " + p.example + ")"
}

// describeLagrangian writes L out, unless that is too long to read.
func (p *problem) describeLagrangian() string {
	const mostWrittenOut = 6
	text := "L = " + p.Objective.String()
	for i, c := range p.Constraints[:min(mostWrittenOut, len(p.Constraints))] {
		text += " + " + p.multiplierName(i) + "(" + c.G.String() + ")"
	}
	switch {
	case len(p.Constraints) <= mostWrittenOut && shorten(text) == text:
		return text
	case p.maximize:
		return "L = −f + Σλᵢgᵢ"
	default:
		return "L = f + Σλᵢgᵢ"
	}
}

// multiplierName is λ for a lone constraint, and otherwise λ₁, λ₂ and so on.
func (p *problem) multiplierName(i int) string {
	if len(p.Constraints) == 1 {
		return "λ"
	}
	return "λ" + strings.Map(func(digit rune) rune { return digit - '0' + '₀' }, strconv.Itoa(i+1))
}

// list joins n items with commas, and leaves out the middle of a long list.
func list(n int, item func(i int) string) string { return listUpTo(report.SmallAnswer, n, item) }

func listUpTo(longest, n int, item func(i int) string) string {
	const first = 4
	var items []string
	for i := range n {
		if n <= longest || i < first || i == n-1 {
			items = append(items, item(i))
		} else if i == first {
			items = append(items, "…")
		}
	}
	return strings.Join(items, ", ")
}

// shorten leaves out the middle of a long formula.
func shorten(text string) string {
	const longest, first, last = 160, 70, 40
	runes := []rune(text)
	if len(runes) <= longest {
		return text
	}
	start, end := string(runes[:first]), string(runes[len(runes)-last:])
	if cut := strings.LastIndex(start, " + "); cut > 0 {
		start = start[:cut+len(" +")]
	}
	if cut := strings.Index(end, " + "); cut >= 0 {
		end = end[cut+len(" "):]
	}
	return start + " … " + end
}

func wordIf(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
