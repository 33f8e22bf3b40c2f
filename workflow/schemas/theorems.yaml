description: Numerical checks of the three theorems on sample complexity.
type: object
additionalProperties: false
properties:
  class_sizes: { type: array, minItems: 2, maxItems: 8, items: { type: integer, minimum: 2, maximum: 64 } }
  strength: { type: number, minimum: 0.1, maximum: 0.99 }
  delta: { type: number, exclusiveMinimum: 0, maximum: 0.5 }
  max_errors: { type: integer, minimum: 0, maximum: 64 }
  block_sizes: { type: array, minItems: 1, uniqueItems: true, items: { type: integer, minimum: 1, maximum: 16384 } }
  failure_block_size: { type: integer, minimum: 1, maximum: 1048576 }
  replicates: { type: integer, minimum: 3 }
  random_cases: { type: integer, minimum: 1 }
