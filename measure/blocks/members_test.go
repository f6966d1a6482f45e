package blocks_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/dialect"
)

func TestKeysOfJSONLines(t *testing.T) {
	for _, c := range []struct{ by, lines, want string }{
		{"k", `{"k":7} {"k":"7"} {"k":7.0} {"k":7}`, `7*2 "7"*1 7.0*1`},
		{"k", `{"k":9007199254740993} {"k":9007199254740992}`, `9007199254740993*1 9007199254740992*1`},
		{"k", `{"k":"é/\n"} {"\u006b":"\u00e9\/\u000A"}`, `"é/\u000a"*2`},
		{"k", `{"K":1} {"k":null} {"k":"null"} {"k":""} {}`, `null*3 "null"*1 ""*1`},
		{"k", `{"a":{"k":1},"s":"\"k\":2,\\","k":3} {"k":1,"k":3}`, `3*2`},
		{"k", "{\"k\":[1,{\"a\":2}]} {\t\"k\"\t:\t[1,\t{\"a\":2}]\t}", `[1,{"a":2}]*2`},
		{"a.b", `{"a":{"b":true}} {"a.b":true,"a":{"b":1}} {"a":5} {"a":[{"b":1}]}`, `true*2 null*2`},
		{"a,b", `{"a":1,"b":2} {"b":2,"a":1}`, `1+2*2`},
		{"a,b", `{"a,b":1} {"a,b":1}`, `1*2`},
	} {
		lines := strings.Fields(strings.ReplaceAll(c.lines, "\t", "~"))
		text := strings.ReplaceAll(strings.Join(lines, "\r\n\n"), "~", "\t")
		all, err := batch(t.Context(), save(t, "t.jsonl", text), measure.Options{}, blocks.Batcher{Columns: []string{c.by}, AsJSON: true})
		var got []string
		for _, b := range all {
			got = append(got, strings.Join(b.Key, "+")+"*"+string(rune('0'+len(b.Records))))
		}
		if err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%s by %s: got %s, %v; want %s", c.lines, c.by, got, err, c.want)
		}
	}
}

func TestJSONLinesThatGiveNoKey(t *testing.T) {
	const good = `{"k":1,"n":2}` + "\n"
	for _, c := range []struct {
		by, text, want string
		batches        int
	}{
		{"key", good + good, `has a member "key"; the first has k, n`, 0},
		{"k", good + good + `{"k":NaN}` + "\n", "record 3 is not valid JSON", 1},
		{"k", "[1,2]\n[3,4]\n", "record 1 is not a JSON object", 0},
	} {
		all, err := batch(t.Context(), save(t, "t.jsonl", c.text), measure.Options{}, blocks.Batcher{Columns: []string{c.by}, AsJSON: true})
		if len(all) != c.batches || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %d batches and %v, want %s", c.text, len(all), err, c.want)
		}
	}
}

func TestOneLineOfJSONInASilentPipeIsReleased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const line = `{"k":"a","items":[{"n":1},{"n":2}]}`
		r, w := io.Pipe()
		go func() {
			_, _ = io.WriteString(w, line+"\n")
			time.Sleep(time.Hour)
			_ = w.Close()
		}()
		b := blocks.Batcher{Columns: []string{"k"}, Limits: blocks.BatchLimits{Age: time.Second}, AsJSON: true}
		all, err := batch(t.Context(), "-", measure.Options{Stdin: r}, b)
		if err != nil || len(all) != 1 || all[0].at > 2*time.Second || string(all[0].Records[0]) != line {
			t.Errorf("got %v, %v", all, err)
		}
	})
}

func TestJSONLinesAreWeighedByMember(t *testing.T) {
	path := save(t, "t.jsonl", `{"c":{"id":"a"}}`+"\n"+`{"c":{"id":"a"}}`+"\n"+`{"n":1}`+"\n")
	got, err := blocks.WeighKeys(t.Context(), path, "c.id", 5, measure.Options{})
	want := []blocks.KeyWeight{{Value: `"a"`, Records: 2, Bytes: 34}, {Value: "null", Records: 1, Bytes: 8}}
	if err != nil || got.Name != "c.id" || !reflect.DeepEqual(got.Heaviest, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := blocks.WeighKeys(t.Context(), path, "id", 5, measure.Options{}); !errors.As(err, new(blocks.ColumnError)) {
		t.Errorf("a member that no record has: got %v", err)
	}
}

func FuzzMemberAgreesWithEncodingJSON(f *testing.F) {
	f.Add(`{"a":[{"k":"]"}], "k" : {"b":"\\"},"z":-1e3}`)
	f.Add(`{"\u006b":"\ud83d\ude00","n":null}`)
	f.Add("\x1a\x1a")
	f.Fuzz(func(t *testing.T, line string) {
		decode := func(text string, into any) error {
			d := json.NewDecoder(strings.NewReader(text))
			d.UseNumber()
			return d.Decode(into)
		}
		opts := measure.Options{Stdin: bytes.NewReader([]byte(`{"k":0}` + "\n" + line)), Format: dialect.Settings{Kind: "jsonl"}}
		all, err := batch(t.Context(), "-", opts, blocks.Batcher{Columns: []string{"k"}, Limits: blocks.BatchLimits{Records: 1}})
		var object map[string]any
		if !json.Valid([]byte(line)) || decode(line, &object) != nil || object == nil || !utf8.ValidString(line) || strings.ContainsAny(line, "\r\n") {
			return
		}
		var got any
		if err != nil || len(all) != 2 || decode(all[1].Key[0], &got) != nil || !reflect.DeepEqual(got, object["k"]) {
			t.Errorf("got %v, %v; want the key %v", all, err, object["k"])
		}
	})
}
