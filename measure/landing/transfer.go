package landing

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// stalledTransfer names a temporary file whose data has not arrived, if there is one.
func (ev *evaluation) stalledTransfer(temporary []storage.Entry) (pending string) {
	// Each of these settings shows by itself whether a file is missing.
	if ev.policy.ExpectFiles > 0 || ev.policy.ExpectRecords != nil || ev.policy.checksumFile() != "" {
		return ""
	}
	oldest := ev.policy.oldestAllowed(time.Now())
	for _, e := range temporary {
		name := filename.FinalName(filepath.Base(e.Path))
		if name == "" || !filename.IsData(name) || time.Unix(0, arrival(e)).Before(oldest) {
			continue
		}
		final := filepath.Join(filepath.Dir(e.Path), name)
		for _, l := range ev.listings {
			_, found := l.named[e.Path]
			if !found || !l.matches(final) {
				continue
			}
			successor, arrived := l.named[final]
			if ev.options.Newest {
				successor, arrived = l.data[0], true
			}
			if !arrived || arrival(successor) < arrival(e) {
				return e.Path + " shows that a transfer has stalled; finish it, or remove that file"
			}
		}
	}
	return ""
}

// arrival is when a file was last written in its present folder, as far as the storage can tell.
func arrival(e storage.Entry) int64 { return cmp.Or(e.ChangedNS, e.Identity.ModifiedNS) }
