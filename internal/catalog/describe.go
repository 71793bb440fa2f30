package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/optmath/optmath/firstorder"
	"github.com/optmath/optmath/internal/report"
)

// DescribeKeys lists the methods and schedules with their keys, for the help.
func DescribeKeys() string {
	var table report.Table
	add := func(flag, name string, options Keys) {
		delete(options, "lr")
		table.Row(flag, name, strings.Join(slices.Sorted(maps.Keys(options)), ", "))
	}
	for _, name := range RuleNames() {
		_, options := rules[name](DefaultRate)
		add("--method", name, options)
	}
	for _, name := range slices.Sorted(maps.Keys(schedules)) {
		_, options := schedules[name](DefaultRate, 1)
		add("--schedule", name, options)
	}
	return table.String()
}

// DescribeUpdate writes out the convention that a rule follows, since courses differ.
func DescribeUpdate(rule UpdateRule) string {
	const moments = "m ← β₁m + (1 − β₁)g; v ← β₂v + (1 − β₂)g²; "
	switch r := rule.(type) {
	case *firstorder.SGD:
		return withL2(r.WeightDecay) + describeSGD(r)
	case *firstorder.Momentum:
		return wordIf(r.Form == firstorder.EMA, "m ← βm + (1 − β)g; x ← x − lr·m", "v ← βv + lr·g; x ← x − v")
	case *firstorder.NAG:
		return wordIf(r.Form == firstorder.EMA, "g at x − lr·β·m; ", "g at x − βv; ") + DescribeUpdate(&r.Momentum)
	case *firstorder.AdaGrad:
		return withL2(r.WeightDecay) + "s ← s + g²; x ← x − lr·g/(√s + ε)"
	case *firstorder.RMSProp:
		scaled := wordIf(r.Centered, "g/(√(s − ḡ²) + ε)", "g/(√s + ε)")
		return withL2(r.WeightDecay) + "s ← αs + (1 − α)g²; " + wordIf(r.Momentum != 0, "b ← μb + "+scaled+"; x ← x − lr·b", "x ← x − lr·"+scaled)
	case *firstorder.AdaDelta:
		return withL2(r.WeightDecay) + "s ← ρs + (1 − ρ)g²; Δ = g·√(u + ε)/√(s + ε); u ← ρu + (1 − ρ)Δ²; x ← x − lr·Δ"
	case *firstorder.Adam:
		return withL2(r.WeightDecay) + moments + "x ← x − lr·m̂/(√v̂ + ε)" + wordIf(r.AMSGrad, ", with the largest v so far", "")
	case *firstorder.AdamW:
		return moments + "x ← (1 − lr·decay)x − lr·m̂/(√v̂ + ε)" + wordIf(r.AMSGrad, ", with the largest v so far", "")
	}
	return moments + "x ← x − lr·m̂/(√v̂ + ε), with m̂ taken one step ahead"
}

func describeSGD(r *firstorder.SGD) string {
	if r.Momentum == 0 {
		return "x ← x − lr·g"
	}
	return wordIf(r.Dampening == 0, "b ← μb + g; ", "b ← μb + (1 − dampening)g; ") + wordIf(r.Nesterov, "x ← x − lr·(g + μb)", "x ← x − lr·b")
}

func withL2(decay float64) string { return wordIf(decay != 0, "g ← g + decay·x; ", "") }

func wordIf(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
