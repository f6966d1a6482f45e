package store

import "testing"

func TestAnOldVersionUnderAnotherPathIsARepeat(t *testing.T) {
	const path, link, old, latest = 1, 2, 3, 4
	found := shareOut([]presentFile{
		{sourceID: 1, PathKey: path, IdentityKey: latest, Records: 3},
		{sourceID: 2, PathKey: link, IdentityKey: old, Records: 2},
		{sourceID: 3, PathKey: path, IdentityKey: old, Records: 2},
	})
	if found.files != 1 || found.bySource[1].some || found.bySource[2].records != 2 || found.bySource[3].records != 2 {
		t.Errorf("got %+v", found)
	}
}
