package cli

import (
	"math"

	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/report"
)

// printRewriting says what the kinks became, and with --verbose how.
func (inv *invocation) printRewriting(k *constrained.Kinks) {
	if k == nil || len(k.Steps) == 0 {
		return
	}
	inv.printf("With its kinks rewritten, it is %s%s\n", k.Form, wordIf(inv.verbose, ":", " (--verbose shows how)."))
	for _, step := range k.Steps {
		if inv.verbose {
			inv.printf("  %s\n", shorten(step))
		}
	}
}

// addGap reports the duality gap of a convex problem with kinks.
func (inv *invocation) addGap(o *report.Object, p *problem, s *constrained.Solution) {
	if k := s.Kinks; k != nil && !math.IsNaN(k.Gap) {
		inv.printf("\nThe dual bound is %s, and the relative duality gap %s.\n", report.Number(p.inUserSense(k.Dual)), report.Digits(k.Gap, 2))
		o.Set("dual", p.inUserSense(k.Dual))
		o.Set("gap", math.Abs(s.F-k.Dual))
		o.Set("relative_gap", k.Gap)
	}
}

// describeKeptKinks follows the words on a local optimum.
func describeKeptKinks(p *problem, k *constrained.Kinks) string {
	if k == nil || len(k.Kept) == 0 || p.NoObjective || p.convex() {
		return ""
	}
	return ". The kink of " + shorten(k.Kept[0]) + " is not convex where it stands, so its other side may hold a better point"
}
