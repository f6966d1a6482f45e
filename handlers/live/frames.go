package live

import (
	"hash/maphash"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/weighbridge/weighbridge/measure/app"
)

// However fast things change and however many tabs are open, these keep rendering to a quarter of a
// core, and sending to 2,000 messages a second. BenchmarkLoad in handlers chose them.
const (
	// minFrameLife limits a socket to 25 messages a second.
	minFrameLife  = 40 * time.Millisecond
	lifePerSocket = 500 * time.Microsecond
	maxFrameLife  = 2 * time.Second
	// Each rendering is followed by a pause of pauseFactor times its duration, up to maxPause. The cap
	// keeps one slow rendering on a busy machine from freezing the pages.
	pauseFactor = 4
	maxPause    = 500 * time.Millisecond
)

type renderFunc func() ([]byte, error)

// message is encoded and compressed once for all the clients that get it.
type message struct {
	text     []byte
	digest   uint64
	prepared *websocket.PreparedMessage
}

// frame is one rendering of a subscription, which its clients share until it expires.
type frame struct {
	// message renders the frame at the first call.
	message func() (message, error)
	// eventAppended or progressed closes when the frame goes out of date.
	eventAppended, progressed <-chan struct{}
	// expired closes when a newer frame may be rendered.
	expired chan struct{}
}

// frameCache shares frames among clients, and limits how often they are rendered.
type frameCache struct {
	app         *app.Service
	openSockets func() int
	seed        maphash.Seed
	// rendering allows one rendering at a time, which leaves threads and database connections for requests.
	rendering sync.Mutex

	mu         sync.Mutex
	frames     map[string]*frame
	pauseUntil time.Time
}

func newFrameCache(service *app.Service, openSockets func() int) *frameCache {
	return &frameCache{app: service, openSockets: openSockets, seed: maphash.MakeSeed(), frames: map[string]*frame{}}
}

// get returns the frame of a subscription. The caller must call its message, or it never expires.
func (c *frameCache) get(key string, render renderFunc) *frame {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cached, ok := c.frames[key]; ok {
		return cached
	}
	f := &frame{eventAppended: c.app.EventAppended(), progressed: c.app.Progressed(), expired: make(chan struct{})}
	f.message = sync.OnceValues(func() (m message, err error) {
		c.rendering.Lock()
		defer c.rendering.Unlock()
		defer c.expireLater(key, f, time.Now())
		m.text, err = render()
		if err == nil {
			m.digest = maphash.Bytes(c.seed, m.text)
			m.prepared, err = websocket.NewPreparedMessage(websocket.TextMessage, m.text)
		}
		return m, err
	})
	c.frames[key] = f
	return f
}

// fresh waits for a frame that shows all that happened before the call.
func (c *frameCache) fresh(key string, render renderFunc) *frame {
	cached := c.get(key, render)
	select {
	case <-cached.eventAppended:
	case <-cached.progressed:
	default:
		return cached
	}
	_, _ = cached.message() // Only a frame that has been rendered expires.
	<-cached.expired
	return c.get(key, render)
}

func (c *frameCache) expireLater(key string, f *frame, renderStart time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	earlierPauses := max(time.Until(c.pauseUntil), 0)
	pause := min(earlierPauses+min(pauseFactor*time.Since(renderStart), maxPause), maxFrameLife)
	c.pauseUntil = time.Now().Add(pause)
	life := max(minFrameLife, time.Duration(c.openSockets())*lifePerSocket, pause)
	time.AfterFunc(life, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.frames, key)
		close(f.expired)
	})
}
