# Pushing, and what a push leaves behind: conflicts, receipts and acknowledgements.
paths:
  /v1/spaces/{space}/push:
    parameters: [&space {$ref: '#/components/parameters/Space'}]
    post:
      operationId: push
      tags: [mutations]
      summary: Apply mutations, each exactly once
      description: >-
        They are judged in order. A well-typed mutation's own faults are its result, and no error. The same push
        is always safe to send again.
      parameters: [{$ref: '#/components/parameters/Epoch'}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Push'}
            example:
              mutations:
                - id: edit-1
                  replica: laptop
                  sequence: 1
                  collection: notes
                  entity: trip
                  kind: create
                  operations: [{op: set, field: title, value: Lisbon}]
      responses:
        '200':
          description: One result for each mutation, in order.
          headers: &epoch {Synod-Epoch: {$ref: '#/components/headers/Epoch'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/PushReply'}}}
        <<: &errors
          '400': {$ref: '#/components/responses/BadRequest'}
          '401': {$ref: '#/components/responses/Unauthenticated'}
          '403': {$ref: '#/components/responses/Forbidden'}
          '429': {$ref: '#/components/responses/Overloaded'}
          '500': {$ref: '#/components/responses/Failed'}
          '503': {$ref: '#/components/responses/Unavailable'}
        '409': {$ref: '#/components/responses/ResetRequired'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '504': {$ref: '#/components/responses/OutcomeUnknown'}
        '507': {$ref: '#/components/responses/DiskFull'}

  /v1/spaces/{space}/conflicts:
    parameters: [*space]
    get:
      operationId: listConflicts
      tags: [mutations]
      summary: List the open conflicts of live records
      parameters:
        - {name: collection, in: query, description: Only this collection's., schema: &id {$ref: '#/components/schemas/Id'}}
        - {name: entity, in: query, description: Only this entity's., schema: *id}
        - $ref: '#/components/parameters/After'
        - $ref: '#/components/parameters/Limit'
        - &consistency {$ref: '#/components/parameters/Consistency'}
      responses:
        '200':
          description: A page of groups.
          headers: *epoch
          content: {application/json: {schema: {$ref: '#/components/schemas/Groups'}}}
        <<: *errors

  /v1/spaces/{space}/receipts/{id}:
    parameters: [*space, {name: id, in: path, required: true, description: The mutation's id., schema: *id}]
    get:
      operationId: getReceipt
      tags: [mutations]
      summary: Get a mutation with its result
      description: It is 404 for anyone but its actor or an admin, and once its commit is pruned.
      parameters: [*consistency]
      responses:
        '200':
          description: The receipt.
          headers: *epoch
          content: {application/json: {schema: {$ref: '#/components/schemas/Receipt'}}}
        '404': {$ref: '#/components/responses/NotFound'}
        <<: *errors

  /v1/spaces/{space}/replicas/{replica}:
    parameters: [*space, {name: replica, in: path, required: true, schema: *id}]
    get:
      operationId: getReplica
      tags: [mutations]
      summary: Get a replica's highest settled sequence
      description: It is 403 for anyone but the replica's owner or an admin.
      parameters: [*consistency]
      responses:
        '200':
          description: The acknowledgement, which is 0 for an unknown replica.
          headers: *epoch
          content: {application/json: {schema: {$ref: '#/components/schemas/Replica'}}}
        <<: *errors

components:
  schemas:
    Push:
      type: object
      additionalProperties: false
      required: [mutations]
      properties:
        mutations: {type: array, maxItems: 1000, items: {$ref: '#/components/schemas/Mutation'}}
        epoch: {$ref: '#/components/schemas/Epoch', description: 'As the header `Synod-Epoch`, which it overrides.'}
        on_conflict:
          description: '`pull` stores no conflict, and answers `pull_required` so that the writer rebases. The default is `resolve`.'
          type: string
          enum: [resolve, pull]
    Mutation:
      description: One edit to one record, numbered by the replica that made it.
      type: object
      additionalProperties: false
      required: [id, replica, sequence, collection, entity, kind]
      properties: &mutation
        id: {<<: *id, description: Unique in the space. The same mutation sent again gets its first result.}
        replica: {<<: *id, description: 'The writer, such as one device. It belongs to the first actor who uses it.'}
        sequence: {type: integer, format: int64, minimum: 1, description: 'Counts from 1 for each replica and space, without gaps.'}
        collection: *id
        entity: *id
        kind: {type: string, enum: [create, update, delete, restore, resolve]}
        base_version:
          <<: &count {$ref: '#/components/schemas/Count'}
          description: The version that the writer saw. The default is 0.
        operations:
          description: Each names another field. A `delete` or a `restore` has none, and a `resolve` one.
          type: array
          items: &operation {$ref: '#/components/schemas/Operation'}
        depends_on: {type: string, description: 'The replica''s previous mutation of this record, if the base does not include it.'}
        expected_version: {<<: *count, description: Refuse unless the record has exactly this version.}
        atomic: {type: boolean, description: 'If one field conflicts, write none. The default is true.'}
        resolution: {$ref: '#/components/schemas/Resolution'}
    Operation:
      type: object
      additionalProperties: false
      required: [op, field]
      properties:
        op: {type: string, enum: [set, unset]}
        field: *id
        value:
          <<: &value {$ref: '#/components/schemas/Value'}
          description: Required by `set`.
        from: {<<: *value, description: 'The value that the writer saw. It is kept, and decides nothing.'}
    Resolution:
      description: The candidates that a `resolve` closes. Its `base_version` must be the record's version.
      type: object
      additionalProperties: false
      required: [group, revision, candidates]
      properties:
        group: *id
        revision: *count
        candidates: {type: array, maxItems: 65536, uniqueItems: true, items: *id}

    PushReply:
      type: object
      required: [results]
      properties:
        results: {type: array, items: &result {$ref: '#/components/schemas/Result'}}
    Result:
      description: The verdict on a mutation or a plain write.
      type: object
      required: [id, status, replayed]
      properties:
        id: {type: string}
        status: {$ref: '#/components/schemas/Status'}
        replayed: {type: boolean, description: This repeats an earlier result.}
        commit: *count
        acknowledged: {<<: *count, description: The replica's highest settled sequence.}
        version: {<<: *count, description: The record's version afterwards.}
        reason: {$ref: '#/components/schemas/Reason'}
        message: {type: string, description: 'The reason, for people.'}
        accepted:
          description: The version of each field that was written or found equal, here or by a dependency.
          type: object
          additionalProperties: *count
        decisions:
          description: The policy that decided each conflicting field.
          type: object
          additionalProperties: {$ref: '#/components/schemas/Policy'}
        conflicts: {type: array, items: {$ref: '#/components/schemas/Conflict'}}
        precondition: {$ref: '#/components/schemas/Precondition'}
        violations: {type: array, items: {$ref: '#/components/schemas/Violation'}}
    Status:
      description: >-
        The first seven are settled, with a receipt and a commit. `receipt_pruned` was settled long ago: never
        resend or renumber it. The next four change nothing, and leave the rest of the push `skipped`, as does a
        push that has touched 64 MiB of records.
      type: string
      enum: [applied, noop, partial, conflict, rejected, validation_failed, precondition_failed, receipt_pruned,
             mutation_gap, pull_required, invalid_request, protocol_error, skipped]
    Reason:
      description: Why a mutation was not applied.
      anyOf:
        - type: string
          enum: [invalid_mutation, identity_reused, replica_not_yours, sequence_behind, unknown_collection, forbidden,
                 revision_mismatch, future_base, invalid_dependency, entity_exists, entity_not_found, entity_deleted,
                 invalid_entity_state, conflict_rejected, too_many_candidates, invalid_conflict_group,
                 stale_resolution, invalid_candidate]
        - {type: string, pattern: '^expected_sequence_[0-9]+$'}
    Policy:
      type: string
      enum: [preserve, server_wins, client_wins, reject]
    Conflict:
      description: The value that an edit met.
      type: object
      required: [field, current_version]
      properties:
        field: *id
        group: {<<: *id, description: Absent if no candidate was stored.}
        current: {<<: *value, description: Absent if the field is unset.}
        current_version: *count

    Groups:
      type: object
      required: [groups]
      properties:
        groups: {type: array, items: {$ref: '#/components/schemas/Group'}}
        next: {$ref: '#/components/schemas/Next'}
    Group:
      description: The competing values of one field. It holds at most 256 open candidates, and 32 MiB.
      type: object
      required: [id, collection, entity, field, revision, open, candidates]
      properties:
        id: *id
        collection: *id
        entity: *id
        field: *id
        revision: *count
        open: {type: boolean}
        candidates: {type: array, items: {$ref: '#/components/schemas/Candidate'}}
    Candidate:
      description: The value that one mutation gave, or wanted to give, a field.
      type: object
      required: [id, resolved, mutation_id, actor, base_version]
      properties:
        id: *id
        value: *value
        unset: {type: boolean, description: 'It unsets the field, and has no value.'}
        resolved: {type: boolean}
        mutation_id: *id
        replica: *id
        actor: {type: string}
        integration: {type: string}
        base_version: *count
        held: {type: array, items: *operation, description: The other operations of an atomic mutation that were held back with it.}

    Receipt:
      type: object
      required: [mutation, result, provenance]
      properties:
        mutation:
          description: As it was sent, with its defaults. That of a plain write has no replica or sequence.
          type: object
          required: [id, collection, entity, kind, base_version, atomic]
          properties: *mutation
        result: *result
        provenance: {$ref: '#/components/schemas/Provenance'}
    Replica:
      type: object
      required: [acknowledged]
      properties:
        acknowledged: *count
