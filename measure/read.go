package measure

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"io"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Read hands each table of a location to read, in order, and stops at the first error. Files are
// counted first, so that none is read in a way that its later rows contradict, nor is any read if one
// is broken. A pipe cannot be counted first, and is read as [Stream] reads it.
func Read(ctx context.Context, location string, opts Options, read func(*format.Rows) error) error {
	j, err := newJob(opts)
	if err != nil {
		return err
	}
	if j.isPipe(location) {
		return j.streamPipe(ctx, read)
	}
	results, err := j.count(ctx, []string{location})
	if err != nil {
		return err
	}
	return j.readFiles(ctx, j.list(ctx, location), slices.Concat(results...), read)
}

// Stream is [Read] with no count, so each table is handed over as soon as its first rows have been read.
// It is read as those rows suggest, and any footer comes as records;
// [format.RecordReader.FindingsAtEnd] says whether one did.
func Stream(ctx context.Context, location string, opts Options, read func(*format.Rows) error) error {
	j, err := newJob(opts)
	if err != nil {
		return err
	}
	if j.isPipe(location) {
		return j.streamPipe(ctx, read)
	}
	return j.readFiles(ctx, j.list(ctx, location), nil, read)
}

// Digest hashes the header and the rows of a table that was weighed, so it is the same however they
// are packed. It fails if the file has changed since.
func Digest(ctx context.Context, weighed weight.Outcome, opts Options) (digest string, err error) {
	opts.Sources = nil
	j, err := newJob(opts)
	if err != nil {
		return "", err
	}
	wanted := []format.Result{format.NewResult(weighed, nil)}
	err = j.readFiles(ctx, j.list(ctx, weighed.File()), wanted, func(rows *format.Rows) error {
		hash := sha256.New()
		_, err := io.Copy(hash, io.MultiReader(bytes.NewReader(rows.Header), rows.Text))
		digest = string(hash.Sum(nil))
		return err
	})
	return digest, err
}

func (j *job) isPipe(location string) bool { return location == StdinPath && j.Stdin != nil }

func (j *job) streamPipe(ctx context.Context, read func(*format.Rows) error) error {
	j.formats.InOrder = true
	rows, in, err := text.OpenLivePipe(ctx, j.formats, StdinPath, j.Stdin, j.Format)
	if err != nil {
		return err
	}
	if rows != nil {
		rows.Path = StdinPath
		return read(rows)
	}
	defer in.Close()
	r := tableReader{file: &listing.File{Entry: storage.Entry{Path: StdinPath}, Source: new(listing.Source)}, read: read}
	return r.outcome(format.Walk(ctx, in, r.newVisitor()))
}

// readFiles reads only the tables that are in counted, or all of them if that is nil. It reads none if a count failed.
func (j *job) readFiles(ctx context.Context, files []listing.File, counted []format.Result, read func(*format.Rows) error) error {
	if err := firstFailure(counted, pathOf); err != nil {
		return err
	}
	var byPath map[string]*format.Result
	identities := map[string]storage.Identity{}
	if counted != nil {
		byPath = make(map[string]*format.Result, len(counted))
	}
	for i := range counted {
		byPath[counted[i].Path] = &counted[i]
		identities[counted[i].File()] = counted[i].Identity
	}
	for i := range files {
		f := &files[i]
		r := tableReader{file: f, counted: byPath, hasOneTable: len(counted) == 1, read: read}
		if err := r.outcome(j.visitInOrder(ctx, f, r.newVisitor())); err != nil {
			return err
		}
		before, isKnown := identities[f.Path]
		if counted == nil {
			before, isKnown = f.Identity, true
		}
		if !f.IsPipe && (!isKnown || j.FS.List(ctx, f.Path)[0].Identity != before) {
			return storage.Errorf(storage.StatusChanged, "%s changed while it was being read", f.Path)
		}
	}
	for i := range counted {
		if byPath[counted[i].Path] != nil {
			return storage.Errorf(storage.StatusUnreadable, "%s was weighed, but its rows could not be read", counted[i].Path)
		}
	}
	return nil
}

// tableReader hands the tables of one file to read.
type tableReader struct {
	file *listing.File
	// counted has the tables that are still to be read, by their paths, and is nil if there was no count.
	counted     map[string]*format.Result
	hasOneTable bool
	read        func(*format.Rows) error
	// readErr is the error with which read ended the walk.
	readErr error
}

func (r *tableReader) newVisitor() *format.Visitor {
	v := new(format.Visitor)
	v.Table = func(ctx context.Context, in *format.Input, t format.Table) (format.Result, error) {
		path := r.file.Label(weight.Outcome{Member: in.Member}).Path
		counted := r.counted[path]
		// Another position means that a later member of a tar replaces this one.
		if r.counted != nil && (counted == nil || counted.Position != in.Position) {
			return format.Result{}, nil
		}
		rows, err := t.Rows(ctx, counted)
		if err != nil {
			return format.Result{}, err
		}
		in.Describe(&rows.Outcome)
		rows.Path, rows.IsOnlyTable = path, r.hasOneTable
		delete(r.counted, path)
		r.readErr = r.read(rows)
		if r.readErr != nil {
			v.Stop()
		}
		return format.Result{}, nil
	}
	return v
}

// outcome takes the results of the walk. After a count, a table that fails now is one that the count dropped.
func (r *tableReader) outcome(results []format.Result, err error) error {
	if r.readErr != nil || err != nil || r.counted != nil {
		return cmp.Or(r.readErr, err)
	}
	return firstFailure(results, func(r *format.Result) string { return r.Member })
}

func pathOf(r *format.Result) string { return r.Path }

func firstFailure(results []format.Result, name func(*format.Result) string) error {
	i := slices.IndexFunc(results, func(r format.Result) bool { return r.Error != "" })
	if i < 0 {
		return nil
	}
	return storage.Errorf(results[i].Status, "%s: %s", name(&results[i]), results[i].Error)
}

// FilePreview is the start of the first table of a location.
type FilePreview struct {
	format.Preview
	// Files is how many files the location names.
	Files int `json:"files"`
}

// Preview reads only the start of the first file that a location names, or of its first member or
// sheet. Its errors are those of [Count].
func Preview(ctx context.Context, location string, opts Options) (FilePreview, error) {
	j, err := newJob(opts)
	if err != nil {
		return FilePreview{}, err
	}
	return untilCancelled(ctx, func() FilePreview {
		files := j.list(ctx, location)
		first, p := &files[0], FilePreview{Files: len(files)}
		var v format.Visitor
		v.Table = func(ctx context.Context, in *format.Input, t format.Table) (format.Result, error) {
			preview, err := t.Preview(ctx)
			if err == nil {
				p.Preview = preview
				in.Describe(&p.Outcome)
				v.Stop()
			}
			return format.Result{}, err
		}
		results, err := j.visitInOrder(ctx, first, &v)
		if v.Stopped() {
			p.Outcome = first.Label(p.Outcome)
		} else {
			p.Outcome = label(first, results, err)[0].Outcome // No table could be read.
		}
		return p
	})
}
