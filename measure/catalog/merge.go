package catalog

import (
	"fmt"
	"slices"
)

// Merge returns old with each key that entry gives, and keeps old's other keys.
func Merge(old, entry Source) (Source, error) {
	merged := old
	fields := merged.fields()
	for i, given := range entry.fields() {
		if slices.Contains(entry.Cleared, given.key) {
			fields[i].clear()
		} else if given.text != "" {
			if err := fields[i].parse(given.text); err != nil {
				return old, fmt.Errorf("%s: %w", given.key, err)
			}
		}
	}
	var err error
	merged.Expect, err = mergeExpect(old.Expect, entry)
	return merged, err
}

// Changes has a phrase, such as `sets header to "no"`, for each key that differs between two sources.
func Changes(before, after Source) (phrases []string) {
	if after.Landing.NewerThan.Equal(before.Landing.NewerThan) {
		after.Landing.NewerThan = before.Landing.NewerThan // The same instant in another zone is no change.
	}
	oldFields := before.fields()
	for i, f := range after.fields() {
		if f.text != oldFields[i].text {
			phrases = append(phrases, describeChange(f, oldFields[i].text))
		}
	}
	return append(phrases, expectChanges(before.Expect, after.Expect)...)
}

func describeChange(f field, oldText string) string {
	switch {
	case f.unquoted && f.text == "true":
		return "switches " + f.key + " on"
	case f.unquoted && oldText == "true":
		return "switches " + f.key + " off"
	case oldText == "":
		return fmt.Sprintf("sets %s to %q", f.key, f.text)
	case f.text == "":
		return fmt.Sprintf("clears %s, which was %q", f.key, oldText)
	default:
		return fmt.Sprintf("changes %s from %q to %q", f.key, oldText, f.text)
	}
}
