package report

import (
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// A redacted report shows these phrases for failures and findings, so none may include a path or a value.

const (
	uncheckedText = "The files could not be listed in time to tell whether they have changed since."
	unopenedText  = "Some files were not opened, and are taken to be like the others. Only a count finds one that is broken."
)

// causePhrase gives a few words for a status, and a sentence that says what to do.
func causePhrase(status storage.Status) (cause, text string) {
	switch status {
	case weight.StatusNotWeighed:
		return "not weighed yet", "Not weighed yet. Weigh it, and make a new report."
	case storage.StatusMissing:
		return "missing", "A file or folder is missing. Check that it was delivered."
	case storage.StatusUnmounted:
		return "drive not mounted", "The drive is not mounted. Mount it, and weigh again."
	case storage.StatusTimedOut:
		return "storage not answering", "The storage gave no answer in time. Check it, and weigh again."
	case storage.StatusNoMatch:
		return "no files found", "No files were found. Check that they were delivered."
	case storage.StatusArchived:
		return "archived", "A file is in archive storage. Restore it, and weigh again."
	case storage.StatusUnclearDate:
		return "unclear date", "The date in a file's name is unclear. Spell the date out in the path, or rename the file."
	case storage.StatusDenied:
		return "no permission", "There is no permission to read a file. Grant it, and weigh again."
	case storage.StatusNotServed:
		return "outside the served folders", "A file is outside the folders that the server may read."
	case storage.StatusNotRegular:
		return "not a file", "Something that is not an ordinary file stands where one was expected."
	case storage.StatusUnreadable:
		return "unreadable", "A file could not be read. Check the storage, and weigh again."
	case storage.StatusChanged:
		return "changed while being read", "A file changed while it was being read. Weigh it again once it has arrived whole."
	case storage.StatusCutOff:
		return "cut off", "A file is cut off. Check that its export and its transfer finished."
	case storage.StatusMalformed:
		return "malformed", "A file is damaged, or is not in the format that was set for it."
	case storage.StatusTooLarge:
		return "too large", "A file is past a limit on what can be read."
	case storage.StatusUnsupported:
		return "format not supported", "A file is in a format that cannot be weighed."
	case weight.StatusNotLanded:
		return "not arrived whole", "The delivery has not arrived whole."
	case weight.StatusUnfinished:
		return "still being weighed", "The weighing had not finished when the report was made."
	case weight.StatusCancelled:
		return "cancelled", "The weighing was cancelled. Weigh it again."
	case weight.StatusInterrupted:
		return "interrupted", "The weighing was interrupted. Weigh it again."
	default:
		return "failed", "The weighing failed."
	}
}

func stalePhrase(stale weight.Staleness) string {
	switch stale {
	case weight.FilesChanged:
		return "The files have changed since they were weighed. Weigh them again."
	case weight.Overdue:
		return "A new delivery is overdue, so the figures are those of an older one."
	case weight.LastRunFailed:
		return "The latest weighing failed, so the figures are those of an earlier one."
	default:
		return "The figures may be out of date. Weigh it again."
	}
}

// findingPhrase gives a finding's level and text. A Warning may stop a load or change its count much.
func findingPhrase(code string) (Level, string) {
	switch code {
	case weight.Ambiguous:
		return Warning, "A file can be read in two ways that give different counts. The likelier is reported."
	case rejectedCode:
		return Warning, "In a trial load the database rejected some rows. The real load would stop at the first."
	case unsizedCode:
		return Warning, "A table could not be sized, so the loaded size leaves it out."
	case "ragged_rows":
		return Warning, "Some rows have too many or too few fields. They are counted, but a loader may reject them."
	case "not_json_lines":
		return Warning, "Some lines are not one whole JSON value. A loader may reject them."
	case "stray_quotes", "text_after_quote", "unclosed_quote":
		return Warning, "Some quotes are out of place. A loader may reject or merge those rows."
	case "footer_mismatch":
		return Warning, "A file's footer gives another count than the file has. Rows may have been lost."
	case "last_row_unfinished":
		return Warning, "A file's last row is unfinished. Check that its export finished."
	case "no_records", "empty_file":
		return Warning, "A file has no records. If it should have, check its export."
	case "after_end_marker":
		return Warning, "Lines follow the end of a file's data, and are not counted."
	case "units_row":
		return Warning, "A row that looks like units is counted as a record."
	case "totals_row":
		return Remark, "A row below a table looks like totals."
	case "header_levels":
		return Remark, "Units or labels below a header are left out of the count."
	case "repeated_header", "page_headings":
		return Remark, "A header that comes again is left out of the count. A loader may take it for a record."
	case "row_end":
		return Remark, "Rows end in a mark of their own, and other line breaks are part of values."
	case "from_prefix", "sample_contradicts":
		return Warning, "An estimate has no interval, so its error is not known. Count it to be sure."
	case "smaller", "larger":
		return Warning, "The last delivery is far " + code + " than usual."
	case "columns_changed":
		return Warning, "The columns changed with the last delivery."
	case string(weight.Overdue):
		return Warning, stalePhrase(weight.Overdue)
	case Awaited:
		return Warning, "A delivery had yet to land when the report was made, so the figures are those of an earlier one."
	case "member_left_out":
		return Warning, "An estimate leaves out members of an archive that cannot be counted."
	case "members_unlisted":
		return Remark, "A tar was sampled without listing its members, so hidden or replaced ones may be in its estimate."
	case "sample_unsure":
		return Remark, "The sample left some lines in doubt, so the interval is wider."
	case "empty_rows", "blank_values":
		return Remark, "Some rows have no values. A loader may take them as NULLs."
	case "header_assumed":
		return Remark, "The first row could be data, and is taken as a header."
	case "no_header":
		return Remark, "The first row is counted as a record, not taken as a header."
	case "preamble", "footer", "comment_lines", "notes_sheet":
		return Remark, "Titles, footers, comments or notes are left out of the count."
	case "hidden_sheet":
		return Remark, "A hidden sheet is counted."
	case "single_value", "single_object":
		return Remark, "A file is one JSON value, and counts as one record."
	case "json_key":
		return Remark, "The records are those of an array inside a JSON document."
	case "replaced_member":
		return Remark, "An archive has several members of one name, and only the last is weighed."
	case "same_file":
		return Remark, "A file that is reached by several paths is weighed once."
	case "path_tidied":
		return Remark, "The path was found only after stray characters were taken off it."
	default:
		return Remark, "The weighing made a further note."
	}
}
