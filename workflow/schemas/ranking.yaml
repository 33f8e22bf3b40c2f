description: Whether the bias of a loss changes its ranking of encoders.
type: object
additionalProperties: false
properties:
  groups: { type: integer, minimum: 2, maximum: 32 }
  strength: { type: number, minimum: 0.01, maximum: 1 }
  beta: { type: number, exclusiveMinimum: 0, maximum: 1000000 }
  moved: { type: number, exclusiveMinimum: 0, maximum: 0.5 }
  sizes:
    <<: &list { type: array, minItems: 1, uniqueItems: true }
    items: { type: integer, minimum: 4, maximum: 1048576 }
  samples: { <<: *list, items: { type: integer, minimum: 3, maximum: 1000000000 } }
  replicates: { type: integer, minimum: 20 }
