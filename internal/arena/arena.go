// Package arena hands out scratch slices that are all given back at once. A solve
// of a millisecond would otherwise spend a fifth of it allocating and collecting.
package arena

import "sync"

// mostEntries of each type are kept. A solve that needs more hardly notices the allocator.
const mostEntries = 1 << 19

// Arena is memory for one job. A nil Arena allocates as make does.
type Arena struct {
	mutex sync.Mutex
	slabs []interface{ reset() } // one for each type
}

// slab grows to what the last job wanted, so a program that does one job keeps nothing.
type slab[T any] struct {
	block            []T
	used             int
	wanted, lastTime int
}

func (s *slab[T]) reset() { s.used, s.wanted, s.lastTime = 0, 0, min(s.wanted, mostEntries) }

var pool = sync.Pool{New: func() any { return new(Arena) }}

// Get returns an arena, to be released when the job is done.
func Get() *Arena { return pool.Get().(*Arena) }

// Release takes back every slice. None may be used again.
func (a *Arena) Release() {
	for _, s := range a.slabs {
		s.reset()
	}
	pool.Put(a)
}

// Make returns n zeros.
func Make[T any](a *Arena, n int) []T {
	s := take[T](a, n)
	if s == nil {
		return make([]T, n)
	}
	clear(s)
	return s
}

// Room returns an empty slice that can take n entries.
func Room[T any](a *Arena, n int) []T {
	if s := take[T](a, n); s != nil {
		return s[:0]
	}
	return make([]T, 0, n)
}

// Repeat returns n copies of a value.
func Repeat[T any](a *Arena, value T, n int) []T {
	s := Room[T](a, n)[:n]
	for i := range s {
		s[i] = value
	}
	return s
}

// take returns n entries with anything in them, or nil if they do not fit.
func take[T any](a *Arena, n int) []T {
	if a == nil || n > mostEntries {
		return nil
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	s := slabOf[T](a)
	if len(s.block) < s.lastTime {
		s.block = make([]T, s.lastTime)
	}
	if s.wanted += n; s.used+n > len(s.block) {
		return nil
	}
	s.used += n
	return s.block[s.used-n : s.used : s.used]
}

func slabOf[T any](a *Arena) *slab[T] {
	for _, s := range a.slabs {
		if s, ok := s.(*slab[T]); ok {
			return s
		}
	}
	s := new(slab[T])
	a.slabs = append(a.slabs, s)
	return s
}
