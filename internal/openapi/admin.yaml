# Managing spaces, the app and backups.
paths:
  /v1/spaces:
    get:
      operationId: listSpaces
      tags: [admin]
      summary: List the spaces that have commits, by name
      description: For admins.
      parameters:
        - {name: prefix, in: query, description: Only names that start with this., schema: {type: string}}
        - $ref: '#/components/parameters/After'
        - $ref: '#/components/parameters/Limit'
      responses:
        '200':
          description: A page of spaces.
          content: {application/json: {schema: {$ref: '#/components/schemas/Spaces'}}}
        '400': &badRequest {$ref: '#/components/responses/BadRequest'}
        <<: &errors
          '401': {$ref: '#/components/responses/Unauthenticated'}
          '403': {$ref: '#/components/responses/Forbidden'}
          '429': {$ref: '#/components/responses/Overloaded'}
          '500': {$ref: '#/components/responses/Failed'}
          '503': {$ref: '#/components/responses/Unavailable'}

  /v1/spaces/{space}:
    parameters: [&space {$ref: '#/components/parameters/Space'}]
    get:
      operationId: getSpace
      tags: [admin]
      summary: Get a space's history and its collections
      description: For admins.
      parameters:
        - $ref: '#/components/parameters/After'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Consistency'
      responses:
        '200':
          description: The space, with a page of its collections.
          headers: &epochHeader {Synod-Epoch: {$ref: '#/components/headers/Epoch'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Summary'}}}
        '400': *badRequest
        <<: *errors
    delete:
      operationId: eraseSpace
      tags: [admin]
      summary: Erase all of a space's data, and raise its epoch
      description: For admins. The space's commits count from 1 again.
      parameters: [{$ref: '#/components/parameters/Epoch'}]
      responses:
        '200': &history
          description: What is left of the space's history.
          headers: *epochHeader
          content: {application/json: {schema: {$ref: '#/components/schemas/History'}}}
        '409': {$ref: '#/components/responses/ResetRequired'}
        <<: &writeErrors
          '400': *badRequest
          '504': {$ref: '#/components/responses/OutcomeUnknown'}
          '507': {$ref: '#/components/responses/DiskFull'}
          <<: *errors

  /v1/spaces/{space}/prune:
    parameters: [*space]
    post:
      operationId: pruneSpace
      tags: [admin]
      summary: Prune a space's commits and their receipts now
      description: For admins. After a 504, send it again to go on.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [through]
              properties:
                through: {type: integer, format: int64, minimum: 1, description: The last commit to prune.}
      responses:
        '200': *history
        '413': &tooLarge {$ref: '#/components/responses/TooLarge'}
        <<: *writeErrors

  /v1/app:
    get:
      operationId: getApp
      tags: [admin]
      summary: Get the deployed app
      description: For admins, and tokens that may `deploy`.
      responses:
        '200': &app
          description: The app.
          content: {application/json: {schema: {$ref: '#/components/schemas/App'}}}
        <<: *errors
    put:
      operationId: deployApp
      tags: [admin]
      summary: Deploy an app, and wait until every shard runs it
      description: For admins, and tokens that may `deploy`. A broken app is 400, with file and line, and changes nothing.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [files]
              properties:
                files: &files
                  description: The text of `app.yaml` and of the files that it names, by path. Each has at most 1 MiB, and all 2 MiB.
                  type: object
                  additionalProperties: {type: string}
                version: {type: integer, format: int64, description: 'Ignored, so that a reply can be deployed again.'}
            example: {files: {app.yaml: 'collections: {notes: {}}'}}
      responses:
        '200': *app
        '413': *tooLarge
        <<: *writeErrors

  /v1/backup:
    get:
      operationId: getBackup
      tags: [admin]
      summary: Download a backup of the whole cluster
      description: >-
        For admins, and tokens that may `backup`. A failure after the reply has begun is written into the file,
        so check it with `synod restore --check`.
      parameters:
        - name: without_quorum
          in: query
          description: Take a shard that has lost its majority from its furthest surviving replica.
          schema: {type: boolean, default: false}
      responses:
        '200':
          description: The backup file.
          content: &backup {application/octet-stream: {}}
        '400': *badRequest
        <<: *errors

  /v1/restore:
    post:
      operationId: restoreBackup
      tags: [admin]
      summary: Load a backup into a cluster with no commits
      description: For admins. The body may have any size. If it is cut short, the cluster serves no space until a restore is finished.
      requestBody: {required: true, content: *backup}
      responses:
        '200':
          description: The backup's app runs, and every space has a new epoch.
          content: {application/json: {schema: {$ref: '#/components/schemas/Restored'}}}
        '409': {$ref: '#/components/responses/NotEmpty'}
        <<: *writeErrors

components:
  schemas:
    Spaces:
      type: object
      required: [spaces]
      properties:
        spaces: {type: array, items: {$ref: '#/components/schemas/Space'}}
        next: {$ref: '#/components/schemas/Next'}
    Space:
      type: object
      required: [name, commit]
      properties:
        name: {$ref: '#/components/schemas/Id'}
        commit: &count {$ref: '#/components/schemas/Count'}
    History:
      description: The commits after `pruned`, up to `commit`, are kept.
      type: object
      required: [epoch, commit, pruned]
      properties: &kept
        epoch: &epoch {$ref: '#/components/schemas/Epoch'}
        commit: *count
        pruned: *count
    Summary:
      type: object
      required: [epoch, commit, pruned, collections]
      properties:
        <<: *kept
        collections: {type: array, items: {$ref: '#/components/schemas/Id'}, description: Those with a live or deleted record.}
        next: {$ref: '#/components/schemas/Next'}
    App:
      type: object
      required: [version, files]
      properties:
        version: {<<: *count, description: Rises with each deploy that changes a file. It is 0 before the first.}
        files: *files
    Restored:
      type: object
      required: [epoch, spaces]
      properties:
        epoch: *epoch
        spaces: {type: integer, format: int64, description: How many were restored.}
