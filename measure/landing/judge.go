package landing

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/input"
)

// maxRereadBytes is the largest delivery whose plain files are read through, for holes, by a Watcher
// that unpacks. Past it, that could take longer than the wait.
const maxRereadBytes = 10_000_000_000

const shortRow = ": its last row is short with no line ending, or stops inside quotes"

// judgement weighs the evidence of one snapshot, the cheapest first.
type judgement struct {
	*Watcher
	*snapshot
	// moved says that the files differ from the last poll's.
	moved     bool
	quietLeft time.Duration
}

// proof is the outcome of reading a delivery.
type proof struct {
	// of is a digest of the files and their companions.
	of       string
	evidence []string
	// lack is evidence that has yet to come, and flaw shows that a file is not whole.
	lack, flaw string
	// read is set if any file was. The ends of those that are postponed were not.
	read      bool
	postponed map[string]bool
}

func (j *judgement) judge(ctx context.Context, status *Status) error {
	evidence, lack := j.countAndAge()
	marker, temporary := j.findMarkers(ctx), j.temporary()
	for _, e := range temporary {
		if strings.Contains(filepath.ToSlash(e.Path)+"/", "/_temporary/") || e.Path == "_temporary" {
			lack = cmp.Or(lack, e.Path+" shows that a job is still writing, or has failed")
		}
	}
	if status.Reason = cmp.Or(lack, marker.lack); status.Reason != "" {
		return ctx.Err()
	}
	evidence = append(evidence, marker.evidence...)

	isQuiet := j.quietLeft <= 0
	if isQuiet {
		evidence = append(evidence, fmt.Sprintf("unchanged for %v", j.quietPeriod()))
	} else if j.moved || marker.copied || len(temporary) > 0 || !j.mayWaiveQuiet() {
		status.Reason = j.whyNotQuiet()
		return nil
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
	return j.policy.QuietFor == 0 && (byMarker || byChecksums)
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

// prove reads what has to be read: the files against their checksums, their ends, and their records.
func (j *judgement) prove(ctx context.Context, marked bool) (p proof, err error) {
	summed, err := j.verifyChecksums(ctx, &p)
	if p.read = true; err != nil || p.flaw != "" || p.lack != "" {
		return p, err
	}
	var paths, toRead []string
	p.postponed = map[string]bool{}
	for _, e := range j.data {
		switch {
		case summed[e.Path]:
		case j.postpones(e):
			p.postponed[e.Path] = true
		default:
			paths = append(paths, e.Path)
		}
	}
	if p.read = len(p.postponed) < len(j.data); !p.read {
		return p, nil
	}
	endings, err := measure.Endings(ctx, paths, j.options)
	for i, ending := range endings {
		switch {
		case ending.Err != nil:
			p.flaw = cmp.Or(p.flaw, fmt.Sprintf("%s: %v", paths[i], ending.Err))
		case ending.ShortRow && !marked:
			p.flaw = cmp.Or(p.flaw, paths[i]+shortRow)
		case j.Unpack && (ending.Sealed || j.bytes <= maxRereadBytes && !input.IsRemote(paths[i])):
			toRead = append(toRead, paths[i])
		}
	}
	switch {
	case err != nil, p.flaw != "":
	case j.policy.ExpectRecords != nil:
		err = j.verifyRecords(ctx, &p)
	case len(toRead) > 0:
		err = j.verifyWhole(ctx, toRead, marked, &p)
	}
	return p, err
}

func (j *judgement) count(ctx context.Context, paths []string) (measure.Counts, error) {
	options := j.options
	options.Newest = false
	return measure.Count(ctx, paths, options)
}

func (j *judgement) verifyRecords(ctx context.Context, p *proof) error {
	paths := make([]string, len(j.data))
	for i, e := range j.data {
		paths[i] = e.Path
	}
	counts, err := j.count(ctx, paths)
	if err != nil {
		return err
	}
	want := *j.policy.ExpectRecords
	if i := slices.IndexFunc(counts.Files, func(f measure.FileCount) bool { return f.Weight == nil }); i >= 0 {
		p.flaw = counts.Files[i].Path + ": " + counts.Files[i].Error
	} else if got := counts.Total.Records; got != want {
		p.flaw = fmt.Sprintf("found %s records, and expected %s", humanize.Comma(got), humanize.Comma(want))
	}
	p.evidence = append(p.evidence, humanize.Comma(want)+" records, as expected")
	return nil
}

func (j *judgement) verifyWhole(ctx context.Context, paths []string, marked bool, p *proof) error {
	counts, err := j.count(ctx, paths)
	for _, file := range counts.Files {
		// What cannot be counted may well be whole.
		if !slices.Contains([]input.Status{input.StatusOK, input.StatusUnsupported, input.StatusNoMatch, input.StatusTooLarge}, file.Status) {
			p.flaw = cmp.Or(p.flaw, file.Path+": "+file.Error)
		}
		if !marked && slices.ContainsFunc(file.Findings, func(f dialect.Finding) bool { return f.Code == "last_row_unfinished" }) {
			p.flaw = cmp.Or(p.flaw, file.Path+shortRow)
		}
	}
	p.evidence = append(p.evidence, english.Plural(len(paths), "file", "")+" read to the end")
	return err
}
