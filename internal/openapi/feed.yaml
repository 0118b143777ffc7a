# Pulls and streams. OpenAPI 3.1 cannot describe events, so x-events gives the data of each.
paths:
  /v1/spaces/{space}/pull:
    parameters: [&space {$ref: '#/components/parameters/Space'}]
    get:
      operationId: pull
      tags: [feed]
      summary: Get the next page of a space's feed, or stream its pages
      description: >-
        With no cursor, pages have the live `records`, and then the `commits` made since the first page. Later
        ones have only commits. To hold an exact copy, pull until `more` is false, and keep the highest version
        of each record. `Accept: text/event-stream` streams the same pages. An unknown view is 404.
      parameters:
        - &cursor
          name: cursor
          in: query
          description: From the last page. `0` is the place before the first commit, and `last:N` before the latest N that are kept.
          schema: {type: string}
        - &view
          name: view
          in: query
          description: One of the app's views. Its feed has only `record`, `deleted` and `left` changes.
          schema: &id {$ref: '#/components/schemas/Id'}
        - &params
          name: params
          in: query
          description: The view's parameters. Each is a query parameter of its own, named `param.NAME`.
          style: form
          explode: true
          schema: {type: object, additionalProperties: {type: string}}
          example: {param.owner: ana}
        - $ref: '#/components/parameters/Limit'
        - name: wait
          in: query
          description: With a cursor, hold the request for this many seconds, until there is a commit. More than 300 counts as 300.
          schema: {type: integer, minimum: 0, default: 0}
        - &consistency {$ref: '#/components/parameters/Consistency'}
        - &lastEvent
          name: Last-Event-ID
          in: header
          description: Resumes a stream after this event. It overrides `cursor`.
          schema: {type: string}
      responses:
        '200':
          description: A page, or a stream of them.
          headers: &epoch {Synod-Epoch: {$ref: '#/components/headers/Epoch'}}
          content:
            application/json:
              schema: &page {$ref: '#/components/schemas/Page'}
            text/event-stream:
              schema:
                description: >-
                  Server-sent events. A `page` has a Page as its data and the cursor as its id; one with `more: false`
                  is sent even if nothing is new. An `error` has a Problem, and is the last. A comment comes at
                  once, and then every 15 seconds.
                type: string
              x-events: {page: *page, error: &problem {$ref: '#/components/schemas/Problem'}}
        <<: &errors
          '400': {$ref: '#/components/responses/BadRequest'}
          '401': {$ref: '#/components/responses/Unauthenticated'}
          '403': {$ref: '#/components/responses/Forbidden'}
          '404': {$ref: '#/components/responses/NotFound'}
          '409': {$ref: '#/components/responses/ResetRequired'}
          '429': {$ref: '#/components/responses/Overloaded'}
          '500': {$ref: '#/components/responses/Failed'}
          '503': {$ref: '#/components/responses/Unavailable'}

  /v1/spaces/{space}/notifications:
    parameters: [*space]
    get:
      operationId: streamNotifications
      tags: [feed]
      summary: Stream hints that there is something to pull
      description: Hints begin at the present, or after the cursor. So open the stream, and then pull.
      parameters:
        - *cursor
        - *view
        - *params
        - {name: exclude_own, in: query, description: Leave out the commits of this replica., schema: *id}
        - *consistency
        - *lastEvent
      responses:
        '200':
          description: A stream of hints.
          headers: *epoch
          content:
            text/event-stream:
              schema:
                description: >-
                  Server-sent events. A `changed` has a Hint as its data and a cursor as its id. An `error` has a
                  Problem, and is the last. A comment comes at once, and then every 15 seconds.
                type: string
              x-events: {changed: {$ref: '#/components/schemas/Hint'}, error: *problem}
        <<: *errors

components:
  schemas:
    Page:
      type: object
      required: [records, commits, cursor, through, more]
      properties:
        records: {type: array, items: &record {$ref: '#/components/schemas/Record'}}
        commits: {type: array, items: {$ref: '#/components/schemas/Commit'}}
        cursor: {type: string, description: 'Opaque. It holds on every node, and grants nothing.'}
        through:
          <<: &count {$ref: '#/components/schemas/Count'}
          description: The commit that the copy has reached. It is 0 until a first sync's last page of records.
        more: {type: boolean, description: Only this says whether there is more. A page may be short or empty.}
    Hint:
      description: The latest commit that changed a record in the reader's sight. One hint may stand for several.
      type: object
      required: [commit]
      properties:
        commit: *count
    Commit:
      description: One step of a space's history, as this reader sees it. One with nothing for the reader is left out.
      type: object
      required: [commit, time, provenance, changes]
      properties:
        commit: *count
        time: {type: string, format: date-time}
        provenance: {$ref: '#/components/schemas/Provenance'}
        changes: {type: array, items: {$ref: '#/components/schemas/Change'}}
    Change:
      oneOf:
        - $ref: '#/components/schemas/RecordChange'
        - $ref: '#/components/schemas/GoneChange'
        - $ref: '#/components/schemas/ConflictChange'
        - $ref: '#/components/schemas/MutationChange'
        - $ref: '#/components/schemas/CommandChange'
        - $ref: '#/components/schemas/ProjectionChange'
    RecordChange:
      description: A record changed, or came into sight.
      type: object
      required: [kind, record]
      properties:
        kind: {type: string, enum: [record]}
        record: *record
    GoneChange:
      description: A record was deleted, or has left the view or the reader's sight.
      type: object
      required: [kind, collection, entity, version]
      properties:
        kind: {type: string, enum: [deleted, left]}
        collection: *id
        entity: *id
        version: *count
    ConflictChange:
      description: A group changed. It has only the candidates that this commit added or closed.
      type: object
      required: [kind, group]
      properties:
        kind: {type: string, enum: [conflict]}
        group: {$ref: '#/components/schemas/Group'}
    MutationChange:
      description: The verdict on a write. Only its actor gets it.
      type: object
      required: [kind, result]
      properties:
        kind: {type: string, enum: [mutation]}
        result: {$ref: '#/components/schemas/Result'}
    CommandChange:
      description: A command ran. Its actor, the role `server` and admins get it.
      type: object
      required: [kind, name, intent]
      properties:
        kind: {type: string, enum: [command]}
        name: *id
        intent: {$ref: '#/components/schemas/Intent'}
        result: {$ref: '#/components/schemas/Value'}
    ProjectionChange:
      description: A capability has a new revision.
      type: object
      required: [kind, capability, state_revision]
      properties:
        kind: {type: string, enum: [projection]}
        capability: *id
        state_revision: *count
