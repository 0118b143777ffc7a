collections:
  todos:
    schema:
      type: object
      required: [title]
      properties:
        title: {type: string, minLength: 1, maxLength: 200}
        done: {type: boolean}
    fields:
      done: {conflicts: client_wins}  # a tick is not worth a question
