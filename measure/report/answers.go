package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// HasAnswers reports whether the report opens with a loaded size, a cost or growth, ahead of the size of the files.
func (r Report) HasAnswers() bool { return r.Loaded != nil || r.Cost != nil || r.Growth != nil }

// LeavesOut reports whether some source has no whole weight, or some table no loaded size.
func (r Report) LeavesOut() bool {
	return r.Tally.NotWeighed+r.Tally.Partial > 0 || r.Loaded != nil && r.Loaded.Total.Loaded.Incomplete
}

func (r Report) loadedSentence() string {
	if r.Loaded == nil {
		return ""
	}
	total := r.Loaded.Total
	l := total.Loaded
	subject := "the data takes"
	if r.LeavesOut() {
		subject = "the part that could be sized takes"
	}
	sentence := fmt.Sprintf("In %s %s about %s", r.Loaded.Title, subject, wording.Size(l.Bytes))
	if !strings.HasPrefix(l.Range(), "about") {
		sentence += " (" + l.Range() + ")"
	}
	if total.FileBytes > 0 {
		sentence += ", " + wording.Times(l.Bytes, total.FileBytes) + " the size of its files"
		if r.Total != nil && r.Total.ExpandedBytes > 0 {
			sentence += " when unpacked"
		}
	}
	if l.IndexBytes > 0 {
		sentence += ". Indexes are " + wording.Size(l.IndexBytes) + " of that"
	} else if l.SampledTypes {
		sentence += ", with sampled types and no indexes"
	}
	if r.Loaded.UnreadSchema {
		sentence += ". The size may be too low, since part of the schema was not read"
	}
	return sentence + "."
}

func (r Report) rejectionSentence() string {
	var rejected int
	for _, row := range r.Sources {
		if slices.ContainsFunc(row.Notices, func(n Notice) bool { return n.Code == rejectedCode }) {
			rejected++
		}
	}
	if rejected == 0 {
		return ""
	}
	return "The load would fail as it is: in a trial, the database rejected rows of " + sources(rejected) + "."
}

func (c *Cost) sentence() string {
	if c == nil {
		return ""
	}
	var parts []string
	if c.Storage != nil {
		parts = append(parts, fmt.Sprintf("storing it costs %s a month", c.Storage))
	}
	if c.Load != nil {
		parts = append(parts, fmt.Sprintf("loading it costs %s", c.Load))
	}
	return "At the prices entered, " + strings.Join(parts, ", and ") + "."
}

func (r Report) growthSentence() string {
	g := r.Growth
	if g == nil {
		return ""
	}
	subject, verb := "the size of the files", "grows"
	if r.Loaded != nil {
		subject = "the size in " + r.Loaded.Title
	}
	if g.BytesPerMonth < 0 {
		verb = "falls"
	}
	records := RecordsChange(&weight.Figures{Records: g.RecordsPerMonth})
	rate := fmt.Sprintf("%s by %s a month (%s records)", verb, wording.Size(max(g.BytesPerMonth, -g.BytesPerMonth)), records)
	if g.BytesPerMonth == 0 {
		rate = "does not change"
	}
	sentence := fmt.Sprintf("Going by past deliveries, %s %s. In 12 months it is %s", subject, rate, g.Range())
	if r.Cost != nil && r.Cost.StorageInAYear != nil {
		sentence += fmt.Sprintf(", which costs %s a month", r.Cost.StorageInAYear)
	}
	if g.NoHistory > 0 {
		sentence += ". That adds nothing for " + sources(g.NoHistory) + " with too few deliveries"
	}
	return sentence + "."
}

// Assumptions are what the loaded size, the forecast, the cost and the growth take for granted, in that order.
func (r Report) Assumptions() (sentences []string) {
	if r.Loaded != nil {
		sentences = append(sentences, r.Loaded.Assumptions...)
	}
	if r.Forecast != nil {
		sentences = append(sentences, r.Forecast.Assumptions...)
	}
	if r.Cost != nil {
		sentences = append(sentences, r.Cost.Assumptions()...)
	}
	if r.Growth != nil {
		sentences = append(sentences, r.Growth.Assumptions()...)
	}
	return sentences
}
