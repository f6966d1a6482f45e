package app

import (
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Progress is how far a count has come.
type Progress struct {
	measure.Position
	BytesPerSecond float64
	// Estimate is the run's estimate, narrowed by what has been counted so far. It is never stored.
	Estimate *weight.Approximation
}

// Fraction is the share of the bytes that is done, from 0 to 1.
func (p Progress) Fraction() float64 {
	if p.Bytes == 0 {
		return 0
	}
	return min(1, float64(p.BytesDone)/float64(p.Bytes))
}

// TimeLeft is not known while the size is unknown, or while nothing is being read.
func (p Progress) TimeLeft() (left time.Duration, known bool) {
	if p.Bytes == 0 || p.BytesPerSecond <= 0 {
		return 0, false
	}
	return time.Duration(float64(max(0, p.Bytes-p.BytesDone)) / p.BytesPerSecond * float64(time.Second)), true
}

// speedWindow is short, so that the fast start of a partly cached file soon drops out of the speed.
const speedWindow = 5 * time.Second

type speedSample struct {
	at    time.Time
	bytes int64
}

// speedometer gives the mean speed over the last speedWindow.
type speedometer struct{ samples []speedSample }

func newSpeedometer(start time.Time) *speedometer {
	return &speedometer{samples: []speedSample{{at: start}}}
}

func (s *speedometer) update(now time.Time, bytesDone int64) (bytesPerSecond float64) {
	for len(s.samples) > 1 && now.Sub(s.samples[0].at) > speedWindow {
		s.samples = s.samples[1:]
	}
	oldest := s.samples[0]
	s.samples = append(s.samples, speedSample{at: now, bytes: bytesDone})
	return float64(max(0, bytesDone-oldest.bytes)) / max(now.Sub(oldest.at), time.Millisecond).Seconds()
}
