# The head of the document, and what several topics use.
head:
  openapi: 3.1.0
  info:
    title: Synod
    version: '1'
    summary: Offline sync and authoritative commands, on any node of a cluster.
    description: |
      A **space** is the unit of order, atomicity and access. It exists from its first write, and holds
      **records**, which clients edit, and **capabilities**, which only commands change.

      - Any node takes any request. It answers within 10 seconds, long polls, streams and transfers aside.
      - Every error is a `Problem`. An unknown path is 404 `not_found`, and a method that a path does not
        take is 405 `method_not_allowed`. The pages under `/console/` are no part of the API.
      - A body is read as JSON whatever its `Content-Type`, and may have 4 MiB. A `null` counts as a member
        left out, except as a field's value. An unknown member is refused, and an unknown query parameter ignored.
      - Replies may gain members, and the feed may gain kinds of change. Pass over those that you don't know.
      - Numbers in a client's values are kept exactly, so they may be too large for a float.
      - A JSON reply of 4 KiB or more is compressed if the request has `Accept-Encoding: gzip`. Replies under
        `/v1` are `Cache-Control: no-store`. Any origin may call.
    license: {name: Apache 2.0, identifier: Apache-2.0}
  servers:
    - {url: /, description: The node that served this document.}
  security:
    - token: []
  tags:
    - {name: mutations, description: 'Offline edits, which apply exactly once and merge field by field.'}
    - {name: records, description: 'Plain reads and writes, for clients that are online.'}
    - {name: feed, description: Keeping a copy of a space up to date.}
    - {name: commands, description: 'Intents that the server judges, and the state that they change.'}
    - {name: admin, description: 'Spaces, the app and backups. They need a token signed from the cluster secret.'}
    - {name: cluster, description: Nodes and shards. They need a token signed from the cluster secret.}
    - {name: node, description: 'The node that answers, with no token.'}

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      bearerFormat: JWT
      description: >-
        From `synod token`, your backend or an identity provider. `sub` is the actor, and `exp` is required.
        The claim `spaces` and the app's access rule say which spaces it opens. The claims `admin` and `may`
        count only in a token signed from the cluster secret.

  parameters:
    Space:
      {name: space, in: path, required: true, schema: &id {$ref: '#/components/schemas/Id'}}
    Limit:
      name: limit
      in: query
      description: The most items in a page. More than 100,000 counts as 100,000. A page also ends at about 4 MiB.
      schema: {type: integer, minimum: 1, default: 1000}
    After:
      name: after
      in: query
      description: The `next` of the page before.
      schema: {type: string}
    Consistency:
      name: consistency
      in: query
      description: >-
        A `linearizable` read sees every write acknowledged before it began. A `stale` one needs no quorum and
        may be behind, but never behind its cursor.
      schema: {type: string, enum: [linearizable, stale], default: linearizable}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: >-
        Makes a retry safe: the same request with the same key gets the first reply again. Commands and plain
        writes share a space's keys.
      schema: *id
    Epoch:
      name: Synod-Epoch
      in: header
      description: If the space has another epoch, nothing is processed and the reply is 409 `reset_required`.
      schema: &epoch {$ref: '#/components/schemas/Epoch'}

  headers:
    Epoch:
      description: The space's epoch.
      required: true
      schema: *epoch

  schemas:
    Id:
      description: 1 to 256 bytes of UTF-8, with no NUL, and not `.` or `..`. Percent-encode it in a path.
      type: string
      minLength: 1
      maxLength: 256
    Count:
      description: A version, a revision, a sequence or the number of a commit. Each counts from 1, and 0 is none.
      type: integer
      format: int64
      minimum: 0
    Epoch:
      description: Names a space's history. A restore or an erasure raises it, and it never repeats.
      type: integer
      format: int64
    Value:
      description: Any JSON, nested at most 64 deep, with at most 128 characters in a number.
    Next:
      description: Present if there may be more. Send it as `after`.
      type: string
    Provenance:
      description: Who made a change. The actor and the integration come from the token.
      type: object
      required: [mutation_id, actor]
      properties:
        mutation_id: *id
        replica: *id
        actor: {type: string}
        integration: {type: string}
