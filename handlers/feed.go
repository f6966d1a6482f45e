package handlers

import (
	"sync"
	"time"
)

const (
	// shortestFrameLife limits a socket to 25 messages a second.
	shortestFrameLife = 40 * time.Millisecond
	// frameRest is how many times longer a frame lives than it took to make. However fast things
	// change, drawing a view then takes at most a fifth of a core from the scans.
	frameRest = 4
	// longestFrameLife keeps one slow frame, on a busy machine, from freezing the page.
	longestFrameLife = 500 * time.Millisecond
)

// frame is one message, made once for all the sockets that watch the same view.
type frame struct {
	message func() ([]byte, error)
	// outdated closes when the state changes, and expired when a newer frame may be made.
	outdated <-chan struct{}
	expired  chan struct{}
}

type feed struct {
	mu     sync.Mutex
	frames map[string]*frame
}

// frame returns the view's present frame. The caller must call its message.
func (f *feed) frame(view string, changed <-chan struct{}, draw func() ([]byte, error)) *frame {
	f.mu.Lock()
	defer f.mu.Unlock()
	if present := f.frames[view]; present != nil {
		return present
	}
	made := &frame{outdated: changed, expired: make(chan struct{})}
	made.message = sync.OnceValues(func() ([]byte, error) {
		defer f.expireLater(view, made, time.Now())
		return draw()
	})
	if f.frames == nil {
		f.frames = map[string]*frame{}
	}
	f.frames[view] = made
	return made
}

func (f *feed) expireLater(view string, made *frame, started time.Time) {
	time.AfterFunc(min(max(shortestFrameLife, frameRest*time.Since(started)), longestFrameLife), func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.frames, view)
		close(made.expired)
	})
}
