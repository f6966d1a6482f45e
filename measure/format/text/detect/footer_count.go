package detect

import (
	"bytes"
	"slices"
	"strings"
)

// This file reads the number of records that a footer states.

// maxFooterBytes is the most bytes of a line that are searched for words and numbers.
const maxFooterBytes = 200

// wordsOf splits a line into lower-case words and numbers, and drops the numbers' thousands separators.
func wordsOf(line []byte) []string {
	var text []byte
	for i, b := range line[:min(len(line), maxFooterBytes)] {
		switch {
		case isLetter(b):
			text = append(text, b|0x20)
		case isDigit(b), b >= 0x80:
			text = append(text, b)
		case (b == ',' || b == '.') && i > 0 && isDigit(line[i-1]) && startsThousands(line[i+1:]):
		default:
			text = append(text, ' ')
		}
	}
	return strings.Fields(string(text))
}

func startsThousands(text []byte) bool {
	return len(text)-len(bytes.TrimLeft(text, "0123456789")) == 3
}

// statedCount reads the number in a line such as "(27 rows affected)" or "Records: 27". A sentence that
// mentions some rows states none.
func statedCount(line []byte) (count int64, ok bool) {
	if len(line) > maxFooterBytes || !hasDigit(line) {
		return 0, false
	}
	words := wordsOf(line)
	for i, word := range words[:min(len(words), 6)] {
		n, isNumber := wholeNumber([]byte(word))
		if !isNumber {
			continue
		}
		before := slices.ContainsFunc(words[max(0, i-3):i], isRowWord) && i+1 == len(words)
		after := i+1 < len(words) && isRowWord(words[i+1]) && i <= 2 &&
			(len(words) <= i+3 || contains(line, " in set") || contains(line, " columns") ||
				contains(line, "(s)"))
		return n, before || after
	}
	return 0, false
}

// trailerNumbers lists the whole numbers in a trailer record that could be its count, so not its record type or a date.
// A long run of digits is several fixed-width fields: each prefix of it is listed, and isSure is false.
func trailerNumbers(line []byte, delimiter string) (numbers []int64, isSure bool) {
	const longestCount = 12
	line = bytes.TrimLeft(line[:min(len(line), maxFooterBytes)], `" `)
	if _, rest, found := bytes.Cut(line, []byte(delimiter)); found && delimiter != "" {
		line = rest
	} else if len(line) > 0 {
		line = bytes.TrimLeft(line, string(line[:1])) // its record type
	}
	isSure = true
	isPart := func(r rune) bool {
		return '0' <= r && r <= '9' || strings.ContainsRune(".,-/:", r) && !strings.ContainsRune(delimiter, r)
	}
	for run := range bytes.FieldsFuncSeq(line, func(r rune) bool { return !isPart(r) }) {
		run = bytes.Trim(run, ":-")
		n, isWhole := wholeNumber(run[:min(len(run), longestCount)])
		isDate := len(run) >= len("yyyymmdd") && (hasPrefix(run, "19") || hasPrefix(run, "20"))
		switch {
		case !isWhole, isDate && (len(run) == len("yyyymmdd") || len(run) == len("yyyymmddhhmmss")):
		case len(run) <= longestCount:
			numbers = append(numbers, n)
		default:
			if isDate {
				n, _ = wholeNumber(run[len("yyyymmdd"):min(len(run), len("yyyymmdd")+longestCount)])
			}
			for isSure = false; n > 0; n /= 10 {
				numbers = append(numbers, n)
			}
		}
	}
	return numbers, isSure && len(numbers) > 0
}

// isClosingLine says whether a line is one that programs print after a table, and no one stores as a value.
func isClosingLine(line []byte) bool {
	line = bytes.TrimSpace(line)
	if string(line) == codeFence || string(line) == "\x1a" ||
		hasPrefix(line, "Completion time: ") || hasPrefix(line, "SQL>") {
		return true
	}
	if !hasPrefix(line, "(") && !hasPrefix(line, "[") && !contains(line, " selected") && !contains(line, " in set") &&
		!contains(line, " affected") {
		return false
	}
	_, ok := statedCount(line)
	return ok
}
