package store

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func countedFile(random *rand.Rand) weight.FileCount {
	file := weight.FileCount{Weight: &weight.Weight{Records: random.Int64N(1000)}}
	file.Path, file.Status = fmt.Sprintf("/in/%016x.csv", random.Uint64()), storage.StatusOK
	file.Identity = storage.Identity{SizeBytes: random.Int64N(1000), ModifiedNS: random.Int64()}
	return file
}

// addCount stores a run whose count becomes the source's weight.
func addCount(t *testing.T, s *Store, sourceID int64, counted []weight.FileCount) (runID int64) {
	t.Helper()
	var fingerprint int64
	for _, file := range counted {
		fingerprint += file.Identity.ModifiedNS
	}
	files := s.Prepare(app.Files{Counted: counted, Reused: true})
	check(t, s.transact(t.Context(), false, func(tx transaction) error {
		runID = addRun(t, tx, sourceID)
		taken := app.Provenance{RunID: runID, Fingerprint: fmt.Sprint(fingerprint), TakenAt: time.Now()}
		check(t, tx.AddCount(sourceID, app.Count{Provenance: taken, Total: weight.SumCounts(counted)}, files))
		check(t, tx.SetCurrentTables(sourceID, files))
		return tx.SetCurrentWeights(sourceID, 0, runID)
	}))
	return runID
}

// changeFolder returns the files after one of the things that happen to a folder.
func changeFolder(random *rand.Rand, history [][]weight.FileCount) []weight.FileCount {
	files := slices.Clone(history[len(history)-1])
	i := random.IntN(len(files))
	switch random.IntN(9) {
	case 0:
		return append(files, countedFile(random))
	case 1:
		for range random.IntN(150) {
			files = slices.Insert(files, i, countedFile(random))
		}
	case 2:
		return slices.Delete(files, max(i, 1), min(max(i, 1)+random.IntN(80), len(files)))
	case 3:
		files[i].Identity.ModifiedNS++
	case 4:
		files[i].Weight, files[i].Status, files[i].Error = nil, storage.StatusUnreadable, "cut off"
	case 5:
		return history[random.IntN(len(history))]
	case 6:
		files[i] = countedFile(random)
	case 7:
		return append(files[1:], countedFile(random))
	}
	return files
}

func failuresFirst(files []weight.FileCount) []weight.FileCount {
	files = slices.Clone(files)
	slices.SortStableFunc(files, func(a, b weight.FileCount) int { return len(b.Error) - len(a.Error) })
	return files
}

func TestEveryRunKeepsItsOwnFilesWhateverComesLater(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := open(t, filepath.Join(t.TempDir(), "test.db"))
		id := addSource(t, s, "a")
		history := [][]weight.FileCount{{countedFile(random)}}
		runs := []int64{addCount(t, s, id, history[0])}
		for range 60 {
			history = append(history, changeFolder(random, history))
			runs = append(runs, addCount(t, s, id, history[len(history)-1]))
		}
		expectFiles := func(from int) {
			for i := from; i < len(runs); i++ {
				want := failuresFirst(history[i])
				page := app.Page{Offset: random.IntN(len(want)), Limit: 1 + random.IntN(120)}
				whole, err := s.CountedFiles(t.Context(), runs[i], everything)
				check(t, err)
				some, err := s.CountedFiles(t.Context(), runs[i], page)
				check(t, err)
				if !reflect.DeepEqual(whole, want) || !reflect.DeepEqual(some, want[page.Offset:min(page.Offset+page.Limit, len(want))]) {
					t.Fatalf("seed %d, run %d: got %d files of %d, and %d on %+v", seed, i, len(whole), len(want), len(some), page)
				}
			}
		}
		expectFiles(0)
		check(t, s.transact(t.Context(), false, func(tx transaction) error { return tx.DeleteRuns(runs[:40]) }))
		expectFiles(40)

		// An earlier weight can be the current one.
		update(t, s, func(tx app.Tx) error { return tx.SetCurrentWeights(id, 0, runs[45]) })
		current, err := s.SourceFiles(t.Context(), app.Filter{})
		if err != nil || !reflect.DeepEqual(current[0].Counted, failuresFirst(history[45])) {
			t.Errorf("seed %d: the source has %d files, want %d; %v", seed, len(current[0].Counted), len(history[45]), err)
		}
		stray, err := s.count(t.Context(), `(SELECT key FROM present_keys UNION ALL SELECT value FROM present_sets, json_each(keys_json))
			GROUP BY key HAVING count(*) <> 2 UNION ALL SELECT 0`)
		if err != nil || stray != 0 {
			t.Errorf("seed %d: the index of files differs from its source; %v", seed, err)
		}

		check(t, s.transact(t.Context(), false, func(tx transaction) error { return tx.DeleteRuns(runs) }))
		if sets, err := s.count(t.Context(), `file_sets`); err != nil || sets != 0 {
			t.Errorf("seed %d: %d sets outlast their runs; %v", seed, sets, err)
		}
	}
}

func usedBytes(t *testing.T, s *Store) (bytes int64) {
	t.Helper()
	check(t, s.reader.QueryRowContext(t.Context(), `
		SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&bytes))
	return bytes
}

func TestAFolderThatGainsAFileAtATimeGrowsTheDatabaseLinearly(t *testing.T) {
	for name, place := range map[string]func(*rand.Rand, int) int{
		"in order":    func(_ *rand.Rand, files int) int { return files },
		"in no order": func(random *rand.Rand, files int) int { return random.IntN(files + 1) },
	} {
		random := rand.New(rand.NewPCG(1, 0))
		s := open(t, filepath.Join(t.TempDir(), "test.db"))
		id := addSource(t, s, "a")
		var files []weight.FileCount
		gain := func() (bytesEach int64) {
			const deliveries = 150
			before := usedBytes(t, s)
			for range deliveries {
				files = slices.Insert(files, place(random, len(files)), countedFile(random))
				addCount(t, s, id, files)
			}
			return (usedBytes(t, s) - before) / deliveries
		}
		early := gain()
		for range 1000 {
			files = append(files, countedFile(random))
		}
		addCount(t, s, id, files)
		if late := gain(); late > early*3/2 || late > 1500 {
			t.Errorf("%s: a delivery takes %d bytes at first, and %d after a thousand files", name, early, late)
		}
	}
}

func TestWeighingTheSameFilesAgainAddsNoSets(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	s := open(t, filepath.Join(t.TempDir(), "test.db"))
	id := addSource(t, s, "a")
	files := []weight.FileCount{countedFile(random), countedFile(random)}
	first := addCount(t, s, id, files[:1])
	for range 5 {
		addCount(t, s, id, files)
	}
	sets, err := s.count(t.Context(), `file_sets`)
	check(t, err)
	oldest, err := s.CountedFiles(t.Context(), first, everything)
	if err != nil || sets != 2 || !reflect.DeepEqual(oldest, files[:1]) {
		t.Errorf("%d sets; the first run has %+v; %v", sets, oldest, err)
	}
}

func TestTheSpaceOfDeletedRunsIsUsedAgain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	s := open(t, filepath.Join(t.TempDir(), "test.db"))
	id := addSource(t, s, "a")
	var pages [4]int
	for i := range pages {
		for range 100 {
			addCount(t, s, id, []weight.FileCount{countedFile(random), countedFile(random)})
		}
		check(t, s.transact(t.Context(), false, func(tx transaction) error {
			runs, err := tx.OldRuns(time.Now(), 1000)
			check(t, err)
			return tx.DeleteRuns(runs)
		}))
		check(t, s.reader.QueryRowContext(t.Context(), `PRAGMA page_count`).Scan(&pages[i]))
	}
	if pages[3] > pages[0]+5 {
		t.Errorf("the database grew from %d pages to %d", pages[0], pages[3])
	}
}
