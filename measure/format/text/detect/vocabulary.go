package detect

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// This file has the words by which a row says what it is, such as "Total" or "Source:". They only add to the evidence
// of the column types, which holds in any language.

var totalWords = []string{
	"total", "totals", "subtotal", "sum", "summe", "summen", "gesamt", "gesamtsumme",
	"insgesamt", "gesamtergebnis", "totaal", "totale", "totales",
	"totaux", "totalt", "summa", "suma", "soma", "somme", "razem", "ogółem", "celkem", "spolu",
	"összesen", "yhteensä", "toplam", "jumlah", "tổng", "σύνολο",
	"итого", "всего", "всього", "合計", "合计", "总计", "総計", "總計", "計", "합계", "총계", "المجموع", "الإجمالي", "รวม",
}

// labelWords is how many words of a cell are read as its label.
const labelWords = 6

// hasWord says whether one of a cell's first words passes a test.
func hasWord(cell []byte, test func(word []byte) bool) bool {
	for range labelWords {
		var word []byte
		word, cell = cutWord(cell)
		if len(word) == 0 {
			break
		}
		if test(word) {
			return true
		}
	}
	return false
}

// cutWord splits off the first run of letters.
func cutWord(text []byte) (word, rest []byte) {
	start := -1
	for i := 0; i < len(text); {
		size, inWord := 1, isLetter(text[i])
		if text[i] >= utf8.RuneSelf {
			var r rune
			r, size = utf8.DecodeRune(text[i:])
			inWord = unicode.IsLetter(r)
		}
		if inWord && start < 0 {
			start = i
		} else if !inWord && start >= 0 {
			return text[start:i], text[i:]
		}
		i += size
	}
	if start < 0 {
		return nil, nil
	}
	return text[start:], nil
}

func isTotalWord(word []byte) bool { return isAmong(word, totalWords...) }

// isTotal says whether a short label has a word for a total.
func isTotal(cell []byte) bool {
	return bytes.Count(cell, []byte(" ")) < labelWords && hasWord(cell, isTotalWord)
}

// isPlainTotal says whether a label means only a total, as "Grand total" does and "Total Recall" does not.
func isPlainTotal(cell []byte) bool {
	caption, _, _ := bytes.Cut(cell, []byte(":"))
	return isTotal(caption) && !hasWord(caption, func(word []byte) bool {
		return !isTotalWord(word) && !isAmong(word, "grand", "sub", "general", "général", "geral",
			"generale", "genel", "all", "overall", "report", "account")
	})
}

// isBalance says whether a cell labels a balance.
func isBalance(cell []byte) bool {
	return hasWord(cell, func(word []byte) bool {
		return isAmong(word, "balance", "solde", "остаток") || hasSuffixFold(word, "saldo") ||
			hasSuffixFold(word, "kontostand")
	})
}

func isStatistic(cell []byte) bool {
	return isAmong(bytes.TrimRight(cell, ":."), "mean", "average", "avg", "median",
		"min", "max", "minimum", "maximum", "std")
}

func isRowWord(word string) bool {
	switch word {
	case "row", "rows", "record", "records", "lines", "rowcount", "recordcount", "count", "entries",
		"zeile", "zeilen", "datensätze", "ligne", "lignes", "enregistrements", "fila",
		"filas", "registros", "linhas", "righe", "rijen":
		return true
	}
	return false
}

func isTrailerWord(word []byte) bool {
	return isAmong(word, "trailer", "trl", "tlr", "trlr", "tr", "t", "footer", "ftr", "eof", "end")
}

func isHeaderWord(word []byte) bool { return isAmong(word, "header", "head", "hdr", "hd", "hr", "h") }

// isRemark says whether a line starts as the notes below a table do.
func isRemark(line []byte) bool {
	line = bytes.TrimLeft(line, `"*-=[(< `)
	for _, start := range [...]string{
		"source:", "sources:", "note:", "notes:", "quelle:", "end of ",
		"generated ", "generated:", "exported ", "exported:",
		"printed ", "report generated", "copyright", "©", "elapsed:", "time:", "confidential",
	} {
		if len(line) > 0 && (line[0]|0x20 == start[0] || line[0] >= 0x80) && hasPrefixFold(line, start) {
			return true
		}
	}
	return false
}

// isUnit says whether a cell looks like a unit of measure, or the format of a date.
func isUnit(cell []byte) bool {
	n := len(cell)
	if n > 2 && (cell[0] == '[' && cell[n-1] == ']' || cell[0] == '(' && cell[n-1] == ')') {
		return true
	}
	return len(cell) <= 24 && (bytes.ContainsAny(cell, "%‰°µμΩ²³/^$€£¥₹") ||
		hasPrefixFold(cell, "deg") || hasPrefixFold(cell, "yyyy") ||
		hasPrefixFold(cell, "dd.") || hasPrefixFold(cell, "hh:") ||
		isAmong(cell, "m", "mm", "cm", "km", "ft", "in", "mi", "m2", "m3", "ha", "l", "ml",
			"g", "mg", "kg", "t", "lb", "lbs", "oz", "s", "ms", "sec",
			"min", "h", "hr", "hours", "d", "days", "years", "c", "f", "k", "v", "mv", "a",
			"ma", "w", "kw", "mw", "wh", "kwh", "mwh", "hz", "khz",
			"pa", "hpa", "kpa", "bar", "mbar", "psi", "ppm", "ppb", "db", "rpm", "mph",
			"kn", "pcs", "kb", "mb", "gb", "percent", "utc",
			"usd", "eur", "gbp", "chf", "jpy", "cny", "cad", "aud", "inr", "sek"))
}

// isDescription says whether a cell describes its column: by a type, a tag or a key in JSON.
func isDescription(cell []byte) bool {
	name, _, _ := bytes.Cut(cell, []byte("("))
	return len(cell) > 2 && cell[0] == '#' && isLetter(cell[1]) && !hasDigit(cell[:3]) ||
		hasPrefix(cell, `{""`) && bytes.Count(cell, []byte(":")) <= 2 ||
		isAmong(name, "string", "str", "varchar", "nvarchar", "char", "text", "int",
			"integer", "int32", "int64", "bigint", "long", "float",
			"float64", "double", "decimal", "numeric", "number", "bool", "boolean", "date",
			"datetime", "timestamp", "continuous", "discrete")
}

func isTotalOrBalance(cell []byte) bool { return isTotal(cell) || isBalance(cell) }

// isPlaceholder says whether a word stands for a missing value.
func isPlaceholder(cell []byte) bool {
	return isAmong(cell, "unknown", "missing", "none", "nil", "null", "na", "n/a", "n.a.",
		"n.d.", "nd", "k.a.", "tbd", "tba", "pending", "error",
		"unbekannt", "inconnu", "desconocido") || len(bytes.Trim(cell, "-–—.*?:…")) == 0
}

// isAmong says whether a cell equals one of some lower-case words, in any letter case.
func isAmong(cell []byte, all ...string) bool {
	for _, one := range all {
		if len(cell) == len(one) && (cell[0]|0x20 == one[0] || !isLetter(one[0])) && hasPrefixFold(cell, one) {
			return true
		}
	}
	return false
}
