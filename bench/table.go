package main

import (
	"fmt"
	"math"
	"runtime"
	"strings"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/report"
)

func printHeader(l *lab) {
	fmt.Printf("%s, %d threads, %s kernels\n\n", runtime.Version(), kernel.Workers(), kernel.Path())
	titles := []string{"Work", "Size", "optmath", "Peers", "Ratio", "Target"}
	if l.pureGo {
		titles = append(titles, "optmath in pure Go")
	}
	fmt.Println(markdown(titles...))
	fmt.Println(strings.Repeat("|---", len(titles)) + "|")
}

func markdown(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |" }

func timeLine(l *lab, r row, res result) string {
	var peers, targets []string
	ratio := math.Inf(1)
	for _, peer := range res.peers {
		if peer.err != nil {
			peers = append(peers, fmt.Sprintf("%s: %v", peer.name, peer.err))
			continue
		}
		peers = append(peers, peer.name+" "+duration(peer.seconds))
		ratio = min(ratio, peer.seconds/res.ours.seconds)
		if peer.target > 0 {
			against := peer.seconds / res.ours.seconds
			targets = append(targets, fmt.Sprintf("%s (%s %s)", judged(against, peer.target), times(against), peer.name))
		}
	}
	ratioCell := ""
	if !math.IsInf(ratio, 1) {
		ratioCell = times(ratio)
		if r.target > 0 {
			targets = append(targets, judged(ratio, r.target))
		}
	}
	cells := []string{r.work, r.size + res.remark, duration(res.ours.seconds), strings.Join(peers, "; "), ratioCell, strings.Join(targets, "; ")}
	if l.pureGo {
		cells = append(cells, duration(res.pureGo.seconds))
	}
	return markdown(cells...)
}

func judged(ratio, target float64) string {
	if ratio < target {
		return times(target) + " **missed**"
	}
	return times(target) + " met"
}

func memoryLine(r row, res result) string {
	var peers []string
	for _, peer := range res.peers {
		if peer.err == nil {
			peers = append(peers, peer.name+" "+megabytes(peer.bytes))
		}
	}
	verdict := " met"
	if res.ours.bytes > res.memoryLimit {
		verdict = " **missed**"
	}
	return markdown(r.work, r.size, megabytes(res.ours.bytes), strings.Join(peers, "; "), res.memoryRule+": "+megabytes(res.memoryLimit)+verdict)
}

func printMemory(lines []string) {
	if len(lines) > 0 {
		fmt.Printf("\n%s\n|---|---|---|---|---|\n%s\n", markdown("Work", "Size", "optmath", "Peers", "At most"), strings.Join(lines, "\n"))
	}
}

func times(ratio float64) string { return threeDigits(ratio) + "×" }

func megabytes(bytes float64) string { return threeDigits(bytes/1e6) + " MB" }

func threeDigits(v float64) string {
	if v >= 100 {
		return fmt.Sprintf("%.0f", v)
	}
	return report.Digits(v, 3)
}

func duration(seconds float64) string {
	if seconds == 0 {
		return ""
	}
	for _, unit := range []string{" s", " ms", " µs"} {
		if seconds >= 1 {
			return threeDigits(seconds) + unit
		}
		seconds *= 1000
	}
	return threeDigits(seconds) + " ns"
}
