package json

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/runs"
	"github.com/weighbridge/weighbridge/measure/storage"
)

var errColumns = storage.Errorf(storage.StatusUnsupported,
	"holds a value for each record under each column, and such JSON is not sampled; export it as an array of records")

// SampleRows reads a document as [Count] does. A record's Line is its number.
func SampleRows(ctx context.Context, s *format.Stream, start int64, request *format.RowRequest) (format.RowSample, error) {
	s.Drop(int(start))
	chosen := chooseRecords(s, request.Table.Format)
	w := recordWatcher{picker: runs.NewPicker(request), open: -1, wantsHeader: chosen.header}
	w.isKeyed = strings.HasSuffix(chosen.key, scan.Members)
	key := chosen.key
	if key == wholeValues {
		key = ""
	}
	counter := scan.NewJSONCounter(key)
	counter.WatchRecords(w.note)
	feed := func(data []byte) (int64, error) {
		w.text = append(w.text, data...)
		err := explain(counter.Feed(data), data, s.Offset, start)
		w.dropOffered()
		if len(w.text) > format.MaxRecordBytes {
			err = cmp.Or(err, runs.ErrTooLong)
		}
		return w.records, cmp.Or(err, w.err)
	}
	err := s.Feed(ctx, 1, feed)
	if err == nil {
		_, err = feed(bytes.TrimSuffix(s.Buffered, []byte("\x1a")))
	}
	if err == nil && counter.Document().Unclosed {
		err = errUnclosed
	}
	if err != nil {
		return format.RowSample{}, err
	}
	w.note(w.offset+int64(len(w.text)), false)
	sample := w.picker.Finish(w.end, w.records)
	sample.Format = choice{likeliest: chosen}.result(1).Format
	if w.names != nil {
		sample.Names = w.names
	}
	return sample, nil
}

// chooseRecords goes by the count or the estimate if there was one, and by the start of the document for the rest.
func chooseRecords(s *format.Stream, weighed dialect.Format) reading {
	counter := scan.NewJSONCounter(s.Input.Settings.JSONKey)
	_ = counter.Feed(s.Buffered) // The pass over the document meets any error again.
	chosen := choose(counter.Document(), s.Input.Settings).likeliest
	if weighed.Kind != dialect.JSON {
		return chosen
	}
	chosen.header = weighed.Header
	switch {
	case weighed.JSONKey != "":
		chosen.key = weighed.JSONKey
	case chosen.key == wholeValues:
	case bytes.HasPrefix(bytes.TrimLeft(s.Buffered, spaces), []byte("[")):
		chosen.key = scan.TopArray
	default:
		chosen.key = wholeValues
	}
	return chosen
}

// recordWatcher offers each record to the picker once the next has started.
type recordWatcher struct {
	picker *runs.Picker
	// text starts at offset, and holds the record that starts at open. That is -1 between collections.
	text         []byte
	offset, open int64
	records, end int64
	wantsHeader  bool
	names        []string
	// isKeyed says that the records are the members of an object.
	isKeyed bool
	err     error
}

func (w *recordWatcher) note(offset int64, starts bool) {
	if w.open >= 0 {
		w.offer(w.text[w.open-w.offset : offset-w.offset])
		w.end = offset
	}
	w.open = -1
	if starts {
		w.open = offset
	}
}

func (w *recordWatcher) offer(text []byte) {
	switch {
	case w.wantsHeader:
		w.wantsHeader = false
		_, values := DecodeRecord(text)
		for _, value := range values {
			w.names = append(w.names, value.Text)
		}
	case w.isKeyed && text[0] != '{' && text[0] != '[':
		w.err = errColumns
	default:
		w.records++
		w.picker.Add(w.open, w.records, text, DecodeRecord)
	}
}

func (w *recordWatcher) dropOffered() {
	n := int64(len(w.text))
	if w.open >= 0 {
		n = w.open - w.offset
	}
	w.text, w.offset = w.text[:copy(w.text, w.text[n:])], w.offset+n
}
