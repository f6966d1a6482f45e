package trial

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
)

const (
	maxExamples    = 3
	maxReasonRunes = 200
)

// refusal is the server's error for one row of a COPY.
type refusal struct {
	code, reason string
	// line counts the rows of the COPY from 1.
	line int
	// place is that of the column, and index that of the index. Each is -1 if the error has none.
	place, index int
	column       string
	// isOfRow is set if the server stopped before it came to the columns.
	isOfRow bool
}

// rowError is a refusal that ended a timed run.
type rowError struct {
	error
	refusal
	row *target.Row
}

func (e *rowError) Unwrap() error { return e.error }

// readRefusal goes by the trial's own names and by the first number beside them, and not by the words of any language.
func (s scratch) readRefusal(err error, batch []*target.Row) (refusal, bool) {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || !isRefusal(err) {
		return refusal{}, false
	}
	r := refusal{code: failure.Code, reason: s.reason(failure), place: -1, index: -1}
	for line := range strings.Lines(failure.Where) {
		if !strings.Contains(line, s.name) {
			continue
		}
		r.place = s.findColumn(line + failure.ColumnName)
		words := strings.FieldsFunc(s.names.ReplaceAllString(line, ""), func(c rune) bool { return c < '0' || c > '9' })
		if len(words) > 0 {
			r.line, _ = strconv.Atoi(words[0]) // The check below covers it.
		}
		break
	}
	if r.line < 1 || r.line > len(batch) {
		return refusal{}, false
	}
	if r.place < 0 && (r.code == badEncoding || r.code == untranslatable) {
		r.place, r.isOfRow = s.badText(batch[r.line-1], r.code), true
	}
	if r.place >= 0 {
		r.column = s.sample.Columns[r.place].Name.Text
	}
	for i, index := range s.definition.Indexes {
		if failure.ConstraintName != s.indexName(i) {
			continue
		}
		names := make([]string, len(index.Keys))
		for k, key := range index.Keys {
			names[k] = s.sample.Columns[key.Column].Name.Text
		}
		r.index, r.column = i, strings.Join(names, ", ")
	}
	return r, true
}

func (s scratch) findColumn(text string) int {
	for _, match := range s.names.FindAllStringSubmatch(text, -1) {
		if place, err := strconv.Atoi(match[3]); err == nil && place < len(s.definition.Columns) {
			return place
		}
	}
	return -1
}

// reason is the server's message, with the user's names in place of the trial's.
func (t *table) reason(failure *pgconn.PgError) string {
	text := failure.Message
	// The detail of a NULL is the whole row.
	if failure.Detail != "" && failure.Code != nullViolation {
		text += ". " + failure.Detail
	}
	text = t.names.ReplaceAllStringFunc(text, func(name string) string {
		match := t.names.FindStringSubmatch(name)
		n, _ := strconv.Atoi(match[2] + match[3]) // The table's own name has no number.
		switch {
		case match[3] != "":
			return t.sample.Columns[n].Name.Text
		case match[1] == "index":
			return t.definition.Indexes[n].Name
		case match[1] == "enum":
			return cmp.Or(t.sample.Columns[n-1].Type.Written, "enum")
		}
		return t.sample.Name
	})
	runes := []rune(text)
	if len(runes) > maxReasonRunes {
		return string(runes[:maxReasonRunes]) + "…"
	}
	return string(runes)
}

// rejection gathers the rows that were refused for one cause.
type rejection struct {
	plan.Rejection
	// examples are parallel to Examples.
	examples []*target.Row
	// weight is that of the rows that the server refused, and alike that of those that it was spared.
	weight, alike float64
	stage         int
	// isSettled is set once Share is known.
	isSettled bool
}

// stage orders causes as the server checks them. It reports only the first that a row has.
func (t *table) stage(found refusal) int {
	switch {
	case found.index >= 0:
		return len(t.order) + 1
	case found.code == nullViolation:
		return len(t.order)
	case found.isOfRow:
		return -1
	}
	return slices.Index(t.order, found.place)
}

func (t *table) rejectionFor(found refusal) *rejection {
	i := slices.IndexFunc(t.rejections, func(r *rejection) bool { return r.Code == found.code && r.Column == found.column })
	if i >= 0 {
		return t.rejections[i]
	}
	t.rejections = append(t.rejections, &rejection{Rejection: plan.Rejection{Table: t.sample.Name, Column: found.column, Code: found.code}, stage: t.stage(found)})
	return t.rejections[len(t.rejections)-1]
}

func (r *rejection) add(row *target.Row, reason string) {
	r.Rows++
	r.weight += row.Weight
	if len(r.examples) < maxExamples {
		r.examples = append(r.examples, row)
		r.Examples = append(r.Examples, plan.RejectedRow{Path: row.File.Path, Line: row.Record.Line, Reason: reason})
	}
}

// settle finds the share of a rejection among the rows that were checked for its cause: those that passed, and those
// that failed only later.
func (t *table) settle(r *rejection, passed []*target.Row) {
	total := r.weight + r.alike
	for _, row := range passed {
		total += row.Weight
	}
	for _, other := range t.rejections {
		if other.stage > r.stage {
			total += other.weight
		}
	}
	r.Share = (r.weight + r.alike) / total
	r.isSettled = true
}

// rejectTable records that the server refuses the definition itself.
func (t *table) rejectTable(failure *pgconn.PgError) {
	reason := t.reason(failure)
	t.rejections = append(t.rejections, &rejection{isSettled: true, Rejection: plan.Rejection{
		Table: t.sample.Name, Code: failure.Code, Share: 1, Examples: []plan.RejectedRow{{Path: t.sample.Rows[0].File.Path, Reason: reason}},
	}})
	t.result.Untimed = "the server refused it"
	t.rows, t.runs = nil, nil
}

// findLines gives the examples their lines, with one pass over each file.
func (t *table) findLines(ctx context.Context, opts measure.Options) error {
	examples := map[*target.File][]*plan.RejectedRow{}
	records := map[*target.File][]format.Record{}
	for _, r := range t.rejections {
		for i, row := range r.examples {
			examples[row.File] = append(examples[row.File], &r.Examples[i])
			records[row.File] = append(records[row.File], *row.Record)
		}
	}
	for file := range examples {
		lines, err := measure.Lines(ctx, file.RowSample, records[file], opts)
		if err != nil {
			return err
		}
		for i, example := range examples[file] {
			example.Line = lines[i]
		}
	}
	for _, r := range t.rejections {
		slices.SortFunc(r.Examples, func(a, b plan.RejectedRow) int {
			return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
		})
	}
	return nil
}
