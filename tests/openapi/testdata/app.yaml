game: catalog.yaml
retention: {envelopes: 4}
collections:
  notes: {}
  seats: {write: 'False'}
  tasks:
    schema: {properties: {title: {type: string, minLength: 1}}}
views:
  titled: {collection: tasks, where: 'record.get("title") == params["title"]'}
commands:
  seats/reserve: {run: 'seats.star:reserve', capabilities: [tickets]}
