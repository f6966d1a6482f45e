package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/wording"
)

// Level is how much a notice matters.
type Level string

// The levels, as they appear in JSON.
const (
	// Problem means that something has no weight.
	Problem Level = "problem"
	// Warning means that a figure is in doubt, or that a load may go wrong.
	Warning Level = "warning"
	// Remark explains a count.
	Remark Level = "remark"
)

// Notice is something to know about a source. Several files with one code share one.
type Notice struct {
	Level Level  `json:"level"`
	Code  string `json:"code"`
	// Text follows from Code alone.
	Text string `json:"text"`
	// Detail is the engine's own message, which may hold paths and quote files.
	Detail string `json:"detail,omitempty"`
}

func failuresOf(s Source, row Row) []Failure {
	switch {
	case len(s.Failures) > 0:
		return s.Failures
	case row.FailedFiles > 0:
		return []Failure{{Status: "failed"}}
	case row.Weight == nil:
		return []Failure{{Status: notWeighedYet}}
	}
	return nil
}

func causeOf(s Source, row Row) string {
	cause, _ := causePhrase(failuresOf(s, row)[0].Status)
	return cause
}

func noticesOf(s Source, row Row) []Notice {
	var notices []Notice
	var others []int
	add := func(level Level, code, text, path, detail string) {
		if i := slices.IndexFunc(notices, func(n Notice) bool { return n.Code == code }); i >= 0 {
			others[i]++
			return
		}
		if path != "" && path != s.Path && detail != "" {
			detail = path + ": " + detail
		}
		notices, others = append(notices, Notice{level, code, text, legible(wording.Sentence(detail))}), append(others, 0)
	}
	for _, failure := range failuresOf(s, row) {
		_, text := causePhrase(failure.Status)
		add(Problem, string(failure.Status), text, failure.Path, failure.Message)
	}
	for _, finding := range s.Findings {
		level, text := findingPhrase(finding.Code)
		detail := finding.Message
		if len(finding.Lines) > 0 {
			detail += " " + wording.LineList(finding.Finding) + "."
		}
		add(level, finding.Code, text, finding.Path, detail)
	}
	for i, more := range others {
		if more > 0 && notices[i].Detail != "" {
			notices[i].Detail += fmt.Sprintf(" (and %s more like it)", wording.Number(more))
		}
	}
	if s.Count.Weight == nil && s.Estimate.Unopened > 0 {
		add(Remark, "unopened", "Some files were not opened, and are taken to be like the others. Only a count finds one that is broken.", "", "")
	}
	if row.Stale != "" {
		add(Warning, string(row.Stale), stalePhrase(row.Stale), "", "")
	}
	return notices
}

// Concern is one thing that needs attention, with all the sources that it is true of.
type Concern struct {
	Level Level
	Text  string
	Cases []Case
}

// Case is a source that a concern is true of. Detail may be empty.
type Case struct{ Source, Detail string }

// Attention gathers the sources' notices by what they say: the gravest first, then the commonest.
func (r Report) Attention() []Concern {
	var concerns []Concern
	for _, row := range r.Sources {
		for _, notice := range row.Notices {
			i := slices.IndexFunc(concerns, func(c Concern) bool { return c.Text == notice.Text })
			if i < 0 {
				i, concerns = len(concerns), append(concerns, Concern{Level: notice.Level, Text: notice.Text})
			}
			if cases := concerns[i].Cases; len(cases) > 0 && cases[len(cases)-1].Source == row.Name {
				last := &cases[len(cases)-1]
				last.Detail = strings.TrimSpace(last.Detail + " " + notice.Detail)
			} else {
				concerns[i].Cases = append(concerns[i].Cases, Case{row.Name, notice.Detail})
			}
		}
	}
	order := []Level{Problem, Warning, Remark}
	slices.SortStableFunc(concerns, func(a, b Concern) int {
		return cmp.Or(slices.Index(order, a.Level)-slices.Index(order, b.Level), len(b.Cases)-len(a.Cases))
	})
	return concerns
}
