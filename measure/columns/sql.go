package columns

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/dialect"
)

// TableNames changes names as little as it can, to make them unique and fit for any [ddl.Dialect].
func TableNames(names []string) []string { return uniqueNames(names, tableNames) }

// maxColumns is the most that a table may have: in PostgreSQL, and in InnoDB.
func maxColumns(d ddl.Dialect) int {
	if d == ddl.MySQL {
		return 1017
	}
	return 1600
}

// mysqlTextColumns is about how many long texts fit the 8,126 bytes of an InnoDB row, at up to 41 bytes each.
const mysqlTextColumns = 196

// SQL writes a CREATE TABLE to start from, after comments on what a load of the file needs. A table with no columns gets only a comment.
func (t *Table) SQL(d ddl.Dialect, name string) string {
	var out strings.Builder
	// All that comes from the file is in Go's quotes or is a fitted name, and so has no line break to end a comment.
	comment := func(format string, args ...any) { fmt.Fprintf(&out, "-- "+format+"\n", args...) }
	path := strconv.QuoteToGraphic(t.Path)
	if len(t.Columns) == 0 {
		comment("%s has no CREATE TABLE, since its columns are not known.", path)
		return out.String()
	}
	rule := postgresNames
	if d == ddl.MySQL {
		rule = mysqlNames
	}
	table := define(t.Columns, rule)

	comment("%s: %s.", path, t.Basis())
	for _, note := range t.Notes {
		if note.Code == RaggedRows {
			comment("%s. A plain load rejects them.", note.Message)
		}
	}
	for _, advice := range t.advice(d) {
		comment("%s.", advice)
	}
	for i := range t.Columns {
		c, defined := &t.Columns[i], &table.Columns[i]
		// With no scale, PostgreSQL rounds no value that the sample missed, and stores each in the same bytes.
		if d == ddl.Postgres && c.Type.Kind == ddl.Decimal && !t.Stated {
			defined.Type = ddl.Type{Kind: ddl.Decimal}
		}
		quoted := d.Quote(defined.Name)
		if defined.Name.Text != c.Name {
			comment("%s: the file calls it %s.", quoted, strconv.QuoteToGraphic(c.Name))
		}
		for _, note := range c.Notes {
			comment("%s: %s.", quoted, note.Message)
		}
		for _, advice := range c.advice(d, *defined) {
			comment("%s: %s.", quoted, advice)
		}
	}
	for _, statement := range d.CreateTable(&table, ddl.Name{Text: name, Quoted: true}) {
		out.WriteString(statement + ";\n")
	}
	return out.String()
}

func (t *Table) advice(d ddl.Dialect) (advice []string) {
	var texts int
	var hasEmptyFields bool
	for i := range t.Columns {
		c := &t.Columns[i]
		if c.Type.Kind == ddl.Text || c.Type.Kind == ddl.JSON {
			texts++
		}
		hasEmptyFields = hasEmptyFields || c.Figures != nil && c.NullShare > 0 && len(c.Spelling.NullWords) == 0
	}
	if len(t.Columns) > maxColumns(d) {
		advice = append(advice, fmt.Sprintf("The database allows %d columns and this table has %d, so split it first", maxColumns(d), len(t.Columns)))
	} else if d == ddl.MySQL && texts > mysqlTextColumns {
		advice = append(advice, fmt.Sprintf("A row of InnoDB may have no room for %d columns of text; give the short ones a varchar", texts))
	}
	if t.Format.Encoding != "" {
		advice = append(advice, fmt.Sprintf("The file is in %s; convert it to UTF-8, or tell the loader", t.Format.Encoding))
	}
	if t.recoded {
		advice = append(advice, "Some values are not UTF-8; tell the loader their encoding, which may be Windows-1252")
	}
	if d == ddl.Postgres && t.marked && t.Format.Kind == dialect.Delimited {
		advice = append(advice, `NULL is written as \N, so a COPY of CSV needs NULL '\N'`)
	}
	if d == ddl.MySQL && !t.marked && hasEmptyFields && t.Format.Delimiter != "" && t.Format.Dump == "" {
		advice = append(advice, "LOAD DATA does not read an empty field as NULL: read it into @v, and SET the column to NULLIF(@v, '')")
	}
	return advice
}

// advice says how to load a column whose values the database would reject or misread as they are.
func (c *Column) advice(d ddl.Dialect, defined ddl.Column) (advice []string) {
	value, convert := d.Quote(defined.Name), "load it as text, and convert it with "
	if d == ddl.MySQL {
		value, convert = "@v", "read it into @v, and SET it to "
	}
	s := c.Spelling
	if d == ddl.Postgres && len(s.NullWords) == 1 && s.NullWords[0] == "" {
		advice = append(advice, "NULL is written as an empty string or as spaces, so COPY needs FORCE_NULL or a conversion")
		s.NullWords = nil
	}
	// LOAD DATA gives an empty field as '', which a conversion would turn into false or 0.
	mayBeEmpty := c.Figures != nil && c.NullShare > 0 && !slices.Contains(s.NullWords, "")
	if d == ddl.MySQL && mayBeEmpty && s.conversion(d, value) != value {
		s.NullWords = append([]string{""}, s.NullWords...)
	}
	converted := s.conversion(d, value)
	if converted != value && d == ddl.Postgres {
		converted += "::" + d.Type(defined.Type)
	}
	if converted != value {
		advice = append(advice, convert+converted)
	}
	if d == ddl.MySQL {
		return append(advice, c.mysqlAdvice()...)
	}
	if s.DateOrder != "" {
		advice = append(advice, fmt.Sprintf("SET datestyle = 'ISO, %s' before the load", s.DateOrder))
	}
	if s.OtherMarks {
		advice = append(advice, "PostgreSQL may reject or misread this spelling; load it as text, and convert it with to_timestamp")
	}
	return advice
}

// conversion writes the SQL that turns a value into the text that the database reads. For dates it covers only NULLs.
func (s Spelling) conversion(d ddl.Dialect, value string) string {
	for _, word := range s.NullWords {
		value = fmt.Sprintf("NULLIF(%s, %s)", value, d.Literal(word))
	}
	replace := func(from, to string) {
		value = fmt.Sprintf("replace(%s, %s, %s)", value, d.Literal(from), d.Literal(to))
	}
	for _, mark := range s.ThousandsMarks {
		replace(mark, "")
	}
	if s.DecimalComma {
		replace(",", ".")
	}
	if s.UnicodeMinus {
		replace("−", "-")
	}
	if d != ddl.MySQL {
		return value
	}
	if s.Braces {
		replace("{", "")
		replace("}", "")
	}
	if s.Booleans != "" {
		yes, _, _ := strings.Cut(s.Booleans, "/")
		value = fmt.Sprintf("lower(trim(%s)) = %s", value, d.Literal(yes))
	}
	return value
}

func (c *Column) mysqlAdvice() (advice []string) {
	s := c.Spelling
	if s.DateOrder != "" || s.MonthNames || s.TwelveHour || s.OtherMarks {
		advice = append(advice, "MySQL would reject or misread this spelling; convert it with STR_TO_DATE")
	}
	if slices.Contains([]ddl.Kind{ddl.TimestampTZ, ddl.TimeTZ}, c.Type.Kind) {
		advice = append(advice, "this type keeps no time zone; convert the values to one zone, with CONVERT_TZ")
	}
	if s.NonFinite {
		advice = append(advice, "MySQL has no NaN or infinity; turn them into NULL")
	}
	return advice
}
