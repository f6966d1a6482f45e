package app

import (
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func TestAnyChangeOfFileOrSettingChangesTheFingerprint(t *testing.T) {
	file := weight.Outcome{Path: "a.csv", Status: storage.StatusOK, Identity: storage.Identity{SizeBytes: 1, ModifiedNS: 1, Node: "n", Version: "v"}}
	original := fingerprint(dialect.Settings{}, []weight.Outcome{file})
	for name, change := range map[string]func(*weight.Outcome){
		"path":    func(f *weight.Outcome) { f.Path = "b.csv" },
		"failure": func(f *weight.Outcome) { f.Status = storage.StatusCutOff },
		"size":    func(f *weight.Outcome) { f.Identity.SizeBytes++ },
		"time":    func(f *weight.Outcome) { f.Identity.ModifiedNS++ },
		"node":    func(f *weight.Outcome) { f.Identity.Node = "m" },
		"version": func(f *weight.Outcome) { f.Identity.Version = "w" },
	} {
		changed := file
		change(&changed)
		if fingerprint(dialect.Settings{}, []weight.Outcome{changed}) == original {
			t.Errorf("another %s gives the same fingerprint", name)
		}
	}
	for _, setting := range dialect.AllSettings {
		var settings dialect.Settings
		*setting.Value(&settings) = "x"
		if fingerprint(settings, []weight.Outcome{file}) == original {
			t.Errorf("another %s gives the same fingerprint", setting.Name)
		}
	}
}

func TestAFileThatChangesDuringARunIsNotCompared(t *testing.T) {
	w := Weights{
		Estimate: &Estimate{Provenance: Provenance{Fingerprint: "before"}, Total: weight.EstimateTotal{Approximation: &weight.Approximation{
			Records: 110, Interval: &weight.Interval{Low: 101, High: 119},
		}}},
		Count: &Count{Provenance: Provenance{Fingerprint: "after"}, Total: weight.CountTotal{Weight: &weight.Weight{Records: 100}}},
	}
	c := w.Comparison()
	if c != nil {
		t.Fatalf("two versions were compared: %+v", c)
	}
	w.Count.Fingerprint = "before"
	c = w.Comparison()
	if c.RelativeError() != 0.1 || !c.Tested() || c.Held() {
		t.Errorf("got %+v, want an error of 10%% and a miss", c)
	}
}
