-- A dump of a database that the program filled at schema 1. Never remake it.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO goose_db_version VALUES(1,0,1,'2027-01-02 11:22:11');
INSERT INTO goose_db_version VALUES(2,1,1,'2027-01-02 11:22:11');
CREATE TABLE sources (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    name            TEXT NOT NULL COLLATE NOCASE UNIQUE CHECK (name <> ''),
    path            TEXT NOT NULL CHECK (path <> ''),
    newest          INTEGER NOT NULL CHECK (newest IN (0, 1)),
    settings_json   TEXT NOT NULL,
    group_name      TEXT NOT NULL COLLATE NOCASE,
    watch           INTEGER NOT NULL CHECK (watch IN (0, 1)),
    landing_json    TEXT NOT NULL,
    mount           TEXT NOT NULL,
    own_file        TEXT NOT NULL,
    -- The name, path and group in lower case, which SQLite can make only of ASCII.
    search_text     TEXT NOT NULL,
    created_ns      INTEGER NOT NULL,
    -- What is known under the present path and settings; an edit of either clears all that follows.
    -- The estimate and the count, when both are set, have the same fingerprint.
    last_run_id     INTEGER REFERENCES runs (id) ON DELETE SET NULL,
    estimate_run_id INTEGER REFERENCES estimates (run_id) ON DELETE SET NULL,
    count_run_id    INTEGER REFERENCES counts (run_id) ON DELETE SET NULL,
    listing         TEXT NOT NULL DEFAULT '',
    -- Set when another source is found to hold one of its present_files. It may outlast that.
    overlaps        INTEGER NOT NULL DEFAULT 0,
    -- The warnings about its last delivery, if any, and when the next will be overdue.
    warnings_json   TEXT,
    due_ns          INTEGER
) STRICT;
INSERT INTO sources VALUES(1,'artist','dump/artist.csv',0,'{}','music',0,'{"quiet_for_ns":1000000}','/mnt','',replace('artist\ndump/artist.csv\nmusic','\n',char(10)),1798888932558171611,1,1,1,'09451616e2256eb4836533cfdfc9161a',1,NULL,NULL);
INSERT INTO sources VALUES(2,'dump','dump',0,'{}','music',0,'{"quiet_for_ns":1000000}','/mnt','',replace('dump\ndump\nmusic','\n',char(10)),1798888933277915905,2,2,2,'fddf73188dcf22f479cc3da10478720a',1,NULL,NULL);
INSERT INTO sources VALUES(3,'many','many',0,'{}','',0,'{"quiet_for_ns":1000000}','/mnt','',replace('many\nmany\n','\n',char(10)),1798888933998782775,3,3,3,'48fe94641b006647809fb0e3a11253e1',0,NULL,NULL);
INSERT INTO sources VALUES(4,'track','dump/track.csv',0,'{}','',0,'{"quiet_for_ns":1000000}','/mnt','',replace('track\ndump/track.csv\n','\n',char(10)),1798888934717080758,4,4,NULL,'',1,NULL,NULL);
CREATE TABLE runs (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id     INTEGER NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    mode          TEXT NOT NULL CHECK (mode IN ('both', 'exact', 'estimate')),
    state         TEXT NOT NULL
        CHECK (state IN ('queued', 'waiting', 'running', 'done', 'failed', 'cancelled', 'interrupted')),
    path          TEXT NOT NULL,
    newest        INTEGER NOT NULL,
    settings_json TEXT NOT NULL,
    course_json   TEXT NOT NULL,
    error         TEXT NOT NULL DEFAULT '',
    queued_ns     INTEGER NOT NULL,
    started_ns    INTEGER,
    finished_ns   INTEGER,
    CHECK ((finished_ns IS NULL) = (state IN ('queued', 'waiting', 'running')))
) STRICT;
INSERT INTO runs VALUES(1,1,'both','done','dump/artist.csv',0,'{}','{"evidence":["unchanged for 1ms"]}','',1798888932567956425,1798888932573795694,1798888932575578083);
INSERT INTO runs VALUES(2,2,'both','done','dump',0,'{}','{"evidence":["unchanged for 1ms"]}','',1798888933286247527,1798888933287492844,1798888933307554706);
INSERT INTO runs VALUES(3,3,'both','failed','many',0,'{}','{"skipped_landing":true}','1 of 5 files could not be weighed; /mnt/drop/many/cut.csv.gz: the gzip data is cut off; check whether the transfer finished',1798888934005874462,1798888934006497331,1798888934010730986);
INSERT INTO runs VALUES(4,4,'estimate','done','dump/track.csv',0,'{}','{"evidence":["unchanged for 1ms"]}','',1798888934723984044,1798888934724851418,1798888934731689056);
CREATE TABLE file_sets (
    id        INTEGER PRIMARY KEY,
    source_id INTEGER NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    weight    TEXT NOT NULL CHECK (weight IN ('estimate', 'exact')),
    version   TEXT NOT NULL,
    UNIQUE (source_id, weight, version)
) STRICT;
INSERT INTO file_sets VALUES(1,1,'estimate','16ab807d84de2ceb78d827f654f10cfa');
INSERT INTO file_sets VALUES(2,1,'exact','16ab807d84de2ceb78d827f654f10cfa');
INSERT INTO file_sets VALUES(3,2,'estimate','ed29dd6160ede01f36489c8c87bd660d');
INSERT INTO file_sets VALUES(4,2,'exact','ed29dd6160ede01f36489c8c87bd660d');
INSERT INTO file_sets VALUES(5,3,'estimate','3877c45b6b9712ad0cc547870103b503');
INSERT INTO file_sets VALUES(6,3,'exact','3877c45b6b9712ad0cc547870103b503');
INSERT INTO file_sets VALUES(7,4,'estimate','adfbe92df197e648a7812b708932a4a7');
CREATE TABLE set_files (
    set_id      INTEGER NOT NULL REFERENCES file_sets (id) ON DELETE CASCADE,
    -- From 0, with no gaps: failures first, then files with findings, then the rest.
    position    INTEGER NOT NULL,
    result_json TEXT NOT NULL,
    PRIMARY KEY (set_id, position)
) STRICT;
INSERT INTO set_files VALUES(1,0,'{"path":"/mnt/drop/dump/artist.csv","status":"ok","identity":{"size_bytes":476,"modified_ns":1798888931007280497,"node":"44:5","version":"1798888931007280497"},"format":{"kind":"delimited","delimiter":",","quote":"\"","escape":"\"","header":true,"columns":2},"findings":[],"exact":true,"bytes":476,"lines":41,"records":40,"bytes_read":476,"records_low":40,"records_high":40}');
INSERT INTO set_files VALUES(2,0,'{"path":"/mnt/drop/dump/artist.csv","status":"ok","identity":{"size_bytes":476,"modified_ns":1798888931007280497,"node":"44:5","version":"1798888931007280497"},"format":{"kind":"delimited","delimiter":",","quote":"\"","escape":"\"","header":true,"columns":2,"names":["id","name"]},"findings":[],"exact":true,"bytes":476,"records":40,"lines":41,"other_lines":{"header":1,"preamble":0,"footer":0,"comment":0,"blank":0,"empty":0,"continuation":0}}');
INSERT INTO set_files VALUES(3,0,'{"path":"/mnt/drop/dump/artist.csv","status":"ok","identity":{"size_bytes":476,"modified_ns":1798888931007280497,"node":"44:5","version":"1798888931007280497"},"format":{"kind":"delimited","delimiter":",","quote":"\"","escape":"\"","header":true,"columns":2},"findings":[],"exact":true,"bytes":476,"lines":41,"records":40,"bytes_read":476,"records_low":40,"records_high":40}');
INSERT INTO set_files VALUES(3,1,'{"path":"/mnt/drop/dump/track.csv","status":"ok","identity":{"size_bytes":52551125,"modified_ns":1798888931511280520,"node":"44:6","version":"1798888931511280520"},"format":{"kind":"delimited","delimiter":",","quote":"\"","escape":"\"","header":true,"columns":2},"findings":[],"exact":false,"bytes":52551125,"lines":3000681,"records":3000680,"bytes_read":1385589,"records_low":2994547,"records_high":3006813}');
INSERT INTO set_files VALUES(4,0,'{"path":"/mnt/drop/dump/artist.csv","status":"ok","identity":{"size_bytes":476,"modified_ns":1798888931007280497,"node":"44:5","version":"1798888931007280497"},"format":{"kind":"delimited","delimiter":",","quote":"\"","escape":"\"","header":true,"columns":2,"names":["id","name"]},"findings":[],"exact":true,"bytes":476,"records":40,"lines":41,"other_lines":{"header":1,"preamble":0,"footer":0,"comment":0,"blank":0,"empty":0,"continuation":0}}');
INSERT INTO set_files VALUES(4,1,'{"path":"/mnt/drop/dump/track.csv","status":"ok","identity":{"size_bytes":52551125,"modified_ns":1798888931511280520,"node":"44:6","version":"1798888931511280520"},"format":{"kind":"delimited","delimiter":",","quote":"\"","escape":"\"","header":true,"columns":2,"names":["id","title"]},"findings":[],"exact":true,"bytes":52551125,"records":3000000,"lines":3000001,"other_lines":{"header":1,"preamble":0,"footer":0,"comment":0,"blank":0,"empty":0,"continuation":0},"density":[{"offset":9,"bytes":786439,"records":50202},{"offset":786448,"bytes":786423,"records":49495},{"offset":1572871,"bytes":786439,"records":46589},{"offset":2359310,"bytes":786419,"records":46570},{"offset":3145729,"bytes":786439,"records":46571},{"offset":3932168,"bytes":786427,"records":46566},{"offset":4718595,"bytes":786439,"records":46571},{"offset":5505034,"bytes":786439,"records":46571},{"offset":6291473,"bytes":786425,"records":46566},{"offset":7077898,"bytes":786439,"records":46571},{"offset":7864337,"bytes":786422,"records":46570},{"offset":8650759,"bytes":786428,"records":46566},{"offset":9437187,"bytes":786439,"records":46571},{"offset":10223626,"bytes":786438,"records":46571},{"offset":11010064,"bytes":786424,"records":46566},{"offset":11796488,"bytes":786425,"records":46570},{"offset":12582913,"bytes":786439,"records":46571},{"offset":13369352,"bytes":786426,"records":46566},{"offset":14155778,"bytes":786435,"records":46571},{"offset":14942213,"bytes":786444,"records":46571},{"offset":15728657,"bytes":786424,"records":46566},{"offset":16515081,"bytes":786441,"records":44833},{"offset":17301522,"bytes":786426,"records":43963},{"offset":18087948,"bytes":786438,"records":43969},{"offset":18874386,"bytes":786431,"records":43964},{"offset":19660817,"bytes":786422,"records":43963},{"offset":20447239,"bytes":786429,"records":43968},{"offset":21233668,"bytes":786444,"records":43965},{"offset":22020112,"bytes":786427,"records":43968},{"offset":22806539,"bytes":786433,"records":43964},{"offset":23592972,"bytes":786438,"records":43964},{"offset":24379410,"bytes":786428,"records":43968},{"offset":25165838,"bytes":786423,"records":43964},{"offset":25952261,"bytes":786429,"records":43968},{"offset":26738690,"bytes":786439,"records":43964},{"offset":27525129,"bytes":786434,"records":43964},{"offset":28311563,"bytes":786425,"records":43968},{"offset":29097988,"bytes":786430,"records":43964},{"offset":29884418,"bytes":786445,"records":43969},{"offset":30670863,"bytes":786423,"records":43963},{"offset":31457286,"bytes":786444,"records":43965},{"offset":32243730,"bytes":786422,"records":43968},{"offset":33030152,"bytes":786426,"records":43963},{"offset":33816578,"bytes":786435,"records":43969},{"offset":34603013,"bytes":786429,"records":43963},{"offset":35389442,"bytes":786438,"records":43969},{"offset":36175880,"bytes":786429,"records":43964},{"offset":36962309,"bytes":786443,"records":43964},{"offset":37748752,"bytes":786420,"records":43968},{"offset":38535172,"bytes":786434,"records":43964},{"offset":39321606,"bytes":786443,"records":43969},{"offset":40108049,"bytes":786416,"records":43963},{"offset":40894465,"bytes":786439,"records":43964},{"offset":41680904,"bytes":786427,"records":43968},{"offset":42467331,"bytes":786445,"records":43965},{"offset":43253776,"bytes":786426,"records":43968},{"offset":44040202,"bytes":786435,"records":43964},{"offset":44826637,"bytes":786437,"records":43964},{"offset":45613074,"bytes":786426,"records":43968},{"offset":46399500,"bytes":786424,"records":43964},{"offset":47185924,"bytes":786431,"records":43968},{"offset":47972355,"bytes":786441,"records":43964},{"offset":48758796,"bytes":786429,"records":43964},{"offset":49545225,"bytes":786424,"records":43968},{"offset":50331649,"bytes":786439,"records":43964},{"offset":51118088,"bytes":786436,"records":43969},{"offset":51904524,"bytes":646601,"records":36145}]}');
INSERT INTO set_files VALUES(5,0,'{"path":"/mnt/drop/many/cut.csv.gz","status":"cut_off","error":"the gzip data is cut off; check whether the transfer finished","identity":{"size_bytes":900,"modified_ns":1798888931527280521,"node":"44:11","version":"1798888931527280521"}}');
INSERT INTO set_files VALUES(5,1,'{"path":"/mnt/drop/many/stray.csv","status":"ok","identity":{"size_bytes":23,"modified_ns":1798888931521760456,"node":"44:10","version":"1798888931521760456"},"format":{"kind":"delimited","delimiter":",","quote":"\"","escape":"\"","header":true,"columns":2},"findings":[{"code":"stray_quotes","message":"Quotes inside unquoted fields were read as text. PostgreSQL''s COPY would take them to open a field and merge rows; quote those fields, or load with another quote character.","total":1,"lines":[2]}],"exact":true,"bytes":23,"lines":3,"records":2,"bytes_read":23,"records_low":2,"records_high":2}');
INSERT INTO set_files VALUES(5,2,'{"path":"/mnt/drop/many/001.csv","status":"ok","identity":{"size_bytes":17,"modified_ns":1798888931518854732,"node":"44:7","version":"1798888931518854732"},"format":{"kind":"delimited","delimiter":",","quote":"\"","escape":"\"","header":true,"columns":2},"findings":[],"exact":true,"bytes":17,"lines":2,"records":1,"bytes_read":17,"records_low":1,"records_high":1}');
INSERT INTO set_files VALUES(5,3,'{"path":"/mnt/drop/many/002.csv","status":"ok","identity":{"size_bytes":26,"modified_ns":1798888931520225567,"node":"44:8","version":"1798888931520225567"},"format":{"kind":"delimited","delimiter":",","quote":"\"","escape":"\"","header":true,"columns":2},"findings":[],"exact":true,"bytes":26,"lines":3,"records":2,"bytes_read":26,"records_low":2,"records_high":2}');
INSERT INTO set_files VALUES(5,4,'{"path":"/mnt/drop/many/003.csv","status":"ok","identity":{"size_bytes":35,"modified_ns":1798888931521607377,"node":"44:9","version":"1798888931521607377"},"format":{"kind":"delimited","delimiter":",","quote":"\"","escape":"\"","header":true,"columns":2},"findings":[],"exact":true,"bytes":35,"lines":4,"records":3,"bytes_read":35,"records_low":3,"records_high":3}');
INSERT INTO set_files VALUES(6,0,'{"path":"/mnt/drop/many/cut.csv.gz","status":"cut_off","error":"the gzip data is cut off; check whether the transfer finished","identity":{"size_bytes":900,"modified_ns":1798888931527280521,"node":"44:11","version":"1798888931527280521"}}');
INSERT INTO set_files VALUES(6,1,'{"path":"/mnt/drop/many/stray.csv","status":"ok","identity":{"size_bytes":23,"modified_ns":1798888931521760456,"node":"44:10","version":"1798888931521760456"},"format":{"kind":"delimited","delimiter":",","quote":"\"","escape":"\"","header":true,"columns":2,"names":["id","size"]},"findings":[{"code":"stray_quotes","message":"Quotes inside unquoted fields were read as text. PostgreSQL''s COPY would take them to open a field and merge rows; quote those fields, or load with another quote character.","total":1,"lines":[2]}],"exact":true,"bytes":23,"records":2,"lines":3,"other_lines":{"header":1,"preamble":0,"footer":0,"comment":0,"blank":0,"empty":0,"continuation":0}}');
INSERT INTO set_files VALUES(6,2,'{"path":"/mnt/drop/many/001.csv","status":"ok","identity":{"size_bytes":17,"modified_ns":1798888931518854732,"node":"44:7","version":"1798888931518854732"},"format":{"kind":"delimited","delimiter":",","quote":"\"","escape":"\"","header":true,"columns":2,"names":["id","name"]},"findings":[],"exact":true,"bytes":17,"records":1,"lines":2,"other_lines":{"header":1,"preamble":0,"footer":0,"comment":0,"blank":0,"empty":0,"continuation":0}}');
INSERT INTO set_files VALUES(6,3,'{"path":"/mnt/drop/many/002.csv","status":"ok","identity":{"size_bytes":26,"modified_ns":1798888931520225567,"node":"44:8","version":"1798888931520225567"},"format":{"kind":"delimited","delimiter":",","quote":"\"","escape":"\"","header":true,"columns":2,"names":["id","name"]},"findings":[],"exact":true,"bytes":26,"records":2,"lines":3,"other_lines":{"header":1,"preamble":0,"footer":0,"comment":0,"blank":0,"empty":0,"continuation":0}}');
INSERT INTO set_files VALUES(6,4,'{"path":"/mnt/drop/many/003.csv","status":"ok","identity":{"size_bytes":35,"modified_ns":1798888931521607377,"node":"44:9","version":"1798888931521607377"},"format":{"kind":"delimited","delimiter":",","quote":"\"","escape":"\"","header":true,"columns":2,"names":["id","name"]},"findings":[],"exact":true,"bytes":35,"records":3,"lines":4,"other_lines":{"header":1,"preamble":0,"footer":0,"comment":0,"blank":0,"empty":0,"continuation":0}}');
INSERT INTO set_files VALUES(7,0,'{"path":"/mnt/drop/dump/track.csv","status":"ok","identity":{"size_bytes":52551125,"modified_ns":1798888931511280520,"node":"44:6","version":"1798888931511280520"},"format":{"kind":"delimited","delimiter":",","quote":"\"","escape":"\"","header":true,"columns":2},"findings":[],"exact":false,"bytes":52551125,"lines":2999182,"records":2999181,"bytes_read":1385588,"records_low":2993129,"records_high":3005233}');
CREATE TABLE counts (
    run_id      INTEGER PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,
    taken_ns    INTEGER NOT NULL,
    elapsed_ns  INTEGER NOT NULL,
    failed      INTEGER NOT NULL,
    bytes       INTEGER CHECK (bytes >= 0),
    records     INTEGER CHECK (records >= 0),
    total_json  TEXT NOT NULL,
    set_id      INTEGER NOT NULL,
    CHECK ((bytes IS NULL) = (records IS NULL))
) STRICT;
INSERT INTO counts VALUES(1,'9c81c7cfab83296a1fcd2271d4672245',1798888932575387138,227660,0,476,40,'{"files":1,"failed":0,"exact":true,"bytes":476,"records":40,"lines":41,"other_lines":{"header":1,"preamble":0,"footer":0,"comment":0,"blank":0,"empty":0,"continuation":0}}',2);
INSERT INTO counts VALUES(2,'e3bd96a83b29b530b3942ec71262bff1',1798888933307081140,10786298,0,52551601,3000040,'{"files":2,"failed":0,"exact":true,"bytes":52551601,"records":3000040,"lines":3000042,"other_lines":{"header":2,"preamble":0,"footer":0,"comment":0,"blank":0,"empty":0,"continuation":0}}',4);
INSERT INTO counts VALUES(3,'9411147fae16e3beb630298fa994b0e7',1798888934010691607,1787056,1,101,8,'{"files":5,"failed":1,"exact":true,"bytes":101,"records":8,"lines":12,"other_lines":{"header":4,"preamble":0,"footer":0,"comment":0,"blank":0,"empty":0,"continuation":0}}',6);
CREATE TABLE estimates (
    run_id       INTEGER PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    fingerprint  TEXT NOT NULL,
    taken_ns     INTEGER NOT NULL,
    elapsed_ns   INTEGER NOT NULL,
    exact        INTEGER NOT NULL CHECK (exact IN (0, 1)),
    bytes        INTEGER CHECK (bytes >= 0),
    bytes_read   INTEGER,
    records      INTEGER,
    records_low  INTEGER,
    records_high INTEGER,
    no_interval  TEXT NOT NULL,
    -- Whether a count with the same fingerprint lay in the interval; NULL until that is tested.
    held         INTEGER CHECK (held IN (0, 1)),
    total_json   TEXT NOT NULL,
    set_id       INTEGER NOT NULL,
    CHECK ((bytes IS NULL) = (records IS NULL)),
    CHECK ((records_low IS NULL) = (records_high IS NULL)),
    CHECK (records_low <= records_high)
) STRICT;
INSERT INTO estimates VALUES(1,'9c81c7cfab83296a1fcd2271d4672245',1798888932574197784,255892,1,476,476,40,40,40,'',NULL,'{"files":1,"failed":0,"exact":true,"bytes":476,"lines":41,"records":40,"bytes_read":476,"records_low":40,"records_high":40}',1);
INSERT INTO estimates VALUES(2,'e3bd96a83b29b530b3942ec71262bff1',1798888933295445165,7871611,0,52551601,1386065,3000720,2994587,3006853,'',1,'{"files":2,"failed":0,"exact":false,"bytes":52551601,"lines":3000722,"records":3000720,"bytes_read":1386065,"records_low":2994587,"records_high":3006853}',3);
INSERT INTO estimates VALUES(3,'9411147fae16e3beb630298fa994b0e7',1798888934008432337,595198,1,101,1001,8,8,8,'',NULL,'{"files":5,"failed":1,"exact":true,"bytes":101,"lines":12,"records":8,"bytes_read":1001,"records_low":8,"records_high":8}',5);
INSERT INTO estimates VALUES(4,'98b7257b38cf0a54480a542700e93a64',1798888934730445441,5521866,0,52551125,1385588,2999181,2993129,3005233,'',NULL,'{"files":1,"failed":0,"exact":false,"bytes":52551125,"lines":2999182,"records":2999181,"bytes_read":1385588,"records_low":2993129,"records_high":3005233}',7);
CREATE TABLE present_files (
    source_id    INTEGER NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    -- Digests of the file's path, and of its node, size and time. Either shows two to be one file.
    path_key     INTEGER NOT NULL,
    identity_key INTEGER NOT NULL,
    -- The member, sheet or JSON key; '' is the whole file.
    part         TEXT NOT NULL,
    file_bytes   INTEGER NOT NULL,
    bytes        INTEGER NOT NULL,
    records      INTEGER NOT NULL
) STRICT;
INSERT INTO present_files VALUES(1,-8597723425203689382,-6893176255722017019,'',476,476,40);
INSERT INTO present_files VALUES(2,-8597723425203689382,-6893176255722017019,'',476,476,40);
INSERT INTO present_files VALUES(2,-5981210689874413974,7124100909627084622,'',52551125,52551125,3000000);
INSERT INTO present_files VALUES(3,-2647767019610981014,5545714708122485739,'',23,23,2);
INSERT INTO present_files VALUES(3,-1185824019725389473,-9094443755139716995,'',17,17,1);
INSERT INTO present_files VALUES(3,2769853674076304477,-4925799769226654109,'',26,26,2);
INSERT INTO present_files VALUES(3,8057887075372240060,2475845761100197744,'',35,35,3);
INSERT INTO present_files VALUES(4,-5981210689874413974,7124100909627084622,'',52551125,52551125,2999181);
CREATE TABLE deliveries (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id     INTEGER NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    version       TEXT NOT NULL,
    run_id        INTEGER NOT NULL,
    modified_ns   INTEGER,
    seen_ns       INTEGER NOT NULL,
    files         INTEGER NOT NULL,
    bytes         INTEGER NOT NULL,
    records       INTEGER NOT NULL,
    warnings_json TEXT NOT NULL,
    layouts_json  TEXT NOT NULL,
    UNIQUE (source_id, version)
) STRICT;
INSERT INTO deliveries VALUES(1,1,'37a71ad0ca5392f13d05a7cb83277d71',1,1798888931007280497,1798888932575387138,1,476,40,'null','[{"file":"artist.csv","columns":2,"names":["id","name"]}]');
INSERT INTO deliveries VALUES(2,2,'bdd21a9cde836f646a0dc51d7fdaa115',2,1798888931511280520,1798888933307081140,2,52551601,3000040,'null','[{"file":"artist.csv","columns":2,"names":["id","name"]},{"file":"track.csv","columns":2,"names":["id","title"]}]');
CREATE TABLE sign_ins (
    digest     BLOB PRIMARY KEY,
    expires_ns INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE load_settings (
    group_name  TEXT PRIMARY KEY COLLATE NOCASE,
    pace_json   TEXT,
    -- The tables and keys that were read, and none of the text, which may hold data.
    schema_json TEXT
) STRICT;
INSERT INTO load_settings VALUES('','{"workers":3,"rate":"50k records/s","transfer":"","loads":null}',NULL);
INSERT INTO load_settings VALUES('music',NULL,'{"tables":[{"table":"artist"},{"table":"track"}],"keys":[{"child":{"table":"track"},"parent":{"table":"artist"}}],"saved_at":"2027-01-02T11:22:15.445097576Z"}');
CREATE TABLE reports (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    title        TEXT NOT NULL,
    -- Equal for reports of the same choice of sources.
    scope_key    TEXT NOT NULL,
    scope        TEXT NOT NULL,
    created_ns   INTEGER NOT NULL,
    tally_json   TEXT NOT NULL,
    total_json   TEXT NOT NULL,
    share_code   TEXT UNIQUE,
    report_json  TEXT NOT NULL
) STRICT;
INSERT INTO reports VALUES(1,'Everything','3b33ed6c8f786441ae081d72ef24385b8f56006e6b4f2743e039ef889557467d','All sources',1798888935000000000,'{"sources":4,"exact":3,"estimated":1,"not_weighed":0,"stale":0,"partial":1,"shared_files":2}','{"exact":true,"bytes":52551702,"records":3000048}','code','{"version":1,"title":"Everything","time":"2027-01-02T11:22:15Z","summary":["The 4 sources hold 52.6 MB and 3,000,048 records. 2 files that several sources share are counted once.","3 sources were counted exactly, and 1 estimated from a sample.","The whole load may be larger: the total leaves out 1 file that could not be weighed in 1 source.","1 source has a warning to look at before loading.","The 2 largest sources, dump and track, make up \u003e99% of the size.","Loading what was weighed is forecast to take 16 s to 80 s."],"total":{"exact":true,"bytes":52551702,"records":3000048},"tally":{"sources":4,"exact":3,"estimated":1,"not_weighed":0,"stale":0,"partial":1,"shared_files":2},"sources":[{"name":"dump","group":"music","path":"dump","weight":{"exact":true,"bytes":52551601,"records":3000040},"weighed_at":"2027-01-02T11:22:13Z","files":2,"estimate":{"exact":false,"bytes":52551601,"records":3000720,"interval":{"low":2994587,"high":3006853}}},{"name":"track","path":"dump/track.csv","weight":{"exact":false,"bytes":52551125,"records":2999181,"interval":{"low":2993129,"high":3005233}},"weighed_at":"2027-01-02T11:22:14Z","files":1},{"name":"artist","group":"music","path":"dump/artist.csv","weight":{"exact":true,"bytes":476,"records":40},"weighed_at":"2027-01-02T11:22:12Z","files":1},{"name":"many","path":"many","weight":{"exact":true,"bytes":101,"records":8},"weighed_at":"2027-01-02T11:22:14Z","files":5,"failed_files":1,"notices":[{"level":"problem","code":"cut_off","text":"A file is cut off. Check that its export and its transfer finished.","detail":"/mnt/drop/many/cut.csv.gz: the gzip data is cut off; check whether the transfer finished"},{"level":"warning","code":"stray_quotes","text":"Some quotes are out of place. A loader may reject or merge those rows.","detail":"/mnt/drop/many/stray.csv: Quotes inside unquoted fields were read as text. PostgreSQL''s COPY would take them to open a field and merge rows; quote those fields, or load with another quote character. Line 2."}]}],"forecast":{"load":{"low_seconds":16.00064,"high_seconds":80.00128},"assumptions":["One worker loads 50,000 records/s, as entered, give or take a quarter.","At the low end each of the 3 workers keeps that speed. At the high end the target is the limit, and together they are no faster than one.","Every table loads at the same number of records a second.","It leaves out 1 file that failed or had no single table, so the whole takes longer."]}}');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('goose_db_version',2);
INSERT INTO sqlite_sequence VALUES('sources',4);
INSERT INTO sqlite_sequence VALUES('runs',4);
INSERT INTO sqlite_sequence VALUES('deliveries',2);
INSERT INTO sqlite_sequence VALUES('reports',1);
CREATE INDEX sources_by_group ON sources (group_name);
CREATE INDEX sources_by_last_run ON sources (last_run_id);
CREATE INDEX sources_by_estimate ON sources (estimate_run_id);
CREATE INDEX sources_by_count ON sources (count_run_id);
CREATE INDEX runs_by_source ON runs (source_id);
CREATE UNIQUE INDEX one_active_run_a_source ON runs (source_id) WHERE finished_ns IS NULL;
CREATE INDEX counts_by_fingerprint ON counts (fingerprint);
CREATE INDEX untested_estimates ON estimates (fingerprint)
    WHERE held IS NULL AND exact = 0 AND records_low IS NOT NULL;
CREATE INDEX tested_estimates ON estimates (held) WHERE held IS NOT NULL;
CREATE INDEX present_files_by_source ON present_files (source_id);
CREATE INDEX present_files_by_path ON present_files (path_key, source_id);
CREATE INDEX present_files_by_identity ON present_files (identity_key, source_id);
CREATE INDEX deliveries_by_source ON deliveries (source_id);
CREATE INDEX reports_by_scope ON reports (scope_key);
COMMIT;
