package weight

import (
	"context"
	"reflect"
	"testing"

	"github.com/weighbridge/weighbridge/measure/storage"
)

func countOf100(failed int) *CountTotal {
	return &CountTotal{Files: 1 + failed, Failed: failed, Weight: &Weight{Records: 100}}
}

func estimateOf(records int64, failed int) *EstimateTotal {
	return &EstimateTotal{Files: 1 + failed, Failed: failed, Approximation: &Approximation{
		Records: records, Interval: &Interval{Low: records - 5, High: records + 5},
	}}
}

func weighed(path string, modifiedNS int64) Outcome {
	return Outcome{Path: path, Status: storage.StatusOK, Identity: storage.Identity{ModifiedNS: modifiedNS}}
}

func listed(path string, modifiedNS int64) storage.Entry {
	return storage.Entry{Path: path, Identity: storage.Identity{ModifiedNS: modifiedNS}}
}

func TestDecideChoosesTheWeight(t *testing.T) {
	countedWhole := estimateOf(100, 0)
	countedWhole.Exact = true
	type choice struct {
		records, testedEstimate int64
		exact, counted, partial bool
	}
	for name, c := range map[string]struct {
		facts Facts
		want  choice
	}{
		"only an estimate":                 {Facts{Estimate: estimateOf(103, 0)}, choice{records: 103}},
		"an estimate that read everything": {Facts{Estimate: countedWhole}, choice{records: 100, exact: true}},
		"a count tests an estimate of the same files": {
			Facts{Count: countOf100(0), Estimate: estimateOf(103, 0), SameFiles: true},
			choice{records: 100, testedEstimate: 103, exact: true, counted: true},
		},
		"but not one of other files": {
			Facts{Count: countOf100(0), Estimate: estimateOf(103, 0)},
			choice{records: 100, exact: true, counted: true},
		},
		"nor one that was not sampled": {
			Facts{Count: countOf100(0), Estimate: countedWhole, SameFiles: true},
			choice{records: 100, exact: true, counted: true},
		},
		"a file that failed in both": {
			Facts{Count: countOf100(1), Estimate: estimateOf(103, 1), SameFiles: true},
			choice{records: 100, testedEstimate: 103, exact: true, counted: true, partial: true},
		},
		"a member that failed only in the count": {
			Facts{Count: countOf100(1), Estimate: estimateOf(203, 0), SameFiles: true},
			choice{records: 100, exact: true, counted: true, partial: true},
		},
	} {
		current := Decide(c.facts)
		got := choice{records: current.Records, exact: current.Exact, counted: current.Counted, partial: current.Partial()}
		if current.Estimate != nil {
			got.testedEstimate = current.Estimate.Records
		}
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestDecideSaysWhyThereIsNoWeight(t *testing.T) {
	allFailed := &CountTotal{Files: 1, Failed: 1}
	cutOff := []Outcome{{Path: "a.gz", Status: storage.StatusCutOff, Error: "is cut off"}}
	failedRun := RunResult{Status: StatusFailed, Error: "a.gz: is cut off", Failed: true}
	for name, c := range map[string]struct {
		facts Facts
		want  Failure
	}{
		"no run":          {Facts{}, Failure{Status: StatusNotWeighed}},
		"a cancelled run": {Facts{LastRun: RunResult{Status: StatusCancelled}}, Failure{Status: StatusCancelled}},
		"an estimate does not stand in for a failed count": {
			Facts{Count: allFailed, Estimate: estimateOf(103, 0), SameFiles: true}, Failure{Status: StatusFailed},
		},
		"the run's error, if no file is known": {
			Facts{Count: allFailed, LastRun: failedRun}, Failure{Status: StatusFailed, Message: "a.gz: is cut off"},
		},
		"a file's error before the run's": {
			Facts{Count: allFailed, Outcomes: cutOff, LastRun: failedRun, Overdue: true},
			Failure{"a.gz", storage.StatusCutOff, "is cut off"},
		},
	} {
		got := Decide(c.facts)
		if got.Figures != nil || got.Estimate != nil || got.Counted || got.Stale != "" || got.Cause() != c.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestDecideSaysWhyAWeightIsStale(t *testing.T) {
	member := weighed("b.zip/x.csv", 2)
	member.Member = "x.csv"
	outcomes := []Outcome{weighed("a", 1), member}
	listing := func(entries ...storage.Entry) *Listing { return &Listing{Entries: entries} }
	a, b := listed("a", 1), listed("b.zip", 2)
	unreadable := a
	unreadable.Err = context.DeadlineExceeded
	failedRun := RunResult{Status: StatusFailed, Failed: true}
	for name, c := range map[string]struct {
		facts     Facts
		stale     Staleness
		unchecked bool
	}{
		"not listed":            {},
		"unchanged":             {facts: Facts{Listing: listing(a, b)}},
		"a cancelled run":       {facts: Facts{LastRun: RunResult{Status: StatusCancelled}}},
		"a changed file":        {facts: Facts{Listing: listing(listed("a", 9), b)}, stale: FilesChanged},
		"a deleted file":        {facts: Facts{Listing: listing(a)}, stale: FilesChanged},
		"a new file":            {facts: Facts{Listing: listing(a, b, listed("c", 1))}, stale: FilesChanged},
		"an unreadable file":    {facts: Facts{Listing: listing(unreadable, b)}, stale: FilesChanged},
		"overdue":               {facts: Facts{Listing: listing(a, b), Overdue: true}, stale: Overdue},
		"changed, and overdue":  {facts: Facts{Listing: listing(a), Overdue: true}, stale: FilesChanged},
		"failed, and changed":   {facts: Facts{Listing: listing(a), LastRun: failedRun}, stale: LastRunFailed},
		"a change seen before":  {facts: Facts{ChangeSeen: true}, stale: FilesChanged},
		"a change since undone": {facts: Facts{ChangeSeen: true, Listing: listing(a, b)}},
		"no listing in time":    {facts: Facts{Listing: &Listing{Err: context.DeadlineExceeded}}, unchecked: true},
	} {
		c.facts.Count, c.facts.Outcomes = countOf100(0), outcomes
		got := Decide(c.facts)
		if got.Stale != c.stale || got.Unchecked != c.unchecked || got.Records != 100 || got.Failures != nil {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAPartialCountIsNotStaleBecauseItsOwnRunFailed(t *testing.T) {
	got := Decide(Facts{
		Count:    countOf100(1),
		Outcomes: []Outcome{weighed("a", 1), {Path: "b", Status: storage.StatusCutOff}},
		LastRun:  RunResult{Status: StatusFailed, Failed: true},
		Listing:  &Listing{Entries: []storage.Entry{listed("a", 1), listed("b", 2)}},
	})
	if got.Stale != "" || !reflect.DeepEqual(got.Failures, []Failure{{Path: "b", Status: storage.StatusCutOff}}) {
		t.Errorf("got %+v", got)
	}
}

func TestAPartialCountIsStaleOnceItsFailedFileIsReplaced(t *testing.T) {
	cutOff := weighed("b", 2)
	cutOff.Status = storage.StatusCutOff
	for modifiedNS, want := range map[int64]Staleness{2: "", 3: FilesChanged} {
		got := Decide(Facts{
			Count: countOf100(1), Outcomes: []Outcome{weighed("a", 1), cutOff},
			Listing: &Listing{Entries: []storage.Entry{listed("a", 1), listed("b", modifiedNS)}},
		})
		if got.Stale != want {
			t.Errorf("modified at %d: got %q, want %q", modifiedNS, got.Stale, want)
		}
	}
}
