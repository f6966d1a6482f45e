package app

import "sync"

// maxMemos is more than the number of filters that people have open at once.
const maxMemos = 32

// memo caches the results of a costly query, since pages repeat it at each tick of progress. Callers
// who ask for the same key at the same time share one query.
type memo[K comparable, T any] struct {
	mu      sync.Mutex
	version uint64
	results map[K]func() (T, error)
}

// get returns the cached result for a key, or calls load. A higher version empties the cache. Other
// callers may be waiting for load, so load must ignore its own caller's cancellation.
func (m *memo[K, T]) get(version uint64, key K, load func() (T, error)) (T, error) {
	m.mu.Lock()
	if m.results == nil || version > m.version || len(m.results) > maxMemos {
		m.version = max(version, m.version)
		m.results = map[K]func() (T, error){}
	}
	result := m.results[key]
	if result == nil {
		result = sync.OnceValues(load)
		m.results[key] = result
	}
	m.mu.Unlock()

	value, err := result()
	if err != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.results, key)
	}
	return value, err
}
