package feed

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // A container may have no zone database.
)

// loadedZones spares a read of the zone database for each feed.
var loadedZones sync.Map

var zoneWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[a-z]+`) })

// ParseZone finds a zone by its IANA name, which may be typed as "america/new york". "" is UTC.
func ParseZone(name string) (*time.Location, error) {
	name = strings.Join(strings.Fields(name), "_")
	if zone, ok := loadedZones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	if name == "" {
		return time.UTC, nil
	}
	titled := zoneWord().ReplaceAllStringFunc(strings.ToLower(name), func(word string) string {
		return strings.ToUpper(word[:1]) + word[1:]
	})
	for _, spelling := range []string{name, titled, strings.ToUpper(name)} {
		// Local, and the database's files in lower case such as localtime, differ between machines.
		if spelling == "Local" || spelling[0] < 'A' || spelling[0] > 'Z' {
			continue
		}
		if zone, err := time.LoadLocation(spelling); err == nil {
			loadedZones.Store(spelling, zone)
			return zone, nil
		}
	}
	return nil, fmt.Errorf("%.60q is not a time zone; give a name such as Europe/London, America/New_York or UTC", name)
}

// A wall time is what the clocks of a zone show, held as a time in UTC, where every day has 24 hours.

const day = 24 * time.Hour

func wallTime(moment time.Time, zone *time.Location) time.Time {
	return moment.UTC().Add(zoneOffset(moment, zone))
}

func zoneOffset(moment time.Time, zone *time.Location) time.Duration {
	_, seconds := moment.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

// momentOf is when the clocks of a zone show a wall time. If they show it twice, it is the second time.
// If they skip it, it is when they jump. [time.Date] promises neither.
func momentOf(wall time.Time, zone *time.Location) time.Time {
	var moment time.Time
	for _, near := range []time.Time{wall.Add(day), wall.Add(-day)} {
		moment = wall.Add(-zoneOffset(near, zone)).In(zone)
		if wallTime(moment, zone).Equal(wall) {
			return moment
		}
	}
	jump, _ := moment.ZoneBounds()
	return jump
}

func startOfDay(wall time.Time) time.Time { return wall.Truncate(day) }
