package landing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/internal/manifest"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const shortRow = "its last row is short with no line ending, or stops inside quotes"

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
	// marked says that a marker vouches for the last row of every file, and vouched has the files for which a
	// checksum or a stated size does.
	marked  bool
	vouched map[string]bool
	// stated has the parts whose records a manifest gives.
	stated map[string]manifest.Match
}

// prove reads what has to be read: the manifests, the files against their checksums, their ends, and
// their records.
func (j *judgement) prove(ctx context.Context, marked bool) (p proof, err error) {
	p = proof{read: true, marked: marked, postponed: map[string]bool{}, vouched: map[string]bool{}, stated: map[string]manifest.Match{}}
	j.verifyManifests(ctx, &p)
	if err := j.verifyChecksums(ctx, &p); err != nil || p.flaw != "" || p.lack != "" {
		return p, err
	}
	var all, toLookAt []string
	for _, e := range j.data {
		all = append(all, e.Path)
		if j.postpones(e) {
			p.postponed[e.Path] = true
		} else {
			toLookAt = append(toLookAt, e.Path)
		}
	}
	if p.read = j.Unpack || len(toLookAt) > 0; !p.read {
		return p, nil
	}
	endings, err := measure.Endings(ctx, toLookAt, j.options)
	// withCounts are the files whose records a trailer gives, or a manifest that has no size to vouch for them.
	var withCounts []string
	var sealed int
	for i, ending := range endings {
		p.flaw = cmp.Or(p.flaw, p.flawAtEnd(toLookAt[i], ending))
		_, isStated := p.stated[toLookAt[i]]
		if ending.StatesCount || isStated && !p.vouched[toLookAt[i]] {
			withCounts = append(withCounts, toLookAt[i])
		} else if ending.Sealed {
			sealed++
		}
	}
	switch {
	case err != nil, p.flaw != "":
		return p, err
	case j.Unpack, j.policy.ExpectRecords != nil:
		return p, j.verifyWhole(ctx, all, &p)
	case j.Postpone:
		return p, nil
	case len(withCounts) > 0:
		err = j.verifyWhole(ctx, withCounts, &p)
	}
	if rest := len(all) - len(withCounts) - sealed; rest > 0 {
		p.evidence = append(p.evidence, "only the ends of "+english.Plural(rest, "file", "")+" were read")
	}
	if sealed > 0 {
		p.evidence = append(p.evidence, "only the start of "+english.Plural(sealed, "packed or JSON file", "")+" was read, so a cut or a trailer would go unseen")
	}
	return p, err
}

func (p *proof) flawAtEnd(path string, ending measure.Ending) string {
	cause, named := errors.AsType[*storage.Error](ending.Err)
	switch {
	case named:
		return path + ": " + refusal(cause.Status, cause.Message)
	case ending.Err != nil:
		return fmt.Sprintf("%s: %v", path, ending.Err)
	case ending.ShortRow && !p.marked && !p.vouched[path]:
		return path + ": " + shortRow
	}
	return ""
}

// refusal explains why a file that may be valid, such as one in Parquet, has not landed.
func refusal(status storage.Status, message string) string {
	if status == storage.StatusUnsupported || status == storage.StatusTooLarge {
		return message + " (only what can be counted lands)"
	}
	return message
}

// flawOf says why a file that was read to its end has not landed, if it has not.
func (p *proof) flawOf(file weight.FileCount) string {
	if file.Status != storage.StatusOK {
		return refusal(file.Status, file.Error)
	}
	path := filepath.Clean(file.File())
	for _, f := range file.Findings {
		switch {
		case f.Code == "footer_mismatch":
			return f.Message
		case f.Code == "last_row_unfinished" && !p.marked && !p.vouched[path]:
			return shortRow
		}
	}
	return flawInRecords(file, p.stated[path])
}

// listedFS spares a count from looking up each file of a snapshot again.
type listedFS struct {
	storage.FS
	places []*place
}

func (l listedFS) List(ctx context.Context, path string) []storage.Entry {
	for _, p := range l.places {
		if e, found := p.named[path]; found && e.Err == nil && !storage.IsURL(path) {
			return []storage.Entry{e}
		}
	}
	return l.FS.List(ctx, path)
}

func (j *judgement) count(ctx context.Context, paths []string) (measure.Counts, error) {
	options := j.options
	options.Newest, options.Mount, options.FS = false, "", listedFS{options.FS, j.places}
	return measure.Count(ctx, paths, options)
}

func (j *judgement) verifyWhole(ctx context.Context, paths []string, p *proof) error {
	counts, err := j.count(ctx, paths)
	if err != nil {
		return err
	}
	if p.flaw, err = j.flawAmongPostponed(ctx, p, counts.Files); err != nil {
		return err
	}
	for _, file := range counts.Files {
		if flaw := p.flawOf(file); flaw != "" {
			p.flaw = cmp.Or(p.flaw, file.Path+": "+flaw)
		}
	}
	want := j.policy.ExpectRecords
	switch {
	case p.flaw != "":
	case want == nil:
		p.evidence = append(p.evidence, english.Plural(len(paths), "file", "")+" read to the end")
	case counts.Total.Records != *want:
		p.flaw = fmt.Sprintf("found %s records, and expected %s", humanize.Comma(counts.Total.Records), humanize.Comma(*want))
	default:
		p.evidence = append(p.evidence, humanize.Comma(*want)+" records, as expected")
	}
	return nil
}
