package detect

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// structuredKind recognises JSON Lines and JSON documents, below any comment lines. It returns "" for other text.
func (d *detector) structuredKind() dialect.Kind {
	text := bytes.TrimLeft(d.data, whiteSpace)
	var comment string
	for !d.settings.Skip.IsSet && (hasPrefix(text, "#") || hasPrefix(text, "//") || hasPrefix(text, codeFence)) {
		next := scan.NextLine(text)
		if next < 0 {
			return ""
		}
		switch text[0] {
		case '#':
			comment = "#"
		case '/':
			comment = "//"
		}
		text = bytes.TrimLeft(text[next:], whiteSpace)
	}
	kind := d.jsonKind(text)
	if kind == dialect.JSON {
		d.advance(len(d.data) - len(text))
	}
	if kind != dialect.JSONLines {
		return kind
	}
	if !d.settings.Header.IsSet && startsWithNames(text) {
		d.reading.doubtHeader(d.lineAt(len(d.data)-len(text)), true, "the first array names the columns")
	}
	d.settings.Comment.Value = d.settings.Comment.Or(comment)
	d.settings.Comment.IsSet = true
	start := len(bytes.TrimRight(d.data[:len(d.data)-len(text)], " \t"))
	if !d.settings.Header.Value {
		d.excludeHead(scan.Syntax{Comment: d.settings.Comment.Value}, start, &d.reading.Head.Preamble)
	}
	return dialect.JSONLines
}

// jsonKind tells JSON Lines from a JSON document by the first line, what follows it and the file's extension. It
// returns "" if the text is neither.
func (d *detector) jsonKind(text []byte) dialect.Kind {
	named := isJSONLinesExtension(d.extension)
	linesIf := func(yes bool) dialect.Kind {
		if yes {
			return dialect.JSONLines
		}
		return ""
	}
	if len(text) == 0 || text[0] != '{' && text[0] != '[' {
		return linesIf(named)
	}
	end := scan.NextLine(text)
	if end < 0 && !d.isFinal && (text[0] == '{' || named) {
		d.reading.needsMore = true
		return ""
	}
	if end < 0 {
		end = len(text)
	}
	line, rest := text[:end], bytes.TrimSpace(text[end:])
	lineIsValue := json.Valid(line)
	switch {
	case d.settings.HasJSONKey && (lineIsValue || startsDocument(text)):
		return dialect.JSON
	case lineIsValue && text[0] == '[' && !named && hasPrefix(bytes.TrimSpace(line[1:]), "{"):
		return dialect.JSON // pages of an API, appended to one file
	case lineIsValue && !named && len(rest) > 0 && isPage(line):
		return dialect.JSON
	case lineIsValue && (len(rest) > 0 || !d.isWhole && end < len(text)):
		return dialect.JSONLines
	case !lineIsValue && !startsDocument(text):
		if d.extension == ".json" && !startsObjectLine(rest) {
			return dialect.JSON // the count will then report the syntax error
		}
		return linesIf(named || startsObjectLine(rest))
	case named && text[0] == '{' && (lineIsValue || startsObjectLine(rest)):
		return dialect.JSONLines
	case !lineIsValue, d.extension == ".json", text[0] == '[' && !named, holdsTable(line):
		return dialect.JSON
	}
	if !named {
		d.reading.addFinding("single_object", d.lineAt(len(d.data)-len(text)),
			"The JSON object on this line was counted as one record; set json-key to count an array in it.")
	}
	return dialect.JSONLines
}

// describeJSON lists the arrays and objects of a JSON value that is known to be valid.
func describeJSON(value []byte) scan.Document {
	counter := scan.NewJSONCounter("")
	_ = counter.Feed(value) // the only error is nesting too deep, and the part before that is enough
	return counter.Document()
}

// holdsTable says whether a JSON object holds a table: an array of rows, rows keyed by id, or an array for each column.
func holdsTable(object []byte) bool {
	document := describeJSON(object)
	return document.Top.HoldsRows() && document.Top.Elements > 1 ||
		document.Widest.HoldsRows() && document.Widest.Elements > 2 ||
		slices.ContainsFunc(document.Arrays, func(a scan.Array) bool { return a.Nested > 0 || a.HasUsualKey() })
}

// isPage says whether a JSON line is one page of an API's results, and not a record that has a list of items. A page
// has nothing but its rows, or says how to get the next page.
func isPage(line []byte) bool {
	if !contains(line, "[") {
		return false
	}
	document := describeJSON(line)
	_, found := document.Page()
	lower := bytes.ToLower(line)
	isPaging := func(key string) bool { return contains(lower, key) }
	return found && (document.Top.Elements == 1 ||
		slices.ContainsFunc([]string{`"next`, `.nextlink"`, `"page"`, `"pagination"`,
			`"paging"`, `"offset"`, `cursor"`, `more"`}, isPaging))
}

// startsWithNames says whether JSON Lines start with an array of only strings, above an array that has other values.
func startsWithNames(text []byte) bool {
	if !hasPrefix(text, `["`) {
		return false
	}
	lines := filledLines(text, 2)
	return len(lines) == 2 && json.Unmarshal(lines[0], new([]string)) == nil &&
		json.Unmarshal(lines[1], new([]string)) != nil && json.Valid(lines[1])
}

// bracesOf gives the brackets around each value of JSON Lines, "{}" or "[]", or "" if the values
// are strings or numbers.
func bracesOf(lines []byte) string {
	first, _, _ := bytes.Cut(bytes.TrimLeft(lines, " \t\r\n"), []byte("\n"))
	switch {
	case hasPrefix(first, "["):
		return "[]"
	case !hasPrefix(first, "{") && json.Valid(first):
		return ""
	default:
		return "{}"
	}
}

func startsObjectLine(text []byte) bool {
	end := scan.NextLine(text)
	if end >= 0 {
		text = text[:end]
	}
	return hasPrefix(text, "{") && json.Valid(text)
}

// startsDocument tells JSON from a log or a table that merely starts with a bracket.
func startsDocument(text []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(new(json.RawMessage))
	if err == nil {
		end := decoder.InputOffset()
		after := bytes.TrimLeft(text[end:], " ")
		return bytes.ContainsAny(text[:end], "\r\n") || text[0] == '{' && hasPrefix(after, "{")
	}
	// A document with a fault further in is still a document.
	first := bytes.TrimLeft(text[1:], " \t\r\n")
	return errors.Is(err, io.ErrUnexpectedEOF) || text[0] == '[' && (hasPrefix(first, "{") || hasPrefix(first, "[[")) ||
		len(bytes.TrimSpace(text[:max(0, scan.NextLine(text))])) == 1
}

// checkLastValue fails if the unterminated last line of JSON Lines stops inside its value. If complete is unset, line
// is only the end of that last line.
func checkLastValue(line []byte, complete bool) error {
	line = bytes.TrimSpace(line)
	if len(line) == 0 {
		return nil
	}
	cut := !bytes.ContainsAny(line[len(line)-1:], "}]")
	if complete {
		cut = errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
	}
	if cut {
		return storage.Errorf(storage.StatusCutOff,
			"the last line stops in the middle of its JSON value; check whether the export finished")
	}
	return nil
}
