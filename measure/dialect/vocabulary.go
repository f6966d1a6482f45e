package dialect

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

// This file has the words by which a row says what it is. They only add to the evidence of the column
// types, which holds in any language.

var totalWords = []string{
	"total", "totals", "subtotal", "sum", "summe", "summen", "gesamt", "gesamtsumme", "insgesamt", "gesamtergebnis", "totaal", "totale", "totales",
	"totaux", "totalt", "summa", "suma", "soma", "somme", "razem", "ogółem", "celkem", "spolu", "összesen", "yhteensä", "toplam", "jumlah", "σύνολο",
	"итого", "всего", "всього", "合計", "合计", "总计", "総計", "總計", "計", "합계", "총계", "المجموع", "الإجمالي", "รวม",
}

// letterWords gives the first few words of a cell in lower case.
func letterWords(cell []byte) []string {
	text := strings.ToLower(string(cell[:min(len(cell), 48)]))
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}

// isTotal says whether a cell starts as the label of a totals row does.
func isTotal(cell []byte) bool {
	word, rest := cutWord(cell)
	if isAmong(word, "grand", "sub") {
		word, _ = cutWord(rest)
	}
	return isAmong(word, totalWords...)
}

// cutWord splits off the first run of letters.
func cutWord(text []byte) (word, rest []byte) {
	text = bytes.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	rest = bytes.TrimLeftFunc(text, unicode.IsLetter)
	return text[:len(text)-len(rest)], rest
}

// isPlainTotal leaves out names that only start that way, such as Total Recall.
func isPlainTotal(cell []byte) bool {
	words := slices.DeleteFunc(letterWords(cell), func(word string) bool {
		return slices.Contains([]string{"grand", "sub", "general", "général", "geral", "generale", "all", "overall", "report", "account"}, word)
	})
	return len(words) == 1 && slices.Contains(totalWords, words[0])
}

// isBalance says whether a cell labels a balance, or a statistic of the column.
func isBalance(cell []byte) bool {
	words := letterWords(cell)
	return len(words) == 1 && slices.Contains([]string{"mean", "average", "avg", "median", "min", "max", "minimum", "maximum", "std"}, words[0]) ||
		slices.ContainsFunc(words, func(word string) bool {
			return word == "balance" || word == "solde" || word == "остаток" || strings.HasSuffix(word, "saldo") || strings.HasSuffix(word, "kontostand")
		})
}

func isRowWord(word string) bool {
	switch word {
	case "row", "rows", "record", "records", "lines", "rowcount", "recordcount", "count", "entries",
		"zeile", "zeilen", "datensätze", "ligne", "lignes", "enregistrements", "fila", "filas", "registros", "linhas", "righe", "rijen":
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
		"source:", "sources:", "note:", "notes:", "quelle:", "end of ", "generated ", "generated:", "exported ", "exported:",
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
	if n := len(cell); n > 2 && (cell[0] == '[' && cell[n-1] == ']' || cell[0] == '(' && cell[n-1] == ')') {
		return true
	}
	return len(cell) <= 24 && (bytes.ContainsAny(cell, "%‰°µμΩ²³/^$€£¥₹") || hasPrefixFold(cell, "deg") || hasPrefixFold(cell, "yyyy") ||
		hasPrefixFold(cell, "dd.") || hasPrefixFold(cell, "hh:") ||
		isAmong(cell, "m", "mm", "cm", "km", "ft", "in", "mi", "m2", "m3", "ha", "l", "ml", "g", "mg", "kg", "t", "lb", "lbs", "oz", "s", "ms", "sec",
			"min", "h", "hr", "hours", "d", "days", "years", "c", "f", "k", "v", "mv", "a", "ma", "w", "kw", "mw", "wh", "kwh", "mwh", "hz", "khz",
			"pa", "hpa", "kpa", "bar", "mbar", "psi", "ppm", "ppb", "db", "rpm", "mph", "kn", "pcs", "kb", "mb", "gb", "percent", "utc",
			"usd", "eur", "gbp", "chf", "jpy", "cny", "cad", "aud", "inr", "sek"))
}

// isDescription says whether a cell describes its column: by a type, a tag or a key in JSON.
func isDescription(cell []byte) bool {
	name, _, _ := bytes.Cut(cell, []byte("("))
	return len(cell) > 2 && cell[0] == '#' && isLetter(cell[1]) && !hasDigit(cell[:3]) || hasPrefix(cell, `{""`) && bytes.Count(cell, []byte(":")) <= 2 ||
		isAmong(name, "string", "str", "varchar", "nvarchar", "char", "text", "int", "integer", "int32", "int64", "bigint", "long", "float",
			"float64", "double", "decimal", "numeric", "number", "bool", "boolean", "date", "datetime", "timestamp", "continuous", "discrete")
}
