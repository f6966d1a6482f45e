package landing

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// Digest identifies all that a check goes by, apart from the time: the policy, the entries that fail, and the
// versions of the data and of its markers, checksum lists and manifests. It reads no file, and does not count as a poll.
func (w *Watcher) Digest(ctx context.Context) (string, error) {
	s, _, err := w.takeSnapshot(ctx)
	if err != nil {
		return "", err
	}
	// These searches add to each listing the companions that the policy names outside its folders.
	ev := evaluation{Watcher: w, snapshot: &s}
	ev.findMarkers(ctx)
	var files []storage.Entry
	for _, l := range s.listings {
		if w.policy.checksumFile() != "" {
			ev.findChecksumFile(ctx, l)
		}
		for _, path := range slices.Sorted(maps.Keys(l.named)) {
			file := l.named[path]
			// A temporary file is left out, since it differs at every poll while it is written.
			if file.Role != storage.Temporary {
				files = append(files, file)
			}
		}
	}
	policy, err := json.Marshal(w.policy)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(append(policy, digest(files)+s.lastChange()...))
	return fmt.Sprintf("%x", sum[:16]), ctx.Err()
}
