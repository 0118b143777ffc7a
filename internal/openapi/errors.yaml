# Each error reply, with the codes that it can have.
components:
  schemas:
    Problem:
      description: The body of every error. Act on `code`.
      type: object
      required: [status, code, detail]
      properties:
        status: {type: integer, description: The HTTP status.}
        code: {type: string}
        detail: {type: string, description: 'The cause, for people. For a fault in a body, it has the JSON path.'}
        reason: {$ref: '#/components/schemas/ResetReason'}
        replayed: {type: boolean, description: This refusal was stored under the idempotency key.}
        succeeded: {type: boolean, description: 'With `receipt_pruned`, how the first request ended.'}
        precondition: {$ref: '#/components/schemas/Precondition'}
        violations: {type: array, items: {$ref: '#/components/schemas/Violation'}}
    ResetReason:
      description: >-
        Why `reset_required` tells a client to pull again with no cursor: commits after the cursor are gone; the
        view, the token or a rule has changed what it sees; the cluster was restored; or the space was erased,
        and the client drops its unsent writes too.
      type: string
      enum: [history_pruned, scope_changed, epoch_changed, erased]
    Precondition:
      description: The version that the writer asked for, and the record's.
      type: object
      required: [expected, actual]
      properties:
        expected: &count {$ref: '#/components/schemas/Count'}
        actual: *count
    Violation:
      description: One way in which a record would break its schema or a limit.
      type: object
      required: [path, message]
      properties:
        path: {type: string, description: A JSON Pointer into the record's fields.}
        message: {type: string}

  responses:
    BadRequest:
      description: >-
        The body, an id, a parameter or a header is bad; the cursor is garbled or another space's; or the
        command needs an `Idempotency-Key`.
      headers: &epoch
        Synod-Epoch:
          description: The space's epoch, if the reply came from its shard.
          schema: {$ref: '#/components/schemas/Epoch'}
      content:
        application/problem+json:
          schema:
            allOf:
              - &problem {$ref: '#/components/schemas/Problem'}
              - properties: {status: {const: 400}, code: {enum: [invalid_request, invalid_cursor, idempotency_key_required]}}
    Unauthenticated:
      description: The token is missing, invalid or expired.
      headers:
        WWW-Authenticate: {required: true, schema: {type: string, const: Bearer}}
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 401}, code: {enum: [unauthenticated]}}
    Forbidden:
      description: The token does not open this space or request, or a rule of the app says no.
      headers: *epoch
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 403}, code: {enum: [forbidden]}}
    NotFound:
      description: There is no such thing, or the caller may not see it.
      headers: *epoch
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 404}, code: {enum: [not_found, unknown_command, entity_not_found, entity_deleted]}}
    MethodNotAllowed:
      description: The path takes other methods.
      headers:
        Allow: {required: true, schema: {type: string}}
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 405}, code: {enum: [method_not_allowed]}}
    ResetRequired:
      description: The client must pull again with no cursor. `reason` says why.
      headers: *epoch
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 409}, code: {enum: [reset_required]}}
    WriteConflict:
      description: The epoch differs, the key was used for another request, or the app has no such collection.
      headers: *epoch
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 409}, code: {enum: [reset_required, identity_reused, unknown_collection]}}
    CommandConflict:
      description: The epoch differs, the key was used for another request, or a script has filled one of the game's capabilities.
      headers: *epoch
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 409}, code: {enum: [reset_required, identity_reused, foreign_capability]}}
    NotEmpty:
      description: The cluster has commits, or another restore has begun.
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 409}, code: {enum: [not_empty]}}
    TooFewNodes:
      description: Fewer live nodes would remain than a shard has replicas.
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 409}, code: {enum: [too_few_nodes]}}
    ReceiptPruned:
      description: The key is known, but its reply is no longer kept. `succeeded` says how the request ended.
      headers: *epoch
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 410}, code: {enum: [receipt_pruned]}}
    PreconditionFailed:
      description: The record is not as `If-Match` or `If-None-Match` asked.
      headers: *epoch
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 412}, code: {enum: [revision_mismatch]}}
    TooLarge:
      description: The request is past a limit, which `detail` gives.
      headers: *epoch
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 413}, code: {enum: [too_large]}}
    InvalidRecord:
      description: The record would break its schema or a limit. `violations` says how.
      headers: *epoch
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 422}, code: {enum: [invalid_entity_state]}}
    Refused:
      description: The command's own rules refused it, with a code of their own. This is stored for the key.
      headers: *epoch
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 422}}
    Overloaded:
      description: Too much is waiting. Nothing was applied, so send it again to any node.
      headers: &retry
        <<: *epoch
        Retry-After: {description: Seconds to wait., required: true, schema: {type: integer, minimum: 1}}
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 429}, code: {enum: [overloaded]}}
    Failed:
      description: A script failed, or Synod did. The request was undone, and sending it again will not help.
      headers: *epoch
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 500}, code: {enum: [internal, script_failed]}}
    Unavailable:
      description: The node is not ready or reached no majority, or a restore is unfinished. Nothing was applied.
      headers: *retry
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 503}, code: {enum: [unavailable]}}
    OutcomeUnknown:
      description: It may have been applied. Only a plain write or a command with no key is unsafe to send again.
      headers: *epoch
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 504}, code: {enum: [outcome_unknown]}}
    DiskFull:
      description: The shard's disks are nearly full. Nothing was applied.
      headers: *retry
      content:
        application/problem+json:
          schema:
            allOf:
              - *problem
              - properties: {status: {const: 507}, code: {enum: [disk_full]}}
