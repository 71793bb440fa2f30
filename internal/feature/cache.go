package feature

import (
	"slices"
	"sync"

	"github.com/optmath/optmath/internal/kernel"
)

// Cache gives rows of the kernel matrix of an active subset of the samples, and
// keeps those that were used lately, in bounded memory. Samples are known by
// their place in the subset.
type Cache struct {
	// Active lists the subset, and Diagonal holds its K(xᵢ, xᵢ).
	Active   []int
	Diagonal []float64
	// Computed counts the entries that were not found.
	Computed float64

	space   *Kernel
	table   *table
	storage []float64 // cut into slots of one row each
	slotOf  []int     // for each place, or absent
	slots   []slot
	hand    int // the next slot to consider for eviction
	latest  int // the slot of the previous row, which must stay
}

type slot struct {
	place int
	used  bool // since the hand last passed
}

const absent = -1

// NewCache returns a cache of at most so many bytes, or else of two rows.
func (k *Kernel) NewCache(bytes int64) *Cache {
	const bytesPerEntry = 8
	n := int64(k.Size())
	size := min(max(bytes/bytesPerEntry, 2*n), n*n)
	if spare, found := spareStorage.Get().(*[]float64); found && int64(cap(*spare)) >= size {
		return &Cache{space: k, storage: (*spare)[:size]}
	}
	return &Cache{space: k, storage: make([]float64, size)}
}

// spareStorage saves the next pair or fold from clearing a cache that it may hardly use.
var spareStorage sync.Pool

// Release ends the use of the cache.
func (c *Cache) Release() { spareStorage.Put(new(c.storage)) }

// Activate makes the samples, which are in ascending order, the active subset.
// If all of them are active already, the rows that are cached stay so.
func (c *Cache) Activate(samples []int) {
	kept := c.places(samples)
	if slices.Equal(samples, c.Active) {
		return
	}
	oldLength, oldSlots := len(c.Active), c.slots
	c.Active, c.table = samples, c.space.subtable(samples)
	c.Diagonal = c.table.diagonal()
	c.slotOf, c.slots, c.hand, c.latest = slices.Repeat([]int{absent}, len(samples)), nil, 0, absent
	if len(kept) < len(samples) {
		c.fillIfSmall()
		return
	}
	// Rows move only toward the start of the storage, so none is overwritten unread.
	for s, old := range oldSlots {
		if place, stays := slices.BinarySearch(kept, old.place); stays {
			from, to := c.storage[s*oldLength:], c.row(c.claim(place))
			for k, oldPlace := range kept {
				to[k] = from[oldPlace]
			}
		}
	}
}

// fillIfSmall computes a small matrix whole, for its rows are too short to be worth a call each.
func (c *Cache) fillIfSmall() {
	const small = 64
	if n := len(c.Active); n <= small && n*n <= len(c.storage) {
		c.slots = make([]slot, n)
		for place := range n {
			c.slots[place].place, c.slotOf[place] = place, place
		}
		c.table.fill(kernel.Matrix{Rows: n, Cols: n, Stride: n, Data: c.storage}, c.table.samples, 0)
		c.Computed += float64(n * n)
	}
}

// places returns the places of those samples that are active.
func (c *Cache) places(samples []int) (places []int) {
	for _, i := range samples {
		if place, found := slices.BinarySearch(c.Active, i); found {
			places = append(places, place)
		}
	}
	return places
}

// Row returns the kernel of one active sample with all of them. It stays valid
// through the next call.
func (c *Cache) Row(place int) []float64 {
	s := c.slotOf[place]
	if s == absent {
		s = c.claim(place)
		c.table.fill(kernel.Matrix{Rows: 1, Cols: len(c.Active), Stride: len(c.Active), Data: c.row(s)}, c.table.samples, place)
		c.Computed += float64(len(c.Active))
	} else {
		c.slots[s].used = true
	}
	c.latest = s
	return c.row(s)
}

// Has reports whether a row is cached.
func (c *Cache) Has(place int) bool { return c.slotOf[place] != absent }

// Batch returns how many rows to ask of Fetch at a time, or 1 if it would not pay.
// It pays where reading the samples is most of the cost of a row.
func (c *Cache) Batch() int {
	const batch, leastFeatures, leastBatches = 32, 96, 8
	if x := c.table.samples; x.Cols < leastFeatures || !c.table.multipliesBlocks(x) || len(c.storage) < leastBatches*batch*x.Rows {
		return 1
	}
	return batch
}

// Fetch computes rows that are absent. Those that Row gave before may be overwritten.
func (c *Cache) Fetch(places []int) {
	for _, place := range places {
		c.claim(place)
	}
	c.table.eachRow(c.table.samples.Subset(places), func(k, from int, values []float64) {
		if c.Has(places[k]) { // a later claim may have taken its slot
			copy(c.row(c.slotOf[places[k]])[from:], values)
		}
	})
	c.Computed += float64(len(places) * len(c.Active))
}

func (c *Cache) row(s int) []float64 { return c.storage[s*len(c.Active):][:len(c.Active)] }

// claim finds a slot for a row: a new one, or else by the clock algorithm.
func (c *Cache) claim(place int) int {
	s := len(c.slots)
	if (s+1)*len(c.Active) <= len(c.storage) {
		c.slots = append(c.slots, slot{})
	} else {
		for ; c.slots[c.hand].used || c.hand == c.latest; c.hand = (c.hand + 1) % len(c.slots) {
			c.slots[c.hand].used = false
		}
		s, c.hand = c.hand, (c.hand+1)%len(c.slots)
		c.slotOf[c.slots[s].place] = absent
	}
	c.slots[s], c.slotOf[place] = slot{place: place}, s
	return s
}
