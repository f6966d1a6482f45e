package dialect

// Extension is the usual end of the name of a file of this format, with its dot.
func (f Format) Extension() string {
	switch {
	case f.Kind == JSON:
		return ".json"
	case f.Kind == JSONLines:
		return ".jsonl"
	case f.Delimiter == "\t":
		return ".tsv"
	case f.Kind == Delimited, f.Kind == CopyText:
		return ".csv"
	case f.Kind == FixedLength:
		return ".dat"
	default:
		return ".txt"
	}
}
