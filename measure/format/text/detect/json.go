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

// structuredKind recognises JSON Lines and JSON documents. It returns "" for any other text.
func (d *detector) structuredKind() (dialect.Kind, error) {
	text := bytes.TrimLeft(d.data, whiteSpace)
	var comment string
	for !d.want.Skip.IsSet && (hasPrefix(text, "#") || hasPrefix(text, "//") || hasPrefix(text, codeFence)) {
		next := scan.NextLine(text)
		if next < 0 {
			return "", nil
		}
		switch text[0] {
		case '#':
			comment = "#"
		case '/':
			comment = "//"
		}
		text = bytes.TrimLeft(text[next:], whiteSpace)
	}
	kind, err := d.jsonKind(text)
	if kind == dialect.JSON {
		d.advance(len(d.data) - len(text))
	}
	if kind != dialect.JSONLines {
		return kind, err
	}
	if !d.want.Header.IsSet && startsWithNames(text) {
		d.reading.doubt(Doubt{If: "the first array names the columns", Setting: "header to yes", Difference: -1,
			Lines: []int64{d.lineAt(len(d.data) - len(text))}})
	}
	d.want.Comment.Value = d.want.Comment.Or(comment)
	d.want.Comment.IsSet = true
	if start := len(bytes.TrimRight(d.data[:len(d.data)-len(text)], " \t")); !d.want.Header.Value {
		d.setAside(scan.Syntax{Comment: d.want.Comment.Value}, start, &d.reading.Head.Preamble)
	}
	return dialect.JSONLines, nil
}

func (d *detector) jsonKind(text []byte) (dialect.Kind, error) {
	named := d.extension == ".jsonl" || d.extension == ".ndjson"
	linesIf := func(yes bool) (dialect.Kind, error) {
		if yes {
			return dialect.JSONLines, nil
		}
		return "", nil
	}
	if len(text) == 0 || text[0] != '{' && text[0] != '[' {
		return linesIf(named)
	}
	end := scan.NextLine(text)
	if end < 0 && !d.final && (text[0] == '{' || named) {
		return "", ErrShortHead
	} else if end < 0 {
		end = len(text)
	}
	line, rest := text[:end], bytes.TrimSpace(text[end:])
	lineIsValue := json.Valid(line)
	switch {
	case d.want.HasJSONKey && (lineIsValue || startsDocument(text)):
		return dialect.JSON, nil
	case lineIsValue && text[0] == '[' && !named && hasPrefix(bytes.TrimSpace(line[1:]), "{"):
		return dialect.JSON, nil // pages of an API, appended to one file
	case lineIsValue && !named && len(rest) > 0 && isPage(line):
		return dialect.JSON, nil
	case lineIsValue && (len(rest) > 0 || !d.whole && end < len(text)):
		return dialect.JSONLines, nil
	case !lineIsValue && !startsDocument(text):
		if d.extension == ".json" && !startsObjectLine(rest) {
			return dialect.JSON, nil // for its fault to be named
		}
		return linesIf(named || startsObjectLine(rest))
	case named && text[0] == '{' && (lineIsValue || startsObjectLine(rest)):
		return dialect.JSONLines, nil
	case !lineIsValue, d.extension == ".json", text[0] == '[' && !named, holdsTable(line):
		return dialect.JSON, nil
	}
	if !named {
		d.reading.Findings = append(d.reading.Findings, finding("single_object", d.lineAt(len(d.data)-len(text)),
			"The JSON object on this line was counted as one record; set json-key to count an array in it."))
	}
	return dialect.JSONLines, nil
}

// outline describes a value that is known to be valid.
func outline(value []byte) scan.Document {
	counter := scan.NewJSONCounter("")
	_ = counter.Feed(value) // what came before too deep a value is enough
	return counter.Document()
}

// holdsTable says whether an object has an array of rows, rows by their ids, or only columns.
func holdsTable(object []byte) bool {
	document := outline(object)
	return document.Top.HoldsRows() && document.Top.Elements > 1 || document.Widest.HoldsRows() && document.Widest.Elements > 2 ||
		slices.ContainsFunc(document.Arrays, func(a scan.Array) bool { return a.Nested > 0 || a.HasUsualKey() })
}

// isPage tells one of a service's answers from a record that has a list of items: it has nothing
// but its rows, or says how to get more.
func isPage(line []byte) bool {
	if !contains(line, "[") {
		return false
	}
	document := outline(line)
	_, found := document.Page()
	lower := bytes.ToLower(line)
	isPaging := func(mark string) bool { return contains(lower, mark) }
	return found && (document.Top.Elements == 1 ||
		slices.ContainsFunc([]string{`"next`, `.nextlink"`, `"page"`, `"pagination"`, `"paging"`, `"offset"`, `cursor"`, `more"`}, isPaging))
}

// startsWithNames says whether lines of arrays start with one of only strings, above one that has other values.
func startsWithNames(text []byte) bool {
	if !hasPrefix(text, `["`) {
		return false
	}
	lines := filledLines(text, 2)
	return len(lines) == 2 && json.Unmarshal(lines[0], new([]string)) == nil && json.Unmarshal(lines[1], new([]string)) != nil && json.Valid(lines[1])
}

// bracesOf gives what encloses each value of JSON Lines, or "" if they are strings or numbers.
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
	if end := scan.NextLine(text); end >= 0 {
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

// checkLastValue fails JSON Lines whose last line has no ending and stops within its value.
// complete says that line is all of that line.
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
		return storage.Errorf(storage.StatusCutOff, "the last line stops in the middle of its JSON value; check whether the export finished")
	}
	return nil
}
