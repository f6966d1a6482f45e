package app

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/weighbridge/weighbridge/measure/channel"
)

const (
	// A channel hears of a full disk once in diskWarningEvery, and an attempt that fails is repeated after diskWarningRetry.
	diskWarningEvery = 24 * time.Hour
	diskWarningRetry = time.Minute
)

// warnOfFullDisk tells every channel when the disk refuses a change, since no incident can open then, and the silence
// would pass for an all-clear. The message cannot go through the outbox, which is on that disk.
func (s *Service) warnOfFullDisk(ctx context.Context, full <-chan struct{}) {
	var warnedAt sync.Map
	for {
		select {
		case <-ctx.Done():
			return
		case <-full:
		}
		full = s.diskFull.next()
		channels, _ := s.config.Store.ChannelFilters(ctx) // After an error, the next change that fails tries again.
		var attempts sync.WaitGroup
		for _, c := range channels {
			last, _ := warnedAt.Load(c.ID)
			if at, _ := last.(time.Time); time.Since(at) < diskWarningEvery {
				continue
			}
			attempts.Go(func() {
				if s.sendDiskWarning(ctx, c.ID) {
					warnedAt.Store(c.ID, time.Now())
				}
			})
		}
		attempts.Wait()
		sleep(ctx, diskWarningRetry)
	}
}

func (s *Service) sendDiskWarning(ctx context.Context, channelID int64) (sent bool) {
	c, secrets, err := s.config.Store.ChannelSettings(ctx, channelID)
	if err != nil {
		return false
	}
	const text = "Until it can be written, no delivery is recorded and no incident opens. It will then catch up by itself."
	_, failure := s.attempt(ctx, c.Kind, secrets, channel.Message{
		ID: messageIDPrefix + rand.Text(), Title: "The server's disk is full or failing",
		Items:   []channel.Item{{Text: text, URL: s.link("/")}},
		Payload: map[string]any{"type": "server.disk_full", "timestamp": time.Now().UTC(), "url": s.link("/")},
	})
	return failure == nil || failure.Partial
}
