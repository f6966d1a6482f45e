package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// paragraphs joins texts that each end in a line feed, or are empty.
func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}

func sentence(format string, args ...any) string {
	return printable(fmt.Sprintf(format, args...)) + "\n"
}

// someOf lists the first few names and counts the rest, so that a long list does not bury the plan.
func someOf(names []string) string {
	const shown = 12
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %s more (--json lists them)", strings.Join(names[:shown], ", "), number(int64(len(names)-shown)))
}

func describePlan(p *plan.Plan, ignoreKeys bool) string {
	if p.Total == nil {
		return describeLeftOut(p)
	}
	order := []string{sentence("%s, %s, %s",
		plural(int64(len(p.Tables)), "table"), plural(int64(p.ForeignKeys), "foreign key"), plural(int64(len(p.Waves)), "wave"))}
	for _, cycle := range p.Cycles {
		order = append(order, describeCycle(cycle))
	}
	if p.ForeignKeys > 0 && len(p.CriticalPath) > 0 {
		order = append(order, sentence("Critical path: %s", strings.Join(p.CriticalPath, " > ")))
	}
	var schedule string
	switch {
	case p.ForeignKeys == 0 && (!ignoreKeys || !p.Schedule.Measured):
		schedule = describeSchedule(p, "Schedule", p.Schedule) + timeline(p.Schedule)
	case ignoreKeys:
		schedule = describeSchedule(p, "Schedule without keys", p.WithoutKeys) + timeline(p.WithoutKeys) +
			describeSchedule(p, "With keys", p.Schedule)
	default:
		schedule = describeSchedule(p, "Schedule", p.Schedule) + timeline(p.Schedule) +
			describeSchedule(p, "Without keys", p.WithoutKeys)
	}
	return paragraphs(planTable(p).String(), strings.Join(order, ""), schedule, describeLoaded(p), describeForecast(p.Forecast), describeRejections(p.Trial), describeLeftOut(p))
}

func describeCycle(cycle plan.Cycle) string {
	const shown = 40
	text := sentence("Cycle: %s. Load them in one transaction. In PostgreSQL:", someOf(cycle.Tables))
	lines := strings.Split(cycle.Postgres.SQL(), "\n")
	if len(lines) > shown {
		return text + "  --json has the statements, and --emit psql runs them.\n"
	}
	for i, line := range lines {
		lines[i] = "  " + printable(line) + "\n"
	}
	return text + strings.Join(lines, "")
}

func planTable(p *plan.Plan) *table {
	t := newTable(4, "Wave", "Records", "Movement weight", "Bytes", "Table", "Files")
	for _, row := range p.Tables {
		if len(row.Files) == 0 {
			continue
		}
		records := noFigure
		bytes := noFigure
		movement := figure(row.MovementWeight, row.MovementEstimated, p.HasRoughMovement(row))
		files := row.Files[0]
		if row.Size != nil {
			records = describeTableRecords(row.Size)
			bytes = figure(row.UnpackedBytes, row.UnpackedEstimated, row.Unbounded)
		}
		switch {
		case !row.Incomplete:
		case row.MovementWeight == 0:
			movement = noFigure
		case p.HasRoughMovement(row):
			movement += ", incomplete"
		default:
			movement = "at least " + movement
		}
		if len(row.Files) > 1 {
			files += " and " + number(int64(len(row.Files)-1)) + " more"
		}
		if row.Failed {
			files += " (failed)"
		}
		t.add(number(int64(row.Wave)), records, movement, bytes, row.Name, files)
	}
	return t
}

// figure writes a number. An estimated one is rounded, and marked with "about", or with "roughly" if it may have no interval.
func figure(n int64, estimated, rough bool) string {
	switch {
	case !estimated:
		return number(n)
	case rough:
		return wording.Roughly(n)
	default:
		return "about " + wording.ThreeDigits(n)
	}
}

func describeTableRecords(size *plan.Size) string {
	rough := size.Rough()
	if rough != nil {
		return wording.AtLeast(rough) + ", " + wording.RoughFigure(rough)
	}
	return figure(size.Records, size.Estimated, size.Unbounded)
}

func describeSchedule(p *plan.Plan, title string, s plan.Schedule) string {
	bound := "the lower bound"
	if s.Length > s.LowerBound {
		bound = fmt.Sprintf("%.1f%% above the lower bound", 100*float64(s.Length-s.LowerBound)/float64(s.LowerBound))
	}
	length := s.Unit.Format(float64(s.Length))
	if s.Estimated() && s.Unit == plan.Records {
		length = figure(s.Length, true, p.IsRough(s.Unit)) + " records"
	} else if p.IsRough(s.Unit) {
		length = "roughly " + length
	}
	if s.Measured {
		length += " of mean cost"
	}
	return sentence("%s: %s on %s, as long as %s on one (%s)", title,
		plural(int64(len(s.Tasks)), "task"), plural(int64(s.Workers), "worker"), length, bound)
}

func describeForecast(f *plan.Forecast) string {
	const ask = "For the time to load, give --trial postgres://…, --rate (such as '50k records/s') or --history with the times of real loads.\n"
	if f == nil {
		return ask
	}
	var out strings.Builder
	out.WriteString(describeTrialTimes(f))
	for i, span := range []*plan.Span{f.Load, f.WithoutKeys, f.AddKeys, f.Transfer} {
		if span != nil {
			out.WriteString(sentence("%s: %s", []string{"Load", "Load without keys", "Adding indexes and keys afterwards", "Transfer"}[i], span))
		}
	}
	for _, assumption := range f.Assumptions {
		out.WriteString(sentence("- %s", assumption))
	}
	if f.Load == nil {
		out.WriteString(ask)
	}
	return out.String()
}

func describeLeftOut(p *plan.Plan) string {
	var out strings.Builder
	list := func(label string, files []plan.File) {
		paths := make([]string, len(files))
		for i, file := range files {
			paths[i] = file.Path
		}
		if len(paths) > 0 {
			out.WriteString(sentence("%s: %s", label, someOf(paths)))
		}
	}
	list("Left out, could not be weighed", p.Failed)
	list("Left out, no table of that name", p.UnmatchedFiles)
	for _, ambiguity := range p.Ambiguous {
		out.WriteString(sentence("Left out, fits several tables: %s (%s)", ambiguity.Path, someOf(ambiguity.Tables)))
	}
	return out.String() + describeNotes(p)
}

func describeNotes(p *plan.Plan) string {
	var out strings.Builder
	if len(p.UnmatchedTables) > 0 {
		out.WriteString(sentence("Tables with no file: %s", someOf(p.UnmatchedTables)))
	}
	for _, note := range p.Notes {
		out.WriteString(sentence("Note: %s", note))
	}
	return out.String()
}

func describeUnread(places []plan.Unread) string {
	var out strings.Builder
	for _, unread := range places {
		out.WriteString(sentence("%s: error: %s", unread.Place(), unread.Text))
	}
	return out.String()
}

func describeReconciliation(r *plan.Reconciliation) string {
	t := newTable(3, "In files", "In target", "Difference", "Table", "Result")
	for _, m := range r.Mismatches {
		difference := number(m.Loaded - m.Expected)
		if m.Loaded > m.Expected {
			difference = "+" + difference
		}
		t.add(number(m.Expected), number(m.Loaded), difference, m.Table, strings.TrimSuffix("mismatch: "+m.Note, ": "))
	}
	for _, missing := range r.Missing {
		t.add(number(missing.Records), noFigure, noFigure, missing.Table, r.MissingReason())
	}
	for _, unchecked := range r.Unchecked {
		t.add(noFigure, noFigure, noFigure, unchecked.Table, "not checked: "+unchecked.Reason)
	}
	for _, extra := range r.Extra {
		t.add(noFigure, number(extra.Records), noFigure, extra.Table, "extra: it has no file")
	}
	for _, file := range r.LeftOut {
		t.add(noFigure, noFigure, noFigure, noFigure, "left out: "+file.Path+": "+file.Reason)
	}
	summary := sentence("The counts match in %s.", plural(int64(len(r.Matched)), "table")) + describeChecked(r.Database)
	if len(t.rows) == 1 {
		return summary
	}
	return t.String() + summary
}
