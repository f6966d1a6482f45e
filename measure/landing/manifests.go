package landing

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/weighbridge/weighbridge/measure/internal/manifest"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// verifyManifests requires each listed part at its stated size, and records in v how many records a count
// must find.
func (ev *evaluation) verifyManifests(ctx context.Context, v *verification) {
	listed := map[string]bool{}
	for _, listing := range ev.listings {
		if len(listing.manifests) == 0 {
			continue
		}
		entries := slices.Concat(listing.data, listing.manifests)
		for _, match := range manifest.Check(ctx, ev.timeoutFS(), entries, listing.location, listing.isSingle) {
			if match.Err != nil {
				v.defect = cmp.Or(v.defect, fmt.Sprintf("%s: %v", match.Path, match.Err))
			}
			if match.Records != nil {
				v.stated[match.Path] = match
			}
			listed[match.Path] = true
			v.confirmed[match.Path] = v.confirmed[match.Path] || match.SizeBytes != nil
		}
	}
	if len(listed) > 0 {
		v.evidence = append(v.evidence,
			fmt.Sprintf("a manifest lists %d of %s", len(listed), english.Plural(len(ev.data), "file", "")))
	}
}

// defectInRecords compares a count with a manifest's. It allows for rows that a sender counts and
// Weighbridge does not, such as a header or a row of NULLs.
func defectInRecords(file weight.FileCount, stated manifest.Match) string {
	if stated.Records == nil || file.Weight == nil || file.Member != "" {
		return ""
	}
	most := file.Records
	if file.LineCount != nil {
		most = file.Lines - file.OtherLines.Continuation
	}
	if file.Records <= *stated.Records && *stated.Records <= most {
		return ""
	}
	return fmt.Sprintf("has %s, but %s gives %s", wording.Plural(file.Records, "record"), stated.Manifest, humanize.Comma(*stated.Records))
}
