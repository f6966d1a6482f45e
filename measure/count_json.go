package measure

import (
	"bytes"
	"context"
	"errors"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/input"
	"github.com/weighbridge/weighbridge/measure/input/unpack"
	"github.com/weighbridge/weighbridge/measure/scan"
)

func (s *stream) countJSON(ctx context.Context, reading dialect.Reading, settings dialect.Settings) (FileCount, error) {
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
		return FileCount{}, err
	case document.Unclosed:
		return FileCount{}, input.Errorf(input.StatusCutOff, "the JSON is never closed; check whether the transfer finished")
	case choice.missing:
		return FileCount{}, input.Errorf(input.StatusNoMatch, "has no array under the key %q; leave json-key out to see which it has", settings.JSONKey)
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
		return input.Errorf(input.StatusTooLarge, "%s at byte %d", fault.Problem, at)
	case data[at-offset] == 0:
		return unpack.ErrPreallocated
	default:
		return input.Errorf(input.StatusMalformed, "is not valid JSON: %s at byte %d", fault.Problem, at)
	}
}
