description: Errors of the estimated losses under fixed encoders.
type: object
additionalProperties: false
properties:
  base:
    type: object
    additionalProperties: false
    properties:
      family: { type: string }
      groups: &cluster_count { type: integer, minimum: 2, maximum: 64 }
      strength: &fraction { type: number, minimum: 0, maximum: 1 }
      size: &size { type: integer, minimum: 2, maximum: 16777216 }
      clusters: *cluster_count
      n: &n { type: integer, minimum: 3, maximum: 1000000000 }
      alpha: *fraction
      beta: &beta { type: number, exclusiveMinimum: 0, maximum: 1000000 }
  sizes: { <<: &list { type: array, minItems: 1, uniqueItems: true }, items: *size }
  samples: &samples { <<: *list, items: *n }
  max_size_times_n: { type: number, minimum: 1 }
  clusters:
    type: object
    additionalProperties: false
    properties:
      size: *size
      counts: { <<: *list, items: *cluster_count }
      samples: *samples
  families:
    type: object
    additionalProperties: false
    properties:
      names: { <<: *list, items: { type: string } }
      shapes: { <<: *list, items: { type: array, minItems: 2, maxItems: 2, items: *size } }
      encoders: { <<: *list, items: { anyOf: [enum: [planted, random, graded, uniform], *fraction] } }
      samples: *samples
  alphas: { <<: *list, items: *fraction }
  betas: { <<: *list, items: *beta }
  softness: { <<: *list, items: *fraction }
  target_rms: &rms { type: number, minimum: 0.0001, maximum: 1.0e+100 } # its square must be finite
  needed:
    type: object
    additionalProperties: false
    properties:
      other_rms: { type: array, uniqueItems: true, items: *rms }
      beta_multiple: { type: number, exclusiveMinimum: 1, maximum: 100 }
      most_replicates: { type: integer, minimum: 10 }
      draws: { type: integer, minimum: 1 }
      most_draws: { type: integer, minimum: 1 }
  delta: { type: number, exclusiveMinimum: 0, maximum: 0.5 }
  replicates:
    type: object
    additionalProperties: false
    properties:
      least: &replicates { type: integer, minimum: 20 }
      most: *replicates
      draws: &draws { type: integer, minimum: 1 }
  draws_per_job: *draws
