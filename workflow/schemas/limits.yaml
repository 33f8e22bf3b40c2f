description: The limits of fitting unconstrained encoders.
type: object
additionalProperties: false
properties:
  tables:
    type: array
    minItems: 1
    items:
      type: object
      additionalProperties: false
      required: [shape, groups, strength]
      properties:
        shape:
          type: array
          minItems: 2
          maxItems: 2
          items: { type: integer, minimum: 4, maximum: 1048576 }
        groups: { type: integer, minimum: 2, maximum: 64 }
        strength: { type: number, minimum: 0.05, maximum: 1 }
  targets: { type: array, minItems: 1, items: { type: number, minimum: 0.05, maximum: 0.99 } }
  replicates: { type: integer, minimum: 3 }
  population: { type: integer, minimum: 100, maximum: 1000000 }
