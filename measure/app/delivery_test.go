package app

import (
	"strings"
	"testing"
	"time"
)

func TestAWeekendIsNotOverdueButAMissedDayIs(t *testing.T) {
	monday := time.Date(2026, 3, 2, 6, 0, 0, 0, time.UTC)
	outlookAfter := func(days ...int) DeliveryHealth {
		var all []Delivery
		for _, day := range days {
			at := monday.AddDate(0, 0, day)
			all = append(all, Delivery{ModifiedAt: at, SeenAt: at, Records: 10})
		}
		return all[len(all)-1].Assess(all[:len(all)-1])
	}
	for name, c := range map[string]struct {
		days    []int
		day     int
		overdue bool
	}{
		"nightly, on the next day":  {[]int{0, 1, 2, 3}, 4, false},
		"nightly, a day missed":     {[]int{0, 1, 2, 3}, 5, true},
		"weekdays, on Monday":       {[]int{3, 4, 7, 8, 9, 10, 11}, 14, false},
		"weekdays, Monday missed":   {[]int{3, 4, 7, 8, 9, 10, 11}, 15, true},
		"too few to show a rhythm":  {[]int{0, 1, 2}, 100, false},
		"all saved within a minute": {[]int{0, 0, 0, 0, 0}, 100, false},
	} {
		warnings := outlookAfter(c.days...).WarningsAt(monday.AddDate(0, 0, c.day))
		overdue := len(warnings) == 1 && warnings[0].Code == "overdue"
		if overdue != c.overdue {
			t.Errorf("%s: %+v", name, warnings)
		}
	}
}

func TestAFolderThatKeepsItsDeliveriesIsNotFarLarger(t *testing.T) {
	var earlier []Delivery
	for _, records := range []int64{100, 195, 320, 430, 550, 660} {
		d := Delivery{Records: records}
		warnings := d.Assess(earlier).Warnings
		if warnings != nil {
			t.Errorf("%d: %+v", records, warnings)
		}
		earlier = append(earlier, d)
	}
}

func TestAChangeOfColumnsIsNamed(t *testing.T) {
	layout := func(file, names string) ColumnSet {
		return ColumnSet{File: file, Columns: len(strings.Fields(names)), Names: strings.Fields(names)}
	}
	before := []ColumnSet{layout("orders_1.csv", "order total"), layout("people_1.csv", "id name"), {File: "artist", Columns: 4}}
	for want, after := range map[string]ColumnSet{
		"":                                   layout("people_2.csv", "id name"),
		"added city.":                        layout("people_2.csv", "id name city"),
		"removed total.":                     layout("orders_2.csv", "order"),
		"in another order":                   layout("people_2.csv", "name id"),
		"there are 5, and were 4":            {File: "artist", Columns: 5},
		"no file of the delivery before had": layout("new.csv", "x y"),
	} {
		got := describeColumnChange(before, []ColumnSet{after})
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%+v gave %q, want %q", after, got, want)
		}
	}
}

func TestNamesStoredUndecodedAreNoChangeOfColumns(t *testing.T) {
	before := []ColumnSet{{File: "a.csv", Columns: 3, Names: []string{"Gr\uFFFDe", "\uFFFD", "Tür"}}}
	for names, want := range map[string]string{
		"Größe 名 Tür":     "",
		"Größe 名 Tür Ort": "The columns of a.csv have changed: added Ort.",
		"Größe 名 Tör":     "The columns of a.csv have changed: added Tör; removed Tür.",
		"名 Größe Tür":     "The columns of a.csv have changed: they are in another order.",
	} {
		after := ColumnSet{File: "a.csv", Columns: len(strings.Fields(names)), Names: strings.Fields(names)}
		got := describeColumnChange(before, []ColumnSet{after})
		if got != want {
			t.Errorf("%s gave %q, want %q", names, got, want)
		}
	}
}
