package interior

import "github.com/optmath/optmath/internal/arena"

// parts splits the entries of K into a dense core and small blocks that touch
// only the core, as the rows of a data matrix do with their own slack variables.
type parts struct {
	core     []int32 // the variables first
	positive int     // how many of those there are
	rest     []int32 // block by block
	blocks   []int32 // where each block begins in rest, and where the last ends
}

const (
	// An entry with more neighbours than this outside the core joins it.
	mostNeighbours = 8
	largestBlock   = 16
)

// partition returns nil unless the core and its border are so full that the
// dense back end is the faster, and fits in memory.
func partition(r *reduced, maxMemory int64) *parts {
	const leastOrder, leastShare, bytesPerEntry = 5, 0.25, 8
	inCore, uses := chooseCore(r)
	// Most sparse problems show what they are here, before any more is spent.
	dense, inColumns, all := 0.0, 0, 0
	for _, is := range inCore[:r.n] {
		if is {
			dense++
		}
	}
	for j, count := range uses {
		if all += int(count); j < r.n && inCore[j] {
			inColumns += int(count)
		}
	}
	if dense < leastOrder || 2*float64(inColumns) < leastShare*dense*dense || float64(inColumns) < leastShare*float64(all) {
		return nil
	}

	p := &parts{}
	p.findBlocks(r, inCore)
	corner, entries, bordering := 0.0, 0.0, make([]bool, r.size())
	for i := range r.size() {
		for _, j := range r.columns(i) {
			switch {
			case inCore[i] && inCore[j]:
				corner += 2
			case inCore[j]:
				entries, bordering[i] = entries+1, true
			case inCore[i]:
				entries, bordering[j] = entries+1, true
			}
		}
	}
	order, border := float64(len(p.core)), 0.0
	for _, is := range bordering {
		if is {
			border++
		}
	}
	// With few rows and a sparse P, it is better to eliminate the variables.
	fills := corner >= leastShare*order*order || border >= order
	if !fills || order > 2*float64(p.positive) || corner+entries < leastShare*order*(order+border) ||
		bytesPerEntry*order*(2*order+border) > float64(maxMemory) {
		return nil
	}
	return p
}

// chooseCore marks the variables that P couples or that many rows use, and the
// rows that use many other variables. It also counts the entries in each column of K.
func chooseCore(r *reduced) (inCore []bool, uses []int32) {
	inCore, uses = arena.Make[bool](r.memory, r.size()), arena.Make[int32](r.memory, r.size())
	for i := r.n; i < r.size(); i++ {
		for _, j := range r.columns(i) {
			uses[j]++
		}
	}
	for j := range r.n {
		inCore[j] = uses[j] > mostNeighbours
	}
	for i := range r.n {
		for _, j := range r.columns(i) {
			if uses[j]++; int(j) != i {
				inCore[i], inCore[j] = true, true
			}
		}
	}
	for i := r.n; i < r.size(); i++ {
		others := 0
		for _, j := range r.columns(i) {
			if !inCore[j] {
				others++
			}
		}
		// An equality on the core alone has no diagonal to be eliminated by.
		inCore[i] = others > mostNeighbours || others == 0 && r.isEquality(i)
	}
	return inCore, uses
}

// findBlocks groups the entries outside the core that are linked. Of a group
// that is too large, all but the inequalities join the core.
func (p *parts) findBlocks(r *reduced, inCore []bool) {
	leader, members := link(r, inCore)
	for i := range inCore {
		if members[leader[i]] > largestBlock {
			inCore[i] = i < r.n || r.isEquality(i) || r.origin[i] == added
		}
	}
	leader, members = link(r, inCore)
	next := make([]int32, r.size()) // the next place in each leader's block
	p.blocks = []int32{0}
	for i, first := range leader {
		switch end := p.blocks[len(p.blocks)-1]; {
		case inCore[i]:
			p.core = append(p.core, int32(i))
			if i < r.n {
				p.positive++
			}
		case int(first) == i:
			next[i], p.blocks = end, append(p.blocks, end+members[i])
		}
	}
	p.rest = make([]int32, r.size()-len(p.core))
	for i, first := range leader {
		if !inCore[i] {
			p.rest[next[first]] = int32(i)
			next[first]++
		}
	}
}

// link returns the first entry of each entry's group, and the size of the group of each of those.
func link(r *reduced, inCore []bool) (leader, members []int32) {
	leader, members = make([]int32, r.size()), make([]int32, r.size())
	find := func(i int32) int32 {
		for ; leader[i] != i; i = leader[i] {
			leader[i] = leader[leader[i]]
		}
		return i
	}
	for i := range leader {
		leader[i] = int32(i)
		if inCore[i] {
			continue
		}
		for _, j := range r.columns(i) {
			if !inCore[j] {
				a, b := find(int32(i)), find(j)
				leader[max(a, b)] = min(a, b)
			}
		}
	}
	for i := range leader {
		leader[i] = find(int32(i))
		members[leader[i]]++
	}
	return leader, members
}
