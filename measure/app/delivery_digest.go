package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Digests are stored, so a change to these makes earlier deliveries look different from their copies.
const (
	// A file up to hashedWholeBytes is its own sample. That of a larger one is sampleWindows of windowBytes each.
	hashedWholeBytes = 2 << 20
	sampleWindows    = 16
	windowBytes      = 16 << 10
	// sampledFiles is how many of a delivery's files are in its sample.
	sampledFiles = 4
)

// storedFile is a file as it was counted.
type storedFile struct {
	path                  string
	sizeBytes, modifiedNS int64
}

// storedFiles returns the files that hold these tables, largest first.
func storedFiles(tables []weight.FileCount) (files []storedFile) {
	for _, table := range tables {
		files = append(files, storedFile{table.File(), table.Identity.SizeBytes, table.Identity.ModifiedNS})
	}
	slices.SortFunc(files, func(a, b storedFile) int {
		return cmp.Or(cmp.Compare(b.sizeBytes, a.sizeBytes), cmp.Compare(a.path, b.path))
	})
	return slices.Compact(files)
}

// digestDelivery returns the [feed.Delivery.Digest] of counted files, or "" if they have changed or gone since. It reads
// a sample, and the rest only if an earlier delivery has the same sample. filesOf gives the files of earlier[i], or nil.
func (s *Service) digestDelivery(ctx context.Context, counted []weight.FileCount, earlier []feed.Delivery, filesOf func(i int) []weight.FileCount) string {
	files := storedFiles(counted)
	if len(files) == 0 {
		return ""
	}
	sampled := files[:min(len(files), sampledFiles)]
	hashes := feed.Hashes{Sample: s.hashFiles(ctx, sampled, false)}
	if hashes.Sample == "" {
		return ""
	}
	if len(sampled) == len(files) && files[0].sizeBytes <= hashedWholeBytes {
		hashes.Whole = hashes.Sample
		return hashes.Digest()
	}
	total := weight.SumCounts(counted)
	first, wholes := -1, map[string]bool{}
	for i, d := range earlier {
		was := feed.HashesOf(d.Digest)
		switch {
		case total.Weight == nil || d.Bytes != total.Bytes || d.Records != total.Records || was.Sample != hashes.Sample:
		case was.Whole == "":
			first = i
		default:
			wholes[was.Whole], hashes.First = true, cmp.Or(was.First, hashes.First)
		}
	}
	if first < 0 && len(wholes) == 0 {
		return hashes.Digest()
	}
	hashes.Whole = s.hashFiles(ctx, files, true)
	if hashes.Whole == "" {
		return ""
	}
	if first >= 0 && hashes.First == "" {
		hashes.First = s.hashFiles(ctx, storedFiles(filesOf(first)), true)
		// Two contents with one sample show that for this feed a sample proves nothing.
		wholes[hashes.Whole] = true
		if len(wholes) > 1 {
			hashes.First = cmp.Or(hashes.First, "unknown")
		}
	}
	return hashes.Digest()
}

// hashFiles hashes the content of some files, whatever their names and order. It is "" unless all could be read.
func (s *Service) hashFiles(ctx context.Context, files []storedFile, whole bool) string {
	hashes := make([]string, len(files))
	var group errgroup.Group
	group.SetLimit(sampledFiles)
	for i, file := range files {
		group.Go(func() error {
			hashes[i] = s.hashFile(ctx, file, whole)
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
func (s *Service) hashFile(ctx context.Context, want storedFile, whole bool) string {
	file, err := s.config.FS.Open(ctx, want.path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	if id := file.Identity(); id.SizeBytes != want.sizeBytes || id.ModifiedNS != want.modifiedNS {
		return ""
	}
	hash := sha256.New()
	if whole || want.sizeBytes <= hashedWholeBytes {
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
	return hex.EncodeToString(hash.Sum(nil)[:16])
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
