package app

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash/fnv"
	"io"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// Hashes are stored, so a change to these makes earlier deliveries look different from their copies.
const (
	// A file up to hashedWholeBytes is its own sample. That of a larger one is sampleWindows of windowBytes each.
	hashedWholeBytes = 16 << 20
	sampleWindows    = 16
	windowBytes      = 16 << 10
	// sampledFiles is how many of a delivery's files are in its sample.
	sampledFiles = 4
)

// These limits on one delivery keep the hashing of a large one below the time of its count.
const (
	maxHashedFiles = 100
	maxHashedBytes = 128 << 20
)

// hasher hashes the files of one job. The same hash tells a touch from a change and finds a duplicate, so a file
// is read once for both.
type hasher struct {
	fs storage.FS
	// hashes has a string for each hashKey.
	hashes sync.Map
}

type hashKey struct {
	storedFile
	whole bool
}

// storedFile is a file as it was counted.
type storedFile struct {
	path                  string
	sizeBytes, modifiedNS int64
}

// hashFiles hashes the content of some files, whatever their names and order. It is "" unless all could be read.
func (h *hasher) hashFiles(ctx context.Context, files []storedFile, whole bool) string {
	hashes := make([]string, len(files))
	var group errgroup.Group
	group.SetLimit(sampledFiles)
	for i, file := range files {
		group.Go(func() error {
			hashes[i] = h.hashFile(ctx, file, whole)
			return nil
		})
	}
	_ = group.Wait() // A failure leaves its hash empty.
	slices.Sort(hashes)
	if len(hashes) == 0 || hashes[0] == "" {
		return ""
	}
	all := newDigest()
	all.text(hashes...).endLine()
	return all.String()
}

// hashFile hashes a file, or a sample of it. It is "" if the file cannot be read, or is not as it was counted.
func (h *hasher) hashFile(ctx context.Context, want storedFile, whole bool) string {
	key := hashKey{want, whole || want.sizeBytes <= hashedWholeBytes}
	if hash, isKnown := h.hashes.Load(key); isKnown {
		return hash.(string)
	}
	file, err := h.fs.Open(ctx, want.path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	if id := file.Identity(); id.SizeBytes != want.sizeBytes || id.ModifiedNS != want.modifiedNS {
		return ""
	}
	hash := sha256.New()
	if key.whole {
		err = hashRange(ctx, hash, file, 0, want.sizeBytes)
	} else {
		for i := int64(0); i < sampleWindows && err == nil; i++ {
			from := (want.sizeBytes - windowBytes) * i / (sampleWindows - 1)
			err = hashRange(ctx, hash, file, from, from+windowBytes)
		}
	}
	if err != nil || file.Verify() != nil {
		return ""
	}
	text := hex.EncodeToString(hash.Sum(nil)[:16])
	h.hashes.Store(key, text)
	return text
}

func hashRange(ctx context.Context, hash io.Writer, file io.ReaderAt, from, to int64) error {
	const stepBytes = 8 << 20 // A cancelled run stops within a step.
	view, done := storage.InOrder(ctx, file, from, to)
	defer done()
	for ; from < to && ctx.Err() == nil; from += stepBytes {
		size := min(stepBytes, to-from)
		if _, err := io.CopyN(hash, io.NewSectionReader(view, from, size), size); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// contentHashes returns a hash of each file's bytes, which tells a file that was touched from one that was changed.
// It is 0 for a file that is not as it was listed, or is past the limits. The last files come first, as the likeliest to be new.
func (h *hasher) contentHashes(ctx context.Context, files []storage.Entry) []uint64 {
	hashes := make([]uint64, len(files))
	var count, bytes int64
	for i, file := range slices.Backward(files) {
		id := file.Identity
		switch {
		case file.Err != nil:
		case storage.TraitsOf(file.Path).StableVersion: // An object's tag spares a second download.
			hashes[i] = hashText(id.Version)
		case count < maxHashedFiles && bytes < maxHashedBytes:
			hashes[i] = hashText(h.hashFile(ctx, storedFile{file.Path, id.SizeBytes, id.ModifiedNS}, false))
			count++
			if id.SizeBytes <= hashedWholeBytes {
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
func (h *hasher) contentOf(ctx context.Context, entries []storage.Entry) string {
	hashes := h.contentHashes(ctx, entries)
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
