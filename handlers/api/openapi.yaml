openapi: 3.0.3
info:
  title: Weighbridge
  version: "1"
  description: Sources, runs, plans and reports. Fields are only ever added, and times are in UTC.
servers: [{url: /api/v1}]
security: [{token: []}]

paths:
  /sources:
    get:
      operationId: listSources
      summary: List the sources
      parameters:
        - {$ref: "#/components/parameters/q"}
        - {$ref: "#/components/parameters/group"}
        - {$ref: "#/components/parameters/status"}
        - {name: sort, in: query, schema: {type: string}, description: "name, group, weighed, size or records, after - to descend."}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {allOf: [{$ref: "#/components/schemas/Page"}, {type: object, required: [sources], properties: {sources: {type: array, items: {$ref: "#/components/schemas/Source"}}}}]}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addSource
      summary: Add a source
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SourceFields"}
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Source"}
        default: {$ref: "#/components/responses/Error"}
  /sources/bulk:
    post:
      operationId: addSources
      summary: Add a source for each file of a folder or glob
      parameters:
        - {$ref: "#/components/parameters/preview"}
        - {$ref: "#/components/parameters/weigh"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SourceFields"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Changes"}
        default: {$ref: "#/components/responses/Error"}
  /sources/delete:
    post:
      operationId: deleteSources
      summary: Delete sources and their runs
      requestBody:
        content:
          application/json:
            schema: {type: object, required: [ids], properties: {ids: {type: array, items: {type: integer}}}}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {type: object, required: [deleted], properties: {deleted: {type: integer}}}
        default: {$ref: "#/components/responses/Error"}
  /sources/group:
    post:
      operationId: groupSources
      summary: Move sources to a group, or to none
      requestBody:
        content:
          application/json:
            schema: {type: object, required: [ids, group], properties: {ids: {type: array, items: {type: integer}}, group: {type: string}}}
      responses:
        "204":
          description: Done
        default: {$ref: "#/components/responses/Error"}
  /sources/expect:
    post:
      operationId: setExpectations
      summary: Change the expectations that the body names, of all the sources or of none
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [ids, expect]
              properties:
                ids: {type: array, items: {type: integer}}
                expect: {$ref: "#/components/schemas/Expect"}
                watch: {type: boolean, enum: [true], description: "Also watch them."}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [changed, unwatched]
                properties:
                  changed: {type: integer}
                  unwatched: {type: integer, description: "Those that have expectations, and are checked only when due or weighed."}
        default: {$ref: "#/components/responses/Error"}
  /sources/{id}:
    get:
      operationId: getSource
      summary: Get a source and its present figures
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Source"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: editSource
      summary: Change the fields that the body names
      parameters:
        - {$ref: "#/components/parameters/id"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SourceFields"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Source"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteSource
      summary: Delete a source and its runs
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "204":
          description: Done
        default: {$ref: "#/components/responses/Error"}
  /sources/{id}/runs:
    get:
      operationId: listRuns
      summary: List its runs, newest first
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {allOf: [{$ref: "#/components/schemas/Page"}, {type: object, required: [runs], properties: {runs: {type: array, items: {$ref: "#/components/schemas/Run"}}}}]}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: weighSource
      summary: Start a run
      parameters:
        - {$ref: "#/components/parameters/id"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RunFields"}
      responses:
        "202":
          description: Started
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Error"}
  /check:
    post:
      operationId: checkDelivery
      summary: Say whether a delivery has landed and meets its expectations
      description: It lists the files afresh and starts a run if they need one, but does not wait. Ask again until it passes.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [source]
              properties:
                source: {type: string, description: "A name or, failing that, an ID."}
                date: {type: string, description: "Such as 2027-01-04, or yesterday. By default, today's delivery."}
                accept_acknowledged: {type: boolean, description: "Pass a fault whose incident has been acknowledged."}
      responses:
        "200":
          description: Checked, whether or not it passed
          content:
            application/json:
              schema:
                type: object
                required: [passed, state, source_id, source, compared, faults]
                properties:
                  passed: {type: boolean}
                  state: {type: string, enum: [passed, missing, arriving, counting, failed, faulty]}
                  reason: {type: string, description: "Why it has not passed."}
                  source_id: {type: integer}
                  source: {type: string}
                  date: {type: string, description: "The date that was looked for. Absent if the latest delivery was."}
                  delivery: {$ref: "#/components/schemas/Delivery"}
                  compared: {type: integer, description: "How many earlier deliveries it could be compared with."}
                  faults: {type: array, items: {type: object, required: [kind, message], properties: {kind: {type: string}, message: {type: string}, detail: {type: string}, incident_id: {type: integer}, acknowledged: {type: boolean}}}}
        default: {$ref: "#/components/responses/Error"}
  /sources/{id}/deliveries:
    get:
      operationId: listDeliveries
      summary: List its deliveries, newest first
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: "#/components/schemas/Page"}
                  - type: object
                    required: [deliveries]
                    properties:
                      deliveries: {type: array, items: {$ref: "#/components/schemas/Delivery"}}
                      sum:
                        type: object
                        description: Of all pages, for a dated path or `newest`. It leaves out the `failed` deliveries, and those of an earlier path.
                        required: [deliveries, failed]
                        properties: {deliveries: {type: integer}, failed: {type: integer}, bytes: {type: integer}, records: {type: integer}}
                      missing: {type: array, items: {type: string}, description: "The last 1,000 dates that never came, oldest first."}
                      missing_total: {type: integer}
        default: {$ref: "#/components/responses/Error"}
  /sources/{id}/columns:
    get:
      operationId: getColumns
      summary: Sample one of its tables for the types, NULLs, widths and bytes of its columns
      description: The source must have been weighed. If the file has changed since, or cannot be read, the status is 422.
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {name: file, in: query, schema: {type: string}, description: "The path of a file, sheet or member, as a run lists it. The default is the first that has a weight."}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Columns"}
        default: {$ref: "#/components/responses/Error"}
  /sources/{id}/keys:
    get:
      operationId: weighKeys
      summary: Read its files for the heaviest values of a column
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {name: column, in: query, required: true, schema: {type: string}, description: "A name, or else a number from 1. Write 01 for the first column if another is named 1. For JSON Lines, a member such as customer.id; each value is then JSON text."}
        - {name: limit, in: query, schema: {type: integer}, description: "How many values; the default is 20."}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/KeyWeights"}
        default: {$ref: "#/components/responses/Error"}
  /sources/{id}/advice:
    get:
      operationId: adviseBlocks
      summary: Recommend the records for each block
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {name: memory, in: query, required: true, schema: {type: string}, description: "For all workers together, such as 2GB."}
        - {name: workers, in: query, schema: {type: integer}, description: "The default is 1."}
        - {name: overhead, in: query, schema: {type: number}, description: "Bytes of memory for each byte of the file."}
        - {name: file, in: query, schema: {type: string}, description: "The path of one of the source's files; needed if it has several."}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Advice"}
        default: {$ref: "#/components/responses/Error"}
  /sources/{id}/blocks:
    get:
      operationId: listBlocks
      summary: List the offsets of its blocks
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {name: records, in: query, required: true, schema: {type: integer}, description: "In each block."}
        - {name: file, in: query, schema: {type: string}, description: "The path of one of the source's files; needed if it has several."}
        - {name: format, in: query, schema: {type: string, enum: [json, csv]}, description: "The default is json."}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {type: object, required: [blocks], properties: {blocks: {type: array, items: {type: object, required: [offset, bytes, records], properties: {offset: {type: integer}, bytes: {type: integer}, records: {type: integer}}}}}}
            text/csv:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /preview:
    post:
      operationId: previewSource
      summary: Detect the format of a path and give its first rows
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SourceFields"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Preview"}
        default: {$ref: "#/components/responses/Error"}
  /browse:
    get:
      operationId: browse
      summary: List a served folder
      parameters:
        - {name: path, in: query, schema: {type: string}, description: "With none, the served folders."}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {allOf: [{$ref: "#/components/schemas/Page"}, {type: object, required: [children], properties: {children: {type: array, items: {$ref: "#/components/schemas/Child"}}}}]}
        default: {$ref: "#/components/responses/Error"}
  /uploads:
    post:
      operationId: upload
      summary: Upload a file as a source
      parameters:
        - {name: name, in: query, required: true, schema: {type: string}, description: "The name of the file."}
        - {$ref: "#/components/parameters/weigh"}
      requestBody:
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
      responses:
        "201":
          description: Created. It has no last_run_id if a run was asked for and could not start.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Source"}
        default: {$ref: "#/components/responses/Error"}
  /import:
    post:
      operationId: importSources
      summary: Apply a YAML list of sources
      parameters:
        - {$ref: "#/components/parameters/preview"}
        - {$ref: "#/components/parameters/weigh"}
      requestBody:
        content:
          application/yaml:
            schema: {type: string}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Changes"}
        default: {$ref: "#/components/responses/Error"}
  /export:
    get:
      operationId: exportSources
      summary: Get the sources as a YAML list
      parameters:
        - {$ref: "#/components/parameters/q"}
        - {$ref: "#/components/parameters/group"}
        - {$ref: "#/components/parameters/status"}
      responses:
        "200":
          description: Done
          content:
            application/yaml:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /samples:
    post:
      operationId: addSamples
      summary: Start to write the sample data
      responses:
        "202":
          description: Started
        default: {$ref: "#/components/responses/Error"}
  /groups:
    get:
      operationId: listGroups
      summary: List the groups
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {type: object, required: [groups], properties: {groups: {type: array, items: {type: object, required: [name, sources], properties: {name: {type: string}, sources: {type: integer}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /summary:
    get:
      operationId: getSummary
      summary: Add up the sources
      parameters:
        - {$ref: "#/components/parameters/q"}
        - {$ref: "#/components/parameters/group"}
        - {$ref: "#/components/parameters/status"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Summary"}
        default: {$ref: "#/components/responses/Error"}
  /comparisons:
    get:
      operationId: listComparisons
      summary: List each estimate beside its count
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {allOf: [{$ref: "#/components/schemas/Page"}, {type: object, required: [comparisons, tested, held], properties: {comparisons: {type: array, items: {$ref: "#/components/schemas/SourceComparison"}}, tested: {type: integer}, held: {type: integer}}}]}
        default: {$ref: "#/components/responses/Error"}
  /runs:
    post:
      operationId: weighSources
      summary: Start a run of each source that matches, or has one of the ids
      parameters:
        - {$ref: "#/components/parameters/q"}
        - {$ref: "#/components/parameters/group"}
        - {$ref: "#/components/parameters/status"}
      requestBody:
        content:
          application/json:
            schema: {allOf: [{$ref: "#/components/schemas/RunFields"}, {type: object, properties: {ids: {type: array, items: {type: integer}}}}]}
      responses:
        "202":
          description: Started
          content:
            application/json:
              schema: {type: object, required: [ids], properties: {ids: {type: array, items: {type: integer}}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/cancel:
    post:
      operationId: cancelRuns
      summary: Cancel every active run
      responses:
        "204":
          description: Done
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}:
    get:
      operationId: getRun
      summary: Get a run
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/files:
    get:
      operationId: listFiles
      summary: List its files, failures first
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {name: weight, in: query, schema: {type: string, enum: [exact, estimate]}, description: "The default is the count, if there is one."}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {allOf: [{$ref: "#/components/schemas/Page"}, {type: object, required: [files], properties: {files: {type: array, items: {$ref: "#/components/schemas/File"}}}}]}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/cancel:
    post:
      operationId: cancelRun
      summary: Cancel a run
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Error"}
  /state:
    get:
      operationId: getState
      summary: Get the message that the websocket at /ws sends
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                oneOf:
                  - {$ref: "#/components/schemas/State"}
                  - {type: object, required: [html], description: "With ?view=, which is for the pages' own script."}
        default: {$ref: "#/components/responses/Error"}
  /plan:
    get:
      operationId: getPlan
      summary: Plan the load from the last weights
      parameters:
        - {$ref: "#/components/parameters/planGroup"}
        - {name: workers, in: query, schema: {type: integer}, description: "In place of the stored number."}
        - {name: sized, in: query, schema: {type: boolean}, description: "Add the loaded sizes in the stored target, and wait for them."}
        - {name: target, in: query, schema: {type: string}, description: "As sized, in this target."}
        - {name: ignore_keys, in: query, schema: {type: boolean}, description: "The sizes if keys and indexes are added afterwards."}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Plan"}
        default: {$ref: "#/components/responses/Error"}
  /plan/schedule:
    get:
      operationId: getSchedule
      summary: Get the schedule as CSV
      parameters:
        - {$ref: "#/components/parameters/planGroup"}
        - {name: workers, in: query, schema: {type: integer}, description: "In place of the stored number."}
        - {name: ignore_keys, in: query, schema: {type: boolean}, description: "The schedule for adding the keys afterwards."}
      responses:
        "200":
          description: Done
          content:
            text/csv:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /plan/pace:
    get:
      operationId: getRates
      summary: Get the workers, rates, target and prices
      parameters:
        - {$ref: "#/components/parameters/planGroup"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Pace"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: editRates
      summary: Change the fields that the body names
      parameters:
        - {$ref: "#/components/parameters/planGroup"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Pace"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Pace"}
        default: {$ref: "#/components/responses/Error"}
  /plan/schema:
    get:
      operationId: getSchema
      summary: Get the tables and keys
      parameters:
        - {$ref: "#/components/parameters/planGroup"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Schema"}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: putSchema
      summary: Replace the schema with SQL or child,parent rows
      parameters:
        - {$ref: "#/components/parameters/planGroup"}
      requestBody:
        content:
          text/plain:
            schema: {type: string}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Schema"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteSchema
      summary: Remove the schema
      parameters:
        - {$ref: "#/components/parameters/planGroup"}
      responses:
        "204":
          description: Done
        default: {$ref: "#/components/responses/Error"}
  /plan/reconcile:
    post:
      operationId: reconcile
      summary: Compare the files with table,count rows, or with a database
      parameters:
        - {$ref: "#/components/parameters/planGroup"}
        - {name: database, in: query, schema: {type: string}, description: "The name of one of the server's databases, in place of a body. If it cannot be read, the status is 502."}
      requestBody:
        content:
          text/plain:
            schema: {type: string}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Reconciliation"}
        default: {$ref: "#/components/responses/Error"}
  /plan/trial:
    get:
      operationId: getTrial
      summary: Get the state of the last trial load, and the stored result
      parameters:
        - {$ref: "#/components/parameters/planGroup"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TrialStatus"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: startTrial
      summary: Start a trial load in a PostgreSQL database. The status is 409 while the plan or the database has one running.
      parameters:
        - {$ref: "#/components/parameters/planGroup"}
      requestBody:
        content:
          application/json:
            schema: {type: object, required: [database], properties: {database: {type: string, description: "The name of one of the server's databases."}}}
      responses:
        "202":
          description: Started
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TrialStatus"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteTrial
      summary: Remove the stored result, so that the rate gives the forecast again
      parameters:
        - {$ref: "#/components/parameters/planGroup"}
      responses:
        "204":
          description: Done
        default: {$ref: "#/components/responses/Error"}
  /plan/trial/cancel:
    post:
      operationId: cancelTrial
      summary: Cancel the running trial, and wait for it to end
      parameters:
        - {$ref: "#/components/parameters/planGroup"}
      responses:
        "204":
          description: Done
        default: {$ref: "#/components/responses/Error"}
  /channels:
    get:
      operationId: listChannels
      summary: List the alert channels, by name
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {allOf: [{$ref: "#/components/schemas/Page"}, {type: object, required: [channels], properties: {channels: {type: array, items: {$ref: "#/components/schemas/Channel"}}}}]}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addChannel
      summary: Add a channel, which needs a name, a kind and a url
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ChannelSettings"}
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Channel"}
        default: {$ref: "#/components/responses/Error"}
  /channels/{id}:
    get:
      operationId: getChannel
      summary: Get a channel and its state
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Channel"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: editChannel
      summary: Change its name, URL or filter
      parameters:
        - {$ref: "#/components/parameters/id"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ChannelSettings"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Channel"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteChannel
      summary: Delete it, with whatever it has not sent
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "204":
          description: Done
        default: {$ref: "#/components/responses/Error"}
  /channels/{id}/test:
    post:
      operationId: testChannel
      summary: Send a test message; 502 gives the reason if that fails
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Attempt"}
        default: {$ref: "#/components/responses/Error"}
  /channels/{id}/secret:
    post:
      operationId: replaceChannelSecret
      summary: Replace a webhook's signing secret
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {type: object, required: [secret], properties: {secret: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /channels/{id}/attempts:
    get:
      operationId: listAttempts
      summary: List its last 200 attempts, newest first
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {allOf: [{$ref: "#/components/schemas/Page"}, {type: object, required: [attempts], properties: {attempts: {type: array, items: {$ref: "#/components/schemas/Attempt"}}}}]}
        default: {$ref: "#/components/responses/Error"}
  /channels/{id}/messages:
    get:
      operationId: listUnsentMessages
      summary: List the messages that its receiver has not taken, oldest first
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {allOf: [{$ref: "#/components/schemas/Page"}, {type: object, required: [messages], properties: {messages: {type: array, items: {$ref: "#/components/schemas/UnsentMessage"}}}}]}
        default: {$ref: "#/components/responses/Error"}
  /channels/{id}/retry:
    post:
      operationId: retryMessages
      summary: Try now all that it has not sent
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "204":
          description: Done
        default: {$ref: "#/components/responses/Error"}
  /channels/{id}/discard:
    post:
      operationId: discardUndelivered
      summary: Delete the messages that were set aside
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "204":
          description: Done
        default: {$ref: "#/components/responses/Error"}
  /databases:
    get:
      operationId: listDatabases
      summary: List the databases that the server was started with
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {type: object, required: [databases], properties: {databases: {type: array, items: {type: object, required: [name, kind, url], properties: {name: {type: string}, kind: {type: string, enum: [postgres, mysql]}, url: {type: string, description: "With no password."}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /incidents:
    get:
      operationId: listIncidents
      summary: List the incidents, newest first
      parameters:
        - {name: state, in: query, schema: {type: string}, description: "open, acknowledged or resolved, or several with commas between them."}
        - {name: kind, in: query, schema: {$ref: "#/components/schemas/IncidentKind"}}
        - {name: source_id, in: query, schema: {type: integer}}
        - {$ref: "#/components/parameters/q"}
        - {$ref: "#/components/parameters/group"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {allOf: [{$ref: "#/components/schemas/Page"}, {type: object, required: [incidents], properties: {incidents: {type: array, items: {$ref: "#/components/schemas/Incident"}}}}]}
        default: {$ref: "#/components/responses/Error"}
  /incidents/{id}:
    get:
      operationId: getIncident
      summary: Get one incident
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Incident"}
        default: {$ref: "#/components/responses/Error"}
  /incidents/{id}/acknowledge:
    post:
      operationId: acknowledgeIncident
      summary: Acknowledge an open incident
      parameters:
        - {$ref: "#/components/parameters/id"}
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {note: {type: string}}}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Incident"}
        default: {$ref: "#/components/responses/Error"}
  /incidents/acknowledge:
    post:
      operationId: acknowledgeIncidents
      summary: Acknowledge those of some incidents that are open
      requestBody:
        content:
          application/json:
            schema: {type: object, required: [ids], properties: {ids: {type: array, items: {type: integer}}, note: {type: string}}}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {type: object, required: [acknowledged], properties: {acknowledged: {type: integer}}}
        default: {$ref: "#/components/responses/Error"}
  /reports:
    get:
      operationId: listReports
      summary: List the reports, newest first
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {allOf: [{$ref: "#/components/schemas/Page"}, {type: object, required: [reports], properties: {reports: {type: array, items: {$ref: "#/components/schemas/ReportEntry"}}}}]}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addReport
      summary: Freeze a report of the sources that match, or have the ids
      parameters:
        - {$ref: "#/components/parameters/q"}
        - {$ref: "#/components/parameters/group"}
        - {$ref: "#/components/parameters/status"}
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {title: {type: string}, notes: {type: string}, ids: {type: array, items: {type: integer}}, earlier: {type: integer, description: "The report to compare with, or 0 for none. The default is the last of the same choice of sources."}}}
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReportEntry"}
        default: {$ref: "#/components/responses/Error"}
  /reports/{id}:
    get:
      operationId: getReport
      summary: Get the entry of a report
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReportEntry"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: editReport
      summary: Change its title or notes
      parameters:
        - {$ref: "#/components/parameters/id"}
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {title: {type: string}, notes: {type: string}}}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReportEntry"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteReport
      summary: Delete a report
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "204":
          description: Done
        default: {$ref: "#/components/responses/Error"}
  /reports/{id}/download:
    get:
      operationId: downloadReport
      summary: Get the whole report
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {name: format, in: query, schema: {type: string, enum: [html, xlsx, csv, json, text]}, description: "The default is json."}
        - {name: redacted, in: query, schema: {type: boolean}, description: "Leave out what a share link does."}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Report"}
            text/html:
              schema: {type: string}
            text/csv:
              schema: {type: string}
            text/plain:
              schema: {type: string}
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
              schema: {type: string, format: binary}
        default: {$ref: "#/components/responses/Error"}
  /reports/{id}/share:
    post:
      operationId: shareReport
      summary: Give it a share link, unless it has one
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReportEntry"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: unshareReport
      summary: Revoke its share link
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "204":
          description: Done
        default: {$ref: "#/components/responses/Error"}
  /schedules:
    get:
      operationId: listReportSchedules
      summary: List the schedules of reports, oldest first
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {allOf: [{$ref: "#/components/schemas/Page"}, {type: object, required: [schedules], properties: {schedules: {type: array, items: {$ref: "#/components/schemas/ReportSchedule"}}}}]}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addReportSchedule
      summary: Add a schedule, with a share link
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ReportScheduleFields"}
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReportSchedule"}
        default: {$ref: "#/components/responses/Error"}
  /schedules/{id}:
    get:
      operationId: getReportSchedule
      summary: Get a schedule
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReportSchedule"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: editReportSchedule
      summary: Change, pause or resume it
      parameters:
        - {$ref: "#/components/parameters/id"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ReportScheduleFields"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReportSchedule"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteReportSchedule
      summary: Delete it and its share link, but not its reports
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "204":
          description: Done
        default: {$ref: "#/components/responses/Error"}
  /schedules/{id}/run:
    post:
      operationId: runReportSchedule
      summary: Start on its report now, unless one is under way
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "202":
          description: Started
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReportSchedule"}
        default: {$ref: "#/components/responses/Error"}
  /schedules/{id}/share:
    post:
      operationId: shareReportSchedule
      summary: Give it a share link, unless it has one
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReportSchedule"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: unshareReportSchedule
      summary: Revoke its share link
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "204":
          description: Done
        default: {$ref: "#/components/responses/Error"}
  /openapi.yaml:
    get:
      operationId: getOpenAPI
      summary: Get this file
      responses:
        "200":
          description: Done
          content:
            application/yaml:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  responses:
    Error:
      description: Any error
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: integer}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}, description: "The size of the page."}
    offset: {name: offset, in: query, schema: {type: integer, minimum: 0}, description: "The items before the page."}
    q: {name: q, in: query, schema: {type: string}, description: "Words that must each be in the name, the path or the group."}
    group: {name: group, in: query, schema: {type: string}, description: "One group."}
    status: {name: status, in: query, schema: {type: string, enum: [unweighed, waiting, running, counted, estimated, failed, stopped, stale, in_doubt, incident, warned, watched]}, description: "One status."}
    planGroup: {name: group, in: query, schema: {type: string}, description: "The group to plan; with none, all sources."}
    preview: {name: preview, in: query, schema: {type: boolean}, description: "Apply nothing."}
    weigh: {name: weigh, in: query, schema: {type: boolean}, description: "Also start runs."}
  schemas:
    Error:
      type: object
      required: [error]
      properties:
        error: {type: string, description: "A sentence."}
        field: {type: string, description: "The part of the request that is wrong."}
    Page:
      type: object
      required: [total, next]
      properties:
        total: {type: integer}
        next: {type: string, nullable: true, description: "The path of the following page."}
    ChannelSettings:
      type: object
      properties:
        name: {type: string}
        kind: {type: string, enum: [webhook, slack, email]}
        url: {type: string, description: "It is never returned. For email, smtp://user:password@host?to=ADDRESS&from=ADDRESS."}
        groups: {type: array, items: {type: string}, description: "The only groups whose incidents it gets. Empty is all."}
        kinds: {type: array, items: {type: string, enum: [late, smaller, larger, columns_changed, format_changed, duplicate, failed]}, description: "The only kinds of incident that it gets. Empty is all."}
    Channel:
      type: object
      required: [id, name, kind, receiver, groups, kinds, created_at, failing, waiting, undelivered]
      additionalProperties: false
      properties:
        id: {type: integer}
        name: {type: string}
        kind: {type: string}
        receiver: {type: string, description: "The scheme and host of the URL."}
        groups: {type: array, items: {type: string}}
        kinds: {type: array, items: {type: string}}
        created_at: {type: string, format: date-time}
        secret: {type: string, description: "A webhook's signing secret. Only in the answer to addChannel."}
        failing: {type: boolean, description: "The last attempt failed, or a message was set aside."}
        failing_since: {type: string, format: date-time}
        error: {type: string, description: "Why the last attempt failed."}
        last_sent_at: {type: string, format: date-time}
        waiting: {type: integer, description: "The events that it has yet to send."}
        oldest_waiting_at: {type: string, format: date-time}
        undelivered: {type: integer, description: "The messages that were set aside."}
    Attempt:
      type: object
      required: [at, elapsed_ms, message_id, title]
      properties:
        at: {type: string, format: date-time}
        elapsed_ms: {type: integer}
        message_id: {type: string}
        title: {type: string}
        error: {type: string, description: "Absent if the receiver took the message."}
    UnsentMessage:
      type: object
      required: [id, title, state, attempts]
      properties:
        id: {type: string}
        title: {type: string}
        state: {type: string, enum: [queued, stuck, overtaken, undelivered], description: "A stuck message no longer holds back the later ones, an overtaken one has a last attempt, and an undelivered one is set aside."}
        attempts: {type: integer}
        retry_at: {type: string, format: date-time}
        error: {type: string}
    SourceFields:
      type: object
      properties:
        name: {type: string}
        path: {type: string, description: "A file, a folder or a glob. A new source needs it."}
        newest: {type: boolean}
        group: {type: string}
        watch: {type: boolean, description: "For a new source, the default is true if the path has {date}."}
        format: {type: object, additionalProperties: {type: string}, description: "Format settings by name, such as delimiter and header."}
        landing: {type: object, additionalProperties: {type: string}, description: "quiet_for, max_age, newer_than, marker, checksums, expect_files and expect_records."}
        expect: {$ref: "#/components/schemas/Expect"}
    Expect:
      type: object
      nullable: true
      description: A request changes only the fields that it names. Null clears a field, or all of them in place of this object.
      properties:
        due: {type: string, nullable: true, description: "Five cron fields. A request may give words, such as weekdays by 06:00."}
        zone: {type: string, nullable: true, description: "An IANA name. The default is UTC."}
        skip: {type: array, nullable: true, items: {type: string}, description: "Days on which nothing is due, as 2027-12-25."}
        days_behind: {type: integer, nullable: true, description: "How many days before its due time a delivery is dated."}
        min_records: {type: integer, nullable: true, minimum: 0}
        max_records: {type: integer, nullable: true, minimum: 0}
        tolerance: {type: string, nullable: true, description: "How far the records may be from the usual number, as 20%."}
        columns: {type: array, nullable: true, items: {type: string}}
    Source:
      allOf: [{$ref: "#/components/schemas/SourceFields"}, {$ref: "#/components/schemas/Weighing"}]
      type: object
      required: [id, created_at]
      properties:
        id: {type: integer}
        created_at: {type: string, format: date-time}
        last_run_id: {type: integer}
        state: {$ref: "#/components/schemas/RunState"}
        warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}}
        due_at: {type: string, format: date-time}
        watch_error: {type: string}
        notes: {type: array, items: {type: string}, description: "Only in the answers to addSource and editSource. What may be a mistake, such as a path that another source has."}
        current:
          type: object
          description: The source's best figure, or the cause of its having none.
          properties:
            exact: {type: boolean}
            bytes: {type: integer}
            expanded_bytes: {type: integer}
            records: {type: integer}
            interval: {type: object, required: [low, high], properties: {low: {type: integer}, high: {type: integer}}}
            at_least: {type: integer, description: "Records that were seen, by an estimate with no interval. `records` is then only a rough figure."}
            failed_files: {type: integer}
            files_in_doubt: {type: integer}
            stale: {type: string}
            cause: {type: string}
    IncidentKind: {type: string, enum: [late, smaller, larger, columns_changed, format_changed, duplicate, failed]}
    Incident:
      type: object
      required: [id, source_id, source_name, kind, state, message, opened_at]
      properties:
        id: {type: integer}
        source_id: {type: integer}
        source_name: {type: string}
        group: {type: string}
        source_deleted: {type: boolean}
        kind: {$ref: "#/components/schemas/IncidentKind"}
        state: {type: string, enum: [open, acknowledged, resolved]}
        message: {type: string, description: "What is wrong, with no path and nothing from a file."}
        detail: {type: string, description: "The files and columns."}
        date: {type: string}
        delivery_id: {type: integer}
        run_id: {type: integer, description: "The run that failed."}
        opened_at: {type: string, format: date-time}
        acknowledged_at: {type: string, format: date-time}
        note: {type: string}
        resolved_at: {type: string, format: date-time}
        resolution: {type: string}
    Warning:
      type: object
      required: [code, message]
      properties:
        code: {type: string, enum: [smaller, larger, columns_changed, format_changed, duplicate, overdue]}
        message: {type: string}
        detail: {type: string, description: "Names the files and columns."}
    Changes:
      type: object
      required: [applied, sources]
      properties:
        applied: {type: boolean}
        sources: {type: array, items: {type: object, required: [name, path, action], properties: {id: {type: integer}, name: {type: string}, path: {type: string}, action: {type: string, enum: [add, update, keep, skip]}, reason: {type: string}, warnings: {type: array, items: {type: string}}, size_bytes: {type: integer}}}}
        notes: {type: array, items: {type: string}}
        run_ids: {type: array, items: {type: integer}}
    Child:
      type: object
      required: [name, path, folder]
      properties:
        name: {type: string}
        path: {type: string}
        folder: {type: boolean}
        size_bytes: {type: integer}
        modified_ns: {type: integer}
    Delivery:
      type: object
      required: [id, modified_at, seen_at, files]
      properties:
        id: {type: integer}
        date: {type: string, description: "As 2027-01, 2027-01-04, 2027-01-04T06 or 2027-01-04T06:30, if the path has one."}
        error: {type: string, description: "Why it failed or has not landed. It then has no `bytes` and no `records`."}
        in_doubt: {type: boolean}
        already_there: {type: boolean, description: "Its files were there before the source named them, so it was not judged."}
        earlier_path: {type: boolean, description: "The source has since been pointed at other files."}
        run_id: {type: integer}
        modified_at: {type: string, format: date-time}
        seen_at: {type: string, format: date-time}
        files: {type: integer}
        bytes: {type: integer}
        records: {type: integer}
        change: {type: object, required: [bytes, records], properties: {bytes: {type: integer}, records: {type: integer}}}
        warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}}
    Figures:
      type: object
      properties:
        exact: {type: boolean}
        bytes: {type: integer}
        expanded_bytes: {type: integer}
        lines: {type: integer}
        other_lines: {type: object, additionalProperties: {type: integer}}
        records: {type: integer, description: "Absent if nothing could be weighed."}
        records_low: {type: integer}
        records_high: {type: integer}
        records_at_least: {type: integer, description: "Records that were seen, by an estimate with no interval. `records` is then only a rough figure."}
        bytes_read: {type: integer}
    Total:
      allOf: [{$ref: "#/components/schemas/Figures"}]
      type: object
      required: [files, failed]
      properties:
        files: {type: integer}
        failed: {type: integer, description: "Files that the figures leave out."}
        in_doubt: {type: integer, description: "Files in the figures that have an ambiguous finding. Absent if there are none."}
    File:
      allOf: [{$ref: "#/components/schemas/Figures"}]
      type: object
      required: [path, status]
      properties:
        path: {type: string}
        member: {type: string}
        folder_version: {type: string, description: "For a file of a dump that is a folder, a digest of all the dump's files."}
        status: {type: string, description: "ok, or the cause of a failure."}
        error: {type: string}
        format: {type: object, description: "As it was found. A table of a dump has the `dump` that it is in, such as pg_dump, and the `database`, `schema` and `table` that are the parts of its name."}
        columns: {type: array, description: "The schema of a Parquet or Avro file. A stored result has it for only its first files.", items: {type: object, required: [name, type], properties: {name: {type: string}, type: {type: string}, bytes: {type: integer}, expanded_bytes: {type: integer}}}}
        findings: {type: array, items: {type: object, required: [code, message], properties: {code: {type: string}, message: {type: string}, total: {type: integer}, lines: {type: array, items: {type: integer}}, excerpts: {type: array, items: {type: object, required: [line, text], properties: {line: {type: integer}, text: {type: string}}}}, this_reading: {type: object}, other_reading: {type: object}}}}
    Preview:
      allOf: [{$ref: "#/components/schemas/File"}]
      type: object
      required: [files]
      properties:
        files: {type: integer}
        dated: {$ref: "#/components/schemas/DatedPath"}
        suggestions: {type: array, items: {$ref: "#/components/schemas/DatedPath"}}
        rows: {type: array, items: {type: object, required: [class], properties: {line: {type: integer}, class: {type: string}, fields: {type: array, nullable: true, items: {type: string}}}}}
    DatedPath:
      type: object
      required: [path, dates, files, first, last, latest]
      properties:
        path: {type: string}
        dates: {type: integer}
        files: {type: integer}
        first: {type: string}
        last: {type: string}
        latest: {type: array, items: {type: object, required: [date, files, size_bytes], properties: {date: {type: string}, files: {type: integer}, size_bytes: {type: integer}}}}
    Comparison:
      type: object
      required: [relative_error]
      properties:
        relative_error: {type: number}
        held: {type: boolean}
    SourceComparison:
      allOf: [{$ref: "#/components/schemas/Comparison"}]
      type: object
      required: [source_id, name, records, estimate]
      properties:
        stale: {type: string}
        in_doubt: {type: boolean}
        source_id: {type: integer}
        name: {type: string}
        records: {type: integer}
        estimate: {$ref: "#/components/schemas/Figures"}
    Weighing:
      type: object
      properties:
        estimate: {$ref: "#/components/schemas/Total"}
        estimate_elapsed_ms: {type: number}
        no_interval: {type: string}
        exact: {$ref: "#/components/schemas/Total"}
        exact_elapsed_ms: {type: number}
        comparison: {$ref: "#/components/schemas/Comparison"}
    Summary:
      type: object
      required: [sources, counted, estimated, failed, partial, shared_files, attention]
      properties:
        sources: {type: integer}
        counted: {type: integer}
        estimated: {type: integer}
        failed: {type: integer}
        partial: {type: integer}
        shared_files: {type: integer}
        total: {$ref: "#/components/schemas/Figures"}
        attention: {type: object, required: [sources, failed, stopped, waiting, warned], properties: {sources: {type: integer}, failed: {type: integer}, stopped: {type: integer}, waiting: {type: integer}, warned: {type: integer}, stale: {type: integer}, in_doubt: {type: integer}, incidents: {type: integer}}}
    RunFields:
      type: object
      properties:
        mode: {type: string, enum: [both, exact, estimate]}
        skip_landing: {type: boolean}
        changed: {type: boolean}
    RunState: {type: string, enum: [queued, waiting, running, done, failed, cancelled, interrupted]}
    Live:
      type: object
      required: [id, source_id]
      properties:
        id: {type: integer}
        source_id: {type: integer}
        phase: {type: string, enum: [queued, waiting, estimating, counting]}
        waiting: {type: object, properties: {reason: {type: string}, files: {type: integer}, bytes: {type: integer}, bytes_per_second: {type: number}}}
        progress: {type: object, required: [files, files_done, bytes, bytes_done, records_so_far, bytes_per_second], properties: {files: {type: integer}, files_done: {type: integer}, bytes: {type: integer}, bytes_done: {type: integer}, records_so_far: {type: integer}, bytes_per_second: {type: integer}, left_ms: {type: integer}, estimate: {$ref: "#/components/schemas/Figures"}}}
    Run:
      allOf: [{$ref: "#/components/schemas/Live"}, {$ref: "#/components/schemas/Weighing"}]
      type: object
      required: [mode, state, path, queued_at]
      properties:
        mode: {type: string, enum: [both, exact, estimate]}
        state: {$ref: "#/components/schemas/RunState"}
        error: {type: string}
        path: {type: string}
        newest: {type: boolean}
        format: {type: object, additionalProperties: {type: string}}
        queued_at: {type: string, format: date-time}
        started_at: {type: string, format: date-time}
        finished_at: {type: string, format: date-time}
        elapsed_ms: {type: number}
        watched: {type: boolean}
        evidence: {type: array, items: {type: string}}
        skipped_landing: {type: boolean}
        not_landed: {type: boolean}
        reused_files: {type: integer}
        reused_bytes: {type: integer}
    State:
      type: object
      required: [type, running, waiting, queued, ended]
      properties:
        type: {type: string, enum: [state]}
        running: {type: array, items: {$ref: "#/components/schemas/Live"}}
        waiting: {type: array, items: {$ref: "#/components/schemas/Live"}}
        queued: {type: integer}
        ended: {type: array, items: {type: object, required: [id, source_id, state], properties: {id: {type: integer}, source_id: {type: integer}, state: {$ref: "#/components/schemas/RunState"}}}}
    Columns:
      type: object
      required: [path, status, sampled, records_seen, sampled_at]
      properties:
        path: {type: string}
        member: {type: string}
        format: {type: object}
        status: {type: string, enum: [ok]}
        stated: {type: boolean, description: "The names and types are those of the file's own schema."}
        sampled: {type: boolean, description: "Some records were seen, but not all."}
        records_seen: {type: integer}
        sampled_at: {type: string, format: date-time}
        notes: {type: array, items: {$ref: "#/components/schemas/ColumnNote"}}
        columns:
          type: array
          description: In the file's order. Absent for a table with no header and no records. A figure that is not known is absent.
          items:
            type: object
            required: [name, type]
            properties:
              name: {type: string}
              type: {type: object, required: [kind], properties: {kind: {type: string}, written: {type: string}, length: {type: integer}, scale: {type: integer}}}
              null_share: {type: number, description: "From 0 to 1."}
              mean_width: {type: number, description: "In bytes of UTF-8, of the values that are not NULL."}
              max_width: {type: integer}
              byte_share: {type: number, description: "From 0 to 1."}
              spelling: {type: object, description: "How the values are written, such as decimal_comma, date_order and null_words."}
              notes: {type: array, items: {$ref: "#/components/schemas/ColumnNote"}}
    ColumnNote:
      type: object
      required: [code, message]
      properties:
        code: {type: string, enum: [ambiguous, mixed_types, leading_zeros, digit_codes, no_values, ragged_rows]}
        message: {type: string, description: "It quotes no value."}
        values: {type: integer, description: "How many values or records of the sample it is about."}
    KeyWeights:
      type: object
      required: [column, records, bytes, heaviest]
      properties:
        column: {type: string}
        name: {type: string, description: "The column that was weighed, as people call it."}
        warning: {type: string, description: "Absent if the files are known to have landed."}
        records: {type: integer}
        bytes: {type: integer}
        distinct: {type: integer, description: "Absent if there were too many values to keep."}
        heaviest: {type: array, items: {type: object, required: [value, records, bytes], properties: {value: {type: string}, records: {type: integer}, bytes: {type: integer}, missed_bytes: {type: integer}}}}
    Choice:
      type: object
      required: [records, blocks, memory_bytes, fits]
      properties:
        records: {type: integer}
        blocks: {type: integer}
        memory_bytes: {type: integer}
        fits: {type: boolean}
    Advice:
      type: object
      required: [budget, choices]
      properties:
        budget: {type: object, required: [memory_bytes, workers, overhead], properties: {memory_bytes: {type: integer}, workers: {type: integer}, overhead: {type: number}}}
        recommended: {$ref: "#/components/schemas/Choice"}
        choices: {type: array, items: {$ref: "#/components/schemas/Choice"}}
    Pace:
      type: object
      properties:
        workers: {type: integer}
        rate: {type: string, description: "Of one worker, such as 50k records/s."}
        transfer: {type: string, description: "Such as 1 Gbit/s."}
        loads: {type: array, items: {type: object, required: [seconds], properties: {records: {type: integer}, bytes: {type: integer}, seconds: {type: number}}}, description: "Real loads, which take the place of rate."}
        target: {type: string, description: "postgres, mysql or parquet."}
        price_per_gb_month: {oneOf: [{type: string}, {type: number}], description: "For a report's costs, such as 0.12, $0.115 or 0,12 €. An answer has it as a string."}
        price_per_hour: {oneOf: [{type: string}, {type: number}], description: "Such as 3 or USD 3. An answer has it as a string."}
    TableName:
      type: object
      required: [table]
      properties:
        schema: {type: string}
        table: {type: string}
    Schema:
      type: object
      required: [saved_at]
      properties:
        tables: {type: array, nullable: true, items: {$ref: "#/components/schemas/TableName"}}
        keys: {type: array, nullable: true, items: {type: object, required: [child, parent], properties: {child: {$ref: "#/components/schemas/TableName"}, parent: {$ref: "#/components/schemas/TableName"}, constraint: {type: string}}}}
        notes: {type: array, items: {type: string}}
        files: {type: array, items: {type: string}}
        unread: {type: array, items: {$ref: "#/components/schemas/Unread"}}
        saved_at: {type: string, format: date-time}
    Unread:
      type: object
      required: [text]
      properties:
        file: {type: string}
        line: {type: integer}
        text: {type: string}
        includes: {type: string}
    Size:
      type: object
      properties:
        records: {type: integer}
        bytes: {type: integer}
        stored_bytes: {type: integer}
        estimated: {type: boolean}
        margin_records: {type: integer}
        unbounded: {type: boolean}
        records_at_least: {type: integer}
        bytes_estimated: {type: boolean}
        loaded: {$ref: "#/components/schemas/Loaded"}
    Loaded:
      type: object
      required: [bytes, table_bytes, index_bytes, low_bytes, high_bytes]
      properties:
        bytes: {type: integer}
        table_bytes: {type: integer}
        index_bytes: {type: integer}
        low_bytes: {type: integer}
        high_bytes: {type: integer}
        wal_bytes: {type: integer, description: "What the load writes to the write-ahead log. No part of bytes."}
        indexes: {type: array, items: {type: object, required: [name, bytes], properties: {name: {type: string}, bytes: {type: integer}, scattered: {type: boolean}}}}
        sampled_types: {type: boolean, description: "No schema gave the columns."}
        rough: {type: boolean}
        incomplete: {type: boolean, description: "A total that leaves out some tables or files."}
        uncovered: {type: array, items: {type: string}}
    Trial:
      type: object
      description: What a trial load measured, as in the JSON of weighbridge plan --trial.
      required: [server_version, started_at, seconds, rejections]
      properties:
        server_version: {type: string}
        started_at: {type: string, format: date-time}
        seconds: {type: number}
        rejections:
          type: array
          items:
            type: object
            required: [table, code, rows, share, examples]
            properties:
              table: {type: string}
              column: {type: string}
              code: {type: string, description: "The SQLSTATE."}
              rows: {type: integer}
              share: {type: number}
              examples: {type: array, items: {type: object, required: [path, reason], properties: {path: {type: string}, line: {type: integer}, reason: {type: string}}}}
    TrialStatus:
      type: object
      required: [state]
      properties:
        state: {type: string, enum: [none, running, done, failed, cancelled], description: "After a restart, done if a result is stored and otherwise none."}
        database: {type: string}
        started_at: {type: string, format: date-time}
        step: {type: string, description: "What a running trial is doing."}
        error: {type: string}
        result:
          type: object
          description: That of the last trial that was done. A later failure leaves it in place.
          required: [database, url, trial]
          properties:
            database: {type: string}
            url: {type: string, description: "With no password."}
            trial: {$ref: "#/components/schemas/Trial"}
            left_out: {type: array, items: {type: object, required: [table, reason], properties: {table: {type: string}, reason: {type: string}}}}
            changed_tables: {type: array, items: {type: string}, description: "Those whose files or definition are no longer the ones that were tried."}
    PlanFile:
      allOf: [{$ref: "#/components/schemas/Size"}]
      type: object
      required: [path]
      properties:
        path: {type: string}
        source: {type: string}
        error: {type: string}
        doubt: {type: string}
    Table:
      allOf: [{$ref: "#/components/schemas/Size"}]
      type: object
      required: [name, wave, movement_weight]
      properties:
        name: {type: string}
        wave: {type: integer}
        movement_weight: {type: integer}
        movement_estimated: {type: boolean}
        incomplete: {type: boolean}
        failed: {type: boolean}
        parents: {type: array, items: {type: string}}
        self_reference: {type: boolean}
        cycle: {type: string}
        doubt: {type: string}
        unknown_columns: {type: string, description: "Why the schema does not give the table's columns."}
        unsized: {type: string, description: "Why the table has no loaded size."}
        files: {type: array, items: {type: string}}
    Task:
      type: object
      required: [worker, start, end, table, path, block, blocks, records, bytes]
      properties:
        worker: {type: integer}
        start: {type: integer}
        end: {type: integer}
        table: {type: string}
        path: {type: string}
        block: {type: integer}
        blocks: {type: integer}
        records: {type: integer}
        bytes: {type: integer}
        estimated: {type: boolean}
    Schedule:
      type: object
      required: [workers, unit, work, length, lower_bound, tasks]
      properties:
        workers: {type: integer}
        unit: {type: string, enum: [records, bytes]}
        start_cost: {type: integer, description: "The time that each task takes to start, as an amount of work."}
        work: {type: integer}
        length: {type: integer}
        lower_bound: {type: integer}
        tasks: {type: array, items: {$ref: "#/components/schemas/Task"}}
    Span:
      type: object
      required: [low_seconds, high_seconds]
      properties:
        low_seconds: {type: number}
        high_seconds: {type: number}
        rough: {type: boolean, description: "The times rest on an estimate with no interval, and may be far off."}
    Forecast:
      type: object
      required: [assumptions]
      properties:
        load: {$ref: "#/components/schemas/Span"}
        load_without_keys: {$ref: "#/components/schemas/Span"}
        transfer: {$ref: "#/components/schemas/Span"}
        load_on_one_worker: {$ref: "#/components/schemas/Span"}
        add_keys: {$ref: "#/components/schemas/Span"}
        assumptions: {type: array, items: {type: string}}
        quotes: {type: array, items: {type: string}, description: "The parts of the assumptions that quote the schema. A share link leaves them out."}
    Plan:
      type: object
      required: [foreign_keys, waves, tables, cycles, critical_path, schedule, without_keys, failed, unmatched_files, ambiguous, unmatched_tables, notes]
      properties:
        foreign_keys: {type: integer}
        waves: {type: array, items: {type: array, items: {type: string}}}
        tables: {type: array, items: {$ref: "#/components/schemas/Table"}}
        cycles: {type: array, items: {type: object, required: [name, tables], properties: {name: {type: string}, tables: {type: array, items: {type: string}}, postgres: {type: object, description: "The statements to run before and after the tables are loaded.", properties: {before: {type: array, items: {type: string}}, after: {type: array, items: {type: string}}}}}}}
        critical_path: {type: array, items: {type: string}}
        schedule: {$ref: "#/components/schemas/Schedule"}
        without_keys: {$ref: "#/components/schemas/Schedule"}
        total: {$ref: "#/components/schemas/Size"}
        failed: {type: array, items: {$ref: "#/components/schemas/PlanFile"}}
        unmatched_files: {type: array, items: {$ref: "#/components/schemas/PlanFile"}}
        ambiguous: {type: array, items: {type: object, required: [path, tables], properties: {path: {type: string}, tables: {type: array, items: {type: string}}}}}
        schema_from: {type: array, items: {type: string}, description: "The dumps that gave the schema, if none is saved."}
        unmatched_tables: {type: array, items: {type: string}}
        notes: {type: array, items: {type: string}}
        unread: {type: array, items: {$ref: "#/components/schemas/Unread"}}
        forecast: {$ref: "#/components/schemas/Forecast"}
        target: {type: object, required: [name, title], properties: {name: {type: string}, title: {type: string}, assumptions: {type: array, items: {type: string}}}}
        trial: {$ref: "#/components/schemas/Trial"}
        stale: {type: array, description: "The sources whose figures may be out of date.", items: {type: object, required: [id, name, reason], properties: {id: {type: integer}, name: {type: string}, reason: {type: string}}}}
        no_forecast: {type: string, description: "Why there is no time to load."}
    TableCount:
      type: object
      required: [table, records]
      properties:
        table: {type: string}
        records: {type: integer}
    Reconciliation:
      type: object
      required: [ok, matched, mismatches, missing, extra, unchecked, left_out]
      properties:
        ok: {type: boolean}
        matched: {type: array, items: {$ref: "#/components/schemas/TableCount"}}
        mismatches: {type: array, items: {type: object, required: [table, expected, loaded], properties: {table: {type: string}, expected: {type: integer}, loaded: {type: integer}, note: {type: string}}}}
        missing: {type: array, items: {$ref: "#/components/schemas/TableCount"}}
        extra: {type: array, items: {$ref: "#/components/schemas/TableCount"}}
        unchecked: {type: array, items: {type: object, required: [table, reason], properties: {table: {type: string}, reason: {type: string}}}}
        left_out: {type: array, items: {type: object, required: [path, reason], properties: {path: {type: string}, reason: {type: string}}}}
        database: {type: object, required: [name, url, at], properties: {name: {type: string}, url: {type: string}, at: {type: string, format: date-time}, notes: {type: array, items: {type: string}}}}
    Weight:
      type: object
      required: [exact, bytes, records]
      properties:
        exact: {type: boolean}
        bytes: {type: integer}
        expanded_bytes: {type: integer}
        records: {type: integer}
        interval: {type: object, required: [low, high], properties: {low: {type: integer}, high: {type: integer}}}
        at_least: {type: integer, description: "Records that were seen, by an estimate with no interval. `records` is then only a rough figure."}
    Tally:
      type: object
      required: [sources, exact, estimated, not_weighed, stale, partial]
      properties:
        sources: {type: integer}
        exact: {type: integer}
        estimated: {type: integer}
        not_weighed: {type: integer}
        stale: {type: integer}
        partial: {type: integer}
        shared_files: {type: integer}
    ReportEntry:
      type: object
      required: [id, title, scope, created_at, tally]
      properties:
        id: {type: integer}
        title: {type: string}
        scope: {type: string}
        created_at: {type: string, format: date-time}
        tally: {$ref: "#/components/schemas/Tally"}
        total: {$ref: "#/components/schemas/Weight"}
        share_url: {type: string}
        schedule_id: {type: integer, description: "The schedule that made it, which may have been deleted."}
    ReportScheduleFields:
      type: object
      properties:
        title: {type: string}
        notes: {type: string}
        group: {type: string, description: "Empty for all sources."}
        cron: {type: string, description: "Five fields, such as 0 7 * * 1-5. A new schedule needs it."}
        zone: {type: string, description: "Such as Europe/London. The default is UTC."}
        wait: {type: string, description: "The longest wait for sources to land and be weighed, up to 24h. The default is 30m."}
        channel_id: {type: integer, description: "0 sends nothing."}
        paused: {type: boolean}
    ReportSchedule:
      allOf: [{$ref: "#/components/schemas/ReportScheduleFields"}]
      type: object
      required: [id, when, running]
      properties:
        id: {type: integer}
        when: {type: string, description: "The cron expression and the zone in words."}
        next_at: {type: string, format: date-time, description: "Absent while it is paused."}
        running: {type: boolean}
        share_url: {type: string, description: "Shows the latest report."}
        latest_report_id: {type: integer}
        problems: {type: array, items: {type: string}, description: "What will go wrong the next time, such as a group with no sources."}
        last:
          type: object
          required: [state, started_at, finished_at]
          properties:
            state: {type: string, enum: [done, incomplete, failed]}
            started_at: {type: string, format: date-time}
            finished_at: {type: string, format: date-time}
            error: {type: string, description: "Why there is no report."}
            report_id: {type: integer}
            summary: {type: array, items: {type: string}}
            total: {$ref: "#/components/schemas/Weight"}
            tally: {$ref: "#/components/schemas/Tally"}
            gaps: {type: array, items: {type: string}, description: "Sentences about the figures that are missing or out of date."}
    ReportRow:
      type: object
      required: [name]
      properties:
        name: {type: string}
        group: {type: string}
        path: {type: string}
        weight: {$ref: "#/components/schemas/Weight"}
        weighed_at: {type: string, format: date-time}
        files: {type: integer}
        failed_files: {type: integer}
        estimate: {$ref: "#/components/schemas/Weight"}
        stale: {type: string, enum: [files_changed, overdue, last_run_failed]}
        cause: {type: string}
        notices: {type: array, items: {type: object}}
    Report:
      type: object
      required: [version, title, time, summary, tally, sources]
      properties:
        version: {type: integer}
        title: {type: string}
        notes: {type: string}
        time: {type: string, format: date-time}
        redacted: {type: boolean}
        summary: {type: array, items: {type: string}}
        total: {$ref: "#/components/schemas/Weight"}
        tally: {$ref: "#/components/schemas/Tally"}
        sources: {type: array, items: {$ref: "#/components/schemas/ReportRow"}}
        change: {type: object}
        forecast: {$ref: "#/components/schemas/Forecast"}
