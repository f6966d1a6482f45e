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
)

// verifyManifests requires each listed part at its stated size, and notes in p what a count must show.
func (j *judgement) verifyManifests(ctx context.Context, p *proof) {
	listed := map[string]bool{}
	for _, place := range j.places {
		if len(place.manifests) == 0 {
			continue
		}
		for _, match := range manifest.Check(ctx, j.patientFS(), slices.Concat(place.data, place.manifests), place.location, place.isSingle) {
			if match.Err != nil {
				p.flaw = cmp.Or(p.flaw, fmt.Sprintf("%s: %v", match.Path, match.Err))
			}
			if match.Records != nil {
				p.stated[match.Path] = match
			}
			listed[match.Path] = true
			p.vouched[match.Path] = p.vouched[match.Path] || match.SizeBytes != nil
		}
	}
	if len(listed) > 0 {
		p.evidence = append(p.evidence, fmt.Sprintf("a manifest lists %d of %s", len(listed), english.Plural(len(j.data), "file", "")))
	}
}

// flawInRecords allows for the rows that a sender counts and we do not, such as a header or a row of NULLs.
func flawInRecords(file weight.FileCount, stated manifest.Match) string {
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
	return fmt.Sprintf("has %s records, but %s gives %s", humanize.Comma(file.Records), stated.Manifest, humanize.Comma(*stated.Records))
}
