package main

import (
	"errors"
	"fmt"
	"log"
	"math"
	"slices"
)

// contest is one problem, with the sides that solve it.
type contest struct {
	name  string // within a set
	ours  contender
	peers []contender
	// agree returns an error unless our answer is as good as the peer's.
	agree func(ours, peer []float64) error
	// memoryLimit, in bytes, puts the row in the memory table; memoryRule says where it comes from.
	memoryLimit float64
	memoryRule  string
}

// within accepts answers that differ by tolerance, relative to the peer's largest entry or to 1.
func within(tolerance float64) func(ours, peer []float64) error {
	return func(ours, peer []float64) error {
		if len(ours) != len(peer) {
			return fmt.Errorf("answers of %d and %d entries", len(ours), len(peer))
		}
		size, difference := 1.0, 0.0
		for i, v := range peer {
			size, difference = max(size, math.Abs(v)), max(difference, math.Abs(ours[i]-v))
		}
		if !(difference <= tolerance*size) {
			return fmt.Errorf("answers differ by %.2g", difference/size)
		}
		return nil
	}
}

// score is how one side did. With an error, it has no time.
type score struct {
	name                   string
	seconds, bytes, target float64
	err                    error
}

type result struct {
	ours, pureGo score
	peers        []score
	memoryLimit  float64
	memoryRule   string
	remark       string
}

// A side stops taking turns after this many seconds.
const patience = 10.0

func (l *lab) runRow(r row) (result, error) {
	if r.prepareSet != nil {
		return l.runSet(r)
	}
	c, err := r.prepare(l)
	if err != nil {
		return result{}, err
	}
	res := l.runContest(c)
	return res, res.ours.err
}

func (l *lab) runContest(c contest) result {
	if l.alone {
		c.peers = nil
	}
	sides := append([]contender{c.ours}, c.peers...)
	if l.pureGo && c.ours.inProcess {
		sides = append(sides, c.ours.withoutVectors())
	}
	scores, firsts := make([]score, len(sides)), make([]sample, len(sides))
	for i, side := range sides {
		var err error
		firsts[i], err = side.first()
		if isPeer := 0 < i && i <= len(c.peers); isPeer && err == nil && scores[0].err == nil {
			err = c.agree(firsts[0].answer, firsts[i].answer)
		}
		scores[i] = score{side.name, firsts[i].seconds, firsts[i].bytes, side.target, err}
	}
	l.takeTurns(sides, scores)
	res := result{ours: scores[0], peers: scores[1 : 1+len(c.peers)], memoryLimit: c.memoryLimit, memoryRule: c.memoryRule}
	if len(scores) > 1+len(c.peers) {
		res.pureGo = scores[len(scores)-1]
	}
	return res
}

// takeTurns replaces each warm-up time with the median of the turns, if there is patience for any.
func (l *lab) takeTurns(sides []contender, scores []score) {
	turns := make([][]float64, len(sides))
	for round := range l.rounds {
		for i, side := range sides {
			if scores[i].err == nil && float64(round+1)*scores[i].seconds < patience {
				var seconds float64
				seconds, scores[i].err = side.again()
				turns[i] = append(turns[i], seconds)
			}
		}
	}
	for i, times := range turns {
		if slices.Sort(times); len(times) > 0 {
			scores[i].seconds = (times[len(times)/2] + times[(len(times)-1)/2]) / 2
		}
	}
}

func (l *lab) runSet(r row) (result, error) {
	var shared []result // the problems that every side solves
	total, solved := 0, 0
	for c, err := range r.prepareSet(l) {
		if err != nil {
			return result{}, err
		}
		res := l.runContest(c)
		if l.verbose {
			log.Println(timeLine(l, row{work: c.name}, res), res.ours.err)
		}
		total++
		err = res.ours.err
		if err == nil {
			solved++
		}
		for _, peer := range res.peers {
			err = errors.Join(err, peer.err)
		}
		if errors.Is(err, errAbsent) {
			return result{}, fmt.Errorf("the peer is %w", errAbsent)
		} else if err == nil {
			shared = append(shared, res)
		}
	}
	if len(shared) == 0 {
		return result{}, errors.New("no problem was solved by every side")
	}
	mean := result{
		ours:   geometricMean(shared, func(r result) score { return r.ours }),
		pureGo: geometricMean(shared, func(r result) score { return r.pureGo }),
		remark: fmt.Sprintf(": optmath solves %d of %d; geometric mean over the %d that both solve", solved, total, len(shared)),
	}
	for i := range shared[0].peers {
		mean.peers = append(mean.peers, geometricMean(shared, func(r result) score { return r.peers[i] }))
	}
	return mean, nil
}

func geometricMean(results []result, side func(result) score) score {
	mean, logs := side(results[0]), 0.0
	for _, r := range results {
		logs += math.Log(side(r).seconds)
	}
	mean.seconds = math.Exp(logs / float64(len(results)))
	return mean
}
