package measure

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Body is the rows of one table, unpacked, and decoded if an encoding is known.
type Body struct {
	io.Reader
	Path   string
	Format dialect.Format
	Syntax scan.Syntax
	// Header has the header's lines, and Names its fields.
	Header []byte
	Names  []string
	// Findings are those of the count, or in a pipe those of its first rows.
	Findings []weight.Finding
	// Records is how many there are before any footer, or -1 in a pipe, where nobody knows.
	Records int64

	end *bodyEnd
}

// Read hands each table of a location to read, in order, and stops at the first error. Files are
// counted first, so that none is read in a way that its later rows contradict, nor is any read if one
// is broken. A pipe is handed over as soon as its first rows have come.
func Read(ctx context.Context, location string, opts Options, read func(*Body) error) error {
	j, err := newJob(opts)
	if err != nil {
		return err
	}
	if location == StdinPath && j.Stdin != nil {
		return j.readPipe(ctx, j.Stdin, 0, read)
	}
	counts, err := Count(ctx, []string{location}, opts)
	if err != nil {
		return err
	}
	counted := map[string]*weight.FileCount{}
	for i, file := range counts.Files {
		if counted[file.Path] = &counts.Files[i]; file.Weight == nil {
			return storage.Errorf(file.Status, "%s: %s", file.Path, file.Error)
		}
	}
	return j.readTargets(ctx, j.list(ctx, []string{location}), counted, read)
}

// readTargets takes nil for counted if there was no count.
func (j *job) readTargets(ctx context.Context, targets []target, counted map[string]*weight.FileCount, read func(*Body) error) error {
	progress, identities := new(Progress).start(targets), map[string]storage.Identity{}
	for _, count := range counted {
		identities[count.File()] = count.Identity
	}
	for i := range targets {
		t := &targets[i]
		var failed error
		j.look = func(c *content, head []byte, reading *detect.Reading) error {
			outcome := t.outcome(c.describe(weight.FileCount{Outcome: weight.Outcome{Format: reading.Format}}).Outcome, nil)
			count := counted[outcome.Path]
			if count != nil && count.Format.Kind == dialect.CopyText && reading.Format.Kind != dialect.CopyText {
				reading = new(reading.AsCopyText())
			}
			body := newBody(outcome.Path, head, c.reader, reading)
			body.Format = outcome.Format
			switch {
			case count != nil && count.Position != c.position:
				return errPassedOver // a later member replaces it
			case count != nil && bodyOf(count) != nil:
				body.Format, body.Syntax, body.Records, body.Findings = count.Format, bodyOf(count).syntax, count.Records, count.Findings
				body.Reader = body.end.Reader // the count has found any footer
				if count.Format.Encoding != "" {
					// The count saw these as they are stored, and the body is decoded.
					x := &reading.Syntax
					body.Syntax.Delimiter, body.Syntax.Headings, body.Syntax.ByteOrderMark = x.Delimiter, x.Headings, x.ByteOrderMark
				}
			case count != nil:
				body.Format = count.Format
			case counted != nil:
				return errPassedOver
			}
			if failed = read(body); failed != nil {
				return errSeen
			}
			return errPassedOver
		}
		results, err := j.unpackTarget(ctx, t, &progress[i])
		unread := slices.IndexFunc(results, func(c weight.FileCount) bool { return c.Weight == nil && !c.PassedOver })
		switch {
		case failed != nil:
			return failed
		case err != nil && !errors.Is(err, errPassedOver):
			return err
		case err == nil && counted == nil && unread >= 0:
			return storage.Errorf(results[unread].Status, "%s: %s", results[unread].Member, results[unread].Error)
		}
		now := j.FS.List(ctx, t.Path)[0]
		if identity, known := identities[now.Path]; !t.stdin && (!known || identity != now.Identity) {
			return storage.Errorf(storage.StatusChanged, "%s changed while it was being read", t.Path)
		}
	}
	return nil
}

// errPassedOver ends the weighing of one member, and lets the next begin.
var errPassedOver = errors.New("it has been read")

func newBody(path string, head []byte, rest io.Reader, reading *detect.Reading) *Body {
	above := head[:reading.BodyStart]
	start, names := headerOf(scan.New(reading.Syntax), above, reading.Syntax, reading.Head.Header)
	end := &bodyEnd{Reader: io.MultiReader(bytes.NewReader(head[reading.BodyStart:]), rest), reading: reading}
	return &Body{
		Reader: end, end: end, Path: path,
		Format: reading.Format, Syntax: reading.Syntax, Header: bytes.Clone(above[start:]), Names: names, Records: -1,
		Findings: reading.Findings,
	}
}
