package svm

import "slices"

// row returns an active sample's row of the kernel matrix. Where the cache
// computes several rows for little more than one, a row that it lacks comes with
// those of the worst violators, which the next steps are likely to choose.
func (m *smo) row(k int) []float64 {
	if batch := m.cache.Batch(); batch > 1 && !m.cache.Has(k) {
		m.cache.Fetch(append(m.worstAbsent(batch-1, k), k))
	}
	return m.cache.Row(k)
}

// worstAbsent returns the places of up to so many violators whose rows are not cached.
func (m *smo) worstAbsent(most, except int) []int {
	places, violations := make([]int, 0, most+1), make([]float64, 0, most+1) // the worst last
	least := 0.0
	for k, slope := range m.slope {
		violation := max(slope-m.b-m.rising[k], m.b-slope-m.falling[k])
		if violation <= least || k == except || m.cache.Has(k) {
			continue
		}
		at, _ := slices.BinarySearch(violations, violation)
		places, violations = slices.Insert(places, at, k), slices.Insert(violations, at, violation)
		if len(places) > most {
			least = violations[0]
			places, violations = slices.Delete(places, 0, 1), slices.Delete(violations, 0, 1)
		}
	}
	return places
}
