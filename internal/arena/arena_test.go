package arena

import (
	"slices"
	"testing"
)

func TestASecondJobReusesTheMemoryAndStillGetsZeros(t *testing.T) {
	a := new(Arena)
	job := func() {
		first, second, third := Make[float64](a, 10), Make[float64](a, 10), Repeat[int32](a, 7, 3)
		for i := range first {
			first[i]++
			second[i] += 2
		}
		if slices.Max(first) != 1 || slices.Max(second) != 2 || cap(first) != 10 || third[2] != 7 {
			t.Errorf("got %v, %v and %v", first, second, third)
		}
		for _, s := range a.slabs {
			s.reset()
		}
	}
	job()
	if allocations := testing.AllocsPerRun(3, job); allocations != 0 {
		t.Errorf("%g allocations", allocations)
	}
}
