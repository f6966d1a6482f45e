package checksum

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// This file has the forms in which PowerShell prints what Get-FileHash returns. The names of the
// properties are the same in every language.

// set stores the value of a PowerShell property or a column, and reports whether it has a field.
func (r *record) set(property, value string) bool {
	switch {
	case strings.EqualFold(property, "algorithm"):
		r.algorithm = value
	case isDigestColumn(property):
		r.digest = value
		if algorithmByLabel(property) != nil {
			r.algorithm = property
		}
	case isNameColumn(property):
		r.name = value
	default:
		return false
	}
	return true
}

func isHashProperty(name string) bool { return strings.EqualFold(name, "hash") }

// isDigestColumn matches PowerShell's Hash, and headings from senders' scripts such as md5, sha256sum and
// checksum.
func isDigestColumn(name string) bool {
	name = strings.TrimPrefix(normalizeLabel(name), "file")
	for _, suffix := range []string{"hash", "checksum", "digest", "sum", ""} {
		algorithm, found := strings.CutSuffix(name, suffix)
		if found && algorithmByLabel(algorithm) != nil {
			return true
		}
	}
	return name == "hash" || name == "checksum" || name == "digest"
}

func isNameColumn(name string) bool {
	return slices.Contains([]string{"path", "name", "file", "filename", "filepath"}, normalizeLabel(name))
}

// cutEllipsis removes the ellipsis from a cell that was too long for its column.
func cutEllipsis(cell string) (start string, cut bool) {
	for _, mark := range []string{"…", "...", "\x85"} { // The last is … in Windows-1252.
		if start, ok := strings.CutSuffix(cell, mark); ok {
			return start, true
		}
	}
	return cell, false
}

// withoutColours drops the escape sequences that PowerShell 7 puts around headings.
func withoutColours(text string) string {
	pieces := strings.Split(text, "\x1b[")
	for i := 1; i < len(pieces); i++ {
		pieces[i] = strings.TrimPrefix(strings.TrimLeft(pieces[i], "0123456789;"), "m")
	}
	return strings.Join(pieces, "")
}

// unwrapTables leaves out the heading of each table and its dashes, and joins the lines of a wrapped row.
func unwrapTables(lines []line) (rows []line) {
	var columns []int
	for i := 0; i < len(lines); i++ {
		l := lines[i]
		if i+1 < len(lines) && strings.Trim(lines[i+1].text, "- ") == "" && slices.ContainsFunc(strings.Fields(l.text), isHashProperty) {
			i++
			columns = columnStarts(lines[i].text)
			continue
		}
		var row []string
		for ; columns != nil && i+1 < len(lines) && lines[i+1].text[0] == ' '; i++ {
			if row == nil {
				row = cells(l.text, columns)
			}
			for c, rest := range cells(lines[i+1].text, columns) {
				row[c] += rest
			}
		}
		if row != nil {
			l.text, l.wrapped = strings.Join(row, " "), true
		}
		rows = append(rows, l)
	}
	return rows
}

func columnStarts(dashes string) (starts []int) {
	for i := range dashes {
		if dashes[i] == '-' && (i == 0 || dashes[i-1] == ' ') {
			starts = append(starts, i)
		}
	}
	return starts
}

func cells(text string, starts []int) []string {
	runes := []rune(text)
	all := make([]string, len(starts))
	for c, start := range slices.Backward(starts) {
		start = min(start, len(runes))
		all[c] = strings.TrimSpace(string(runes[start:]))
		runes = runes[:start]
	}
	return all
}

// formatListRecord reads Format-List's "Property : value" lines, up to a blank one. Long values go on in
// indented lines.
func formatListRecord(lines []line) (r record, used int) {
	r.line = lines[0]
	for used < len(lines) && lines[used].number == r.number+used {
		property, value, found := strings.Cut(lines[used].text, " :")
		if !found || !new(record).set(strings.TrimSpace(property), "") {
			break
		}
		value = strings.TrimSpace(value)
		for used++; used < len(lines) && lines[used].text[0] == ' '; used++ {
			value += strings.TrimSpace(lines[used].text)
			r.wrapped = true
		}
		r.set(strings.TrimSpace(property), value)
	}
	return r, used
}

// exportedRecords reads the output of Export-Csv or ConvertTo-Json, or any CSV table of files and digests.
// isExport is false if the lines are none of those.
func exportedRecords(lines []line) (records []record, isExport bool, err error) {
	first := strings.TrimSpace(lines[0].text)
	if first[0] == '[' || first[0] == '{' {
		records, err = jsonRecords(lines)
		return records, true, err
	}
	for _, delimiter := range ",;\t|" {
		header := csvFields(lines[0].text, delimiter)
		isList := slices.ContainsFunc(header, isHashProperty) ||
			slices.ContainsFunc(header, isDigestColumn) && slices.ContainsFunc(header, isNameColumn)
		if len(header) < 2 || !isList {
			continue
		}
		for _, l := range lines[1:] {
			r := record{line: l}
			fields := csvFields(l.text, delimiter)
			if len(fields) != len(header) {
				return records, true, l.unreadable()
			}
			for i, value := range fields {
				r.set(header[i], value)
			}
			records = append(records, r)
		}
		return records, true, nil
	}
	return nil, false, nil
}

// csvFields is nil for a line that is not valid CSV.
func csvFields(text string, delimiter rune) []string {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = delimiter
	fields, err := r.Read()
	if err != nil {
		return nil
	}
	return fields
}

func jsonRecords(lines []line) (records []record, err error) {
	var joined strings.Builder
	for _, l := range lines {
		joined.WriteString(l.text)
	}
	text := strings.TrimSpace(joined.String())
	if text[0] == '{' { // One file gives an object, and several an array.
		text = "[" + text + "]"
	}
	var objects []struct{ Algorithm, Hash, Path string }
	if err := json.Unmarshal([]byte(text), &objects); err != nil {
		return nil, fmt.Errorf("is not the JSON of Get-FileHash: %w", err)
	}
	for _, o := range objects {
		records = append(records, record{line: lines[0], algorithm: o.Algorithm, digest: o.Hash, name: o.Path})
	}
	return records, nil
}
