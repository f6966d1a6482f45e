package landing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// evaluation decides whether the delivery in one snapshot has landed. It makes the cheapest checks first.
type evaluation struct {
	*Watcher
	*snapshot
	// changed says that the files differ from the last poll's.
	changed bool
	// quietLeft is what remains of the quiet period.
	quietLeft time.Duration
}

func (ev *evaluation) evaluate(ctx context.Context, status *Status) error {
	evidence, pending := ev.checkCountAndAge()
	marker := ev.findMarkers(ctx)
	temporary := ev.temporary()
	for _, e := range temporary {
		if filename.IsUnfinishedJob(e.Path) {
			pending = cmp.Or(pending, e.Path+" shows that a job is still writing, or has failed")
		}
	}
	status.Reason = cmp.Or(pending, marker.pending)
	if status.Reason != "" {
		return ctx.Err()
	}
	evidence = append(evidence, marker.evidence...)

	isQuiet := ev.quietLeft <= 0
	switch {
	case isQuiet:
		evidence = append(evidence, fmt.Sprintf("unchanged for %v", ev.quietPeriod()))
	case ev.changed || marker.copied || len(temporary) > 0 || !ev.maySkipQuiet():
		status.Reason = ev.whyNotQuiet()
		return nil
	case len(evidence) == 0 && ev.namesAtomicFiles():
		evidence = append(evidence, "an object appears whole or not at all")
	}

	status.Reason = ev.stalledTransfer(temporary)
	if status.Reason != "" {
		return nil
	}

	filesDigest := status.Delivery + digest(ev.companions) + ev.lastChange()
	// Pending evidence is looked for at every poll, since it may arrive in a folder that is not listed.
	if ev.verification == nil || ev.verification.filesDigest != filesDigest || ev.verification.pending != "" {
		v, err := ev.verify(ctx, marker.found && !marker.copied)
		if err != nil {
			return err
		}
		if v.readFiles {
			after, _, err := ev.takeSnapshot(ctx)
			if err != nil || after.state() != ev.Watcher.state {
				status.Reason, status.Quiet = "the files changed while they were being checked", false
				return err
			}
		}
		v.filesDigest = filesDigest
		ev.verification = &v
	}
	status.Reason = cmp.Or(ev.verification.defect, ev.verification.pending)
	if status.Reason == "" {
		status.Landed = true
		status.Evidence = slices.Concat(ev.latestDates(), evidence, ev.verification.evidence)
	}
	if status.Landed && len(temporary) > 0 {
		status.Evidence = append(status.Evidence, "the temporary file "+temporary[0].Path+" is still, and was left out")
	}
	status.Stuck = isQuiet && ev.verification.defect != ""
	return nil
}

func (ev *evaluation) whyNotQuiet() string {
	if ev.changed {
		return "the files are still changing"
	}
	roundedUp := (ev.quietLeft + time.Second - 1).Truncate(time.Second)
	return fmt.Sprintf("the files must stay unchanged for another %v", roundedUp)
}

// maySkipQuiet reports whether the required evidence covers the whole delivery. A marker or checksum for
// each file does not, as more files may follow. Nor does a marker on a mount that caches sizes.
func (ev *evaluation) maySkipQuiet() bool {
	allSingle := !slices.ContainsFunc(ev.listings, func(l *listing) bool { return !l.isSingle })
	fileCountKnown := allSingle || ev.policy.ExpectFiles > 0
	byMarker := ev.policy.Marker != "" && !ev.mounts.remote && (fileCountKnown || !isPerFile(ev.policy.Marker))
	byChecksums := ev.policy.needsChecksums() && (fileCountKnown || ev.policy.checksumFile() != "")
	return ev.policy.QuietFor == 0 && (byMarker || byChecksums || ev.namesAtomicFiles())
}

// namesAtomicFiles reports whether every location names one file, in a storage with atomic writes. The
// newest file of a folder or a glob does not qualify, since a newer one may be on its way.
func (ev *evaluation) namesAtomicFiles() bool {
	return !slices.ContainsFunc(ev.listings, func(l *listing) bool {
		return !l.isFile || !storage.TraitsOf(l.location).AtomicWrites
	})
}

func (ev *evaluation) checkCountAndAge() (evidence []string, pending string) {
	want := ev.policy.ExpectFiles
	if want > 0 {
		if len(ev.data) != want {
			return nil, fmt.Sprintf("found %s, and expected %d", english.Plural(len(ev.data), "file", ""), want)
		}
		evidence = append(evidence, english.Plural(want, "file", "")+", as expected")
	}
	oldest := ev.policy.oldestAllowed(time.Now())
	if !oldest.IsZero() {
		held := ev.data
		if ev.policy.MaxAge > 0 && ev.KeepsOldFiles != nil && ev.KeepsOldFiles(ev.data) {
			held = []storage.Entry{slices.MaxFunc(ev.data, func(a, b storage.Entry) int {
				return cmp.Compare(a.Identity.ModifiedNS, b.Identity.ModifiedNS)
			})}
		}
		if pending := cmp.Or(firstTooOld(held, oldest), firstTooOld(ev.data, ev.policy.NewerThan)); pending != "" {
			return nil, pending
		}
		evidence = append(evidence, "modified after "+oldest.Local().Format(timeLayout))
	}
	return evidence, ""
}

const timeLayout = "2006-01-02 15:04:05 MST"

// firstTooOld describes the first file that was not modified after limit, or is "".
func firstTooOld(files []storage.Entry, limit time.Time) string {
	for _, e := range files {
		if modified := time.Unix(0, e.Identity.ModifiedNS); !modified.After(limit) {
			return fmt.Sprintf("%s is from %s, not after %s", e.Path, modified.Format(timeLayout), limit.Local().Format(timeLayout))
		}
	}
	return ""
}
