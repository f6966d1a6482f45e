package trial

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/plan"
)

// server is how the trial must work on one server.
type server struct {
	version int
	// schema is where the tables go.
	schema           string
	unlogged         bool
	hasEventTriggers bool
	// spareConnections is how many more the trial may open.
	spareConnections int
	roundTrip        time.Duration
	triggers         []trigger
}

// trigger is one that a real load of one of the user's tables would fire.
type trigger struct{ Schema, Table, Name string }

const temporarySchema = "pg_temp"

// settings is what the server says of itself and of the role.
type settings struct {
	Version                              int
	VersionName                          string
	ReadOnly, MayUseTemporary, Published bool
	WALLevel                             string
	SharedBuffers, Cache, MaxWAL         int64
	FreeConnections                      int
	Triggers                             []trigger
	Schemas                              []string
	EventTriggers, ReplicaTriggers       []string
}

// settingsQuery takes the schemas of the user's search path, which come first among those that the role may create in.
const settingsQuery = `
WITH triggers AS (
  SELECT evtname, evtenabled FROM pg_event_trigger
  WHERE evtenabled <> 'D' AND evtevent IN ('ddl_command_start', 'ddl_command_end')
    AND (evttags IS NULL OR evttags && '{CREATE TABLE,CREATE TABLE AS,CREATE TYPE,CREATE INDEX,ALTER TABLE}')
)
SELECT json_build_object(
  'Version', current_setting('server_version_num')::int,
  'VersionName', split_part(current_setting('server_version'), ' ', 1),
  'ReadOnly', current_setting('transaction_read_only')::bool,
  'MayUseTemporary', has_database_privilege(current_database(), 'TEMP'),
  'Published', EXISTS (SELECT FROM pg_publication WHERE puballtables) OR %s,
  'WALLevel', current_setting('wal_level'),
  'SharedBuffers', pg_size_bytes(current_setting('shared_buffers')),
  'Cache', pg_size_bytes(current_setting('effective_cache_size')),
  'MaxWAL', pg_size_bytes(current_setting('max_wal_size')),
  'FreeConnections', current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
    - (SELECT sum(numbackends) FROM pg_stat_database),
  'Schemas', ARRAY(SELECT nspname FROM pg_namespace
    WHERE nspname !~ '^(pg_|information_schema$)' AND has_schema_privilege(oid, 'CREATE') AND has_schema_privilege(oid, 'USAGE')
    ORDER BY array_position(%s::name[], nspname), nspname LIMIT 1),
  'Triggers', ARRAY(SELECT json_build_object('Schema', nspname, 'Table', relname, 'Name', tgname)
    FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid JOIN pg_namespace n ON n.oid = relnamespace
    WHERE NOT tgisinternal AND tgenabled IN ('O', 'A') AND tgtype & 4 <> 0 /* on INSERT */ ORDER BY tgname),
  'EventTriggers', ARRAY(SELECT evtname FROM triggers ORDER BY 1),
  'ReplicaTriggers', ARRAY(SELECT evtname FROM triggers WHERE evtenabled <> 'O' ORDER BY 1))`

// inspect decides how to work safely on the server, or refuses to.
func (s *session) inspect(deadline time.Time, result *plan.Trial) error {
	rows, err := s.query("SELECT pg_catalog.current_schemas(false), pg_catalog.to_regclass('pg_catalog.pg_publication_namespace')")
	if err != nil {
		return err
	}
	publishesSchemas := "false"
	if rows[0][1] != nil {
		publishesSchemas = "EXISTS (SELECT FROM pg_publication_namespace)"
	}
	var found settings
	err = s.transaction(deadline, func() error {
		rows, err := s.query(fmt.Sprintf(settingsQuery, publishesSchemas, ddl.Postgres.Literal(string(rows[0][0]))))
		if err != nil {
			return err
		}
		if err := json.Unmarshal(rows[0][0], &found); err != nil {
			return err
		}
		if err := s.measureRoundTrip(); err != nil {
			return err
		}
		return s.avoidEventTriggers(found)
	})
	if err != nil {
		return err
	}
	s.server.triggers = found.Triggers
	s.server.version = found.Version
	// Half of the free connections are left to others.
	s.server.spareConnections = found.FreeConnections / 2
	result.ServerVersion = found.VersionName
	result.SharedBuffersBytes = found.SharedBuffers
	result.CacheBytes = found.Cache
	result.MaxWALBytes = found.MaxWAL
	result.RoundTripSeconds = s.server.roundTrip.Seconds()
	return s.server.choosePlace(found, result)
}

func (s *session) measureRoundTrip() error {
	times := make([]time.Duration, 3)
	for i := range times {
		start := time.Now()
		if err := s.exec("SELECT"); err != nil {
			return err
		}
		times[i] = time.Since(start)
	}
	s.server.roundTrip = slices.Min(times)
	return nil
}

func (s *session) avoidEventTriggers(found settings) error {
	if len(found.EventTriggers) == 0 {
		return nil
	}
	const advice = "use a database that has none, on the same server"
	if len(found.ReplicaTriggers) > 0 {
		return fmt.Errorf("making a table could fire the event trigger %s, which is enabled for replicas; %s",
			strings.Join(found.ReplicaTriggers, ", "), advice)
	}
	s.server.hasEventTriggers = true
	err := s.exec(asReplica)
	if sqlState(err) == insufficientPrivilege {
		return fmt.Errorf("making a table would fire the event trigger %s; %s, or a role that may set session_replication_role",
			strings.Join(found.EventTriggers, ", "), advice)
	}
	return err
}

func (s *server) choosePlace(found settings, result *plan.Trial) error {
	const allowance = " The time for the write-ahead log is an allowance, and not measured."
	switch {
	case found.ReadOnly:
		return errors.New("the server is a standby, or the session is read-only; a trial needs to make tables of its own")
	case len(found.Schemas) > 0:
		s.schema = found.Schemas[0]
	case found.MayUseTemporary:
		s.schema = temporarySchema
		result.SkippedWAL = true
		result.Notes = append(result.Notes, "The role may create in no schema, so the trial used temporary tables, which have buffers of their own."+allowance)
		return nil
	default:
		return errors.New("the role may make no table; grant it CREATE on a schema, or TEMPORARY on the database")
	}
	switch {
	case found.Published:
		// A subscriber may be sent a transaction before it ends, and would stop at a table that it does not have.
		s.unlogged = true
		result.SkippedWAL = true
		result.Notes = append(result.Notes, "A publication takes in new tables, so the trial used unlogged ones, which are never published."+allowance)
	case found.WALLevel == "minimal":
		result.SkippedWAL = true
		result.Notes = append(result.Notes, "With wal_level = minimal, a table is not logged in the transaction that makes it."+allowance)
	}
	return nil
}
