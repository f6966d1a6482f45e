package emit

import (
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// advanceSequences moves the sequence of each column that a file filled past the column's values, so that the next
// INSERT does not repeat a key. It asks the server which columns have one, and never moves a sequence back, since
// tables may share it. The statements that it makes return no row.
const advanceSequences = `SELECT format('SELECT FROM (SELECT %s(%I)::bigint AS id FROM %s) used, %s s
    WHERE CASE WHEN (used.id::numeric - s.last_value) * %s >= s.is_called::int THEN setval(%4$L, used.id) IS NULL END',
  CASE WHEN seqincrement > 0 THEN 'max' ELSE 'min' END, attname, attrelid::regclass, seqrelid::regclass, sign(seqincrement))
FROM (VALUES <tables>) filled (id, names)
JOIN pg_attribute ON attrelid = filled.id AND NOT attisdropped AND (names = '{}' OR attname = ANY (names))
LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
JOIN pg_sequence ON seqrelid = CASE WHEN attidentity <> '' THEN pg_get_serial_sequence(attrelid::regclass::text, attname)::regclass::oid
  WHEN pg_get_expr(adbin, adrelid) ~ '^nextval[(].*::regclass[)]$' THEN
    (SELECT min(refobjid) FROM pg_depend WHERE classid = 'pg_attrdef'::regclass AND objid = pg_attrdef.oid
      AND refclassid = 'pg_class'::regclass AND refobjid <> attrelid) END
\gexec`

func sequenceUpdates(inputs []*input) []string {
	var tables []string
	isListed := map[string]bool{}
	for _, in := range inputs {
		names := make([]string, len(in.columns))
		for i, c := range in.columns {
			names[i] = ddl.Postgres.Literal(c.Name.Folded())
		}
		row := "(" + regclass(in.table) + ", ARRAY[" + strings.Join(names, ", ") + "]::name[])"
		if in.Records > 0 && !isListed[row] {
			isListed[row], tables = true, append(tables, row)
		}
	}
	if len(tables) == 0 {
		return nil
	}
	return ask([]string{strings.Replace(advanceSequences, "<tables>", strings.Join(tables, ",\n  "), 1)})
}
