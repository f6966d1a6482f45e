package app_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
)

func TestPreviewSuggestsDatedPaths(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		for name := range strings.FieldsSeq("a_1999-01-03 a_1999-01-04 b_03-01-1999 b_04-01-1999 c_04-01-1999 c_13-01-1999") {
			f.write(name+".csv", "id\n1\n")
		}
		const both = "b_{date:DD-MM-YYYY}.csv 1999-01-04; b_{date:MM-DD-YYYY}.csv 1999-04-01; "
		for path, want := range map[string]string{
			"a_*":              "a_{date}.csv 1999-01-04; ",
			"a_1999-01-03.csv": "a_{date}.csv 1999-01-04; ",
			"a_{date}.csv":     "has 2 dates; ",
			"b_*":              both,
			"b_{date}.csv":     both,
			"c_04-01-1999.csv": "c_{date:DD-MM-YYYY}.csv 1999-01-13; ",
			"c_{date}.csv":     "has 2 dates; c_{date:DD-MM-YYYY}.csv 1999-01-13; ",
			"d_1999-01-03.csv": "",
		} {
			preview := must(f.Preview(f.ctx, app.Source{Path: path}))
			var got string
			if preview.Dated != nil {
				got = fmt.Sprintf("has %d dates; ", preview.Dated.Dates)
			}
			for _, s := range preview.Suggestions {
				got += fmt.Sprintf("%s %s; ", s.Path, s.Last)
			}
			if got != want {
				t.Errorf("%s: got %q, want %q", path, got, want)
			}
		}
	})
}

func TestUnreadableSpellingIsRefusedUnlessAFileHasIt(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		source := app.Source{Path: "a_{date:QQ}.csv"}
		_, err := f.AddSource(f.ctx, user, source)
		if invalid, ok := errors.AsType[*app.InvalidError](err); !ok || invalid.Field != "path" || !strings.Contains(invalid.Message, "YYYY") {
			t.Errorf("got %v", err)
		}
		f.write(source.Path, "id\n1\n")
		must(f.AddSource(f.ctx, user, source))
	})
}
