package runs

import (
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/input"
)

func TestAnyChangeOfFileOrSettingChangesTheFingerprint(t *testing.T) {
	file := measure.Outcome{Path: "a.csv", Status: input.StatusOK, Identity: input.Identity{SizeBytes: 1, ModifiedNS: 1, Node: "n", Version: "v"}}
	original := fingerprint(dialect.Settings{}, []measure.Outcome{file})
	for name, change := range map[string]func(*measure.Outcome){
		"path":    func(f *measure.Outcome) { f.Path = "b.csv" },
		"failure": func(f *measure.Outcome) { f.Status = input.StatusCutOff },
		"size":    func(f *measure.Outcome) { f.Identity.SizeBytes++ },
		"time":    func(f *measure.Outcome) { f.Identity.ModifiedNS++ },
		"node":    func(f *measure.Outcome) { f.Identity.Node = "m" },
		"version": func(f *measure.Outcome) { f.Identity.Version = "w" },
	} {
		changed := file
		change(&changed)
		if fingerprint(dialect.Settings{}, []measure.Outcome{changed}) == original {
			t.Errorf("another %s gives the same fingerprint", name)
		}
	}
	for _, setting := range dialect.AllSettings {
		var settings dialect.Settings
		*setting.Value(&settings) = "x"
		if fingerprint(settings, []measure.Outcome{file}) == original {
			t.Errorf("another %s gives the same fingerprint", setting.Name)
		}
	}
}

func TestAFileThatChangesDuringARunIsNotCompared(t *testing.T) {
	w := Weighing{
		Estimate: &Estimate{Reading: Reading{Fingerprint: "before"}, Total: measure.EstimateTotal{Approximation: &measure.Approximation{
			Records: 110, Interval: &measure.Interval{Low: 101, High: 119},
		}}},
		Count: &Count{Reading{Fingerprint: "after"}, measure.CountTotal{Weight: &measure.Weight{Records: 100}}},
	}
	if c := w.Comparison(); c != nil {
		t.Fatalf("two versions were compared: %+v", c)
	}
	w.Count.Fingerprint = "before"
	if c := w.Comparison(); c.RelativeError() != 0.1 || !c.Tested() || c.Held() {
		t.Errorf("got %+v, want an error of 10%% and a miss", c)
	}
}
