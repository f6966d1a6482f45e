package dialect

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// MaxSeparatorBytes is the longest that a delimiter, a row end or a comment prefix can be.
const MaxSeparatorBytes = 16

// Override is a value that the user may have set.
type Override[T any] struct {
	Value T
	IsSet bool
}

// Or returns the value if the user set it, and otherwise guess.
func (o Override[T]) Or(guess T) T {
	if o.IsSet {
		return o.Value
	}
	return guess
}

// Overrides is the parsed form of [Settings].
type Overrides struct {
	Kind                                   Override[Kind]
	Delimiter, Comment, RowEnd             Override[string]
	CountsEmptyRows, CountsRepeatedHeaders Override[bool]
	Quote                                  Override[byte]
	Backslash, Padded, Header              Override[bool]
	Skip, SkipFooter                       Override[int]
	encoding                               Override[namedEncoding]
	RecordLength                           Override[int64]
	// HasJSONKey is set if the json-key setting names the array that holds the records.
	HasJSONKey bool
}

// WantsQuotes says whether a setting makes sense only for a table with quoting.
func (o *Overrides) WantsQuotes() bool {
	return o.Quote.Value != 0 || o.Backslash.Value && !o.Quote.IsSet && o.Kind.Value != CopyText
}

// wantsEscapedText says whether the settings ask for backslash escapes and no quoting.
func (o *Overrides) wantsEscapedText() bool {
	return o.Backslash.Value && o.Quote.IsSet && o.Quote.Value == 0
}

// AllowsRowEnd says whether the settings allow rows to end in something other than any line ending.
func (o *Overrides) AllowsRowEnd() bool {
	kind := o.Kind.Or(Delimited)
	kindAllows := kind == Delimited || o.RowEnd.IsSet && (kind == Text || kind == FixedWidth)
	return kindAllows && !o.wantsEscapedText() && !o.RecordLength.IsSet
}

// Parse interprets the settings. It fails on the first that has no meaning, or on two that contradict each other.
func (s Settings) Parse() (o Overrides, err error) {
	const lines = "a number of lines, 0 or more"
	err = cmp.Or(
		parseInto(&o.Kind, "kind", s.Kind, parseKind, "delimited, pgtext, jsonl, json, fixed or text"),
		parseInto(&o.Delimiter, "delimiter", s.Delimiter, parseDelimiter,
			"comma, semicolon, tab, pipe, space, none, or the characters themselves (up to 16 bytes, and no line break)"),
		parseInto(&o.Quote, "quote", s.Quote, parseQuote, "double, single or none"),
		parseInto(&o.Backslash, "escape", s.Escape, parseEscape, "doubled, backslash or none"),
		parseInto(&o.Header, "header", s.Header, parseYesNo, "yes or no"),
		parseInto(&o.Padded, "padding", s.Padding, parseYesNo, "yes or no"),
		parseInto(&o.Comment, "comment", s.Comment, parseComment,
			"none, or up to 16 bytes that start with a visible ASCII character"),
		parseInto(&o.RowEnd, "row-end", s.RowEnd, parseRowEnd,
			`newline, crlf, lf, cr, or the characters themselves (up to 16 bytes, such as \x02 or |\n)`),
		parseInto(&o.CountsEmptyRows, "empty-rows", s.EmptyRows, parseCountOrSkip, "count or skip"),
		parseInto(&o.CountsRepeatedHeaders, "repeated-headers", s.RepeatedHeaders, parseCountOrSkip, "count or skip"),
		parseInto(&o.Skip, "skip", s.Skip, parseLines, lines),
		parseInto(&o.SkipFooter, "skip-footer", s.SkipFooter, parseLines, lines),
		parseInto(&o.encoding, "encoding", s.Encoding, parseEncoding,
			"a name such as utf-16le, windows-1252, shift_jis or ibm037"),
		parseInto(&o.RecordLength, "record-length", s.RecordLength, parseLength, "a number of bytes, 1 or more"),
	)
	o.HasJSONKey = s.JSONKey != ""
	return o, cmp.Or(err, o.conflict())
}

func (o *Overrides) conflict() error {
	kind := o.Kind.Or(Delimited)
	switch {
	case o.Quote.Value != 0 && strings.IndexByte(o.Delimiter.Value, o.Quote.Value) >= 0:
		return errors.New("the delimiter cannot hold the quote; set quote to none")
	case kind != Delimited && o.WantsQuotes():
		return fmt.Errorf("the kind %s has no quoting; leave quote and escape unset", kind)
	case kind != Delimited && kind != CopyText && o.Delimiter.Value != "":
		return fmt.Errorf("the kind %s has no delimiter; leave delimiter unset", kind)
	case o.RecordLength.IsSet && (o.Kind.Or(FixedWidth) != FixedWidth ||
		o.Delimiter.Value != "" || o.Skip.Value+o.SkipFooter.Value > 0):
		return errors.New("records of one length have no lines or delimiters; leave kind, delimiter, skip and skip-footer unset")
	case o.wantsEscapedText() && o.Comment.Value != "":
		return errors.New("text with backslash escapes and no quoting has no comment lines; leave comment unset")
	case o.RowEnd.Value != "" && !o.AllowsRowEnd():
		return errors.New("row-end goes with delimited, fixed-width or plain text that has no escaped line breaks and no record-length")
	case o.RowEnd.Value != "" && (o.RowEnd.Value == o.Delimiter.Value || strings.ContainsAny(o.RowEnd.Value, `"'`)):
		return errors.New("row-end cannot be the delimiter, nor hold a quote")
	case kind == CopyText && o.Comment.Value != "":
		return errors.New("the kind pgtext has no comment lines; leave comment unset")
	}
	return nil
}

func parseInto[T any](o *Override[T], name, typed string, parse func(string) (T, bool), hint string) error {
	if typed == "" || normalize(typed) == "auto" {
		return nil
	}
	o.Value, o.IsSet = parse(typed)
	if !o.IsSet {
		return fmt.Errorf("%s cannot be %q; use %s", name, typed, hint)
	}
	return nil
}

func normalize(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

func parseKind(typed string) (Kind, bool) {
	switch normalize(typed) {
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
	switch strings.TrimSuffix(normalize(typed), "s") {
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
	return mark, !isWord(mark) && fitsOneLine(mark)
}

// parseRowEnd returns the bytes that end a row, or "" if any line ending does.
func parseRowEnd(typed string) (string, bool) {
	switch normalize(typed) {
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
	return mark, !isWord(mark) && len(mark) <= MaxSeparatorBytes
}

// unescape decodes escapes such as \t and \x01, and hexadecimal such as 0x01, which is how bcp takes a separator.
func unescape(typed string) string {
	if digits, found := strings.CutPrefix(normalize(typed), "0x"); found {
		if decoded, err := hex.DecodeString(digits); err == nil && len(decoded) > 0 {
			return string(decoded)
		}
	}
	if unescaped, err := strconv.Unquote(`"` + typed + `"`); err == nil && strings.Contains(typed, `\`) {
		return unescaped
	}
	return typed
}

// isWord says whether a typed separator is only letters, which is far more often a misspelt name than a real separator.
func isWord(typed string) bool {
	return len(typed) > 1 && strings.Trim(strings.ToLower(typed), "abcdefghijklmnopqrstuvwxyz") == ""
}

func parseCountOrSkip(typed string) (counts, ok bool) {
	switch normalize(typed) {
	case "count", "keep":
		return true, true
	case "skip", "ignore":
		return false, true
	}
	return false, false
}

func fitsOneLine(text string) bool {
	return len(text) <= MaxSeparatorBytes && !strings.ContainsAny(text, "\r\n")
}

func parseQuote(typed string) (byte, bool) {
	switch normalize(typed) {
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
	switch normalize(typed) {
	case "doubled", "double", "none", `"`, `""`:
		return false, true
	case "backslash", `\`, `\\`, `\"`:
		return true, true
	}
	return false, false
}

func parseYesNo(typed string) (yes, ok bool) {
	switch normalize(typed) {
	case "yes", "y", "true", "t", "on", "1":
		return true, true
	case "no", "n", "false", "f", "off", "0", "none":
		return false, true
	}
	return false, false
}

func parseComment(typed string) (string, bool) {
	w := normalize(typed)
	if w == "none" || w == "no" || w == "off" {
		return "", true
	}
	return typed, typed[0] > ' ' && typed[0] <= '~' && fitsOneLine(typed)
}

func parseLines(typed string) (int, bool) {
	if normalize(typed) == "none" {
		return 0, true
	}
	n, err := strconv.Atoi(normalize(typed))
	return n, err == nil && n >= 0
}

func parseLength(typed string) (int64, bool) {
	if typed == "" {
		return 0, false
	}
	n, err := strconv.ParseInt(normalize(typed), 10, 32)
	return max(n, 0), err == nil && n > 0
}
