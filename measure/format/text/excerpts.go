package text

import (
	"bytes"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// edgeBytes is how far from each end of a text its lines are quoted. A line further in would take another pass to find.
const edgeBytes = detect.MaxTailBytes

// edges are the first and last bytes of a text, in UTF-8. Both are all of a text that is no longer than edgeBytes.
type edges struct {
	first, last []byte
	isWhole     bool
}

// wantsExcerpts reports whether a count has lines to quote. With a row end of its own, a line is not what an editor shows.
func wantsExcerpts(result *format.Result) bool {
	return result.Weight != nil && result.LineCount != nil && result.InDoubt() && result.Format.RowEnd == ""
}

// readEdges reads both ends of a stored file, and decodes them.
func readEdges(in *format.Input) (e edges, err error) {
	size := in.File.Size
	e.isWhole = size <= edgeBytes
	e.first, err = format.ReadRange(in.File, size, make([]byte, min(size, edgeBytes)), 0, size)
	if err != nil {
		return e, err
	}
	e.last, err = format.ReadRange(in.File, size, make([]byte, len(e.first)), size-int64(len(e.first)), size)
	return e.decoded(findEncoding(e.first, in.Settings)), err
}

func (e edges) decoded(from textEncoding) edges {
	if from.Encoding == nil {
		return e
	}
	// A decoder replaces what it cannot read, so it has no error to give.
	e.first, _ = from.NewDecoder().Bytes(e.first)
	e.last, _ = from.NewDecoder().Bytes(e.last)
	return e
}

// addExcerpts gives each ambiguous finding the text of those of its lines that lie within the edges.
func (e edges) addExcerpts(result *format.Result) {
	first, last := splitLines(bytes.TrimPrefix(e.first, []byte(byteOrderMark))), splitLines(e.last)
	if !e.isWhole && len(first) > 0 && len(last) > 0 {
		first, last = first[:len(first)-1], last[1:] // These two may be cut short.
	}
	result.Findings = slices.Clone(result.Findings)
	for i := range result.Findings {
		finding := &result.Findings[i]
		if finding.Code != weight.Ambiguous {
			continue
		}
		for _, line := range finding.Lines {
			var text []byte
			fromEnd := result.Lines - line + 1
			switch {
			case line >= 1 && line <= int64(len(first)):
				text = first[line-1]
			case fromEnd >= 1 && fromEnd <= int64(len(last)):
				text = last[int64(len(last))-fromEnd]
			default:
				continue
			}
			finding.Excerpts = append(finding.Excerpts, weight.Excerpt{Line: line, Text: format.PreviewValue(text)})
		}
	}
}

// splitLines cuts at LF, CRLF and CR, as the scanner numbers lines. Ctrl-Z and NULs after the last line are no line.
func splitLines(text []byte) [][]byte {
	text = bytes.TrimRight(text, "\x00\x1a")
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	if len(text) == 0 {
		return nil
	}
	return bytes.Split(bytes.TrimSuffix(text, []byte("\n")), []byte("\n"))
}
