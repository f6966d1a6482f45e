package dialect

import (
	"strings"
	"testing"
)

func set[T any](value T) Override[T] { return Override[T]{Value: value, IsSet: true} }

func TestDelimitersAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"tab": "\t", "TAB": "\t", `\t`: "\t", "\t": "\t", ";": ";", "Semicolon": ";", " ": " ", "none": "",
		"||": "||", `\x01`: "\x01", `\u0001`: "\x01", `\`: `\`, "¦": "¦", "s": "s",
		"commas": ",", "bar": "|", "space": " ", "colon": ":", "0x1F": "\x1f", "0x7c7c": "||",
	} {
		got, err := Settings{Delimiter: typed}.Parse()
		if err != nil || got.Delimiter != set(want) {
			t.Errorf("%q: got %+v, %v; want %q", typed, got.Delimiter, err, want)
		}
	}
}

func TestEachSettingOverridesOnlyItsOwnField(t *testing.T) {
	for typed, want := range map[Settings]Overrides{
		{}:                           {},
		{Kind: "auto", Skip: "AUTO"}: {},
		{Kind: " CSV "}:              {Kind: set(Delimited)},
		{Kind: "copy"}:               {Kind: set(CopyText)},
		{Kind: "ndjson"}:             {Kind: set(JSONLines)},
		{Kind: "fixed width"}:        {Kind: set(FixedWidth)},
		{Quote: "single"}:            {Quote: set[byte]('\'')},
		{Quote: "none"}:              {Quote: set[byte](0)},
		{Escape: `\`}:                {Backslash: set(true)},
		{Escape: "none"}:             {Backslash: set(false)},
		{Header: "1"}:                {Header: set(true)},
		{Header: "False"}:            {Header: set(false)},
		{Padding: "yes"}:             {Padded: set(true)},
		{Comment: "-- "}:             {Comment: set("-- ")},
		{Comment: "none"}:            {Comment: set("")},
		{RowEnd: "CRLF"}:             {RowEnd: set("\r\n")},
		{RowEnd: "cr"}:               {RowEnd: set("\r")},
		{RowEnd: `|\n`}:              {RowEnd: set("|\n")},
		{RowEnd: "newline"}:          {RowEnd: set("")},
		{EmptyRows: "keep"}:          {CountsEmptyRows: set(true)},
		{RepeatedHeaders: "skip"}:    {CountsRepeatedHeaders: set(false)},
		{Skip: " 3"}:                 {Skip: set(3)},
		{SkipFooter: "none"}:         {SkipFooter: set(0)},
		{RecordLength: "80"}:         {RecordLength: set[int64](80)},
		{JSONKey: "data"}:            {HasJSONKey: true},
	} {
		got, err := typed.Parse()
		if err != nil || got != want {
			t.Errorf("%+v: got %+v, %v; want %+v", typed, got, err, want)
		}
	}
}

func TestSettingsWithNoMeaningAreNamed(t *testing.T) {
	for s, name := range map[Settings]string{
		{Kind: "parquet"}:                    "kind",
		{Delimiter: "coma"}:                  "delimiter",
		{Delimiter: `\n`}:                    "delimiter",
		{Delimiter: strings.Repeat("|", 17)}: "delimiter",
		{Quote: "`"}:                         "quote",
		{Escape: "x"}:                        "escape",
		{Header: "maybe"}:                    "header",
		{Padding: "2"}:                       "padding",
		{Comment: "§"}:                       "comment",
		{Comment: " #"}:                      "comment",
		{RowEnd: "clrf"}:                     "row-end",
		{EmptyRows: "yes"}:                   "empty-rows",
		{RepeatedHeaders: "no"}:              "repeated-headers",
		{Skip: "-1"}:                         "skip",
		{SkipFooter: "two"}:                  "skip-footer",
		{Encoding: "klingon"}:                "encoding",
		{Encoding: "iso-2022-kr"}:            "encoding",
		{RecordLength: "0"}:                  "record-length",
	} {
		if err := s.Validate(); err == nil || !strings.HasPrefix(err.Error(), name+" cannot be") {
			t.Errorf("%+v: got %v, want an error about %s", s, err, name)
		}
	}
}

func TestSettingsThatContradictEachOtherAreRefused(t *testing.T) {
	for s, want := range map[Settings]string{
		{Delimiter: "'", Quote: "single"}:                    "cannot hold the quote",
		{Kind: "pgtext", Quote: "double"}:                    "has no quoting",
		{Kind: "text", Escape: "backslash"}:                  "has no quoting",
		{Kind: "jsonl", Delimiter: ","}:                      "has no delimiter",
		{RecordLength: "80", Skip: "1"}:                      "records of one length",
		{RecordLength: "80", Kind: "text"}:                   "records of one length",
		{Quote: "none", Escape: "backslash", Comment: "#"}:   "has no comment lines",
		{Kind: "pgtext", Comment: "#"}:                       "has no comment lines",
		{Kind: "jsonl", RowEnd: "lf"}:                        "row-end goes with",
		{Quote: "none", Escape: "backslash", RowEnd: `\x02`}: "row-end goes with",
		{Delimiter: "pipe", RowEnd: "|"}:                     "cannot be the delimiter",
		{RowEnd: "'|"}:                                       "nor hold a quote",
	} {
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", s, err, want)
		}
	}
}

func TestSettingsThatGoTogetherAreAccepted(t *testing.T) {
	for _, s := range []Settings{
		{Delimiter: "'", Quote: "none"},
		{Kind: "pgtext", Escape: "backslash", Delimiter: "pipe"},
		{Kind: "text", Quote: "none", Delimiter: "none", RowEnd: "crlf"},
		{Kind: "fixed", RecordLength: "80", Skip: "0", Header: "yes"},
	} {
		if err := s.Validate(); err != nil {
			t.Errorf("%+v: %v", s, err)
		}
	}
}
