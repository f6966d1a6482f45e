package dialect

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/scan"
)

// maxMarkBytes bounds a delimiter or a comment prefix.
const maxMarkBytes = 16

// override is a value that the user may have set.
type override[T any] struct {
	value T
	set   bool
}

func (o override[T]) or(guess T) T {
	if o.set {
		return o.value
	}
	return guess
}

// overrides is Settings with their meanings worked out.
type overrides struct {
	kind                       override[Kind]
	delimiter, comment, rowEnd override[string]
	everyRow, countsHeadings   override[bool]
	quote                      override[byte]
	backslash, padded, header  override[bool]
	skip, skipFooter           override[int]
	encoding                   override[namedEncoding]
	recordLength               override[int64]
	// keyed is set if an array was named.
	keyed bool
}

// impose puts what the user set in place of what was guessed.
func (o *overrides) impose(x scan.Syntax) scan.Syntax {
	x.Delimiter, x.Comment, x.Quote = o.delimiter.or(x.Delimiter), o.comment.or(x.Comment), o.quote.or(x.Quote)
	x.Backslash, x.Padded = o.backslash.or(x.Backslash), o.padded.or(x.Padded)
	if x.Quote == 0 || strings.IndexByte(x.Delimiter, x.Quote) >= 0 {
		x.Quote, x.Backslash, x.Padded = 0, false, false
	}
	return x
}

// wantsQuotes says whether a setting makes sense only for a table with quoting.
func (o *overrides) wantsQuotes() bool {
	return o.quote.value != 0 || o.backslash.value && !o.quote.set && o.kind.value != CopyText
}

func (o *overrides) allowsRowEnd() bool {
	kind, isEscaped := o.kind.or(Delimited), o.backslash.value && o.quote == override[byte]{0, true}
	return (kind == Delimited || o.rowEnd.set && (kind == Text || kind == FixedWidth)) && !isEscaped && !o.recordLength.set
}

func (s Settings) parse() (o overrides, err error) {
	const lines = "a number of lines, 0 or more"
	err = cmp.Or(
		parseInto(&o.kind, "kind", s.Kind, parseKind, "delimited, pgtext, jsonl, json, fixed or text"),
		parseInto(&o.delimiter, "delimiter", s.Delimiter, parseDelimiter,
			"comma, semicolon, tab, pipe, space, none, or the characters themselves (up to 16 bytes, and no line break)"),
		parseInto(&o.quote, "quote", s.Quote, parseQuote, "double, single or none"),
		parseInto(&o.backslash, "escape", s.Escape, parseEscape, "doubled, backslash or none"),
		parseInto(&o.header, "header", s.Header, parseYesNo, "yes or no"),
		parseInto(&o.padded, "padding", s.Padding, parseYesNo, "yes or no"),
		parseInto(&o.comment, "comment", s.Comment, parseComment, "none, or up to 16 bytes that start with a visible ASCII character"),
		parseInto(&o.rowEnd, "row-end", s.RowEnd, parseRowEnd, `newline, crlf, lf, cr, or the characters themselves (up to 16 bytes, such as \x02 or |\n)`),
		parseInto(&o.everyRow, "empty-rows", s.EmptyRows, parseCountOrSkip, "count or skip"),
		parseInto(&o.countsHeadings, "repeated-headers", s.RepeatedHeaders, parseCountOrSkip, "count or skip"),
		parseInto(&o.skip, "skip", s.Skip, parseLines, lines),
		parseInto(&o.skipFooter, "skip-footer", s.SkipFooter, parseLines, lines),
		parseInto(&o.encoding, "encoding", s.Encoding, parseEncoding, "a name such as utf-16le, windows-1252, shift_jis or ibm037"),
		parseInto(&o.recordLength, "record-length", s.RecordLength, parseLength, "a number of bytes, 1 or more"),
	)
	o.keyed = s.JSONKey != ""
	return o, cmp.Or(err, o.conflict())
}

func (o *overrides) conflict() error {
	kind := o.kind.or(Delimited)
	switch {
	case o.quote.value != 0 && strings.IndexByte(o.delimiter.value, o.quote.value) >= 0:
		return errors.New("the delimiter cannot hold the quote; set quote to none")
	case kind != Delimited && o.wantsQuotes():
		return fmt.Errorf("the kind %s has no quoting; leave quote and escape unset", kind)
	case kind != Delimited && kind != CopyText && o.delimiter.value != "":
		return fmt.Errorf("the kind %s has no delimiter; leave delimiter unset", kind)
	case o.recordLength.set && (o.kind.or(FixedWidth) != FixedWidth || o.delimiter.value != "" || o.skip.value+o.skipFooter.value > 0):
		return errors.New("records of one length have no lines or delimiters; leave kind, delimiter, skip and skip-footer unset")
	case o.backslash.value && o.quote == override[byte]{0, true} && o.comment.value != "":
		return errors.New("text with backslash escapes and no quoting has no comment lines; leave comment unset")
	case o.rowEnd.value != "" && !o.allowsRowEnd():
		return errors.New("row-end goes with delimited, fixed-width or plain text that has no escaped line breaks and no record-length")
	case o.rowEnd.value != "" && (o.rowEnd.value == o.delimiter.value || strings.ContainsAny(o.rowEnd.value, `"'`)):
		return errors.New("row-end cannot be the delimiter, nor hold a quote")
	case kind == CopyText && o.comment.value != "":
		return errors.New("the kind pgtext has no comment lines; leave comment unset")
	}
	return nil
}

func parseInto[T any](o *override[T], name, typed string, parse func(string) (T, bool), hint string) error {
	if typed == "" || word(typed) == "auto" {
		return nil
	}
	if o.value, o.set = parse(typed); !o.set {
		return fmt.Errorf("%s cannot be %q; use %s", name, typed, hint)
	}
	return nil
}

func word(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

func parseKind(typed string) (Kind, bool) {
	switch word(typed) {
	case "delimited", "csv", "tsv":
		return Delimited, true
	case "pgtext", "copy":
		return CopyText, true
	case "jsonl", "ndjson", "jsonlines", "json lines":
		return JSONLines, true
	case "json":
		return JSON, true
	case "fixed", "fixed-width", "fixed width":
		return FixedWidth, true
	case "text", "txt", "lines", "plain":
		return Text, true
	}
	return "", false
}

func parseDelimiter(typed string) (string, bool) {
	switch strings.TrimSuffix(word(typed), "s") {
	case "comma":
		return ",", true
	case "semicolon", "semi-colon":
		return ";", true
	case "tab", "<tab>":
		return "\t", true
	case "pipe", "bar":
		return "|", true
	case "space":
		return " ", true
	case "colon":
		return ":", true
	case "none":
		return "", true
	}
	mark := unescape(typed)
	return mark, !isWord(mark) && isMark(mark)
}

// parseRowEnd gives "" for any line ending.
func parseRowEnd(typed string) (string, bool) {
	switch word(typed) {
	case "newline", "line", "none":
		return "", true
	case "crlf":
		return "\r\n", true
	case "lf":
		return "\n", true
	case "cr":
		return "\r", true
	}
	mark := unescape(typed)
	return mark, !isWord(mark) && len(mark) <= maxMarkBytes
}

// unescape reads \t, \x01 and the like, and 0x01 as bcp takes it.
func unescape(typed string) string {
	if digits, found := strings.CutPrefix(word(typed), "0x"); found {
		if decoded, err := hex.DecodeString(digits); err == nil && len(decoded) > 0 {
			return string(decoded)
		}
	}
	if unescaped, err := strconv.Unquote(`"` + typed + `"`); err == nil && strings.Contains(typed, `\`) {
		return unescaped
	}
	return typed
}

// isWord tells a misspelt name, which a word is far more often than it is a mark.
func isWord(typed string) bool {
	return len(typed) > 1 && strings.Trim(strings.ToLower(typed), "abcdefghijklmnopqrstuvwxyz") == ""
}

func parseCountOrSkip(typed string) (counts, ok bool) {
	switch word(typed) {
	case "count", "keep":
		return true, true
	case "skip", "ignore":
		return false, true
	}
	return false, false
}

func isMark(text string) bool {
	return len(text) <= maxMarkBytes && !strings.ContainsAny(text, "\r\n")
}

func parseQuote(typed string) (byte, bool) {
	switch word(typed) {
	case "double", `"`:
		return '"', true
	case "single", "'":
		return '\'', true
	case "none", "no", "off", "false":
		return 0, true
	}
	return 0, false
}

func parseEscape(typed string) (backslash, ok bool) {
	switch word(typed) {
	case "doubled", "double", "none", `"`, `""`:
		return false, true
	case "backslash", `\`, `\\`, `\"`:
		return true, true
	}
	return false, false
}

func parseYesNo(typed string) (yes, ok bool) {
	switch word(typed) {
	case "yes", "y", "true", "t", "on", "1":
		return true, true
	case "no", "n", "false", "f", "off", "0", "none":
		return false, true
	}
	return false, false
}

func parseComment(typed string) (string, bool) {
	if w := word(typed); w == "none" || w == "no" || w == "off" {
		return "", true
	}
	return typed, typed[0] > ' ' && typed[0] <= '~' && isMark(typed)
}

func parseLines(typed string) (int, bool) {
	if word(typed) == "none" {
		return 0, true
	}
	n, err := strconv.Atoi(word(typed))
	return n, err == nil && n >= 0
}

func parseLength(typed string) (int64, bool) {
	if typed == "" {
		return 0, false
	}
	n, err := strconv.ParseInt(word(typed), 10, 32)
	return max(n, 0), err == nil && n > 0
}
