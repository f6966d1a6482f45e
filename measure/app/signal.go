package app

import "sync"

// signal wakes any number of listeners. Nothing is queued for a listener, so a slow one delays nobody.
type signal struct {
	mu      sync.Mutex
	pending chan struct{}
}

// next returns a channel that the next call of notify closes.
func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pending == nil {
		s.pending = make(chan struct{})
	}
	return s.pending
}

func (s *signal) notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pending != nil {
		close(s.pending)
		s.pending = nil
	}
}
