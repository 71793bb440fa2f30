package cli

import (
	"strconv"
	"strings"

	"github.com/optmath/optmath/internal/report"
)

// describe states the problem as it was understood.
func (p *problem) describe() string {
	const mostStated = 10 // the table of constraints has the rest
	text := "minimize "
	if p.maximize {
		text = "maximize "
	}
	text += shorten(p.typed.String())
	if m := len(p.Constraints); m > 0 {
		text += "  subject to  " + listUpTo(mostStated, m, func(i int) string { return shorten(p.Constraints[i].Text) })
	}
	return text + p.describeExample()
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

// describePoint names each coordinate, as in "x = 1, y = 2".
func (p *problem) describePoint(x []float64) string {
	coordinate := func(i int) string { return p.Variables[i] + " = " + report.Number(x[i]) }
	if p.verbose {
		return listUpTo(len(x), len(x), coordinate)
	}
	return list(len(x), coordinate)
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
