package listing

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

const spellItOut = "for a spelling that is not known, write it out, as in {date:DD.MM.YYYY}"

func noDates(entries []storage.Entry, misfits []feed.Misfit) error {
	if len(misfits) > 0 {
		return storage.Errorf(storage.StatusNoMatch, "matches no dated files: %s %s; %s", entries[misfits[0].Name].Path, misfits[0].Reason, spellItOut)
	}
	if i := slices.IndexFunc(entries, isData); i >= 0 {
		return storage.Errorf(storage.StatusNoMatch, "matches no dated files, though there is %s; %s", entries[i].Path, spellItOut)
	}
	return storage.Errorf(storage.StatusNoMatch, "matches no dated files; check the pattern")
}

// reportMisfits fails if a name that nearly matches may be the latest delivery. Once a later one has come, it is a finding.
func reportMisfits(entries []storage.Entry, misfits []feed.Misfit, latest []storage.Entry) ([]weight.Finding, error) {
	if len(misfits) == 0 {
		return nil, nil
	}
	byAge := func(a, b storage.Entry) int { return cmp.Compare(a.Identity.ModifiedNS, b.Identity.ModifiedNS) }
	newest := slices.MaxFunc(latest, byAge)
	for _, m := range misfits {
		if e := entries[m.Name]; !m.IsOtherSpelling && byAge(e, newest) > 0 {
			return nil, storage.Errorf(storage.StatusUnclearDate,
				"%s %s, and is newer than the files of the latest date; rename it, or move it away", e.Path, m.Reason)
		}
	}
	m := slices.MaxFunc(misfits, func(a, b feed.Misfit) int { return byAge(entries[a.Name], entries[b.Name]) })
	return []weight.Finding{{Code: "not_a_date", Total: int64(len(misfits)), Message: fmt.Sprintf("Left out %s with no date: %s %s.",
		wording.Plural(int64(len(misfits)), "file"), path.Base(entries[m.Name].Path), m.Reason)}}, nil
}

// orderFindings warns that the order of day and month rests on names that may be cleared out.
func orderFindings(spelled string) []weight.Finding {
	if spelled == "" {
		return nil
	}
	return []weight.Finding{{Code: "date_order", Total: 1, Message: fmt.Sprintf(
		"Only some names show the order of day and month. To keep it when those are gone, write %s as the path.", spelled)}}
}

func shadowFindings(dates []DatedFiles) []weight.Finding {
	if len(dates) == 0 {
		return nil
	}
	return []weight.Finding{{Code: "date_in_name", Total: 1, Message: fmt.Sprintf(
		"This file really has {date} in its path, so it was weighed in place of the latest date, %s.", dates[len(dates)-1].Date)}}
}
