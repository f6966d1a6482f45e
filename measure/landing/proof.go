package landing

import (
	"cmp"
	"context"
	"fmt"
	"slices"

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
			if p.postponed[e.Path] = true; j.Unpack {
				toRead = append(toRead, e.Path)
			}
		default:
			paths = append(paths, e.Path)
		}
	}
	if p.read = j.Unpack || len(p.postponed) < len(j.data); !p.read {
		return p, nil
	}
	endings, err := measure.Endings(ctx, paths, j.options)
	for i, ending := range endings {
		if p.flaw = cmp.Or(p.flaw, flawAtEnd(paths[i], ending, marked)); j.Unpack && (ending.Sealed || j.rereads(paths[i])) {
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

func flawAtEnd(path string, ending measure.Ending, marked bool) string {
	switch {
	case ending.Err != nil:
		return fmt.Sprintf("%s: %v", path, ending.Err)
	case ending.ShortRow && !marked:
		return path + shortRow
	}
	return ""
}

func (j *judgement) rereads(path string) bool {
	return j.bytes <= maxRereadBytes && !input.IsRemote(path)
}

// listedFS spares a count from looking up each file of a snapshot again.
type listedFS struct {
	input.FS
	places []*place
}

func (l listedFS) List(ctx context.Context, path string) []input.Entry {
	for _, p := range l.places {
		if e, found := p.named[path]; found && e.Err == nil && !input.IsRemote(path) {
			return []input.Entry{e}
		}
	}
	return l.FS.List(ctx, path)
}

func (j *judgement) count(ctx context.Context, paths []string) (measure.Counts, error) {
	options := j.options
	options.Newest, options.Mount, options.FS = false, "", listedFS{options.FS, j.places}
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
	if err == nil {
		p.flaw, err = j.flawAmongPostponed(ctx, p, counts.Files, marked)
	}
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
