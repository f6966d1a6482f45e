package postgres

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/target"
)

// conditionToken matches a cast, which says nothing of the rows, or a literal, a name, a number or an operator.
var conditionToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)::[\w."]+(?: varying| precision| with(?:out)? time zone)?(?:\[\])?|'(?:[^']|'')*'|"[^"]*"|-?[\w.]+|[<>!=]+|\S`)
})

// filter keeps the rows that a partial index holds, and gives the margin of their number. It understands
// tests of a column against constants, joined by AND. For any other condition it is false, and keeps all rows.
func filter(t *target.Table, condition string) (_ *target.Table, margin float64, ok bool) {
	tests, ok := parseCondition(t, condition)
	if !ok {
		return t, 0, false
	}
	holds := func(row int) bool {
		return !slices.ContainsFunc(tests, func(test rowTest) bool { return !test(t.Rows[row].Values) })
	}
	part := *t
	part.Rows = nil
	var startsRun bool
	var records float64
	for i, row := range t.Rows {
		startsRun = startsRun || row.Record.StartsRun
		if holds(i) {
			record := *row.Record
			record.StartsRun, startsRun = startsRun, false
			row.Record = &record
			part.Rows = append(part.Rows, row)
			records += row.Weight
		}
	}
	part.Records = int64(math.Ceil(records - 1e-6))
	for i := range part.Rows {
		part.Rows[i].Number = int64(float64(part.Rows[i].Number) * records / float64(t.Records))
	}
	total := t.Total(func(row int) float64 {
		if holds(row) {
			return 1
		}
		return 0
	})
	if !t.Whole {
		// Rows that are rare may all have been missed.
		total.Margin += 3 * float64(t.Records) / float64(len(t.Rows))
	}
	return &part, total.Margin, true
}

type rowTest func([]format.Value) bool

func parseCondition(t *target.Table, condition string) (tests []rowTest, ok bool) {
	// With only AND between the tests, and NOT only before a lone column, brackets change nothing.
	tokens := slices.DeleteFunc(conditionToken().FindAllString(condition, -1), func(token string) bool {
		return strings.HasPrefix(token, "::") || slices.Contains([]string{"(", ")", "[", "]", ","}, token)
	})
	if slices.ContainsFunc(tokens, isWord("and")) && negatedBracket().MatchString(condition) {
		return nil, false
	}
	for len(tokens) > 0 {
		end := slices.IndexFunc(tokens, isWord("and"))
		if end < 0 {
			end = len(tokens)
		}
		test := parseTest(t, tokens[:end])
		if test == nil {
			return nil, false
		}
		tests, tokens = append(tests, test), tokens[min(end+1, len(tokens)):]
	}
	return tests, len(tests) > 0
}

var negatedBracket = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bnot\s*\(`) })

func isWord(word string) func(string) bool {
	return func(token string) bool { return strings.EqualFold(token, word) }
}

// parseTest is nil for what it does not understand.
func parseTest(t *target.Table, tokens []string) rowTest {
	if len(tokens) == 2 && isWord("not")(tokens[0]) {
		tokens = []string{tokens[1], "=", "false"}
	} else if len(tokens) == 1 {
		tokens = []string{tokens[0], "=", "true"}
	}
	if len(tokens) < 3 {
		return nil
	}
	place := slices.IndexFunc(t.Columns, func(c ddl.Column) bool { return strings.EqualFold(c.Name.Text, strings.Trim(tokens[0], `"`)) })
	if place < 0 {
		return nil
	}
	operator, constants := "", tokens[1:]
	for len(constants) > 0 && !isConstant(constants[0]) {
		operator, constants = operator+strings.ToLower(constants[0])+" ", constants[1:]
	}
	if slices.ContainsFunc(constants, func(token string) bool { return !isConstant(token) }) {
		return nil
	}
	// signs has the results of a comparison that pass.
	var signs []int
	var isNegated bool
	switch operator {
	case "is null ":
		return func(values []format.Value) bool { return values[place].Null }
	case "is not null ":
		return func(values []format.Value) bool { return !values[place].Null }
	case "= ", "is ", "in ", "= any array ":
		signs = []int{0}
	case "<> ", "!= ", "not in ", "<> all array ":
		signs, isNegated = []int{0}, true
	case "< ":
		signs = []int{-1}
	case "<= ":
		signs = []int{-1, 0}
	case "> ":
		signs = []int{1}
	case ">= ":
		signs = []int{0, 1}
	}
	isList := strings.HasSuffix(operator, "in ") || strings.HasSuffix(operator, "array ")
	columnType := t.Columns[place].Type
	if signs == nil || len(constants) == 0 || len(constants) > 1 && !isList || columnType.Array {
		return nil
	}
	return func(values []format.Value) bool {
		return !values[place].Null && isNegated != slices.ContainsFunc(constants, func(constant string) bool {
			return slices.Contains(signs, compare(columnType, values[place].Text, constant))
		})
	}
}

func isConstant(token string) bool {
	return strings.ContainsAny(token[:1], "'-0123456789") && token != "-" || isWord("true")(token) || isWord("false")(token)
}

func compare(t ddl.Type, text, constant string) int {
	constant = strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(constant, "'"), "'"), "''", "'")
	switch t.Kind {
	case ddl.Boolean:
		isTrue := func(s string) bool { return s != "" && strings.ContainsAny(s[:1], "tTyY1") }
		if isTrue(text) == isTrue(constant) {
			return 0
		}
		return 1
	case ddl.Enum:
		return cmp.Compare(slices.Index(t.Labels, text), slices.Index(t.Labels, constant))
	case ddl.Char, ddl.VarChar, ddl.Text:
	default:
		a, errA := strconv.ParseFloat(text, 64)
		b, errB := strconv.ParseFloat(constant, 64)
		if errA == nil && errB == nil {
			return cmp.Compare(a, b)
		}
	}
	return strings.Compare(text, constant)
}
