package dialect

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func TestEveryChoiceOnOfferIsValid(t *testing.T) {
	for _, setting := range AllSettings {
		for _, choice := range append([]string{"auto"}, setting.Choices...) {
			var s Settings
			*setting.Value(&s) = choice
			if err := s.Validate(); err != nil {
				t.Errorf("%s %s: %v", setting.Name, choice, err)
			}
		}
	}
}

func TestEveryFieldHasAFlagWithItsJSONName(t *testing.T) {
	if fields := reflect.TypeFor[Settings]().NumField(); len(AllSettings) != fields {
		t.Errorf("AllSettings lists %d of the %d fields", len(AllSettings), fields)
	}
	for _, setting := range AllSettings {
		var s Settings
		*setting.Value(&s) = "x"
		got, err := json.Marshal(s)
		want := `{"` + strings.ReplaceAll(setting.Name, "-", "_") + `":"x"}`
		if err != nil || string(got) != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestEncodingsAreKnownByTheirCommonNames(t *testing.T) {
	for typed, want := range map[string]struct{ name, stored, text string }{
		"UTF16LE":   {"utf-16le", "\xe9\x00", "é"},
		"utf32":     {"utf-32", "\xe9\x00\x00\x00", "é"},
		"utf-32be":  {"utf-32be", "\x00\x00\x00\xe9", "é"},
		"latin-1":   {"windows-1252", "\x80", "€"},
		"cp932":     {"shift_jis", "\x8d\xbb", "砂"},
		"utf-8-sig": {"utf-8", "é", "é"},
		"ebcdic":    {"ibm037", "\xc1\xf1", "A1"},
	} {
		name, encoding := Settings{Encoding: typed}.TextEncoding()
		if name != want.name {
			t.Fatalf("%s: got the name %q, want %q", typed, name, want.name)
		}
		text, err := encoding.NewDecoder().String(want.stored)
		if err != nil || text != want.text {
			t.Errorf("%s: decoded %q, %v; want %q", typed, text, err, want.text)
		}
	}
	for _, unset := range []string{"", "auto"} {
		if _, encoding := (Settings{Encoding: unset}).TextEncoding(); encoding != nil {
			t.Errorf("%q gives the encoding %v", unset, encoding)
		}
	}
}

func TestOnlySeparatorsOutsideASCIINeedDecoding(t *testing.T) {
	for s, want := range map[Settings]bool{
		{Delimiter: `\x01`, Sheet: "Größe"}: true,
		{Delimiter: "¦"}:                    false,
		{RowEnd: `\u00b6`}:                  false,
		{Comment: "#§"}:                     false,
	} {
		if s.ASCII() != want {
			t.Errorf("%+v: ASCII is %v", s, !want)
		}
	}
}

func TestAHeaderIsSetByYesOrNo(t *testing.T) {
	for typed, want := range map[string][2]bool{"yes": {true, true}, "no": {true, false}, "auto": {}, "": {}} {
		s := Settings{Header: typed}
		if s.IsHeaderSet() != want[0] || s.HasHeader() != want[1] {
			t.Errorf("%q: is set %v, has a header %v; want %v", typed, s.IsHeaderSet(), s.HasHeader(), want)
		}
	}
}

func TestASheetKeepsTheRulesForRowsAndNotThoseForText(t *testing.T) {
	typed := Settings{Delimiter: "tab", Comment: "#", Encoding: "utf-16le", Header: "no", Skip: "2", EmptyRows: "count"}
	got, err := typed.ForSheet().Parse()
	want := Overrides{
		Kind: set(Delimited), Delimiter: set(","), Quote: set[byte]('"'), Backslash: set(false), Padded: set(false),
		Comment: set(""), RowEnd: set(""), Header: set(false), Skip: set(2), CountsEmptyRows: set(true),
	}
	if err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}
