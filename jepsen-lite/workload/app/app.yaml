game: catalog.yaml
collections:
  things: {}
commands:
  tips/give:
    run: tips.star:give
    capabilities: [economy]
    idempotent: false
retention:
  envelopes: 24  # few, so that some retries find their reply evicted
