package app

import (
	"context"
	"hash/fnv"
	"slices"

	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// A file of up to comparedWholeBytes is hashed whole, and a larger one by a sample. The limits on one delivery
// keep the hashing of a large one below the time of its count.
const (
	comparedWholeBytes = 16 << 20
	maxHashedFiles     = 100
	maxHashedBytes     = 128 << 20
)

// contentHashes returns a hash of each file's bytes, which tells a file that was touched from one that was changed.
// It is 0 for a file that is not as it was listed, or is past the limits. The last files come first, as the likeliest to be new.
func (s *Service) contentHashes(ctx context.Context, files []storage.Entry) []uint64 {
	hashes := make([]uint64, len(files))
	var count, bytes int64
	for i, file := range slices.Backward(files) {
		id := file.Identity
		switch {
		case file.Err != nil:
		case storage.TraitsOf(file.Path).StableVersion: // An object's tag spares a second download.
			hashes[i] = hashText(id.Version)
		case count < maxHashedFiles && bytes < maxHashedBytes:
			whole := id.SizeBytes <= comparedWholeBytes
			hashes[i] = hashText(s.hashFile(ctx, storedFile{file.Path, id.SizeBytes, id.ModifiedNS}, whole))
			count++
			if whole {
				bytes += id.SizeBytes
			}
		}
	}
	return hashes
}

// hashText is 0 for "". Its values are stored, so they must stay as they are.
func hashText(text string) uint64 {
	if text == "" {
		return 0
	}
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return hash.Sum64()
}

// contentOf is the [Delivery.Content] of files, which goes by neither their names nor their order. It is "" if none was hashed.
func (s *Service) contentOf(ctx context.Context, entries []storage.Entry) string {
	hashes := s.contentHashes(ctx, entries)
	if !slices.ContainsFunc(hashes, func(hash uint64) bool { return hash != 0 }) {
		return ""
	}
	for i, e := range entries {
		hashes[i] ^= uint64(e.Identity.SizeBytes)
	}
	slices.Sort(hashes)
	d := newDigest()
	for _, hash := range hashes {
		d.number(int64(hash)).endLine()
	}
	return d.String()
}

// addDigests gives each delivery that has just been counted the digest by which a copy of it is known. filesOf
// finds the files of a stored delivery, if they are still there.
func (in *intake) addDigests(ctx context.Context, arrived []Delivery, filesOf func(Delivery) []storage.Entry) error {
	s := in.service
	for i := range arrived {
		d := &arrived[i]
		if d.counted == nil {
			continue
		}
		var earlier []Delivery
		if !d.AlreadyThere {
			stored, err := s.config.Store.DeliveriesBefore(ctx, in.job.source.ID, *d)
			if err != nil {
				return err
			}
			earlier = slices.Concat(stored, arrived[:i])
		}
		history := make([]feed.Delivery, len(earlier))
		for i, e := range earlier {
			history[i] = e.Feed()
		}
		d.Digest = s.digestDelivery(ctx, d.counted, history, func(i int) []weight.FileCount {
			files := earlier[i].counted
			if files == nil {
				for _, e := range filesOf(earlier[i]) {
					files = append(files, weight.FileCount{Outcome: weight.Outcome{Path: e.Path, Identity: e.Identity}})
				}
			}
			return files
		})
	}
	return nil
}
