package emit_test

import (
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dbtest"
)

// A server is slow to start, so these tests share one, each in a database of its own.
func TestOnPostgres(t *testing.T) {
	t.Parallel()
	server := dbtest.Postgres(t)
	for name, test := range map[string]func(*testing.T, database){
		"TheTableGetsJustTheRecords":                    theTableGetsJustTheRecords,
		"QuotedEmptyFieldsAreNullWhereTheyCannotBeText": quotedEmptyFieldsAreNullWhereTheyCannotBeText,
		"DatesAreReadInTheFilesOwnOrder":                datesAreReadInTheFilesOwnOrder,
		"BlocksOfAnUntidyFileLoadEachRecordOnce":        blocksOfAnUntidyFileLoadEachRecordOnce,
		"ASchemaWithACycleLoads":                        aSchemaWithACycleLoads,
		"AFailureStopsTheLoadAndSaysWhatIsLoaded":       aFailureStopsTheLoadAndSaysWhatIsLoaded,
		"AFailureOrASignalEndsTheOtherWorkers":          aFailureOrASignalEndsTheOtherWorkers,
		"AFileThatIsNotAsPlannedLoadsNothing":           aFileThatIsNotAsPlannedLoadsNothing,
		"CountsAreComparedAtTheEnd":                     countsAreComparedAtTheEnd,
		"SequencesGoOnFromTheLoadedKeys":                sequencesGoOnFromTheLoadedKeys,
		"IgnoringKeysNeedsTablesThatHaveNone":           ignoringKeysNeedsTablesThatHaveNone,
		"NamesStayText":                                 namesStayText,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := database{server, strings.ToLower(name)}
			server.SQL(t, "postgres", "CREATE DATABASE "+db.name)
			test(t, db)
		})
	}
}
