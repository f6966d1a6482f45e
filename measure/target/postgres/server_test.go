package postgres

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
)

// truth is what a real load took.
type truth struct{ table, indexes, wal int64 }

// copyInto runs before, copies the table's rows into t, runs after, and measures t.
func copyInto(t *testing.T, server *dbtest.Server, table *target.Table, before, after string) truth {
	t.Helper()
	var script strings.Builder
	fmt.Fprintf(&script, "SET client_min_messages = error; DROP TABLE IF EXISTS t; %s;\n", before)
	script.WriteString("SELECT pg_current_wal_insert_lsn() AS start \\gset\nCOPY t FROM STDIN;\n")
	escaper := strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\t", `\t`)
	for _, row := range table.Rows {
		for i, value := range row.Values {
			if i > 0 {
				script.WriteByte('\t')
			}
			if value.Null {
				script.WriteString(`\N`)
			} else {
				script.WriteString(escaper.Replace(value.Text))
			}
		}
		script.WriteByte('\n')
	}
	fmt.Fprintf(&script, "\\.\n%s;\nSELECT pg_table_size('t'), pg_indexes_size('t'), pg_current_wal_insert_lsn() - :'start';", after)
	figures := numbers(t, server.SQL(t, "postgres", script.String()))
	return truth{figures[0], figures[1], figures[2]}
}

func numbers(t *testing.T, output string) (figures []int64) {
	t.Helper()
	for _, field := range strings.FieldsFunc(output, func(r rune) bool { return r == '|' || r == '\n' }) {
		n, err := strconv.ParseInt(field, 10, 64)
		if err != nil {
			t.Fatal(err)
		}
		figures = append(figures, n)
	}
	return figures
}

func sizeOf(t *testing.T, table *target.Table, opts target.Options) plan.Loaded {
	t.Helper()
	loaded, err := Model.Size(t.Context(), table, opts)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func percentOff(got, want int64) float64 { return 100 * (float64(got)/float64(max(1, want)) - 1) }

// checkTotal wants the truth inside the range, and within so many percent of the likeliest size.
func checkTotal(t *testing.T, got plan.Loaded, want truth, percent float64) {
	t.Helper()
	total := want.table + want.indexes
	if total < got.LowBytes || total > got.HighBytes || math.Abs(percentOff(got.Bytes, total)) > percent {
		t.Errorf("got %d + %d bytes (%d to %d), want %d + %d", got.TableBytes, got.IndexBytes, got.LowBytes, got.HighBytes, want.table, want.indexes)
	}
}

// define reads SQL that creates one table.
func define(t *testing.T, sql string) ddl.Table {
	t.Helper()
	var schema plan.Schema
	if _, err := schema.Read(strings.NewReader(sql)); err != nil {
		t.Fatal(err)
	}
	return schema.Definitions[0].Table
}

// words is a text of about that many bytes, which pglz can make smaller.
func words(r *rand.Rand, bytes int) string {
	var text strings.Builder
	for text.Len() < bytes {
		text.WriteString(strconv.FormatInt(int64(r.IntN(200)+1)*982_451_653, 36) + " ")
	}
	return text.String()
}

// noise is a text of that many bytes, which pglz gives up on.
func noise(r *rand.Rand, bytes int) string {
	text := make([]byte, bytes)
	for i := range text {
		text[i] = byte('0' + r.IntN(64))
	}
	return string(text)
}
