package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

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
func (h *hasher) digestDelivery(ctx context.Context, counted []weight.FileCount, earlier []feed.Delivery, filesOf func(i int) []weight.FileCount) string {
	files := storedFiles(counted)
	if len(files) == 0 {
		return ""
	}
	sampled := files[:min(len(files), sampledFiles)]
	hashes := feed.Hashes{Sample: h.hashFiles(ctx, sampled, false)}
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
	hashes.Whole = h.hashFiles(ctx, files, true)
	if hashes.Whole == "" {
		return ""
	}
	if first >= 0 && hashes.First == "" {
		hashes.First = h.hashFiles(ctx, storedFiles(filesOf(first)), true)
		// Two contents with one sample show that for this feed a sample proves nothing.
		wholes[hashes.Whole] = true
		if len(wholes) > 1 {
			hashes.First = cmp.Or(hashes.First, "unknown")
		}
	}
	return hashes.Digest()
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
		d.Digest = in.hasher.digestDelivery(ctx, d.counted, history, func(i int) []weight.FileCount {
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
