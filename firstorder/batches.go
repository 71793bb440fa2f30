package firstorder

import (
	"iter"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// burst is how many coming samples a loss is told of at once. Their waits for
// memory overlap only if they are asked for together.
const burst = 16

// Beyond manySamples, a loss that waits on memory is shuffled in two levels.
const manySamples, runLength, windowLength = 1 << 16, 32, 4096

// batches cuts the samples into batches, in a new order for each epoch.
type batches struct {
	order       []int
	runs        []int // where each run of neighbours starts
	size, count int
	seed        uint64
	prefetch    func(sample int)
	announced   int // the place in order up to which prefetch has been told
}

func newBatches(loss Loss, size int, seed uint64) *batches {
	return &batches{order: make([]int, loss.Samples), size: size, count: (loss.Samples-1)/size + 1, seed: seed, prefetch: loss.Prefetch}
}

func (b *batches) sort() {
	for i := range b.order {
		b.order[i] = i
	}
}

// shuffle draws the order of an epoch. It depends on the seed and the epoch
// alone, so a resumed run needs no generator's state.
func (b *batches) shuffle(epoch int) {
	var random rand.PCG
	random.Seed(b.seed, uint64(epoch))
	b.announced = 0
	switch {
	case b.count == 1:
		b.sort()
	case b.prefetch != nil && len(b.order) > manySamples:
		b.shuffleInTwoLevels(&random)
	default:
		b.sort()
		permute(b.order, &random)
	}
}

// shuffleInTwoLevels puts runs of neighbours in random order, and then the
// samples within each window of runs. A page of memory is then looked up once
// for several samples.
func (b *batches) shuffleInTwoLevels(random *rand.PCG) {
	if b.runs == nil {
		b.runs = make([]int, (len(b.order)-1)/runLength+1)
	}
	for k := range b.runs {
		b.runs[k] = k * runLength
	}
	permute(b.runs, random)
	order := b.order[:0]
	for _, start := range b.runs {
		for i := start; i < min(start+runLength, len(b.order)); i++ {
			order = append(order, i)
		}
	}
	for window := range slices.Chunk(order, windowLength) {
		permute(window, random)
	}
}

// permute is the shuffle of Fisher and Yates.
func permute(order []int, random *rand.PCG) {
	for i := range order {
		j, _ := bits.Mul64(random.Uint64(), uint64(i+1))
		order[i], order[j] = order[j], order[i]
	}
}

// next returns batch k of the epoch, and announces the samples that follow it.
func (b *batches) next(k int) []int {
	from, to := k*b.size, min((k+1)*b.size, len(b.order))
	if b.prefetch != nil && b.count > 1 && to+burst > b.announced {
		from := max(b.announced, to)
		b.announced = min(from+max(burst, b.size), len(b.order))
		for _, sample := range b.order[from:b.announced] {
			b.prefetch(sample)
		}
	}
	return b.order[from:to:to]
}

// inOrder yields the batches unshuffled, which is kindest to memory. It discards
// the order of the epoch.
func (b *batches) inOrder() iter.Seq[[]int] {
	b.sort()
	return slices.Chunk(b.order, b.size)
}
