package store

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

// BenchmarkOutbox has a channel whose receiver refused every message for a long time. A tenth of them were set aside.
func BenchmarkOutbox(b *testing.B) {
	for _, size := range []int{2_000, 20_000} {
		ctx := b.Context()
		must := func(err error) {
			if err != nil {
				b.Fatal(err)
			}
		}
		s, err := Open(ctx, filepath.Join(b.TempDir(), "db"))
		must(err)
		must(s.transact(ctx, false, func(tx transaction) error {
			_, err := tx.AddChannel(app.Channel{Name: "a", CreatedAt: time.Now()}, app.ChannelSecrets{})
			for id := range int64(size) {
				message := app.OutboxMessage{State: app.MessageStuck}
				if id%10 == 0 {
					message.State = app.MessageUndelivered
				}
				must(tx.AddToOutbox(1, app.Event{ID: id, At: time.Now()}))
				must(tx.AddMessage(1, message, id))
			}
			return err
		}))
		b.Run(fmt.Sprint("counts/", size), func(b *testing.B) {
			for b.Loop() {
				if c, err := s.Channel(ctx, 1); err != nil || c.Waiting != size/10*9 {
					b.Fatal(c, err)
				}
			}
		})
		b.Run(fmt.Sprint("send/", size), func(b *testing.B) {
			for b.Loop() {
				_, err := s.FirstMessage(ctx, 1, app.MessageQueued, app.MessageStuck, app.MessageOvertaken)
				must(err)
				must(s.transact(ctx, false, func(tx transaction) error { return tx.RetryNow(1) }))
			}
		})
		must(s.Close())
	}
}
