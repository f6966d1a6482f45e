package app

import (
	"cmp"
	"strings"

	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// failureCauses are the messages of failed incidents. An error's own text may hold a path or quote a file,
// so it goes in the detail, which no alert carries.
var failureCauses = map[storage.Status]string{
	storage.StatusMissing:     "The files are gone.",
	storage.StatusNoMatch:     "The files are gone.",
	storage.StatusUnmounted:   "The drive is not mounted.",
	storage.StatusTimedOut:    "The drive or bucket does not answer.",
	storage.StatusArchived:    "A file is in archive storage, and cannot be read.",
	storage.StatusDenied:      "The server has no permission to read the files.",
	storage.StatusNotServed:   "The files are outside the folders that the server serves.",
	storage.StatusNotRegular:  "Something there is not a regular file.",
	storage.StatusUnreadable:  "The files cannot be read.",
	storage.StatusChanged:     "A file changed while it was read.",
	storage.StatusCutOff:      "A file is cut off.",
	storage.StatusUnclearDate: "The date in a file's name is unclear.",
	storage.StatusMalformed:   "A file is malformed.",
	storage.StatusTooLarge:    "A file is past a limit of the reader.",
	storage.StatusUnsupported: "A file is not a table of data in a known format.",
	weight.StatusNotLanded:    "The files have not landed: one is cut off, is not a table of data, keeps changing, or differs from what its sender stated.",
}

func failureMessage(cause storage.Status) string {
	return cmp.Or(failureCauses[cause], "The files could not be weighed.")
}

func isAbsent(status storage.Status) bool {
	return status == storage.StatusMissing || status == storage.StatusNoMatch
}

// causeOf is the status of the first file that failed, or "" if the run failed for a reason of the server's.
func causeOf(files Files) storage.Status {
	for _, outcome := range (weight.Results{Counted: files.Counted, Estimated: files.Estimated}).Outcomes() {
		if outcome.Status != storage.StatusOK {
			return outcome.Status
		}
	}
	return ""
}

func (c *incidentChanges) runFailed(run Run, files Files, next nextDelivery) {
	cause := causeOf(files)
	// Files that are not there yet are no fault before they are due, and late after that.
	mayYetCome := isAbsent(cause) && (!next.At.IsZero() || len(next.history) == 0)
	if mayYetCome || !c.source.IsMonitored() {
		return
	}
	message := failureMessage(cause)
	if cause == "" && strings.HasSuffix(run.Error, ErrDiskFull.Error()) {
		message = "The count could not be stored, since the server's own disk was full."
	}
	c.fail(message, run.Error, run.ID, "")
}

// fail raises the source's failed incident, which takes the place of a late one. runID is 0 if a listing failed.
func (c *incidentChanges) fail(message, detail string, runID int64, date feed.Date) {
	outage := c.outage()
	if outage.Kind == feed.Failed {
		date = cmp.Or(date, outage.Date)
	} else {
		c.resolve(outage, "It has not recovered, and now has a failed incident in place of this one.")
	}
	incident := incidentOf(feed.Fault{Kind: feed.Failed, Message: message, Detail: detail}, date)
	incident.RunID = runID
	c.raise(incident)
}
