package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// maxNamed is the most sources, or causes, that one sentence lists.
const maxNamed = 3

// summarize writes the opening sentences. They use only names, figures and codes, which redaction keeps.
func (r Report) summarize() []string {
	if len(r.Sources) == 0 {
		return []string{"There are no sources in this report."}
	}
	files := []string{r.totalSentence(), r.certaintySentence(), r.leftOutSentence(), r.doubtSentence(), r.heaviestSentence()}
	sentences := slices.Concat(files, []string{r.forecastSentence(), r.Change.sentence()})
	if r.HasAnswers() {
		answers := []string{r.loadedSentence(), r.forecastSentence(), r.rejectionSentence(), r.Cost.sentence(), r.growthSentence()}
		sentences = slices.Concat(answers, files, []string{r.Change.sentence()})
	}
	return slices.DeleteFunc(sentences, func(s string) bool { return s == "" })
}

func sources(n int) string { return wording.Plural(n, "source") }

// agree picks the singular or the plural words for n things.
func agree(n int, one, many string) string { return english.PluralWord(n, one, many) }

func (r Report) totalSentence() string {
	t := r.Tally
	if r.Total == nil {
		return "The size of this load is not known, since no source has a weight."
	}
	subject := agree(t.Sources, "The source holds", "The "+sources(t.Sources)+" hold")
	weighed := t.Sources - t.NotWeighed
	if t.NotWeighed > 0 {
		subject = fmt.Sprintf("Of %s, the %s that %s", sources(t.Sources), wording.Number(weighed),
			agree(weighed, "was weighed holds", "were weighed hold"))
	}
	size := wording.Size(r.Total.Bytes)
	records := wording.Plural(r.Total.Records, "record")
	about := ""
	if !r.Total.Exact {
		about = "about "
		records = "an estimated " + wording.Plural(r.Total.Rounded().Records, "record")
		switch {
		case r.Total.Bounds != nil:
			records += " (95% interval " + wording.Bounds(r.Total) + ")"
		case wording.IsRough(r.Total):
			records = fmt.Sprintf("%s %s (%s, with no known margin of error)",
				wording.AtLeast(r.Total), agree(int(r.Total.AtLeast), "record", "records"), wording.RoughFigure(r.Total))
		default:
			records += " (with no known margin of error)"
		}
	}
	if r.Total.ExpandedBytes > 0 {
		size += " (" + about + wording.Size(r.Total.ExpandedBytes) + " unpacked)"
	}
	sentence := fmt.Sprintf("%s %s and %s.", subject, size, records)
	if t.SharedFiles > 0 {
		sentence += fmt.Sprintf(" %s that several sources share %s counted once.",
			wording.Plural(t.SharedFiles, "file"), agree(t.SharedFiles, "is", "are"))
	}
	return sentence
}

func (r Report) certaintySentence() string {
	t := r.Tally
	switch {
	case r.Total == nil:
		return ""
	case t.Estimated == 0:
		return "The records were counted exactly."
	case t.Exact == 0:
		return "The records were estimated from samples, not counted."
	default:
		return fmt.Sprintf("%s %s counted exactly, and %s estimated from %s.", sources(t.Exact), agree(t.Exact, "was", "were"),
			wording.Number(t.Estimated), agree(t.Estimated, "a sample", "samples"))
	}
}

func (r Report) leftOutSentence() string {
	if r.Total == nil {
		return fmt.Sprintf("%s %s not weighed (%s).",
			sources(r.Tally.NotWeighed), agree(r.Tally.NotWeighed, "was", "were"), r.causes())
	}
	var parts []string
	n := r.Tally.NotWeighed
	if n > 0 {
		parts = append(parts, fmt.Sprintf("%s that %s not weighed (%s)", sources(n), agree(n, "was", "were"), r.causes()))
	}
	files := 0
	for _, row := range r.Sources {
		if row.Partial() {
			files += row.FailedFiles
		}
	}
	if files > 0 {
		parts = append(parts, fmt.Sprintf("%s that could not be weighed in %s",
			wording.Plural(files, "file"), sources(r.Tally.Partial)))
	}
	if len(parts) == 0 {
		return ""
	}
	return "The whole load may be larger: the total leaves out " + strings.Join(parts, ", and ") + "."
}

// causes names the sources that have no weight if they are few, and else counts them by cause.
func (r Report) causes() string {
	var named, causes []string
	counts := map[string]int{}
	for _, row := range r.Sources {
		if row.Weight == nil {
			named = append(named, row.Name+": "+row.Cause)
			counts[row.Cause]++
			if counts[row.Cause] == 1 {
				causes = append(causes, row.Cause)
			}
		}
	}
	if len(named) <= maxNamed {
		return strings.Join(named, "; ")
	}
	slices.SortStableFunc(causes, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	for i, cause := range causes {
		causes[i] = cause + ": " + wording.Number(counts[cause])
	}
	return strings.Join(causes, "; ")
}

func (r Report) doubtSentence() string {
	var sentences []string
	stale := r.Tally.Stale
	if stale > 0 {
		sentences = append(sentences, fmt.Sprintf("%s %s stale, so %s figures may be out of date.",
			sources(stale), agree(stale, "is", "are"), agree(stale, "its", "their")))
	}
	warned := 0
	for _, row := range r.Sources {
		if slices.ContainsFunc(row.Notices, func(n Notice) bool { return n.Level == Warning && n.Code != string(row.Stale) }) {
			warned++
		}
	}
	if warned > 0 {
		sentences = append(sentences, fmt.Sprintf("%s %s to look at before loading.",
			sources(warned), agree(warned, "has a warning", "have warnings")))
	}
	return strings.Join(sentences, " ")
}

// SumOfBytes adds up the rows' sizes, for their percentages. Unlike Total, it counts a shared file in each row.
func (r Report) SumOfBytes() (sum int64) {
	for _, row := range r.Sources {
		sum += bytesOf(row.Weight)
	}
	return sum
}

// SharePercent writes part as a percentage of whole. It writes 100% only if the two are equal.
func SharePercent(part, whole int64) string {
	text := wording.Percent(wording.Ratio(part, whole))
	if text != "100%" || part == whole {
		return text
	}
	return ">99%"
}

// heaviestSentence names the fewest sources that make up more than half of the bytes.
func (r Report) heaviestSentence() string {
	sum := r.SumOfBytes()
	if r.Tally.Sources-r.Tally.NotWeighed < 2 || sum == 0 {
		return ""
	}
	var names []string
	var bytes int64
	for _, row := range r.Sources {
		names = append(names, row.Name)
		bytes += row.Weight.Bytes
		if bytes > sum/2 {
			break
		}
	}
	n := len(names)
	share := SharePercent(bytes, sum)
	if n <= maxNamed {
		return fmt.Sprintf("The %s, %s, %s up %s of the size.", agree(n, "largest source", wording.Number(n)+" largest sources"),
			english.WordSeries(names, "and"), agree(n, "makes", "make"), share)
	}
	return fmt.Sprintf("The %s largest sources make up %s of the size, led by %s.",
		wording.Number(n), share, english.WordSeries(names[:maxNamed], "and"))
}

func (r Report) forecastSentence() string {
	if r.Forecast == nil {
		return ""
	}
	var sentences []string
	load := r.Forecast.Load
	if load != nil {
		subject := "Loading"
		if r.Tally.NotWeighed+r.Tally.Partial > 0 {
			subject = "Loading what was weighed"
		}
		sentences = append(sentences, fmt.Sprintf("%s is forecast to take %s.", subject, load))
	}
	free, add := r.Forecast.WithoutKeys, r.Forecast.AddKeys
	if free != nil && add != nil {
		sentences = append(sentences, fmt.Sprintf("With no indexes or keys it is %s, and adding them afterwards takes %s.", free, add))
	} else if free != nil {
		sentences = append(sentences, fmt.Sprintf("With the foreign keys added afterwards, it is %s.", free))
	}
	if load != nil && load.Rough {
		sentences = append(sentences, "That rests on an estimate with no interval, and may be far off.")
	}
	transfer := r.Forecast.Transfer
	if transfer != nil {
		sentences = append(sentences, fmt.Sprintf("The transfer is forecast to take %s.", transfer))
	}
	return strings.Join(sentences, " ")
}

func (c *Change) sentence() string {
	if c == nil || c.Compared+len(c.Sources) == 0 {
		return ""
	}
	var parts []string
	both := "the " + agree(c.Compared, "source", sources(c.Compared)) + " weighed both times"
	if c.Count(Changed) > 0 {
		difference := c.Difference()
		records := RecordsChange(difference) + " " + agree(int(max(difference.Records, -difference.Records)), "record", "records")
		if c.RecordsUnknown() {
			records = "an unknown number of records"
		}
		parts = append(parts, fmt.Sprintf("%s changed by %s and %s", both, bytesChange(difference.Bytes), records))
		if c.RepeatsSharedFiles {
			parts[0] += " (counting a shared file for each source that has it)"
		}
	} else if c.Compared > 0 {
		parts = append(parts, both+agree(c.Compared, " shows", " show")+" no change")
	}
	for _, kind := range []ChangeKind{Added, Removed, NotComparable} {
		n := c.Count(kind)
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%s %s %s", sources(n), agree(n, "is", "are"), kind))
		}
	}
	return fmt.Sprintf("Since the report of %s, %s.", c.Time.Format(wording.TimeLayout), strings.Join(parts, "; "))
}

func bytesChange(difference int64) string {
	return sign(difference) + wording.Size(max(difference, -difference))
}

// RecordsChange writes a difference in records with its sign. One that is not exact is
// marked with ≈ and rounded to two digits.
func RecordsChange(difference *weight.Figures) string {
	amount := weight.Figures{Exact: difference.Exact, Records: max(difference.Records, -difference.Records)}
	text := sign(difference.Records) + wording.Number(amount.Rounded().Records)
	if !amount.Exact {
		return "≈ " + text
	}
	return text
}

func sign(n int64) string { return [...]string{"−", "", "+"}[cmp.Compare(n, 0)+1] }
