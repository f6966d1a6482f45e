package landing

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// stalledTransfer names a temporary file that stands for data which has not come, if there is one.
func (j *judgement) stalledTransfer(temporary []storage.Entry) (lack string) {
	// These tell by themselves whether a file is missing.
	if j.policy.ExpectFiles > 0 || j.policy.ExpectRecords != nil || j.policy.checksumFile() != "" {
		return ""
	}
	oldest := j.policy.oldestAllowed(time.Now())
	for _, e := range temporary {
		name := filename.FinalName(filepath.Base(e.Path))
		if name == "" || !filename.IsData(name) || time.Unix(0, arrival(e)).Before(oldest) {
			continue
		}
		final := filepath.Join(filepath.Dir(e.Path), name)
		for _, p := range j.places {
			if _, found := p.named[e.Path]; !found || !p.matches(final) {
				continue
			}
			successor, came := p.named[final]
			if j.options.Newest {
				successor, came = p.data[0], true
			}
			if !came || arrival(successor) < arrival(e) {
				return e.Path + " shows that a transfer has stalled; finish it, or remove that file"
			}
		}
	}
	return ""
}

// arrival is when a file was last written here, as far as that is known.
func arrival(e storage.Entry) int64 { return cmp.Or(e.ChangedNS, e.Identity.ModifiedNS) }
