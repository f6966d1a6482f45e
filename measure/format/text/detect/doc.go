// Package detect works out how a text file is written from its first and last bytes. It does no I/O.
//
// [Detect] takes the start of a file through these steps, and returns the likeliest [Reading]:
//
//  1. Refuse what is not a table: binary formats, markup, SQL scripts and error messages (refuse*.go).
//  2. Obey the skip setting and Excel's "sep=" line (detect.go), and recognise JSON (json.go).
//  3. Score the possible delimiters, quotes, escapes and comment prefixes, and keep the best (search.go and score.go;
//     separators.go, escapes.go and ragged.go for the unusual cases).
//  4. Find the table's first row, below any titles (locate.go, titles.go).
//  5. Decide the kind: delimited, COPY text, fixed width or plain text (kinds.go, fixed_width.go).
//  6. Decide whether the first row is a header, and whether rows such as units belong to it (header*.go).
//  7. Note the other syntaxes that only the whole file can rule out (alternatives.go).
//  8. Repeat from step 2 with a custom row end, if the sample suggests one (row_end.go).
//
// [Reading.ReadTail] then finds the footer in the file's last bytes (tail.go, footer*.go). After the scan,
// [Reading.Alternatives] lists the other readings that the scan's faults make worth trying. When the evidence leaves
// two readings plausible, the likelier one is used and a [Doubt] gives the other.
//
// Most rules compare a row with a column profile, which counts the types of the cells in each column of some other
// rows (cell.go, column.go, row_diff.go). These words recur:
//
//   - The sample is the start of a file, from which its reading is detected.
//   - The body is the part of a file that holds its records; the head is above it and the tail below.
//   - A value is a number, a date or a boolean, and a typed column is one of values.
//   - A row's width is its number of fields. A ragged row does not have the table's width.
//   - A gap is a blank, empty or comment line between two rows.
//   - A record type is a code at the start of each line of a feed, such as H, D or T for header, detail or trailer.
package detect
