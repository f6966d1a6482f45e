package handlers

import (
	"hash/maphash"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

// However fast things change and however many tabs are open, these keep drawing to a quarter of a core,
// and sending to 2,000 messages a second. BenchmarkLoad chose them.
const (
	// shortestFrameLife limits a socket to 25 messages a second.
	shortestFrameLife = 40 * time.Millisecond
	lifePerSocket     = 500 * time.Microsecond
	// frameRest is how many times longer the feed rests than it has drawn.
	frameRest = 4
	// longestRest keeps one slow frame, on a busy machine, from freezing the page.
	longestRest      = 500 * time.Millisecond
	longestFrameLife = 2 * time.Second
)

// message is a state, encoded and compressed once for all who get it.
type message struct {
	text     []byte
	digest   uint64
	prepared *websocket.PreparedMessage
}

// frame is the message of one view, for a while.
type frame struct {
	message func() (message, error)
	// outdated closes when the state changes, and expired when a newer frame may be made.
	outdated <-chan struct{}
	expired  chan struct{}
}

// feed shares frames among the tabs that watch the same view.
type feed struct {
	sockets func() int
	changed func() <-chan struct{}
	seed    maphash.Seed
	// drawing leaves all but one thread, and one connection to the database, to those who wait for a page.
	drawing sync.Mutex

	mu        sync.Mutex
	frames    map[string]*frame
	restUntil time.Time
}

func newFeed(sockets func() int, changed func() <-chan struct{}) *feed {
	return &feed{sockets: sockets, changed: changed, seed: maphash.MakeSeed(), frames: map[string]*frame{}}
}

// frame returns the view's present frame. The caller must call its message.
func (f *feed) frame(view string, draw func() ([]byte, error)) *frame {
	f.mu.Lock()
	defer f.mu.Unlock()
	if present := f.frames[view]; present != nil {
		return present
	}
	made := &frame{outdated: f.changed(), expired: make(chan struct{})}
	made.message = sync.OnceValues(func() (m message, err error) {
		f.drawing.Lock()
		defer f.drawing.Unlock()
		defer f.expireLater(view, made, time.Now())
		if m.text, err = draw(); err == nil {
			m.digest = maphash.Bytes(f.seed, m.text)
			m.prepared, err = websocket.NewPreparedMessage(websocket.TextMessage, m.text)
		}
		return m, err
	})
	f.frames[view] = made
	return made
}

// fresh waits for a frame that shows all that had happened before the call.
func (f *feed) fresh(view string, draw func() ([]byte, error)) *frame {
	present := f.frame(view, draw)
	select {
	case <-present.outdated:
		_, _ = present.message() // Only a frame that has been drawn expires.
		<-present.expired
		return f.frame(view, draw)
	default:
		return present
	}
}

func (f *feed) expireLater(view string, made *frame, started time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	rest := min(max(time.Until(f.restUntil), 0)+min(frameRest*time.Since(started), longestRest), longestFrameLife)
	f.restUntil = time.Now().Add(rest)
	time.AfterFunc(max(shortestFrameLife, time.Duration(f.sockets())*lifePerSocket, rest), func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.frames, view)
		close(made.expired)
	})
}
