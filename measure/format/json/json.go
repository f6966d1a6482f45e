// Package json counts, samples and locates the records of a JSON document: the elements of the array that holds its rows.
package json

import (
	"bytes"
	"context"
	"errors"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
)

var errUnclosed = storage.Errorf(storage.StatusCutOff, "the JSON is never closed; check whether the transfer finished")

// Count reads a document that begins at an offset of a stream, from which nothing has been dropped yet.
func Count(ctx context.Context, s *format.Stream, start int64) (format.Result, error) {
	result, _, err := count(ctx, s, start)
	return result, err
}

func count(ctx context.Context, s *format.Stream, start int64) (format.Result, scan.Document, error) {
	settings := s.Input.Settings
	counter := scan.NewJSONCounter(settings.JSONKey)
	s.Drop(int(start))
	err := s.Feed(ctx, 1, func(data []byte) (int64, error) {
		if err := counter.Feed(data); err != nil {
			return 0, explain(err, data, s.Offset, start)
		}
		likeliest := choose(counter.Document(), settings).likeliest
		// A prefix says nothing of the whole unless it ends among the records; until then, read on.
		s.PrefixBytes = 0
		if likeliest.grows {
			s.PrefixBytes = s.Input.PrefixBytes
		}
		return likeliest.records, nil
	})
	if err == nil && s.Ended {
		err = explain(counter.Feed(bytes.TrimSuffix(s.Buffered, []byte("\x1a"))), s.Buffered, s.Offset, start)
	}
	document := counter.Document()
	chosen := choose(document, settings)
	switch {
	case err != nil:
		return format.Result{}, document, err
	case !s.Ended:
		return s.Extrapolate(chosen.result(s.Input.Size() / float64(s.Offset))), document, nil
	case document.Unclosed:
		return format.Result{}, document, errUnclosed
	case chosen.missing:
		return format.Result{}, document, storage.Errorf(storage.StatusNoMatch,
			"has no array under the key %q; leave json-key out to see which it has", settings.JSONKey)
	}
	result := chosen.result(1)
	result.Bytes = s.Offset + int64(len(s.Buffered))
	return result, document, nil
}

// explain names the cause of a syntax error in data. The data lies at dataOffset, and the document at documentOffset.
func explain(err error, data []byte, dataOffset, documentOffset int64) error {
	fault, ok := errors.AsType[*scan.JSONError](err)
	if !ok {
		return err
	}
	at := fault.Offset + documentOffset
	switch {
	case fault.TooDeep:
		return storage.Errorf(storage.StatusTooLarge, "%s at byte %d", fault.Problem, at)
	case data[at-dataOffset] == 0:
		return archive.ErrPreallocated
	default:
		return storage.Errorf(storage.StatusMalformed, "is not valid JSON: %s at byte %d", fault.Problem, at)
	}
}
