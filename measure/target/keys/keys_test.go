package keys_test

import (
	"math"
	"testing"

	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/target/keys"
	"github.com/weighbridge/weighbridge/measure/target/targettest"
)

func describe(t *target.Table) *keys.Key {
	return keys.Describe(t, t.Indexes[0].Keys, keys.Options{Unique: t.Indexes[0].Unique})
}

// leaves uses small pages, which split in half but for the last.
func leaves(k *keys.Key) float64 {
	rule := keys.Rule{Capacity: 2000, Split: func(leaf *keys.Leaf, _ int) int {
		if leaf.Rightmost {
			return len(leaf.Entries) * 9 / 10
		}
		return len(leaf.Entries) / 2
	}}
	return k.Insert(func(int) int { return 20 }, rule).Pages
}

func TestASampleTellsWhatTheWholeTableDoes(t *testing.T) {
	orders := map[string]keys.Order{
		"ascending": keys.Ascending, "ascending repeats": keys.Ascending, "parent and line": keys.Ascending, "mostly NULL": keys.Ascending,
		"descending": keys.Descending, "slight jitter": keys.NearlySorted, "wide jitter": keys.NearlySorted,
		"counter in text": keys.Streams, "few values": keys.Streams, "few streams": keys.Streams, "status and time": keys.Streams,
		"products in turn by store and day": keys.Streams,
		"random":                            keys.Random, "3 of each": keys.Random, "short streams": keys.Random, "random and random": keys.Random,
	}
	for _, pattern := range targettest.KeyPatterns() {
		t.Run(pattern.Name, func(t *testing.T) {
			t.Parallel()
			table := pattern.Table(150_000)
			whole, sampled := describe(table), describe(targettest.Sample(table, 120, 50))
			if want := orders[pattern.Name]; want != "" && (sampled.Order != want || whole.Order != want) {
				t.Errorf("the order is %s in the sample and %s in the table, want %s", sampled.Order, whole.Order, want)
			}
			// What counts is the share of the records that bring a new key.
			slack := 0.02 * float64(table.Records)
			if whole.Distinct < sampled.LowDistinct-slack || whole.Distinct > sampled.HighDistinct+slack {
				t.Errorf("%.0f keys are distinct, but the sample says %.0f to %.0f", whole.Distinct, sampled.LowDistinct, sampled.HighDistinct)
			}
			got, want := leaves(sampled), leaves(whole)
			t.Logf("%s: distinct %.0f (%.0f to %.0f) of %.0f; leaves %+.1f%%", sampled.Order,
				sampled.Distinct, sampled.LowDistinct, sampled.HighDistinct, whole.Distinct, 100*(got/want-1))
			if math.Abs(got/want-1) > 0.08 {
				t.Errorf("got %.0f leaves, want %.0f", got, want)
			}
		})
	}
}
