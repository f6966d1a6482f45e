package landing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/dustin/go-humanize/english"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/manifest"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

const shortRow = "its last row is short with no line ending, or stops inside quotes"

// verification is the result of reading a delivery's files.
type verification struct {
	// filesDigest identifies the data and companions that were verified.
	filesDigest string
	evidence    []string
	// pending names required evidence that has not arrived.
	pending string
	// defect says why a file is not whole.
	defect string
	// readFiles is false if no data file was read.
	readFiles bool
	// deferred has the files whose ends are checked only after their count, and only if it leaves doubt.
	deferred map[string]bool
	// hasMarker says that a marker shows the last row of every file to be complete.
	hasMarker bool
	// confirmed has the files that match a checksum, or the size that a manifest states.
	confirmed map[string]bool
	// stated has the parts whose number of records a manifest states.
	stated map[string]manifest.Match
}

// verify checks the manifests, the checksums, the ends of the files and, where needed, their records.
func (ev *evaluation) verify(ctx context.Context, hasMarker bool) (v verification, err error) {
	v = verification{
		readFiles: true,
		hasMarker: hasMarker,
		deferred:  map[string]bool{},
		confirmed: map[string]bool{},
		stated:    map[string]manifest.Match{},
	}
	ev.verifyManifests(ctx, &v)
	if err := ev.verifyChecksums(ctx, &v); err != nil || v.defect != "" || v.pending != "" {
		return v, err
	}
	var all, toCheck []string
	for _, e := range ev.data {
		all = append(all, e.Path)
		if ev.defersEnd(e) {
			v.deferred[e.Path] = true
		} else {
			toCheck = append(toCheck, e.Path)
		}
	}
	v.readFiles = ev.CountFiles || len(toCheck) > 0
	if !v.readFiles {
		return v, nil
	}
	endings, err := measure.Endings(ctx, toCheck, ev.options)
	// toCount are the files whose records are stated by a trailer, or by a manifest that gives no size.
	var toCount []string
	var startOnly int
	for i, ending := range endings {
		v.defect = cmp.Or(v.defect, v.defectAtEnd(toCheck[i], ending))
		_, isStated := v.stated[toCheck[i]]
		if ending.StatesCount || isStated && !v.confirmed[toCheck[i]] {
			toCount = append(toCount, toCheck[i])
		} else if ending.Sealed {
			startOnly++
		}
	}
	switch {
	case err != nil, v.defect != "":
		return v, err
	case ev.CountFiles, ev.policy.needsRecords():
		return v, ev.verifyByCount(ctx, all, &v)
	case ev.CallerCounts:
		return v, nil
	case len(toCount) > 0:
		err = ev.verifyByCount(ctx, toCount, &v)
	}
	endsOnly := len(all) - len(toCount) - startOnly
	if endsOnly > 0 {
		v.evidence = append(v.evidence, "only the ends of "+english.Plural(endsOnly, "file", "")+" were read")
	}
	if startOnly > 0 {
		v.evidence = append(v.evidence, "only the start of "+english.Plural(startOnly, "packed or JSON file", "")+
			" was read, so a cut or a trailer would go unseen")
	}
	return v, err
}

func (v *verification) defectAtEnd(path string, ending format.Ending) string {
	cause, named := errors.AsType[*storage.Error](ending.Err)
	switch {
	case named:
		return path + ": " + explainRefusal(cause.Status, cause.Message)
	case ending.Err != nil:
		return fmt.Sprintf("%s: %v", path, ending.Err)
	case ending.ShortRow && !v.hasMarker && !v.confirmed[path]:
		return path + ": " + shortRow
	}
	return ""
}

// explainRefusal explains why a file that may be valid, such as one in ORC, has not landed.
func explainRefusal(status storage.Status, message string) string {
	if status == storage.StatusUnsupported || status == storage.StatusTooLarge {
		return message + " (only what can be counted lands)"
	}
	return message
}

// defectOf says why a counted file has not landed, or is "" if it has.
func (v *verification) defectOf(file weight.FileCount) string {
	if file.Status != storage.StatusOK {
		return explainRefusal(file.Status, file.Error)
	}
	path := filepath.Clean(file.File())
	for _, f := range file.Findings {
		switch {
		case f.Code == "footer_mismatch":
			return f.Message
		case f.Code == "last_row_unfinished" && !v.hasMarker && !v.confirmed[path]:
			return shortRow
		}
	}
	return defectInRecords(file, v.stated[path])
}

// listedFS answers List from a snapshot, so that a count need not look each file up again. URLs are still
// looked up, as the snapshot has them with one slash.
type listedFS struct {
	storage.FS
	listings []*listing
}

func (l listedFS) List(ctx context.Context, path string) []storage.Entry {
	for _, listing := range l.listings {
		e, found := listing.named[path]
		if found && e.Err == nil && !storage.IsURL(path) {
			return []storage.Entry{e}
		}
	}
	return l.FS.List(ctx, path)
}

func (ev *evaluation) count(ctx context.Context, paths []string) (measure.Counts, error) {
	options := ev.options
	options.Newest = false
	options.Mount = ""
	options.FS = listedFS{options.FS, ev.listings}
	return measure.Count(ctx, paths, options)
}

func (ev *evaluation) verifyByCount(ctx context.Context, paths []string, v *verification) error {
	counts, err := ev.count(ctx, paths)
	if err != nil {
		return err
	}
	v.defect, err = ev.defectAmongDeferred(ctx, v, counts.Files)
	if err != nil {
		return err
	}
	for _, file := range counts.Files {
		defect := v.defectOf(file)
		if defect != "" {
			v.defect = cmp.Or(v.defect, file.Path+": "+defect)
		}
	}
	switch {
	case v.defect != "":
	case ev.policy.needsRecords():
		v.judgeRecords(counts.Total.Records, ev.policy)
	default:
		v.evidence = append(v.evidence, english.Plural(len(paths), "file", "")+" read to the end")
	}
	return nil
}

func (v *verification) judgeRecords(records int64, policy Policy) {
	found := wording.Plural(records, "record")
	least, most := policy.recordRange()
	switch {
	case records >= least && records <= most:
		v.evidence = append(v.evidence, found+", as expected")
	case least == most:
		v.defect = fmt.Sprintf("found %s, and expected %s", found, wording.Number(least))
	case records < least:
		v.defect = fmt.Sprintf("found %s, and expected at least %s", found, wording.Number(least))
	default:
		v.defect = fmt.Sprintf("found %s, and expected at most %s", found, wording.Number(most))
	}
}
