package feed

import (
	"strings"
	"sync"
)

// usualSpelling is one of the spellings that {date} stands for.
type usualSpelling struct {
	spelling
	// rank orders the ways to find a date in one name, lowest first: a day, then a day with its time, and then a month
	// or a day with a short year. So orders_{date}*.csv makes a delivery of each day, whatever follows the day.
	rank int
	// takesTime says that a time may follow.
	takesTime bool
}

// The ranks of a day, of a month or a day with a short year, and of a year. A time adds 1 for each of its fields.
const dayRank, vagueRank, yearRank = 0, 4, 8

var usualDates = sync.OnceValue(func() (all []usualSpelling) {
	texts := []string{
		"year=YYYY/month=MM/day=DD", "yyyy=YYYY/mm=MM/dd=DD", "y=YYYY/m=MM/d=DD", "YYYY/month=MM/day=DD",
		"year=YYYY/month=MM", "yyyy=YYYY/mm=MM", "y=YYYY/m=MM", "YYYY/month=MM",
		"YYYY-MM/DD", "YYYYMM/DD", "YYYY/MM-DD", "YYYY/MMDD", "MMM DD, YYYY", "YYYY",
	}
	for _, order := range []string{
		"YYYY MM DD", "DD MM YYYY", "MM DD YYYY", "DD MMM YYYY", "MMM DD YYYY", "YYYY MMM DD",
		"YY MM DD", "DD MM YY", "MM DD YY", "DD MMM YY", "YYYY MM", "MM YYYY", "MMM YYYY", "YYYY MMM",
	} {
		for _, separator := range []string{"-", "", "_", ".", "/", " "} {
			texts = append(texts, strings.ReplaceAll(order, " ", separator))
		}
	}
	for _, text := range texts {
		s, _ := parseSpelling(text)
		u := usualSpelling{spelling: s, rank: dayRank, takesTime: s.has(dayField)}
		switch {
		case !s.has(monthField):
			u.rank = yearRank
		case !s.has(dayField) || s.hasShortYear():
			u.rank = vagueRank
		}
		all = append(all, u)
	}
	return all
})

var usualTimes = sync.OnceValue(func() (all []usualSpelling) {
	texts := []string{"/hour=HH", "/hr=HH", "/hh=HH", "/h=HH", "/hour=HH/minute=mm", "/HH/mm"}
	for _, lead := range []string{"T", "_", "-", "", ".", " ", "/"} {
		texts = append(texts, lead+"HH")
		for _, separator := range []string{"", "-", ":", "_", "."} {
			texts = append(texts, lead+"HH"+separator+"mm", lead+"HH"+separator+"mm"+separator+"ss")
		}
	}
	for _, text := range texts {
		s, _ := parseSpelling(text)
		u := usualSpelling{spelling: s}
		for f := hourField; f <= secondField && s.has(f); f++ {
			u.rank++
		}
		all = append(all, u)
	}
	return all
})

// scanned is a text that has the shape of a date in one spelling.
type scanned struct {
	spelling     string
	length, rank int
	numbers      numbers
}

// scanUsual gives every usual spelling whose shape starts text and ends where a number does. Each adds to earlier.
func scanUsual(text string, earlier numbers, found func(scanned)) {
	dates, times := usualDates(), usualTimes()
	for i := range dates {
		d, n := &dates[i], earlier
		length := d.scan(text, &n)
		if length == 0 {
			continue
		}
		if !isDigitAt(text, length) {
			found(scanned{d.text, length, d.rank, n})
		}
		mayHaveTime := isDigitAt(text, length) || isDigitAt(text, length+1) || hasPrefixFold(text[length:], "/h")
		if !d.takesTime || !mayHaveTime {
			continue
		}
		for j := range times {
			t, withTime := &times[j], n
			end := length + t.scan(text[length:], &withTime)
			if end == length || isDigitAt(text, end) {
				continue
			}
			found(scanned{d.text + t.text, end, d.rank + t.rank, withTime})
			if strings.HasPrefix(text[end:], "Z") {
				found(scanned{d.text + t.text + "Z", end + 1, d.rank + t.rank, withTime})
			}
		}
	}
}
