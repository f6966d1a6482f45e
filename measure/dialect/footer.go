package dialect

import (
	"bytes"
	"slices"
	"strings"
)

// maxFooterBytes is the length of line beyond which its words are not read.
const maxFooterBytes = 200

// wordsOf splits a line into words in lower case and numbers, whose thousands separators it drops.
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

func isRowWord(word string) bool {
	switch word {
	case "row", "rows", "record", "records", "lines", "rowcount", "recordcount", "count", "entries",
		"zeile", "zeilen", "datensätze", "ligne", "lignes", "fila", "filas", "registros", "linhas", "righe", "rijen":
		return true
	}
	return false
}

func isTrailerWord(word string) bool {
	return slices.Contains([]string{"trailer", "trl", "tlr", "t", "footer", "eof", "end"}, word)
}

// statedCount reads the number in a line such as "(27 rows affected)", "Records: 27" or "TRAILER|27".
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
		before := slices.ContainsFunc(words[max(0, i-2):i], isRowWord) && i+1 == len(words)
		after := i+1 < len(words) && isRowWord(words[i+1])
		return n, before || after || len(words) == 2 && isTrailerWord(words[0])
	}
	return 0, false
}

// isClosingLine says whether a line is one that programs print after a table, and no one stores as a value.
func isClosingLine(line []byte) bool {
	line = bytes.TrimSpace(line)
	if string(line) == codeFence || string(line) == "\x1a" || hasPrefix(line, "Completion time: ") || hasPrefix(line, "SQL>") {
		return true
	}
	if !hasPrefix(line, "(") && !hasPrefix(line, "[") && !contains(line, " selected") && !contains(line, " in set") &&
		!contains(line, " affected") {
		return false
	}
	_, ok := statedCount(line)
	return ok
}

// isTotal says whether a cell is the label of a totals row.
func isTotal(cell []byte) bool {
	for _, label := range [...]string{"total", "grand total", "subtotal", "sum", "summe", "gesamt", "totaal", "totale", "totals", "итого", "合計", "合计"} {
		if len(cell) >= len(label) && (cell[0]|0x20 == label[0] || cell[0] >= 0x80) && hasPrefixFold(cell, label) &&
			(len(cell) == len(label) || !isLetter(cell[len(label)])) {
			return true
		}
	}
	return false
}

// isRemark says whether a line starts as the notes below a table do.
func isRemark(line []byte) bool {
	line = bytes.TrimLeft(line, `"*-=[(< `)
	for _, start := range [...]string{
		"source:", "sources:", "note:", "notes:", "quelle:", "end of ", "generated ", "generated:", "exported ", "exported:",
		"printed ", "report generated", "copyright", "©", "elapsed:", "time:", "confidential",
	} {
		if len(line) > 0 && (line[0]|0x20 == start[0] || line[0] >= 0x80) && hasPrefixFold(line, start) {
			return true
		}
	}
	return false
}
