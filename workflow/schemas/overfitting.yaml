description: In-sample against population information for fitted encoders.
type: object
additionalProperties: false
properties:
  planted:
    type: object
    additionalProperties: false
    properties:
      size: &size { type: integer, minimum: 3, maximum: 4194304 }
      groups: { type: integer, minimum: 2, maximum: 64 }
      strength: { type: number, minimum: 0, maximum: 1 }
      samples:
        <<: &list { type: array, minItems: 1, uniqueItems: true }
        items: { type: integer, minimum: 3, maximum: 1000000000 }
      replicates: &replicates { type: integer, minimum: 3 }
  independent:
    type: object
    additionalProperties: false
    properties:
      sizes: { <<: *list, items: *size }
      replicates: *replicates
  delta: { type: number, exclusiveMinimum: 0, maximum: 0.5 }
