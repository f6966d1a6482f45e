package store

import "sync"

// maxMemos is more than the filters that people have open at once.
const maxMemos = 32

// memo keeps the answers of a costly query, since pages ask at each tick of progress. Those who ask
// the same at once share one query.
type memo[K comparable, T any] struct {
	mu      sync.Mutex
	version uint64
	answers map[K]func() (T, error)
}

// get forgets all answers when the version rises. With the key, that names all that an answer depends on.
// Others may wait for load, so it must ignore its caller's cancellation.
func (m *memo[K, T]) get(version uint64, key K, load func() (T, error)) (T, error) {
	m.mu.Lock()
	if m.answers == nil || version > m.version || len(m.answers) > maxMemos {
		m.version, m.answers = max(version, m.version), map[K]func() (T, error){}
	}
	answer := m.answers[key]
	if answer == nil {
		answer = sync.OnceValues(load)
		m.answers[key] = answer
	}
	m.mu.Unlock()

	value, err := answer()
	if err != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.answers, key)
	}
	return value, err
}
