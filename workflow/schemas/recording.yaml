description: Spike words of a grasshopper auditory receptor, from nitime.
type: object
additionalProperties: false
properties:
  recordings:
    <<: &list { type: array, minItems: 1, uniqueItems: true }
    items: { type: integer, minimum: 1, maximum: 2 }
  word_lengths: { <<: *list, items: { type: integer, minimum: 2, maximum: 50 } } # longer words hardly repeat
  lag: { type: integer, minimum: 0, maximum: 50 }
  clusters: { type: integer, minimum: 2, maximum: 16 }
  trials: { type: integer, minimum: 1 }
  folds: { type: integer, minimum: 3, maximum: 50 }
  gap: { type: integer, minimum: 1 }
  samples: { <<: *list, minItems: 2, items: { type: integer, minimum: 50 } } # above every interspike interval
  target: &target { type: number, exclusiveMinimum: 0, exclusiveMaximum: 1 }
  other_targets: { type: array, uniqueItems: true, items: *target }
