package measure

import (
	"bytes"
	"context"
	"errors"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func (s *stream) countJSON(ctx context.Context, reading detect.Reading, settings dialect.Settings) (weight.FileCount, error) {
	counter := scan.NewJSONCounter(settings.JSONKey)
	s.drop(int(reading.BodyStart))
	prefixBytes := s.content.prefixBytes
	err := s.feed(ctx, 1, func(data []byte) (int64, error) {
		if err := counter.Feed(data); err != nil {
			return 0, jsonFault(err, data, s.offset, reading.BodyStart)
		}
		likeliest := chooseJSON(counter.Document(), settings).likeliest
		// A prefix says nothing of the whole unless it ends among the records; until then, read on.
		s.content.prefixBytes = 0
		if likeliest.grows {
			s.content.prefixBytes = prefixBytes
		}
		return likeliest.records, nil
	})
	if err == nil {
		err = jsonFault(counter.Feed(bytes.TrimSuffix(s.window, []byte("\x1a"))), s.window, s.offset, reading.BodyStart)
	}
	document := counter.Document()
	choice := chooseJSON(document, settings)
	switch {
	case errors.Is(err, errPrefixRead):
		return s.extrapolated(choice.count(s.content.size() / float64(s.offset))), nil
	case err != nil:
		return weight.FileCount{}, err
	case document.Unclosed:
		return weight.FileCount{}, storage.Errorf(storage.StatusCutOff, "the JSON is never closed; check whether the transfer finished")
	case choice.missing:
		return weight.FileCount{}, storage.Errorf(storage.StatusNoMatch, "has no array under the key %q; leave json-key out to see which it has", settings.JSONKey)
	}
	count := choice.count(1)
	count.Bytes = s.offset + int64(len(s.window))
	return count, nil
}

// jsonFault names the cause of a fault in data, which starts at offset; the counter did at start.
func jsonFault(err error, data []byte, offset, start int64) error {
	fault, ok := errors.AsType[*scan.JSONError](err)
	if !ok {
		return err
	}
	at := fault.Offset + start
	switch {
	case fault.TooDeep:
		return storage.Errorf(storage.StatusTooLarge, "%s at byte %d", fault.Problem, at)
	case data[at-offset] == 0:
		return archive.ErrPreallocated
	default:
		return storage.Errorf(storage.StatusMalformed, "is not valid JSON: %s at byte %d", fault.Problem, at)
	}
}
