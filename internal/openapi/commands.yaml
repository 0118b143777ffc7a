# Commands, and the capabilities that they change.
paths:
  /v1/spaces/{space}/commands/{command}:
    parameters:
      - &space {$ref: '#/components/parameters/Space'}
      - name: command
        in: path
        required: true
        description: A name from `listCommands`, such as `shop/purchase`. Its slashes may be escaped or not.
        schema: &id {$ref: '#/components/schemas/Id'}
    post:
      operationId: callCommand
      tags: [commands]
      summary: Run a command, at most once for its key
      description: >-
        A command needs an `Idempotency-Key`, unless it is declared `idempotent: false`. `player/sync` is in
        every app and needs none: it returns the capabilities named in `{"capabilities": […]}`, or all for `{}`,
        as of one moment. Only it takes `consistency`.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/Epoch'
        - name: Synod-Capabilities
          in: header
          description: Leave out of the reply all capabilities but these.
          schema: {type: array, items: {type: string}}
        - &consistency {$ref: '#/components/parameters/Consistency'}
      requestBody:
        description: No body counts as `{}`.
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Intent'}
            example: {offer: potion_pack, expected_cost: {gold: 100}}
      responses:
        '200':
          description: It ran, now or before.
          headers: &epoch {Synod-Epoch: {$ref: '#/components/headers/Epoch'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Envelope'}}}
        <<: &errors
          '400': {$ref: '#/components/responses/BadRequest'}
          '401': &unauthenticated {$ref: '#/components/responses/Unauthenticated'}
          '403': {$ref: '#/components/responses/Forbidden'}
          '404': &notFound {$ref: '#/components/responses/NotFound'}
          '429': &overloaded {$ref: '#/components/responses/Overloaded'}
          '500': {$ref: '#/components/responses/Failed'}
          '503': &unavailable {$ref: '#/components/responses/Unavailable'}
        '409': {$ref: '#/components/responses/CommandConflict'}
        '410': {$ref: '#/components/responses/ReceiptPruned'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '422': {$ref: '#/components/responses/Refused'}
        '504': {$ref: '#/components/responses/OutcomeUnknown'}
        '507': {$ref: '#/components/responses/DiskFull'}

  /v1/spaces/{space}/projections/{capability}:
    parameters: [*space, {name: capability, in: path, required: true, schema: *id}]
    get:
      operationId: getProjection
      tags: [commands]
      summary: Get one capability as it is stored
      description: Unlike a player sync, it does not bring the capability up to date. At revision 0 it gives the starting state.
      parameters: [*consistency]
      responses:
        '200':
          description: The projection.
          headers: *epoch
          content: {application/json: {schema: &projection {$ref: '#/components/schemas/Projection'}}}
        <<: *errors

  /v1/commands:
    get:
      operationId: listCommands
      tags: [commands]
      summary: List the app's commands, for any valid token
      responses:
        '200':
          description: The commands.
          content: {application/json: {schema: {$ref: '#/components/schemas/Commands'}}}
        <<: &appErrors {'401': *unauthenticated, '429': *overloaded, '503': *unavailable}

  /v1/catalog:
    get:
      operationId: getCatalog
      tags: [commands]
      summary: Get the game's catalog, for any valid token
      description: It is 404 if the app has no game.
      parameters:
        - {name: If-None-Match, in: header, description: The `ETag` of the copy that the client has., schema: {type: string}}
      responses:
        '200':
          description: The catalog that the app names, as JSON.
          headers: &tag {ETag: {required: true, schema: {type: string}}}
          content: {application/json: {schema: {type: object, additionalProperties: true}}}
        '304': {description: The client's copy is current., headers: *tag}
        '404': *notFound
        <<: *appErrors

components:
  schemas:
    Intent:
      description: What the caller wants. Each command has its own schema for it.
      type: object
      additionalProperties: &value {$ref: '#/components/schemas/Value'}
    Envelope:
      description: That of a player sync has only `schema` and `projections`.
      type: object
      required: [schema, projections]
      properties:
        schema: &schema {type: integer, const: 1}
        mutation_id: {<<: *id, description: Made by the server. It is the provenance of the command's commit.}
        replayed: {type: boolean, description: 'This repeats an earlier reply, with the state of that time.'}
        result: {<<: *value, description: 'What happened, for display. Take state from the projections.'}
        projections: {type: array, items: *projection, description: 'Each of the command''s capabilities, changed or not, by name.'}
    Projection:
      description: The whole state of one capability. Keep it only if its revision is higher than the one held.
      type: object
      required: [capability, schema, state_revision]
      properties:
        capability: *id
        schema: *schema
        state_revision: &count {$ref: '#/components/schemas/Count'}
        snapshot:
          description: At most 1 MiB. It may be absent at revision 0.
          type: object
          required: [revision]
          properties:
            revision: *count
          additionalProperties: true
    Commands:
      type: object
      required: [commands]
      properties:
        commands: {type: array, items: {$ref: '#/components/schemas/Command'}}
    Command:
      type: object
      required: [name, capabilities, idempotent]
      properties:
        name: *id
        capabilities: {type: array, items: *id, description: 'Those that it may change, and that its reply carries.'}
        idempotent: {type: boolean, description: It needs an `Idempotency-Key`.}
