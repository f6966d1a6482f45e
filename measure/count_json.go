package measure

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/input"
	"github.com/weighbridge/weighbridge/measure/input/unpack"
	"github.com/weighbridge/weighbridge/measure/scan"
)

func (s *stream) countJSON(ctx context.Context, reading dialect.Reading, key string) (FileCount, error) {
	counter := scan.NewJSONCounter(key)
	s.drop(int(reading.BodyStart))
	err := s.feed(ctx, 1, func(data []byte) (int64, error) {
		if err := counter.Feed(data); err != nil {
			return 0, jsonFault(err, data, s.offset, reading.BodyStart)
		}
		count, _ := jsonRecords(counter.Document(), key)
		return count.Records, nil
	})
	if err == nil {
		err = jsonFault(counter.Feed(bytes.TrimSuffix(s.window, []byte("\x1a"))), s.window, s.offset, reading.BodyStart)
	}
	document := counter.Document()
	count, missing := jsonRecords(document, key)
	switch {
	case errors.Is(err, errPrefixRead):
		count.Findings = nil
		return s.extrapolated(count), nil
	case err != nil:
		return FileCount{}, err
	case document.Unclosed:
		return FileCount{}, input.Errorf(input.StatusCutOff, "the JSON is never closed; check whether the transfer finished")
	}
	count.Bytes = s.offset + int64(len(s.window))
	return count, missing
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

// jsonRecords chooses what a document's records are. It always returns a weight, which means nothing
// if the error is set.
func jsonRecords(d scan.Document, key string) (FileCount, error) {
	count := FileCount{Outcome: Outcome{Format: dialect.Format{Kind: dialect.JSON}}, Weight: &Weight{Records: d.Values}}
	note := func(code, format string, args ...any) {
		count.Findings = append(count.Findings, dialect.Finding{Code: code, Total: 1, Message: fmt.Sprintf(format, args...)})
	}
	likeliest := likeliestArray(d.Arrays)
	switch {
	case len(d.Arrays) == 0 && key != "":
		return count, input.Errorf(input.StatusNoMatch, "has no array under the key %q; leave json-key out to see which it has", key)
	case key == "" && d.Values <= 1 && isKeyedTable(d):
		count.Records = d.Widest.Elements
		note(dialect.Ambiguous, "No array holds the records, so the %d members of the widest object are counted. "+
			"Set json-key to count an array instead.", d.Widest.Elements)
		return count, nil
	case len(d.Arrays) == 0 && d.Values == 1:
		note("single_value", "The file is one JSON value with no array in it, and counts as one record.")
		return count, nil
	case len(d.Arrays) == 0, d.Values > 1 && key == "" && d.Arrays[likeliest].Key != "":
		return count, nil
	}

	chosen := d.Arrays[likeliest]
	count.Records, count.Format.JSONKey = chosen.Elements, chosen.Key
	rival := slices.IndexFunc(d.Arrays, func(a scan.Array) bool { return a.Elements != chosen.Elements })
	switch {
	case key != "":
	case d.Values > 1:
		note(dialect.Ambiguous, "The file is %d arrays, whose %d elements are counted; set kind to jsonl if each array is one record.", d.Values, chosen.Elements)
	case rival >= 0:
		note(dialect.Ambiguous, "The array under %q has %d elements and is counted; the one under %q has %d. Set json-key to choose.",
			chosen.Key, chosen.Elements, d.Arrays[rival].Key, d.Arrays[rival].Elements)
	case chosen.Key != "":
		note("json_key", "The records are the elements of the array under %q; set kind to jsonl if the whole object is one record.", chosen.Key)
	}
	return count, nil
}

// likeliestArray prefers a usual name, then objects to a longer list of names or numbers, then size.
func likeliestArray(arrays []scan.Array) int {
	if i := slices.IndexFunc(arrays, hasUsualKey); i >= 0 && (arrays[i].Elements == 0 || 4*arrays[i].Bytes > arrays[0].Bytes) {
		return i
	}
	return max(slices.IndexFunc(arrays, func(a scan.Array) bool { return a.Nested > 0 }), 0)
}

func hasUsualKey(a scan.Array) bool {
	last := strings.ToLower(a.Key[strings.LastIndexByte(a.Key, '.')+1:])
	return slices.Contains([]string{"data", "results", "items", "records", "rows", "features", "value", "hits", "entries"}, last)
}

// isKeyedTable says whether the records are an object's members: rows by their ids, or the cells of a
// column by their row numbers, as pandas writes them.
func isKeyedTable(d scan.Document) bool {
	const fewestRows = 3
	rows := d.Widest
	for _, a := range d.Arrays {
		// An array that is small beside all the rows together is only a field of one.
		if a.Elements >= rows.Elements || 4*a.Bytes > rows.Bytes || hasUsualKey(a) && !strings.Contains(a.Key, ".") {
			return false
		}
	}
	return rows.Elements >= fewestRows && (rows.Nested == rows.Elements || d.Top.Nested > 0 && d.Top.Nested == d.Top.Elements)
}
