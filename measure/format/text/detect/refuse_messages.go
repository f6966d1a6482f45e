package detect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// This file catches the answer that a failed download leaves under the name of the data.

// maxMessageBytes has room for an error with its stack trace.
const maxMessageBytes = 32 << 10

// promise is what a file's name says that it holds.
type promise struct {
	// extension is in lower case, and is the one before any that compression adds.
	extension string
	// what is empty for a name that allows any text.
	what string
	// binary is set if the file should not be text at all.
	binary bool
}

func promiseOf(name string) promise {
	p := promise{extension: strings.ToLower(filepath.Ext(name))}
	switch p.extension {
	case ".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz", ".lz4":
		inner := strings.ToLower(filepath.Ext(strings.TrimSuffix(name, filepath.Ext(name))))
		return promise{inner, "compressed data", true}
	case ".zip", ".tar", ".tgz", ".7z", ".rar":
		p.what, p.binary = "an archive", true
	case ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods":
		p.what, p.binary = "a workbook", true
	case ".parquet", ".avro", ".orc", ".arrow", ".feather", ".sqlite", ".dbf", ".sav", ".dta", ".sas7bdat":
		p.what, p.binary = "a binary table", true
	case ".json", ".geojson", ".jsonl", ".ndjson":
		p.what = "JSON"
	case ".csv", ".tsv", ".tab", ".psv", ".ssv":
		p.what = "a table"
	}
	return p
}

func (p promise) isJSON() bool { return strings.Contains(p.extension, "json") }

func (p promise) isJSONLines() bool { return p.extension == ".jsonl" || p.extension == ".ndjson" }

// notData quotes the start of the text, which usually tells what went wrong.
func notData(what string, text []byte, name promise) error {
	if name.what != "" {
		what += ", where its name promises " + name.what
	}
	return storage.Errorf(storage.StatusUnsupported, "the file is %s: %s; check whether the download or export failed, or, %s",
		what, fmt.Sprintf("%#.120q", bytes.Join(bytes.Fields(text), []byte(" "))), countLines)
}

// refuseJSONMessage catches an error in JSON under any name, and one object under the name of another format.
func refuseJSONMessage(text []byte, name promise, want *dialect.Overrides) error {
	if !hasPrefix(text, "{") && !hasPrefix(text, "[") || want.HasJSONKey || want.Kind.Value == dialect.JSONLines {
		return nil
	}
	// Some services put their error in an array.
	inner, inArray := bytes.CutPrefix(text, []byte("["))
	if inArray {
		inner = bytes.TrimSuffix(inner, []byte("]"))
	}
	var members map[string]json.RawMessage
	if json.Unmarshal(inner, &members) != nil || members == nil {
		return nil
	}
	isOtherFormat := name.what != "" && !name.isJSON() && want.Kind.Value != dialect.JSON
	mayBeRecord := inArray || name.isJSONLines() && !name.binary || want.Kind.Value == dialect.JSON
	switch {
	case isErrorBody(members, mayBeRecord) && !holdsData(members):
		return notData("an error message in JSON", text, promise{})
	case isOtherFormat && !inArray && !holdsRows(text):
		return notData("one JSON object", text, name)
	}
	return nil
}

// isErrorBody says whether an object has an error or a message, and otherwise only what describes a
// response, or a status that says it failed. Services name these members in English, whatever language
// they answer in.
func isErrorBody(members map[string]json.RawMessage, mayBeRecord bool) bool {
	var hasError, hasMessage, hasTitle, hasOthers, hasEmptyList, saysFailed, saysOK bool
	for key, raw := range members {
		key = strings.ToLower(strings.NewReplacer("_", "", "-", "", "odata.", "").Replace(key))
		value := strings.ToLower(strings.Trim(string(raw), `"`))
		isStatusKey := strings.HasPrefix(key, "status") || strings.HasPrefix(key, "cod")
		saysFailed = saysFailed || isStatusKey && isErrorCode(value) || (key == "success" || key == "ok") && value == "false"
		saysOK = saysOK || isStatusKey && value == "200" || value == "ok" || value == "success"
		hasEmptyList = hasEmptyList || value == "[]"
		switch {
		case slices.Contains([]string{"null", "false", "0", "", "[]", "{}"}, value):
		case strings.HasPrefix(key, "error"), key == "errmsg", key == "fault", key == "exception":
			hasError = true
		case key == "message", key == "msg", key == "detail":
			hasMessage = true
		case key == "title":
			hasTitle = true
		case !slices.Contains([]string{
			"code", "status", "statuscode", "errcode", "type", "instance", "reason", "details", "description",
			"timestamp", "path", "requestid", "traceid", "trace", "documentationurl",
		}, key):
			hasOthers = true
		}
	}
	switch {
	case mayBeRecord:
		return hasError && !hasOthers
	case saysFailed:
		return hasError || hasMessage || hasTitle && !hasOthers
	}
	isEmptyAnswer := saysOK && hasEmptyList
	return !hasOthers && (hasError || hasMessage && !isEmptyAnswer)
}

// holdsData is true of an answer that failed in part, and has rows beside its error.
func holdsData(members map[string]json.RawMessage) bool {
	for key, value := range members {
		if (scan.Array{Key: key}).HasUsualKey() && holdsTable(value) {
			return true
		}
	}
	return false
}

// holdsRows says whether an object has more objects in one collection than an error would list.
func holdsRows(object []byte) bool {
	const fewestRows = 3
	document := outline(object)
	return slices.ContainsFunc(append(document.Arrays, document.Widest), func(a scan.Array) bool { return a.Nested >= fewestRows })
}

// refuseMessage catches a few words in place of the data. Under a table's name, or none, they could
// be the header of an empty table, and so must read as a message.
func refuseMessage(text []byte, name promise, want *dialect.Overrides) error {
	const mostLines = 8
	if first, _ := cutLine(text); shareDelimiter([][]byte{bytes.Trim(first, whiteSpace)}) {
		return nil
	}
	lines := filledLines(text, mostLines+1)
	promisesRows := name.what != "" && name.extension != ".txt" && name.extension != ".log"
	if len(lines) > 1 && promisesRows && isProgramError(string(lines[0])) && !isProgramError(string(lines[1])) && !shareDelimiter(lines[len(lines)-1:]) {
		return notData("a program's error message", text, name)
	}
	if len(lines) == 0 || len(lines) > mostLines || shareDelimiter(lines[:1]) || isStructured(lines[0], name) ||
		want.Delimiter.Value != "" && contains(lines[0], want.Delimiter.Value) {
		return nil
	}
	first := string(lines[0])
	var refused bool
	switch {
	case len(lines) > 1:
		refused = isStatus(first) && !shareDelimiter(lines[1:]) && (name.binary || name.what != "" && slices.ContainsFunc(lines[1:], isSentence)) &&
			!slices.ContainsFunc(lines[1:], func(line []byte) bool { return isDigit(line[0]) })
		refused = refused || name.binary && promisesRows && isSentence(lines[0]) && !shareDelimiter(lines[len(lines)-1:])
	case want.Kind.IsSet:
		refused = name.what != "" && !name.binary && isStatus(first)
	case name.binary, name.isJSON():
		refused = !strings.Contains(first, ",") || isSentence(lines[0])
	case name.what != "":
		refused = isStatus(first) || isSentence(lines[0]) || strings.HasPrefix(first, "../")
	default:
		refused = name.extension != ".log" && hasReasonPhrase(first)
	}
	if refused {
		return notData("only a short text", text, name)
	}
	return nil
}

// isStructured leaves JSON and comments to detection. One quoted cell is a table's, and no JSON document.
func isStructured(line []byte, name promise) bool {
	if line[0] == '{' || line[0] == '[' || line[0] == '#' {
		return true
	}
	return json.Valid(line) && (name.isJSONLines() || !name.isJSON() && !name.binary)
}

// isStatus says whether a line gives one of HTTP's errors, by its phrase or by its code and some words.
func isStatus(line string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(":()", r) })
	return hasReasonPhrase(line) ||
		len(words) > 1 && !strings.Contains(line, ",") && slices.ContainsFunc(words[:2], isErrorCode) && strings.ContainsFunc(line, unicode.IsLetter)
}

func isErrorCode(word string) bool {
	code, _ := strconv.Atoi(word)
	return len(word) == 3 && (400 <= code && code <= 431 || 500 <= code && code <= 530)
}

// isProgramError knows how a client or a script starts to complain, as in "psql: error: ...", when its
// errors go where its rows should.
func isProgramError(line string) bool {
	line = strings.ToLower(line)
	labels := strings.SplitN(line, ":", 3)
	isError := func(label string) bool {
		return slices.Contains([]string{"error", "fatal", "fatal error", "panic"}, strings.TrimSpace(label))
	}
	return slices.ContainsFunc(labels[:len(labels)-1], isError) ||
		strings.HasPrefix(line, "traceback (") || strings.HasPrefix(line, "exception in thread ") ||
		strings.HasPrefix(line, "msg ") && strings.Contains(line, ", level ")
}

// hasReasonPhrase says whether a line is one of the phrases that servers send, with or without a code.
func hasReasonPhrase(line string) bool {
	return slices.Contains([]string{
		"bad request", "unauthorized", "forbidden", "access denied", "not found", "page not found", "file not found", "method not allowed",
		"request timeout", "too many requests", "internal server error", "bad gateway", "service unavailable", "gateway timeout",
	}, strings.ToLower(strings.Trim(line, "0123456789:.!- ")))
}

// isSentence goes by punctuation and length, which hold in any language. A question may name a
// column, and a full stop may end an abbreviation.
func isSentence(line []byte) bool {
	text := string(line)
	if strings.HasSuffix(text, "?") || strings.HasSuffix(text, "？") || strings.Contains(text, "  ") || strings.Count(text, ",") > 2 || text[0] == '"' {
		return false
	}
	words := 0
	for clause := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;，", r) }) {
		words = max(words, countWords(clause))
	}
	last, _ := utf8.DecodeLastRuneInString(text)
	isAbbreviated := last == '.' && utf8.RuneCount(afterLast(line, ' ')) <= len("Qty.")
	hasStop := unicode.Is(unicode.Sentence_Terminal, last) && !isAbbreviated
	hasLabel := strings.Count(text, ": ")+strings.Count(text, "：") == 1 && !strings.Contains(text, ",")
	return words >= 6 && !strings.Contains(text, "_") || words >= 2 && (hasStop || hasLabel)
}

// countWords takes two characters for a word in the scripts that put no spaces between words.
func countWords(text string) int {
	unspaced := 0
	for _, r := range text {
		if unicode.In(r, unicode.Han, unicode.Hiragana) {
			unspaced++
		}
	}
	isFigure := func(word string) bool { return !strings.ContainsFunc(word, unicode.IsLetter) }
	return max(len(slices.DeleteFunc(strings.Fields(text), isFigure)), unspaced/2)
}

// doubtLoneName puts in doubt a table that is only the name of one column, if that could be a message.
func (d *detector) doubtLoneName(sample Sample) {
	r := &d.reading
	if !sample.Whole || !r.Format.Header || r.Format.Columns != 1 || d.want.Header.IsSet || len(r.Doubts) > 0 {
		return
	}
	lines := filledLines(sample.Head, 2)
	if len(lines) == 1 && countWords(string(lines[0])) > 1 {
		r.doubt(Doubt{If: "its only line is no header; it may also be the message of a failed download", Setting: "header to no",
			Difference: 1, Lines: []int64{1}})
	}
}
