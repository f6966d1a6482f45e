package app_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/catalog"
	"github.com/weighbridge/weighbridge/measure/landing"
)

func TestWhateverTheAppHoldsSurvivesExportAndImport(t *testing.T) {
	pieces := []string{
		"a", "Ä", "ä", "K", "\u212a", "İ", " ", ": ", " #", "- ", "@x@", ": @x@", "${a}", "'", `"`, `\`, "~", "null", "no", "<<",
		"010", "*", "&", "!", "|", "%", "---", "\u00a0", "\u200b", "\ufeff", "\u2028", "\uffff", "😀", strings.Repeat("word ", 39),
	}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (s string) {
		for range 1 + random.IntN(3) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	inBubble(t, func(t *testing.T, f *fixture) {
		f.addPath("Ärzte.csv")
		f.addPath("ärzte.csv")
		f.addPath("x " + strings.Repeat("y", app.MaxNameLength-1))
		for range 300 {
			policy := landing.Policy{Checksums: text(), MaxAge: time.Duration(random.Int64N(1 << random.IntN(60)))}
			_, err := f.AddSource(f.ctx, user, app.Source{Name: text(), Path: text(), Group: text(), Landing: policy})
			if !errors.Is(err, app.ErrNameTaken) && !errors.As(err, new(*app.InvalidError)) {
				f.check(err)
			}
		}
		held := must(f.ExportSources(f.ctx, app.Filter{}))
		var yaml bytes.Buffer
		f.check(catalog.Write(&yaml, held))
		must(f.DeleteSources(f.ctx, user, must(f.SourceIDs(f.ctx, app.Filter{}))))

		proposal, err := f.ProposeImport(f.ctx, yaml.Bytes())
		f.check(err)
		must(f.ApplyProposal(f.ctx, user, proposal, false))
		imported := must(f.ExportSources(f.ctx, app.Filter{}))
		if len(imported) != len(held) || len(held) < 150 {
			t.Fatalf("%d sources came back as %d", len(held), len(imported))
		}
		for i := range held {
			if !reflect.DeepEqual(imported[i], held[i]) {
				t.Fatalf("%#v came back as %#v", held[i], imported[i])
			}
		}
	})
}
