package dialect

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/weighbridge/weighbridge/measure/input"
	"github.com/weighbridge/weighbridge/measure/scan"
)

// structuredKind recognises JSON Lines and JSON documents. It returns "" for any other text.
func (d *detector) structuredKind() (Kind, error) {
	const space = " \t\r\n"
	text := bytes.TrimLeft(d.data, space)
	var comment string
	for !d.want.skip.set && (hasPrefix(text, "#") || hasPrefix(text, "//") || hasPrefix(text, codeFence)) {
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
		text = bytes.TrimLeft(text[next:], space)
	}
	kind, err := d.jsonKind(text)
	if kind == JSON {
		d.advance(len(d.data) - len(text))
	}
	if kind != JSONLines {
		return kind, err
	}
	d.want.comment.value = d.want.comment.or(comment)
	d.want.comment.set = true
	if start := len(bytes.TrimRight(d.data[:len(d.data)-len(text)], " \t")); !d.want.header.value {
		d.setAside(scan.Syntax{Comment: d.want.comment.value}, start, &d.reading.Head.Preamble)
	}
	return JSONLines, nil
}

func (d *detector) jsonKind(text []byte) (Kind, error) {
	named := d.extension == ".jsonl" || d.extension == ".ndjson"
	linesIf := func(yes bool) (Kind, error) {
		if yes {
			return JSONLines, nil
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
	case d.want.keyed && (lineIsValue || startsDocument(text)):
		return JSON, nil
	case lineIsValue && text[0] == '[' && !named && hasPrefix(bytes.TrimSpace(line[1:]), "{"):
		return JSON, nil // pages of an API, appended to one file
	case lineIsValue && (len(rest) > 0 || !d.whole && end < len(text)):
		return JSONLines, nil
	case !lineIsValue && !startsDocument(text):
		if d.extension == ".json" && !startsObjectLine(rest) {
			return JSON, nil // for its fault to be named
		}
		return linesIf(named || startsObjectLine(rest))
	case named && text[0] == '{' && (lineIsValue || startsObjectLine(rest)):
		return JSONLines, nil
	case !lineIsValue, d.extension == ".json", text[0] == '[' && !named, holdsTable(line):
		return JSON, nil
	}
	if !named {
		d.reading.Findings = append(d.reading.Findings, finding("single_object", d.lineAt(len(d.data)-len(text)),
			"The JSON object on this line was counted as one record; set json-key to count an array in it."))
	}
	return JSONLines, nil
}

// holdsTable says whether a value has an array of objects or of arrays.
func holdsTable(value []byte) bool {
	counter := scan.NewJSONCounter("")
	return counter.Feed(value) == nil && slices.ContainsFunc(counter.Document().Arrays, func(a scan.Array) bool { return a.Nested > 0 })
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
		return input.Errorf(input.StatusCutOff, "the last line stops in the middle of its JSON value; check whether the export finished")
	}
	return nil
}
