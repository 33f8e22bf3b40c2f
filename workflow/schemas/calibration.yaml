description: The interval and the test of `gsib analyze`, on tables from known distributions.
type: object
additionalProperties: false
properties:
  groups: { type: integer, minimum: 2, maximum: 8 }
  strength: { type: number, exclusiveMinimum: 0, maximum: 1 }
  regimes:
    type: array
    minItems: 1
    uniqueItems: true
    items:
      type: object
      additionalProperties: false
      required: [size, n]
      properties:
        size: { type: integer, minimum: 8, maximum: 4096 }
        n: { type: integer, minimum: 20, maximum: 1000000000 }
  tables:
    type: object
    additionalProperties: false
    properties:
      chosen: &tables { type: integer, minimum: 1 }
      given: *tables
      given_noise: *tables
      dependent: *tables
