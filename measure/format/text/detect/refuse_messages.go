package detect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// This file recognises the error message that a failed download or export leaves under the name of the data.

// maxMessageBytes is the largest file that can be taken for an error message. It has room for a stack trace.
const maxMessageBytes = 32 << 10

// notData makes the error for a message in place of data. It quotes the start of the text, which
// usually tells what went wrong.
func notData(what string, text []byte, name fileName) error {
	if name.content != "" {
		what += ", where its name promises " + name.content
	}
	return storage.Errorf(storage.StatusUnsupported,
		"the file is %s: %s; check whether the download or export failed, or, %s",
		what, fmt.Sprintf("%#.120q", bytes.Join(bytes.Fields(text), []byte(" "))), countLines)
}

// refuseJSONMessage catches a JSON error response under any name, and a single JSON object under
// the name of another format.
func refuseJSONMessage(text []byte, name fileName, settings *dialect.Overrides) error {
	if !hasPrefix(text, "{") && !hasPrefix(text, "[") || settings.HasJSONKey || settings.Kind.Value == dialect.JSONLines {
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
	isOtherFormat := name.content != "" && !name.isJSON() && settings.Kind.Value != dialect.JSON
	mayBeRecord := inArray || name.isJSONLines() && !name.binary || settings.Kind.Value == dialect.JSON
	switch {
	case isErrorBody(members, mayBeRecord) && !holdsData(members):
		return notData("an error message in JSON", text, fileName{})
	case isOtherFormat && !inArray && !holdsRows(text):
		return notData("one JSON object", text, name)
	}
	return nil
}

// isErrorBody says whether a JSON object is an error response. It must have an error or a message, and either a failing
// status or no members but those that describe a response. Services name these members in English in any locale.
func isErrorBody(members map[string]json.RawMessage, mayBeRecord bool) bool {
	var hasError, hasMessage, hasTitle, hasOthers, hasEmptyList, saysFailed, saysOK bool
	for key, raw := range members {
		key = strings.ToLower(strings.NewReplacer("_", "", "-", "", "odata.", "").Replace(key))
		value := strings.ToLower(strings.Trim(string(raw), `"`))
		isStatusKey := strings.HasPrefix(key, "status") || strings.HasPrefix(key, "cod")
		saysFailed = saysFailed || isStatusKey && isErrorCode(value) ||
			(key == "success" || key == "ok") && value == "false"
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

// holdsData says whether a response has rows beside its error, as one that failed only in part does.
func holdsData(members map[string]json.RawMessage) bool {
	for key, value := range members {
		if (scan.Array{Key: key}).HasUsualKey() && holdsTable(value) {
			return true
		}
	}
	return false
}

// holdsRows says whether a JSON object has a collection of more objects than an error response would list.
func holdsRows(object []byte) bool {
	const fewestRows = 3
	document := describeJSON(object)
	return slices.ContainsFunc(append(document.Arrays, document.Widest), func(a scan.Array) bool {
		return a.Nested >= fewestRows
	})
}

// refuseMessage catches a short plain-text message in place of the data. In a file named as a table, a few words could
// also be the header of an empty table, so they must read like a status or a sentence.
func refuseMessage(text []byte, name fileName, settings *dialect.Overrides) error {
	const mostLines = 8
	top, _ := cutLine(text)
	if shareDelimiter([][]byte{bytes.Trim(top, whiteSpace)}) {
		return nil
	}
	lines := filledLines(text, mostLines+1)
	promisesRows := name.content != "" && name.extension != ".txt" && name.extension != ".log"
	if len(lines) > 1 && promisesRows && isProgramError(string(lines[0])) && !isProgramError(string(lines[1])) &&
		!shareDelimiter(lines[len(lines)-1:]) {
		return notData("a program's error message", text, name)
	}
	if len(lines) == 0 || len(lines) > mostLines || shareDelimiter(lines[:1]) || isStructured(lines[0], name) ||
		settings.Delimiter.Value != "" && contains(lines[0], settings.Delimiter.Value) {
		return nil
	}
	first := string(lines[0])
	var refused bool
	switch {
	case len(lines) > 1:
		refused = isStatus(first) && !shareDelimiter(lines[1:]) &&
			(name.binary || name.content != "" && slices.ContainsFunc(lines[1:], isSentence)) &&
			!slices.ContainsFunc(lines[1:], func(line []byte) bool { return isDigit(line[0]) })
		refused = refused || name.binary && promisesRows && isSentence(lines[0]) && !shareDelimiter(lines[len(lines)-1:])
	case settings.Kind.IsSet:
		refused = name.content != "" && !name.binary && isStatus(first)
	case name.binary, name.isJSON():
		refused = !strings.Contains(first, ",") || isSentence(lines[0])
	case name.content != "":
		refused = isStatus(first) || isSentence(lines[0]) || strings.HasPrefix(first, "../")
	default:
		refused = name.extension != ".log" && hasReasonPhrase(first)
	}
	if refused {
		return notData("only a short text", text, name)
	}
	return nil
}

// isStructured says whether a line is JSON or a comment, and so not a message. In a .json file, a
// lone quoted string may still be one.
func isStructured(line []byte, name fileName) bool {
	if line[0] == '{' || line[0] == '[' || line[0] == '#' {
		return true
	}
	return json.Valid(line) && (name.isJSONLines() || !name.isJSON() && !name.binary)
}

// isStatus says whether a line gives one of HTTP's errors, by its phrase or by its code and some words.
func isStatus(line string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(":()", r) })
	return hasReasonPhrase(line) ||
		len(words) > 1 && !strings.Contains(line, ",") && slices.ContainsFunc(words[:2], isErrorCode) &&
			strings.ContainsFunc(line, unicode.IsLetter)
}

func isErrorCode(word string) bool {
	code, _ := strconv.Atoi(word)
	return len(word) == 3 && (400 <= code && code <= 431 || 500 <= code && code <= 530)
}

// isProgramError says whether a line starts a program's error output, such as "psql: error: ...", that was redirected
// to the file in place of rows.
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
		"bad request", "unauthorized", "forbidden", "access denied", "not found",
		"page not found", "file not found", "method not allowed",
		"request timeout", "too many requests", "internal server error", "bad gateway",
		"service unavailable", "gateway timeout",
	}, strings.ToLower(strings.Trim(line, "0123456789:.!- ")))
}

// isSentence says whether a line reads as a sentence, by punctuation and length, which work in any language. A question
// is not one, since it may name a column; nor does the full stop of an abbreviation make one.
func isSentence(line []byte) bool {
	text := string(line)
	if strings.HasSuffix(text, "?") || strings.HasSuffix(text, "？") || strings.Contains(text, "  ") ||
		strings.Count(text, ",") > 2 || text[0] == '"' {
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

// countWords counts the words of text, other than numbers. In Chinese and Japanese, two characters count as a word.
func countWords(text string) int {
	unspaced := 0
	for _, r := range text {
		if unicode.In(r, unicode.Han, unicode.Hiragana) {
			unspaced++
		}
	}
	isNumber := func(word string) bool { return !strings.ContainsFunc(word, unicode.IsLetter) }
	return max(len(slices.DeleteFunc(strings.Fields(text), isNumber)), unspaced/2)
}

// doubtLoneName adds a doubt if a file is only a one-column header of several words, which could
// also be an error message.
func (d *detector) doubtLoneName(sample fileSample) {
	r := &d.reading
	if !sample.Whole || !r.Format.Header || r.Format.Columns != 1 || d.settings.Header.IsSet || len(r.Doubts) > 0 {
		return
	}
	lines := filledLines(sample.Head, 2)
	if len(lines) == 1 && countWords(string(lines[0])) > 1 {
		r.doubtHeader(1, false, "its only line is no header; it may also be the message of a failed download")
	}
}
