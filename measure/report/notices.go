package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/weight"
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

// Notice is a failure, a warning or a remark about a source. Files with the same code share one notice.
type Notice struct {
	Level Level  `json:"level"`
	Code  string `json:"code"`
	// Text depends only on Code, so it is safe to show in a redacted report.
	Text string `json:"text"`
	// Detail is the engine's own message, which may hold paths and quote files.
	Detail string `json:"detail,omitempty"`
}

// noticeList gathers a source's notices, one for each code.
type noticeList struct {
	sourcePath string
	notices    []Notice
	// repeats counts, for each notice, the further files that had its code.
	repeats []int
}

func (l *noticeList) add(notice Notice, path string) {
	i := slices.IndexFunc(l.notices, func(n Notice) bool { return n.Code == notice.Code })
	if i >= 0 {
		l.repeats[i]++
		return
	}
	if path != "" && path != l.sourcePath && notice.Detail != "" {
		notice.Detail = path + ": " + notice.Detail
	}
	notice.Detail = printable(wording.Sentence(notice.Detail))
	l.notices = append(l.notices, notice)
	l.repeats = append(l.repeats, 0)
}

func (l *noticeList) addFindings(findings []weight.Finding, path string) {
	for _, finding := range findings {
		level, text := findingPhrase(finding.Code)
		detail := finding.Message
		if len(finding.Lines) > 0 {
			detail += " " + wording.LineList(finding) + "."
		}
		l.add(Notice{level, finding.Code, text, detail}, path)
	}
}

// noticesOf takes further findings by the paths of their files.
func noticesOf(s *Source, further map[string][]weight.Finding) []Notice {
	current := s.Current
	list := noticeList{sourcePath: s.Path}
	for _, failure := range current.Failures {
		_, text := causePhrase(failure.Status)
		list.add(Notice{Problem, string(failure.Status), text, failure.Message}, failure.Path)
	}
	for file := range s.Files.All() {
		list.addFindings(file.Findings, file.Path)
		list.addFindings(further[file.Path], file.Path)
	}
	if current.Figures != nil {
		list.addFindings(s.Warnings, "")
	}
	if current.Unchecked && current.Stale == "" {
		list.add(Notice{Remark, "not_checked", uncheckedText, weight.UncheckedReason}, "")
	}
	if current.UnopenedFiles > 0 {
		list.add(Notice{Level: Remark, Code: "unopened", Text: unopenedText}, "")
	}
	if current.Stale != "" {
		list.add(Notice{Level: Warning, Code: string(current.Stale), Text: stalePhrase(current.Stale)}, "")
	}
	for i, more := range list.repeats {
		if more > 0 && list.notices[i].Detail != "" {
			list.notices[i].Detail += fmt.Sprintf(" (and %s more like it)", wording.Number(more))
		}
	}
	return list.notices
}

// Concern is one kind of notice, with all the sources that have it.
type Concern struct {
	Level   Level
	Text    string
	Sources []AffectedSource
}

// AffectedSource is a source that has a concern's notice. Detail may be empty.
type AffectedSource struct{ Name, Detail string }

// Attention groups the sources' notices by their text: the most serious first, and then the most common.
func (r Report) Attention() []Concern {
	var concerns []Concern
	for _, row := range r.Sources {
		for _, notice := range row.Notices {
			i := slices.IndexFunc(concerns, func(c Concern) bool { return c.Text == notice.Text })
			if i < 0 {
				i = len(concerns)
				concerns = append(concerns, Concern{Level: notice.Level, Text: notice.Text})
			}
			affected := concerns[i].Sources
			if len(affected) > 0 && affected[len(affected)-1].Name == row.Name {
				last := &affected[len(affected)-1]
				last.Detail = strings.TrimSpace(last.Detail + " " + notice.Detail)
			} else {
				concerns[i].Sources = append(concerns[i].Sources, AffectedSource{row.Name, notice.Detail})
			}
		}
	}
	order := []Level{Problem, Warning, Remark}
	slices.SortStableFunc(concerns, func(a, b Concern) int {
		return cmp.Or(slices.Index(order, a.Level)-slices.Index(order, b.Level), len(b.Sources)-len(a.Sources))
	})
	return concerns
}
