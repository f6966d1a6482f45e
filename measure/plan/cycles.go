package plan

import (
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// Deferral is what PostgreSQL needs around the loads of tables that refer to one another. All of it is one
// transaction, so a failure also leaves the keys as they were.
type Deferral struct {
	// Before and After are whole statements, to run in one session before and after the loads.
	Before []string `json:"before"`
	After  []string `json:"after"`
}

// around adds the statements that are always needed. PostgreSQL cannot alter a table that has checks pending,
// so those run before the keys are restored.
func around(loosen, restore []string) Deferral {
	return Deferral{
		Before: slices.Concat([]string{"BEGIN;"}, loosen, []string{"SET CONSTRAINTS ALL DEFERRED;"}),
		After:  slices.Concat([]string{"SET CONSTRAINTS ALL IMMEDIATE;"}, restore, []string{"COMMIT;"}),
	}
}

// deferKeys names each key of a cycle that is not DEFERRABLE. If the schema leaves a name in doubt, it has the server look.
func deferKeys(cycle []*Table) Deferral {
	isInCycle := map[string]bool{}
	for _, t := range cycle {
		isInCycle[t.Name] = true
	}
	var loosen, restore []string
	isSeen := map[string]bool{}
	for _, t := range cycle {
		for _, key := range t.keys {
			alter := "ALTER TABLE " + ddl.Postgres.Quote(key.owner.Parts()...) + " ALTER CONSTRAINT " + ddl.Postgres.Quote(key.Name)
			if key.Name.Text == "" || isSeen[alter] {
				return DeferByCatalog(cycle)
			}
			isSeen[alter] = true
			if isInCycle[key.parent] && !key.Deferrable {
				loosen, restore = append(loosen, alter+" DEFERRABLE;"), append(restore, alter+" NOT DEFERRABLE;")
			}
		}
	}
	return around(loosen, restore)
}

const deferFromCatalog = `DECLARE
  fk record;
  restore text := '';
  tables regclass[] := ARRAY[<tables>];
BEGIN
  FOR fk IN SELECT format('ALTER TABLE %s ALTER CONSTRAINT %I', conrelid::regclass, conname) AS change FROM pg_constraint
    WHERE contype = 'f' AND NOT condeferrable AND conparentid = 0
      AND coalesce(pg_partition_root(conrelid), conrelid::regclass) = ANY (tables)
      AND coalesce(pg_partition_root(confrelid), confrelid::regclass) = ANY (tables)
  LOOP
    EXECUTE fk.change || ' DEFERRABLE';
    restore := restore || fk.change || ' NOT DEFERRABLE;';
  END LOOP;
  PERFORM set_config('weighbridge.restore', restore, true);
END`

// DeferByCatalog defers the keys among some tables as the server has them, whatever a schema says.
func DeferByCatalog(tables []*Table) Deferral {
	names := make([]string, len(tables))
	for i, t := range tables {
		names[i] = ddl.Postgres.Literal(ddl.Postgres.Quote(t.SQLName.Parts()...))
	}
	body := strings.Replace(deferFromCatalog, "<tables>", strings.Join(names, ", "), 1)
	quote := "$keys$"
	for strings.Contains(body, quote) {
		quote = "$_" + quote[1:]
	}
	return around(
		[]string{"DO " + quote + " " + body + " " + quote + ";"},
		[]string{"DO $keys$ BEGIN EXECUTE current_setting('weighbridge.restore'); END $keys$;"},
	)
}

// SQL is the statements, one to a line, with a comment where the loads go.
func (d Deferral) SQL() string {
	return strings.Join(slices.Concat(d.Before, []string{"-- COPY each table here, in any order"}, d.After), "\n")
}
