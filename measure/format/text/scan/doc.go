// Package scan finds where the records of a text file end, and counts them. It does no I/O.
//
// A line ends at LF, CRLF or a lone CR, and a last line needs no ending. A row is a line, or several when a field
// holds quoted or escaped line breaks. A quote opens a field only at the field's start; anywhere else it is a stray,
// and is text. A row with no bytes is blank, one with only delimiters, spaces and tabs is empty, and any other is a
// record. A record with the wrong number of fields is ragged.
//
// A [Scanner] takes its input in batches of 16 KiB, and works on bit masks with one bit for each byte (layout.go).
// Each batch goes through these passes:
//
//  1. classify marks the line breaks, delimiters and quotes (classify.go; escapes.go and separators.go amend them).
//  2. quotes finds the bytes inside quotes, comments and repeated headers (quotes.go, comments.go, headers.go).
//  3. rows finds the row ends, and tells records from blank and empty rows (rows.go).
//  4. shape checks each record's number of fields (shape.go).
//
// The results are then added to the [Tally] (line_numbers.go). For JSON Lines, braces.go replaces steps 2 and 4;
// whole JSON documents have their own [JSONCounter].
//
// Each pass has a complete version in Go, and SIMD kernels, written by _generate, that leave the unusual cases to it.
// A change to the rules goes into both, and into the reference counter in internal/scantest.
package scan
