description: The relative sample complexity of simultaneous and independent compression.
type: object
additionalProperties: false
properties:
  masses: { type: array, minItems: 2, maxItems: 32, items: { type: number, minimum: 0.01, maximum: 100 } }
  strength: { type: number, minimum: 0.01, maximum: 1 }
  target: &fraction { type: number, exclusiveMinimum: 0, exclusiveMaximum: 1 }
  other_targets: { <<: &others { type: array, uniqueItems: true }, items: *fraction }
  pooled:
    type: object
    additionalProperties: false
    properties:
      pools: &pools { type: integer, minimum: 2, maximum: 1024 }
      per_pool: &block_sizes
        <<: &list { type: array, minItems: 1, uniqueItems: true }
        items: { type: integer, minimum: 1, maximum: 65536 }
      corrected_up_to: &limit { type: integer, minimum: 0 }
      wrong_fractions: { <<: *others, items: { type: number, minimum: 0, maximum: 0.45 } }
      other_pools: { <<: *others, items: *pools }
      other_pools_up_to: *limit
  chosen_count:
    type: object
    additionalProperties: false
    properties:
      sizes: { <<: *list, items: &size { type: integer, minimum: 2, maximum: 1048576 } }
      counted_sizes: { <<: *others, items: *size }
      spare: &spare { type: integer, minimum: 0, maximum: 128 }
      beta_multiple: &multiple { type: number, minimum: 1.1, maximum: 1000 }
      other_spare: { <<: *others, items: *spare }
      other_beta_multiples: { <<: *others, items: *multiple }
  fixed:
    type: object
    additionalProperties: false
    properties:
      per_pool: *block_sizes
      tolerance: { type: number, minimum: 0.001, maximum: 1 }
      beta_multiple: *multiple
  lopsided:
    type: object
    additionalProperties: false
    properties:
      size_x: *size
      sizes_y: { <<: *list, items: *size }
      replicates: &replicates { type: integer, minimum: 3 }
      word_length: { type: integer, minimum: 8, maximum: 64 }
  effort:
    type: object
    additionalProperties: false
    properties:
      replicates: *replicates
      repeats: &count { type: integer, minimum: 1 }
      repeats_within: *count
      most_samples: { type: integer, minimum: 16, maximum: 16777216 }
  symbols_per_job: *count
