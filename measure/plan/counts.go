package plan

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// TableCount is a table's number of records.
type TableCount struct {
	Table   string `json:"table"`
	Records int64  `json:"records"`
}

var countPatterns = sync.OnceValue(func() (p struct{ clientOutput, failure, gap, spaced, pair, value *regexp.Regexp }) {
	p.clientOutput = regexp.MustCompile(`(?i)^(?:[^\s,;|]*[=\-(*][#>](?:\s|$)|\w*>(?:\s|$)|MariaDB \[|` +
		`(?:select|union|order by) |Time: |Completion time: |Changed database context|#|--)`)
	// Error messages of psql, mysql, sqlite3, sqlcmd and SQL*Plus. A table called error must not match.
	p.failure = regexp.MustCompile(`^(?:psql:.*: *)?(?:(?:ERROR|FATAL|[Ee]rror|(?:Parse|Runtime) error)` +
		`(?: \d+ \(\w+\).*| near line \d+)?: +.*\pL|Msg \d+, Level |ORA-\d+: )`)
	p.gap = regexp.MustCompile(`\s{2,}`)
	const name, figure = `^(.*?[^\s,:=])`, `"?(\d[\d,.'_ ’\x{a0}\x{202f}]*)"?,*$`
	p.spaced = regexp.MustCompile(name + `(?:\s*[,:=]\s*|\s+)` + figure)
	p.pair = regexp.MustCompile(name + `\s*[,:=]\s*` + figure)
	// A number at either end of a line, or what a client or a spreadsheet prints in place of one.
	p.value = regexp.MustCompile(`(?i)^[\s|│"]*[-+−]?\d|[\s,;:=|│]"?(?:[-+−~≈]?\d\S*|null|nan|n/a|\\N|#\S+)[\s,;|│"]*$`)
	return p
})

// ParseCounts reads table,count rows, or what psql, mysql or sqlcmd print for a query that gives them.
func ParseCounts(r io.Reader) ([]TableCount, error) {
	text, err := readText(r, MaxListBytes)
	if err != nil {
		return nil, err
	}
	var counts []TableCount
	seen, headings := map[string]int64{}, map[string]bool{}
	lines := strings.Split(withLineFeeds(text), "\n")
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if isBorder(line) || isFooter(line) || countPatterns().clientOutput.MatchString(line) {
			continue
		}
		if countPatterns().failure.MatchString(line) {
			return nil, lineError(i+1, "a count failed: %.200s", line)
		}
		count, ok := parseCountRow(line)
		earlier, repeated := seen[count.Table]
		underlined := i+1 < len(lines) && strings.Contains(lines[i+1], "--") && !strings.ContainsAny(line, "0123456789")
		switch {
		case !ok && (len(counts) == 0 && isHeading(line, lines[i+1:]) || headings[line] || underlined):
			headings[line] = true
		case !ok:
			return nil, lineError(i+1, "%.80q is not a table and one whole number", line)
		case repeated && earlier != count.Records:
			return nil, lineError(i+1, "%.80q has two different counts; if they are two tables, add their schemas", count.Table)
		case !repeated:
			seen[count.Table] = count.Records
			counts = append(counts, count)
		}
	}
	if len(counts) == 0 {
		return nil, errors.New("has no counts; give a table and one whole number on each line, such as orders,1200")
	}
	return counts, nil
}

// isHeading tells a title or a header above the first count from a row whose count is wrong or absent.
func isHeading(line string, below []string) bool {
	if countPatterns().value.MatchString(line) {
		return false
	}
	// A spreadsheet writes a title as "Counts,", which differs from a row with no count only in having a header below it.
	cell := strings.TrimRight(line, ",;| ")
	if cell == line || strings.ContainsAny(cell, ",;|") {
		return true
	}
	next := slices.IndexFunc(below, func(line string) bool { return !isBorder(line) })
	if next < 0 {
		return true
	}
	_, isCount := parseCountRow(strings.TrimSpace(below[next]))
	return !isCount
}

// countOf reads a row that has exactly one number, in any column. The other cells name the table.
func countOf(cells []string) (count TableCount, ok bool) {
	var names []string
	numbers := 0
	for _, cell := range cells {
		cell = strings.Trim(strings.TrimSpace(cell), `"`)
		if n, isNumber := parseCount(cell); isNumber {
			count.Records = n
			numbers++
		} else if cell != "" {
			names = append(names, cell)
		}
	}
	count.Table = parseName(strings.Join(names, ".")).String()
	return count, numbers == 1 && count.Table != ""
}

func parseCountRow(line string) (TableCount, bool) {
	for _, separator := range []string{"|", "│", "\t", ";"} {
		if strings.Contains(line, separator) {
			return countOf(strings.Split(line, separator))
		}
	}
	cells := countPatterns().gap.Split(line, -1)
	endsInSeparator := func(cell string) bool { return strings.TrimRight(cell, ",:") != cell }
	if len(cells) > 1 && !slices.ContainsFunc(cells, endsInSeparator) {
		return countOf(cells)
	}
	// Commas may separate thousands as well as cells, so the number is taken from the end.
	for _, pattern := range []*regexp.Regexp{countPatterns().spaced, countPatterns().pair} {
		m := pattern.FindStringSubmatch(line)
		if m != nil {
			if count, ok := countOf(append(strings.Split(m[1], ","), strings.TrimRight(m[2], ", "))); ok {
				return count, true
			}
		}
	}
	return countOf(strings.Split(line, ","))
}
