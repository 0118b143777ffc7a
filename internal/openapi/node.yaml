# What a node serves with no token.
paths:
  /healthz:
    get:
      operationId: getHealth
      <<: &health
        tags: [node]
        security: []
        summary: See that the process works
        description: It never depends on a quorum.
        responses:
          '200': &ok
            description: All is well.
            content: {application/json: {schema: {$ref: '#/components/schemas/Health'}}}
    head: {operationId: checkHealth, <<: *health}

  /readyz:
    get:
      operationId: getReadiness
      <<: &readiness
        tags: [node]
        security: []
        summary: See that the node should get requests
        description: It is in its cluster, is not stopping, and has caught up or has tried to for 30 seconds.
        responses:
          '200': *ok
          '503': {$ref: '#/components/responses/Unavailable'}
    head: {operationId: checkReadiness, <<: *readiness}

  /metrics:
    get:
      operationId: getMetrics
      tags: [node]
      security: []
      summary: Get this node's metrics
      responses:
        '200':
          description: The metrics, in the text format of Prometheus.
          content: {text/plain: {schema: {type: string}}}
        '429': &overloaded {$ref: '#/components/responses/Overloaded'}

  /openapi.json:
    get:
      operationId: getOpenAPI
      tags: [node]
      security: []
      summary: Get this document
      responses:
        '200':
          description: The description of the API that this node serves.
          content: {application/json: {schema: {type: object, additionalProperties: true}}}
        '429': *overloaded

components:
  schemas:
    Health:
      type: object
      required: [status]
      properties:
        status: {type: string, const: ok}
