package targettest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/target"
)

// KeyPattern is a way in which the keys of real indexes arrive.
type KeyPattern struct {
	Name   string
	Kinds  []ddl.Kind
	Unique bool
	// key gets the record's number i out of n. It is called for each in turn.
	key func(i, n int, r *rand.Rand) []any
}

// Table has one index, on all of its columns.
func (p KeyPattern) Table(records int) *target.Table {
	definition := ddl.Table{Indexes: []ddl.Index{{Name: "i", Unique: p.Unique}}}
	for i, kind := range p.Kinds {
		definition.Columns = append(definition.Columns, ddl.Column{Name: ddl.Name{Text: fmt.Sprint("c", i)}, Type: ddl.Type{Kind: kind}})
		definition.Indexes[0].Keys = append(definition.Indexes[0].Keys, ddl.Key{Column: i})
	}
	random := rand.New(rand.NewPCG(7, 7))
	return Whole(definition, records, func(i int) (values []string) {
		for _, value := range p.key(i, records, random) {
			values = append(values, fmt.Sprint(value))
		}
		return values
	})
}

// KeyPatterns lists the patterns.
func KeyPatterns() []KeyPattern {
	integer, text, moment := []ddl.Kind{ddl.Integer}, []ddl.Kind{ddl.Text}, []ddl.Kind{ddl.Timestamp}
	pair, timed := []ddl.Kind{ddl.Integer, ddl.BigInt}, []ddl.Kind{ddl.Text, ddl.Timestamp}
	second := func(n float64) string {
		return time.Unix(1_600_000_000, 0).Add(time.Duration(n * 1e9)).UTC().Format("2006-01-02 15:04:05.999999")
	}
	skewed := func(values int, r *rand.Rand) int { return int(math.Pow(float64(values), r.Float64())) }
	scramble := func(n int) int { return n * 1_327_217_885 % math.MaxInt32 }
	status := func(r *rand.Rand) string { return []string{"paid", "paid", "paid", "open", "returned"}[r.IntN(5)] }
	type random = *rand.Rand
	return []KeyPattern{
		{"ascending", integer, true, func(i, _ int, _ random) []any { return []any{i} }},
		{"descending", integer, true, func(i, _ int, _ random) []any { return []any{-i} }},
		{"random", []ddl.Kind{ddl.UUID}, true, func(_, _ int, r random) []any { return []any{fmt.Sprintf("%016x%016x", r.Uint64(), r.Uint64())} }},
		{"counter in text", text, true, func(i, _ int, _ random) []any { return []any{"INV-" + strconv.Itoa(i)} }},
		{"slight jitter", moment, false, func(i, _ int, r random) []any { return []any{second(float64(i) + 5*r.NormFloat64())} }},
		{"wide jitter", moment, false, func(i, _ int, r random) []any { return []any{second(float64(i) + 150*r.NormFloat64())} }},
		{"some late", moment, false, func(i, _ int, r random) []any {
			return []any{second(float64(i) - float64(r.IntN(20)/19)*5000*r.Float64())}
		}},
		{"ascending repeats", integer, false, func(i, _ int, _ random) []any { return []any{i / 4} }},
		{"long ascending repeats", integer, false, func(i, _ int, _ random) []any { return []any{i / 300} }},
		{"ascending repeats with jitter", integer, false, func(i, _ int, r random) []any { return []any{i/200 + r.IntN(10)} }},
		{"recent parent", integer, false, func(i, _ int, r random) []any { return []any{i/4 + r.IntN(300)} }},
		{"recent parent and time", pair, false, func(i, _ int, r random) []any { return []any{i/4 + r.IntN(300), i} }},
		{"scattered neighbours", integer, false, func(i, _ int, _ random) []any { return []any{scramble(i / 12)} }},
		{"few values", text, false, func(_, _ int, r random) []any { return []any{status(r)} }},
		{"3 of each", integer, false, func(_, n int, r random) []any { return []any{r.IntN(n / 3)} }},
		{"40 of each", text, false, func(_, n int, r random) []any { return []any{fmt.Sprint("customer-", r.IntN(n/40))} }},
		{"900 of each", integer, false, func(_, n int, r random) []any { return []any{r.IntN(n / 900)} }},
		{"power law", integer, false, func(_, n int, r random) []any { return []any{skewed(n/10, r)} }},
		{"power law in text", text, false, func(_, n int, r random) []any { return []any{fmt.Sprint("sku-", scramble(skewed(n/10, r)))} }},
		{"growing parent", integer, false, func(i, _ int, r random) []any { return []any{r.IntN(1 + i/8)} }},
		{"mostly NULL", integer, false, func(i, _ int, r random) []any { return []any{[]any{i, Null, Null, Null}[r.IntN(4)]} }},
		{"parent and line", pair, true, func(i, _ int, _ random) []any { return []any{i / 4, i % 4} }},
		{"few streams", pair, true, func(i, _ int, r random) []any { return []any{r.IntN(12), i} }},
		{"many streams", pair, true, func(i, n int, r random) []any { return []any{r.IntN(n / 700), i} }},
		{"short streams", pair, true, func(i, n int, r random) []any { return []any{r.IntN(n / 20), i} }},
		{"skewed streams", pair, true, func(i, _ int, r random) []any { return []any{skewed(2000, r), i} }},
		{"sensors in turn", pair, true, func(i, _ int, _ random) []any { return []any{i % 250, i / 250} }},
		{"many sensors in turn", pair, true, func(i, _ int, _ random) []any { return []any{i % 3000, i / 3000} }},
		{"products in turn by store and day", pair, false, func(i, _ int, _ random) []any { return []any{i % 300, i / 9000} }},
		{"status and time", timed, false, func(i, _ int, r random) []any { return []any{status(r), second(float64(i))} }},
		{"status and day", timed, false, func(i, _ int, r random) []any { return []any{status(r), second(float64(i / 1000 * 86400))} }},
		{"sorted and random", pair, true, func(i, _ int, r random) []any { return []any{i / 5000, r.Int64()} }},
		{"random and random", pair, true, func(_, _ int, r random) []any { return []any{r.IntN(30), r.Int64()} }},
	}
}
