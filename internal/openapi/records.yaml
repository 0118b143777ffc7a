# Plain reads and writes of records.
paths:
  /v1/spaces/{space}/records/{collection}:
    parameters:
      - &space {$ref: '#/components/parameters/Space'}
      - &collection {name: collection, in: path, required: true, schema: &id {$ref: '#/components/schemas/Id'}}
    get:
      operationId: listRecords
      tags: [records]
      summary: List a collection, in entity order
      parameters:
        - $ref: '#/components/parameters/After'
        - $ref: '#/components/parameters/Limit'
        - &origins {name: origins, in: query, description: Say who wrote each field., schema: {type: boolean, default: false}}
        - &consistency {$ref: '#/components/parameters/Consistency'}
      responses:
        '200':
          description: A page of the live records that the caller may read.
          headers: &epoch {Synod-Epoch: {$ref: '#/components/headers/Epoch'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Records'}}}
        <<: &errors
          '400': {$ref: '#/components/responses/BadRequest'}
          '401': {$ref: '#/components/responses/Unauthenticated'}
          '403': {$ref: '#/components/responses/Forbidden'}
          '429': {$ref: '#/components/responses/Overloaded'}
          '500': {$ref: '#/components/responses/Failed'}
          '503': {$ref: '#/components/responses/Unavailable'}

  /v1/spaces/{space}/records/{collection}/{entity}:
    parameters: [*space, *collection, {name: entity, in: path, required: true, schema: *id}]
    get:
      operationId: getRecord
      tags: [records]
      summary: Get a record
      description: It is 404 if the record is absent, deleted or hidden by a read rule.
      parameters: [*origins, *consistency]
      responses:
        '200':
          description: The record.
          headers: &versioned
            <<: *epoch
            ETag: {description: 'The record''s version, in quotes.', required: true, schema: {type: string, pattern: '^"[0-9]+"$'}}
          content: {application/json: {schema: &record {$ref: '#/components/schemas/Record'}}}
        '404': &notFound {$ref: '#/components/responses/NotFound'}
        <<: *errors
    put:
      operationId: putRecord
      tags: [records]
      summary: Create, replace or revive a record
      description: A plain write is based on the current version, so it never conflicts. A refusal makes no commit.
      parameters: &conditions
        - name: If-Match
          in: header
          description: Write only at this version, such as `"3"`; or with `*`, only if the record is live.
          schema: {type: string}
        - name: If-None-Match
          in: header
          description: Write only if there is no live record.
          schema: {type: string, const: '*'}
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/Epoch'
      requestBody:
        required: true
        content: {application/json: {schema: &fields {$ref: '#/components/schemas/Fields'}, example: {title: Hello}}}
      responses: &written
        '200':
          description: It is on a majority's disks.
          headers: *versioned
          content: {application/json: {schema: {$ref: '#/components/schemas/Result'}}}
        '404': *notFound
        '409': {$ref: '#/components/responses/WriteConflict'}
        '410': {$ref: '#/components/responses/ReceiptPruned'}
        '412': {$ref: '#/components/responses/PreconditionFailed'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '422': {$ref: '#/components/responses/InvalidRecord'}
        '504': {$ref: '#/components/responses/OutcomeUnknown'}
        '507': {$ref: '#/components/responses/DiskFull'}
        <<: *errors
    patch:
      operationId: patchRecord
      tags: [records]
      summary: Change some fields of a live record
      parameters: *conditions
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Patch'}, example: {set: {done: true}, unset: [due]}}}
      responses: *written
    delete:
      operationId: deleteRecord
      tags: [records]
      summary: Delete a record
      parameters: *conditions
      responses: *written

components:
  schemas:
    Fields:
      description: A record's values by field. A record holds at most 1 MiB.
      type: object
      maxProperties: 1024
      additionalProperties: {$ref: '#/components/schemas/Value'}
    Patch:
      description: It may name a field only once, and at most 65,536 in all.
      type: object
      additionalProperties: false
      properties:
        set: *fields
        unset: {type: array, items: *id}
    Record:
      type: object
      required: [collection, entity, version, fields, field_versions]
      properties:
        collection: *id
        entity: *id
        version: &count {$ref: '#/components/schemas/Count'}
        fields: *fields
        field_versions:
          description: The version that last changed each field, unset ones included.
          type: object
          additionalProperties: *count
        origins:
          description: With `origins=true`, who last changed each field.
          type: object
          additionalProperties: {$ref: '#/components/schemas/Provenance'}
    Records:
      type: object
      required: [records]
      properties:
        records: {type: array, items: *record}
        next: {$ref: '#/components/schemas/Next'}
