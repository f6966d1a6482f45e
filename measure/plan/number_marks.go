package plan

import "strings"

// numberMarks is the evidence in a list for what the comma means in a number such as 31,500.
type numberMarks struct{ decimalComma, thousandsComma bool }

// findNumberMarks goes by the list's separator, and by the numbers in a column of counts and in columns
// of amounts, which may have decimals.
func findNumberMarks(rows []listRow, counts int, amounts ...int) (marks numberMarks) {
	for _, r := range rows {
		// Spreadsheets separate cells with semicolons where the comma marks decimals.
		marks.decimalComma = marks.decimalComma || r.separator == ';'
		marks.thousandsComma = marks.thousandsComma || r.separator == ',' || strings.Contains(r.cell(counts), ",")
		for _, column := range amounts {
			digits, _ := cutNumber(r.cell(column))
			_, isWhole := parseCount(digits)
			if !isWhole && strings.LastIndexByte(digits, ',') > strings.LastIndexByte(digits, '.') && r.separator != ',' {
				marks.decimalComma = true
			}
		}
	}
	return marks
}

// cutNumber splits a cell such as "1,5 GB" after its number.
func cutNumber(cell string) (digits, rest string) {
	rest = strings.TrimLeft(cell, "0123456789.,")
	return strings.TrimSuffix(cell, rest), rest
}

// withDecimalPoint returns a cell with a point for its decimal comma, if it has one. It fails if the
// comma could mean either.
func (m numberMarks) withDecimalPoint(r listRow, column int) (string, error) {
	cell := r.cell(column)
	digits, rest := cutNumber(cell)
	whole, fraction, hasComma := strings.Cut(digits, ",")
	if !hasComma || !isDigits(fraction) {
		return cell, nil
	}
	_, mayBeThousands := parseCount(digits)
	switch {
	case mayBeThousands && m.decimalComma == m.thousandsComma:
		return "", lineError(r.line, "the comma in %s could mark thousands or decimals; leave it out, or write a point", digits)
	case mayBeThousands && m.thousandsComma:
		return cell, nil
	default:
		return strings.ReplaceAll(whole, ".", "") + "." + fraction + rest, nil
	}
}
