package app

import (
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure"
)

func TestTimeLeftFollowsTheRecentSpeed(t *testing.T) {
	now := time.Now()
	meter := newSpeedometer(now)
	progress := Progress{Position: measure.Position{Bytes: 2000}}
	advance := func(seconds int, bytesPerSecond int64) {
		for range seconds {
			now = now.Add(time.Second)
			progress.BytesDone += bytesPerSecond
			progress.BytesPerSecond = meter.update(now, progress.BytesDone)
		}
	}
	advance(1, 900) // from the page cache
	advance(10, 10)
	left, known := progress.TimeLeft()
	if !known || left != 100*time.Second || progress.Fraction() != 0.5 {
		t.Errorf("%v left (known: %v) at %+v", left, known, progress)
	}
	advance(10, 0)
	left, known = progress.TimeLeft()
	if known {
		t.Errorf("a stalled count has %v left", left)
	}
}
