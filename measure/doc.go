// Package measure weighs data files: their bytes, lines and records, counted exactly by [Count] or
// sampled by [Estimate].
//
//	counts, err := measure.Count(ctx, []string{"exports/*.csv.gz"}, measure.Options{})
//
// A location is a file, a folder, a glob, or [StdinPath] for [Options.Stdin]. The format of each file is
// detected: delimited text, PostgreSQL COPY text, JSON, JSON Lines, fixed-width or plain lines, or a
// workbook, as it stands or compressed or archived. [Options.Format] overrides any part of that guess.
// A record may span lines, and a header, a title or a blank line is not one; [weight.LineCount] accounts for
// every line.
//
// # Failures
//
// A file that cannot be weighed is never a zero, and is no error of the call. Its result has a Status
// that names the cause, an Error in words and no figures: the embedded pointer that holds them is nil,
// so check [weight.FileCount.Weight] before reading Records. A total leaves such files out and counts them in
// Failed. What is worth knowing but does not stop a count, such as a guess that could be wrong, is among
// the file's Findings.
//
// # Counts and estimates
//
// A count is the same at any number of threads and on any CPU. An estimate reads windows from all over
// the files until its 95% [weight.Interval] is as narrow as [Options.Within] asks or its budget is spent. Where
// a file can only be read from its start, the estimate has no interval.
//
// # Long jobs
//
// Calls may run side by side, and return as soon as their context is done. A shared [Pool] bounds the
// threads of all of them, and a [Progress] lets another goroutine watch a count. Memory does not grow
// with a file or with its longest record.
//
// [Preview] shows the start of a file, [Read] and [Stream] give its records, [SampleRows] draws weighted
// runs of them whose [Lines] can be asked for, and [OpenIndexed] and [OpenUnpacked] find where it can be cut.
package measure
