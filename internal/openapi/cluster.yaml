# Nodes and shards.
paths:
  /v1/cluster:
    get:
      operationId: getCluster
      tags: [cluster]
      summary: Get the nodes and shards, as this node sees them
      description: For admins, and tokens that may `status`. It needs no quorum.
      responses:
        '200':
          description: The cluster.
          content: {application/json: {schema: {$ref: '#/components/schemas/Cluster'}}}
        <<: &errors
          '401': &unauthenticated {$ref: '#/components/responses/Unauthenticated'}
          '403': &forbidden {$ref: '#/components/responses/Forbidden'}
          '429': &overloaded {$ref: '#/components/responses/Overloaded'}
          '500': {$ref: '#/components/responses/Failed'}
          '503': {$ref: '#/components/responses/Unavailable'}

  /v1/cluster/activity:
    get:
      operationId: getActivity
      tags: [cluster]
      summary: Get each node's traffic, and the lag of each replica
      description: For admins, and tokens that may `status`. It needs no quorum.
      responses:
        '200':
          description: The nodes that answered in time.
          content: {application/json: {schema: {$ref: '#/components/schemas/Activity'}}}
        <<: *errors

  /v1/cluster/spaces/{space}:
    parameters: [{$ref: '#/components/parameters/Space'}]
    get:
      operationId: locateSpace
      tags: [cluster]
      summary: Get the shard that a space belongs to
      description: For admins, and tokens that may `status`.
      responses:
        '200':
          description: The shard.
          content: {application/json: {schema: &shard {$ref: '#/components/schemas/Shard'}}}
        '400': &badRequest {$ref: '#/components/responses/BadRequest'}
        <<: *errors

  /v1/cluster/shards/{shard}/verify:
    parameters:
      - {name: shard, in: path, required: true, schema: &shardId {type: integer, minimum: -1, description: Shards count from 0. The directory is -1.}}
    post:
      operationId: verifyShard
      tags: [cluster]
      summary: Have each replica of a shard sum its state at one log index
      description: For admins, and tokens that may `status`. It reads the whole shard, and takes as long as that does.
      responses:
        '200':
          description: The checksums, which should be equal.
          content: {application/json: {schema: {$ref: '#/components/schemas/Verification'}}}
        <<: &actionErrors
          '400': *badRequest
          '404': &notFound {$ref: '#/components/responses/NotFound'}
          '504': {$ref: '#/components/responses/OutcomeUnknown'}
          '507': {$ref: '#/components/responses/DiskFull'}
          <<: *errors

  /v1/cluster/nodes/{node}/drain:
    parameters: [{name: node, in: path, required: true, description: The node's name., schema: {$ref: '#/components/schemas/Id'}}]
    post:
      operationId: drainNode
      tags: [cluster]
      summary: Start to move everything off a node, and then remove it
      description: For admins. The drain is done when `getCluster` no longer lists the node.
      responses:
        '200':
          description: The drain has begun.
          content: {application/json: {schema: &node {$ref: '#/components/schemas/Node'}}}
        '409': {$ref: '#/components/responses/TooFewNodes'}
        <<: *actionErrors

  /v1/debug/pprof/{profile}:
    parameters:
      - name: profile
        in: path
        required: true
        description: '`profile` for the processor, `trace`, or one that Go keeps, such as `heap`, `allocs` or `goroutine`.'
        schema: {type: string}
    get:
      operationId: getProfile
      tags: [cluster]
      summary: Get one of Go's profiles of this node
      description: For admins. One `profile` and one `trace` can be taken at a time.
      parameters:
        - {name: seconds, in: query, description: How long to measure., schema: {type: integer, minimum: 1}}
        - {name: debug, in: query, description: 'Above 0, a profile that Go keeps is sent as text.', schema: {type: integer}}
      responses:
        '200':
          description: The profile, for `go tool pprof` or `go tool trace`.
          headers: {Content-Disposition: {schema: {type: string}}}
          content: {application/octet-stream: {}, text/plain: {schema: {type: string}}}
        '400': *badRequest
        '401': *unauthenticated
        '403': *forbidden
        '404': *notFound
        '429': *overloaded

components:
  schemas:
    Cluster:
      type: object
      required: [id, logic, nodes, shards, directory]
      properties:
        id: {type: string}
        logic: {type: integer, description: The logic version that the cluster runs.}
        restoring: {type: boolean, description: It serves no space until a restore is finished.}
        nodes: {type: array, items: *node}
        shards: {type: array, items: *shard}
        directory: {<<: *shard, description: The Raft group that lists the nodes and shards.}
    Node:
      type: object
      required: [name, id, state, logic]
      properties:
        name: {type: string}
        id: {type: string}
        state: {type: string, enum: [alive, dead, draining]}
        zone: {type: string}
        logic: {type: integer, description: The latest logic version that it supports.}
        peer: {type: string, description: The address at which other nodes last reached it.}
    Shard:
      description: One Raft group, with nodes by name.
      type: object
      required: [id, leader, voters, learners, moving]
      properties:
        id: *shardId
        leader: {type: string, description: Empty while it has none.}
        voters: {type: array, items: {type: string}}
        learners: {type: array, items: {type: string}}
        moving: {type: boolean, description: Its replicas are being changed.}
    Activity:
      type: object
      required: [node, nodes]
      properties:
        node: {type: string, description: The node that gathered it.}
        nodes: {type: array, items: {$ref: '#/components/schemas/NodeActivity'}}
    NodeActivity:
      description: What one node has done since it started. Only requests about a space count, on the node that took them.
      type: object
      required: [name, time, requests, failures, timed, latency, leads]
      properties:
        name: {type: string}
        time: {type: string, format: date-time, description: On its own clock.}
        requests: &total {type: integer, format: int64, minimum: 0}
        failures: {<<: *total, description: 'Requests answered with 429, or with 500 and above.'}
        timed: {<<: *total, description: Requests that were no stream or long poll. `latency` sorts them.}
        latency: {type: array, items: {$ref: '#/components/schemas/Bucket'}}
        leads: {type: array, items: {$ref: '#/components/schemas/Lead'}}
    Bucket:
      description: Counts the requests that took at most `seconds`.
      type: object
      required: [seconds, count]
      properties:
        seconds: {type: number}
        count: *total
    Lead:
      description: A Raft group as its leader sees it.
      type: object
      required: [shard, index, lag]
      properties:
        shard: *shardId
        index: {<<: *total, description: That of the log's last entry.}
        lag:
          description: How many entries each other replica has yet to store, by node, if the leader knows.
          type: object
          additionalProperties: *total
    Verification:
      type: object
      required: [shard, index, replicas]
      properties:
        shard: *shardId
        index: *total
        replicas: {type: array, items: {$ref: '#/components/schemas/Checksum'}}
    Checksum:
      type: object
      required: [node]
      properties:
        node: {type: string}
        checksum: {type: string}
        error: {type: string, description: Why the replica gave no checksum.}
