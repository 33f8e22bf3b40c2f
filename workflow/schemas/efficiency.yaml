description: Data efficiency with fitted encoders.
type: object
additionalProperties: false
properties:
  base:
    type: object
    additionalProperties: false
    properties: &setting
      family: { type: string }
      groups: &cluster_count { type: integer, minimum: 2, maximum: 64 }
      strength: { type: number, minimum: 0.01, maximum: 1 }
      clusters: *cluster_count
      start: { enum: [spectral, random, oracle] }
      trials: &count { type: integer, minimum: 1 }
      sizes:
        type: array
        minItems: 1
        uniqueItems: true
        items: &size { type: integer, minimum: 2, maximum: 1048576 }
      per_symbol: { type: array, minItems: 2, maxItems: 2, items: { type: number, minimum: 0.01 } }
  variations:
    type: array
    items:
      type: object
      additionalProperties: false
      properties:
        <<: *setting
        size_y: *size
        beta: { type: number, exclusiveMinimum: 2, maximum: 1000000 }
  steps_per_doubling: { type: number, minimum: 0.25, maximum: 8 }
  target: &fraction { type: number, exclusiveMinimum: 0, exclusiveMaximum: 1 }
  other_targets: { type: array, items: *fraction }
  replicates:
    type: object
    additionalProperties: false
    properties:
      least: &replicates { type: integer, minimum: 3 }
      most: *replicates
      symbols: *count
  work_per_job: *count
