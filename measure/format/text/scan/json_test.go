package scan_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

func countJSON(kernel, key string, data []byte, chunkBytes int) (scan.Document, error) {
	c := scan.NewJSONCounterOn(kernel, key)
	for chunk := range slices.Chunk(data, chunkBytes) {
		if err := c.Feed(chunk); err != nil {
			return scan.Document{}, err
		}
	}
	return c.Document(), nil
}

// checkJSON compares every kernel with encoding/json on valid JSON, and with the other kernels on invalid JSON.
func checkJSON(t *testing.T, data []byte, chunkBytes int) {
	t.Helper()
	want, wantErr := countJSON("portable", "", data, len(data)+1)
	for _, k := range scan.Kernels() {
		if got, err := countJSON(k, "", data, chunkBytes); !reflect.DeepEqual(got, want) ||
			!reflect.DeepEqual(err, wantErr) {
			t.Fatalf("%s, chunks of %d, %.500q: got %+v, %v; want %+v, %v", k, chunkBytes, data, got, err, want, wantErr)
		}
	}
	if json.Valid(data) && (wantErr != nil || want.Values != 1 || want.Unclosed) {
		t.Fatalf("%.500q is one valid value: got %+v, %v", data, want, wantErr)
	}
	var elements []json.RawMessage
	if json.Unmarshal(data, &elements) == nil && elements != nil && want.Arrays[0].Elements != int64(len(elements)) {
		t.Fatalf("%.500q: got %+v, want %d elements", data, want, len(elements))
	}
}

func randomValue(r *rand.Rand, depth int) any {
	text := func() (s string) {
		for range r.IntN(12) {
			s += []string{"abc", `"`, `\`, `\\`, "[", "]", "{", "}", ",", ":", "\n", " ", "é"}[r.IntN(13)]
		}
		return s
	}
	kind := r.IntN(6)
	switch {
	case kind == 0 && depth > 0:
		array := make([]any, r.IntN(5))
		for i := range array {
			array[i] = randomValue(r, depth-1)
		}
		return array
	case kind <= 2 && depth > 0:
		object := map[string]any{}
		for range r.IntN(5) {
			object[text()] = randomValue(r, depth-1)
		}
		return object
	default:
		return []any{text(), text(), r.NormFloat64(), true, nil}[r.IntN(5)]
	}
}

func TestJSONAgreesWithEncodingJSON(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 0))
	for i := range 100 {
		elements := make([]any, r.IntN(400))
		for i := range elements {
			elements[i] = randomValue(r, 4)
		}
		data, _ := json.MarshalIndent(elements, "", []string{"", "\t"}[i%2])
		checkJSON(t, data, 1+r.IntN(2000))
		if got, err := countJSON("portable", "", data[:1+r.IntN(len(data)-1)], 700); err != nil || !got.Unclosed {
			t.Fatalf("a part of %.500q: got %+v, %v; want it unclosed", data, got, err)
		}

		data, _ = json.Marshal(map[string]any{"a": randomValue(r, 4), "résumé <": map[string]any{"rows": elements}})
		got, err := countJSON("portable", "résumé <.rows", data, 1+r.IntN(70))
		if err != nil || len(got.Arrays) != 1 || got.Arrays[0].Elements != int64(len(elements)) {
			t.Fatalf("%.500q: got %+v, %v; want %d elements", data, got, err, len(elements))
		}
	}
}

func TestJSONFaults(t *testing.T) {
	for data, offset := range map[string]int64{
		`[1,2,]`: 5, `[1,,2]`: 3, `[{} {}]`: 4, `[1 2]`: 3, `[{"a":[1}]`: 8, `[1]]`: 3, `[1],[2]`: 3,
		`{"a" 1}`: 5, `{1:2}`: 1, "[{\"a\":\"b},\n{}]": 10, "[1]\x00\x00": 3, `[INFO] started`: 7,
		strings.Repeat("[", scan.MaxJSONDepth+1): scan.MaxJSONDepth,
	} {
		_, err := countJSON("portable", "", []byte(data), 3)
		if fault, ok := errors.AsType[*scan.JSONError](err); !ok || fault.Offset != offset {
			t.Errorf("%.50q: got %v, want a fault at byte %d", data, err, offset)
		}
	}
}

func FuzzJSON(f *testing.F) {
	f.Add([]byte(`{"a\"":[1,"]\\",{"b":[]}],"c":{"d":[null]}}`), uint8(3))
	f.Fuzz(func(t *testing.T, data []byte, size uint8) {
		checkJSON(t, data, int(size)+1)
		copies := bytes.Repeat(append(slices.Clone(data), ','), 1+2*scan.GroupBytes/(len(data)+1))
		checkJSON(t, slices.Concat([]byte("["), copies, []byte("0]")), 8*int(size)+1)
	})
}
