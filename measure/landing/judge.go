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

// judgement weighs the evidence of one snapshot, the cheapest first.
type judgement struct {
	*Watcher
	*snapshot
	// moved says that the files differ from the last poll's.
	moved     bool
	quietLeft time.Duration
}

func (j *judgement) judge(ctx context.Context, status *Status) error {
	evidence, lack := j.countAndAge()
	marker, temporary := j.findMarkers(ctx), j.temporary()
	for _, e := range temporary {
		if filename.IsUnfinishedJob(e.Path) {
			lack = cmp.Or(lack, e.Path+" shows that a job is still writing, or has failed")
		}
	}
	if status.Reason = cmp.Or(lack, marker.lack); status.Reason != "" {
		return ctx.Err()
	}
	evidence = append(evidence, marker.evidence...)

	isQuiet := j.quietLeft <= 0
	switch {
	case isQuiet:
		evidence = append(evidence, fmt.Sprintf("unchanged for %v", j.quietPeriod()))
	case j.moved || marker.copied || len(temporary) > 0 || !j.mayWaiveQuiet():
		status.Reason = j.whyNotQuiet()
		return nil
	case len(evidence) == 0 && j.namesObjects():
		evidence = append(evidence, "an object appears whole or not at all")
	}

	if status.Reason = j.stalledTransfer(temporary); status.Reason != "" {
		return nil
	}

	of := status.Delivery + digest(j.companions)
	// Evidence that is still lacking may come in a folder that is not listed.
	if j.proof == nil || j.proof.of != of || j.proof.lack != "" {
		p, err := j.prove(ctx, marker.found && !marker.copied)
		if err != nil {
			return err
		}
		// What was read counts only if it is still there.
		if p.read {
			if again, _, err := j.look(ctx); err != nil || again.state() != j.Watcher.state {
				status.Reason = "the files changed while they were being checked"
				return err
			}
		}
		p.of, j.proof = of, &p
	}
	if status.Reason = cmp.Or(j.proof.flaw, j.proof.lack); status.Reason == "" {
		status.Landed, status.Evidence = true, slices.Concat(evidence, j.proof.evidence)
	}
	if status.Landed && len(temporary) > 0 {
		status.Evidence = append(status.Evidence, "the temporary file "+temporary[0].Path+" is still, and was left out")
	}
	status.Stuck = isQuiet && j.proof.flaw != ""
	return nil
}

func (j *judgement) whyNotQuiet() string {
	if j.moved {
		return "the files are still changing"
	}
	return fmt.Sprintf("the files must stay unchanged for another %v", (j.quietLeft + time.Second - 1).Truncate(time.Second))
}

// mayWaiveQuiet is true if the evidence that was asked for speaks for the whole delivery. One marker
// or checksum for each file does not, as more files may follow; nor does a marker where sizes are cached.
func (j *judgement) mayWaiveQuiet() bool {
	singles := !slices.ContainsFunc(j.places, func(p *place) bool { return !p.isSingle })
	whole := singles || j.policy.ExpectFiles > 0
	byMarker := j.policy.Marker != "" && !j.disk.remote && (whole || !isPerFile(j.policy.Marker))
	byChecksums := j.policy.needsChecksums() && (whole || j.policy.checksumFile() != "")
	return j.policy.QuietFor == 0 && (byMarker || byChecksums || j.namesObjects())
}

// namesObjects is false for the newest under a prefix or a glob, since a newer one may be on its way.
func (j *judgement) namesObjects() bool {
	return !slices.ContainsFunc(j.places, func(p *place) bool { return !p.isFile || !storage.TraitsOf(p.location).AtomicWrites })
}

func (j *judgement) countAndAge() (evidence []string, lack string) {
	if want := j.policy.ExpectFiles; want > 0 {
		if len(j.data) != want {
			return nil, fmt.Sprintf("found %s, and expected %d", english.Plural(len(j.data), "file", ""), want)
		}
		evidence = append(evidence, english.Plural(want, "file", "")+", as expected")
	}
	const layout = "2006-01-02 15:04:05 MST"
	if oldest := j.policy.oldestAllowed(time.Now()); !oldest.IsZero() {
		for _, e := range j.data {
			if modified := time.Unix(0, e.Identity.ModifiedNS); !modified.After(oldest) {
				return nil, fmt.Sprintf("%s is from %s, not after %s", e.Path, modified.Format(layout), oldest.Local().Format(layout))
			}
		}
		evidence = append(evidence, "modified after "+oldest.Local().Format(layout))
	}
	return evidence, ""
}
